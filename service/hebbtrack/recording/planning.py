"""Matching each source of a run with its settings."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from hebbtrack.config import CameraSettings, Settings
from hebbtrack.config.calibration import read_calibration
from hebbtrack.config.setup import setup_from_keywords
from hebbtrack.looking.choosing import Choice
from hebbtrack.looking.looks import Looks
from hebbtrack.recording.ledger import Ledger, numbering
from hebbtrack.recording.run import Recording
from hebbtrack.recording.totals import Totals
from hebbtrack_workers.errors import SettingError
from hebbtrack_workers.pipeline import Pipeline
from hebbtrack_workers.sources.address import parse_address


def plan_cameras(
    source_count: int, settings: Settings, calibrations: Sequence[Path], labels: str | None, *, one_classifier: bool
) -> list[CameraSettings]:
    """One for each source: the config file's camera in the same position, if any, overruled by the flags.

    With `one_classifier`, that of `settings` came from a flag, and so overrules the cameras' own.
    """
    if len(calibrations) not in (0, 1, source_count):
        raise SettingError(f"--calibration is given {len(calibrations)} times: give it once, or once for each source")
    read = [read_calibration(path) for path in calibrations]
    wanted = None if labels is None else setup_from_keywords(labels=labels).labels
    cameras = []
    for index in range(source_count):
        camera = settings.cameras[index] if index < len(settings.cameras) else CameraSettings()
        flags = {
            "classifier": settings.classifier if one_classifier else camera.classifier or settings.classifier,
            "calibration": read[index % len(read)] if read else camera.calibration,
            "labels": tuple(wanted) if wanted else camera.labels,
        }
        cameras.append(camera.model_copy(update=flags))
    return cameras


def detection_files(source_count: int, given: Sequence[Path]) -> list[Path]:
    """One for each source, or none. A folder for several sources holds them as `--mot` writes them."""
    if source_count > 1 and len(given) == 1 and given[0].is_dir():
        return [given[0] / f"{n}.txt" for n in range(1, source_count + 1)]
    if len(given) not in (0, source_count):
        raise SettingError("give --detections once for each source, or a folder that holds 1.txt, 2.txt, ...")
    return list(given)


def plan_looks(cameras: Sequence[CameraSettings], files: Sequence[Path], choice: Choice) -> list[Looks]:
    return [choice.looks(file, camera.labels) for camera, file in zip_longest(cameras, files)]


def plan_recordings(
    sources: Sequence[str], cameras: Sequence[CameraSettings], looks: Sequence[Looks], *, live: bool, by_identity: bool
) -> list[Recording]:
    numbers = numbering()
    recordings = []
    camera_ids: set[str] = set()
    for position, (source, camera, its_looks) in enumerate(zip(sources, cameras, looks, strict=True), 1):
        address = parse_address(source)
        if address.is_live:
            raise SettingError(f"{address} is a camera, not a recording: use `hebbtrack serve`, or `hebbtrack probe`")
        camera_id = camera.id or address.camera_id
        while camera_id in camera_ids:  # one file may be given twice, to compare two settings
            camera_id += f"-{position}"
        camera_ids.add(camera_id)
        ledger = Ledger(numbers, live=live, by_identity=by_identity)
        pipeline = Pipeline(camera_id, camera.to_setup())
        recordings.append(Recording(address, pipeline, ledger, Totals(pipeline.layout), camera.max_fps, its_looks))
    return recordings
