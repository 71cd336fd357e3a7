"""Where the results go. All of it is checked before any tracking, so that a slip costs neither time nor data."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hebbtrack.recording.video import SUFFIXES
from hebbtrack_workers.errors import SettingError


@dataclass(frozen=True, slots=True)
class Outputs:
    """`mot` and `videos` have one file for each source, or none."""

    mot: list[Path]
    videos: list[Path]
    events: Path | None


def plan_outputs(
    source_count: int, inputs: Sequence[Path], *, mot: Path | None, video: Path | None, events: Path | None
) -> Outputs:
    if source_count == 1 and video is not None and video.suffix.lower() not in SUFFIXES:
        raise SettingError(f"--video must end in one of {', '.join(SUFFIXES)}, but it is {video}")
    outputs = Outputs(_files(mot, source_count, ".txt"), _files(video, source_count, ".mp4"), events)
    taken = {_identify(path): "is read by this command" for path in inputs}
    for path in [*outputs.mot, *outputs.videos, *([events] if events else [])]:
        _prepare(path)
        if clash := taken.get(_identify(path)):
            raise SettingError(f"cannot write {path}: it {clash}")
        taken[_identify(path)] = "is given for two outputs"
    return outputs


def _files(given: Path | None, source_count: int, suffix: str) -> list[Path]:
    if given is None:
        return []
    return [given] if source_count == 1 else [given / f"{n}{suffix}" for n in range(1, source_count + 1)]


def _identify(path: Path) -> object:
    """The same for two names of one file."""
    try:
        status = path.stat()
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino


def _prepare(path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir():
            raise SettingError(f"cannot write {path}: it is a folder")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise SettingError(f"cannot write {path}: permission denied")
    except OSError as error:
        raise SettingError(f"cannot write {path}: {error.strerror}") from None
