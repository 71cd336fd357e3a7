"""From what the user asked for to one camera's detector."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError

from hebbtrack.config.detector import DetectorSettings
from hebbtrack.looking.file import DetectionFile
from hebbtrack.looking.looks import NO_LOOKS, FileLooks, Looks, ModelLooks
from hebbtrack.schemas.faults import first_fault
from hebbtrack.schemas.labels import checked_label
from hebbtrack_workers.errors import SettingError

if TYPE_CHECKING:
    from hebbtrack_workers.detection.model import Model


class Choice:
    """What the cameras of a run share. The model is loaded once, and only if it is used."""

    def __init__(self, detector: DetectorSettings | None, every_s: float | None, file_label: str | None) -> None:
        self._detector, self._every_s, self._file_label = detector, every_s, file_label
        self._model: Model | None = None

    def looks(self, file: Path | None, labels: Collection[str] | None) -> Looks:
        """For a camera that reports only `labels`, if any. Raises `SettingError`."""
        if file is not None:
            if self._detector is not None:
                raise SettingError("give a file of detections or a detector, not both")
            label = None if self._file_label is None else checked_label(self._file_label)
            _check_labels(labels, [label] if label else [])
            return FileLooks(DetectionFile(file, label), self._every_s or 0.0)
        if self._file_label is not None:
            raise SettingError("a label is given for a file of detections, but no such file")
        if self._detector is not None:
            self._model = self._model or self._detector.load()
            _check_labels(labels, self._model.labels)
            return ModelLooks(self._model, self._detector.every_s if self._every_s is None else self._every_s)
        if labels or self._every_s is not None:
            needless = "labels has" if labels else "the time between looks has"
            raise SettingError(f"{needless} no effect without a detector or a file of detections")
        return NO_LOOKS


def detector_settings(given: Mapping[str, object]) -> DetectorSettings:
    """Raises `SettingError`."""
    try:
        return DetectorSettings.model_validate(given)
    except ValidationError as invalid:
        raise SettingError(f"detector: {' '.join(first_fault(invalid, DetectorSettings))}") from None


def _check_labels(wanted: Collection[str] | None, offered: Collection[str]) -> None:
    """A label that the detector never gives is a slip, which would hide everyone who was meant."""
    if unknown := sorted(set(wanted or ()) - set(offered)):
        cause = f"it gives {', '.join(sorted(offered))}" if offered else "a file's boxes have none unless you give one"
        raise SettingError(f"labels has {unknown[0]!r}, which the detector never gives: {cause}")
