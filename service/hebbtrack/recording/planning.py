"""Matching each source of a run with its settings."""

from collections.abc import Sequence
from pathlib import Path

from hebbtrack.config import CameraSettings, Settings
from hebbtrack.config.calibration import read_calibration
from hebbtrack.recording.ledger import Ledger, numbering
from hebbtrack.recording.run import Recording
from hebbtrack.recording.totals import Totals
from hebbtrack_workers.errors import SettingError
from hebbtrack_workers.pipeline import Pipeline
from hebbtrack_workers.sources.address import parse_address


def plan_cameras(
    source_count: int, settings: Settings, calibrations: Sequence[Path], *, one_classifier: bool
) -> list[CameraSettings]:
    """One for each source: the config file's camera in the same position, if any, overruled by the flags.

    With `one_classifier`, that of `settings` came from a flag, and so overrules the cameras' own.
    """
    if len(calibrations) not in (0, 1, source_count):
        raise SettingError(f"--calibration is given {len(calibrations)} times: give it once, or once for each source")
    read = [read_calibration(path) for path in calibrations]
    cameras = []
    for index in range(source_count):
        camera = settings.cameras[index] if index < len(settings.cameras) else CameraSettings()
        flags = {
            "classifier": settings.classifier if one_classifier else camera.classifier or settings.classifier,
            "calibration": read[index % len(read)] if read else camera.calibration,
        }
        cameras.append(camera.model_copy(update=flags))
    return cameras


def plan_recordings(
    sources: Sequence[str], cameras: Sequence[CameraSettings], *, live: bool, by_identity: bool
) -> list[Recording]:
    numbers = numbering()
    recordings = []
    camera_ids: set[str] = set()
    for position, (source, camera) in enumerate(zip(sources, cameras, strict=True), 1):
        address = parse_address(source)
        if address.is_live:
            raise SettingError(f"{address} is a camera, not a recording: use `hebbtrack serve`, or `hebbtrack probe`")
        camera_id = camera.id or address.camera_id
        while camera_id in camera_ids:  # one file may be given twice, to compare two settings
            camera_id += f"-{position}"
        camera_ids.add(camera_id)
        ledger = Ledger(numbers, live=live, by_identity=by_identity)
        pipeline = Pipeline(camera_id, camera.to_setup())
        recordings.append(Recording(address, pipeline, ledger, Totals(pipeline.layout), camera.max_fps))
    return recordings
