"""Where the results go. All of it is checked first and nothing is touched, so a slip costs neither time nor data."""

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

    @property
    def files(self) -> list[Path]:
        return [*self.mot, *self.videos, *([self.events] if self.events else [])]

    def make_folders(self) -> None:
        for path in self.files:
            path.parent.mkdir(parents=True, exist_ok=True)


def plan_outputs(
    source_count: int, inputs: Sequence[Path], *, mot: Path | None, video: Path | None, events: Path | None
) -> Outputs:
    """Raises `SettingError`, or `OSError` for a path that the system refuses."""
    if source_count == 1 and video is not None and video.suffix.lower() not in SUFFIXES:
        raise SettingError(f"--video must end in one of {', '.join(SUFFIXES)}, but it is {video}")
    outputs = Outputs(_files(mot, source_count, ".txt"), _files(video, source_count, ".mp4"), events)
    taken = {_identify(path): "is read by this command" for path in inputs}
    taken |= {_identify(path.parent): "is a folder" for path in outputs.files}
    for path in outputs.files:
        if obstacle := taken.get(_identify(path)) or _obstacle(path):
            raise SettingError(f"cannot write {path}: it {obstacle}")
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


def _obstacle(path: Path) -> str | None:
    if path.is_dir():
        return "is a folder"
    existing = next(place for place in (path, *path.absolute().parents) if place.exists())
    if existing != path and not existing.is_dir():
        return f"would be inside {existing}, which is not a folder"
    return None if os.access(existing, os.W_OK) else "is not writable by this user"
