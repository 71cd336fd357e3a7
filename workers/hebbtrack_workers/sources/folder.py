"""Pictures from a MOTChallenge sequence, or from any folder of numbered images."""

import configparser
import math
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from hebbtrack_workers.colour import from_rgb
from hebbtrack_workers.errors import SourceError
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.sources.source import ASSUMED_FPS, Source, SourceInfo, check_size

INFO_FILE = "seqinfo.ini"
IMAGE_FOLDER = "img1"
_IMAGE_SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm"})


class _Sequence(NamedTuple):
    images: Path
    fps: float | None = None
    length: int | None = None


def open_folder(folder: Path, start_time: float) -> Source:
    try:
        sequence = _read_sequence(folder)
        files = _numbered_images(sequence.images)
    except OSError as error:
        raise SourceError(f"{error.filename}: cannot be read ({error.strerror})") from None
    if not files:
        raise SourceError(f"{sequence.images}: the folder has no numbered images, such as 000001.jpg")
    if sequence.length is not None and len(files) < sequence.length:
        raise SourceError(f"{sequence.images}: has {len(files)} images, but {INFO_FILE} says {sequence.length}")
    files = files[: sequence.length]
    pictures = _pictures(files, sequence.fps or ASSUMED_FPS, start_time)
    first = next(pictures)
    info = SourceInfo(files[0].suffix[1:].lower(), first.width, first.height, sequence.fps, len(files))
    return Source(info, chain([first], pictures))


def _read_sequence(folder: Path) -> _Sequence:
    # Users often name the images' folder itself, and would lose the frame rate.
    root = folder.absolute().parent if folder.absolute().name == IMAGE_FOLDER else folder
    file = root / INFO_FILE
    if not file.exists():
        return _Sequence(folder / IMAGE_FOLDER if (folder / IMAGE_FOLDER).is_dir() else folder)
    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=(";", "#"))
    try:
        # Indentation means nothing here, but the parser would join such a line to the one above.
        lines = file.read_text("utf-8-sig", errors="replace").splitlines()
        parser.read_file((line.strip() for line in lines), INFO_FILE)
    except configparser.Error as error:
        raise SourceError(f"{file}: not an INI file in UTF-8 ({error.message.splitlines()[0]})") from None
    section = next((parser[name] for name in parser.sections() if name.strip().lower() == "sequence"), None)
    if section is None:
        raise SourceError(f"{file}: there is no [Sequence] section")
    fps, length = _positive(file, section, "frameRate"), _positive(file, section, "seqLength")
    if fps is None:
        raise SourceError(f"{file}: frameRate is missing from the [Sequence] section")
    return _Sequence(
        root / (section.get("imDir", "").strip("\"'") or IMAGE_FOLDER) if root == folder else folder,
        fps,
        None if length is None else math.ceil(length),
    )


def _positive(file: Path, section: configparser.SectionProxy, key: str) -> float | None:
    text = section.get(key, "").strip("\"'")
    if not text:
        return None
    if not re.fullmatch(r"\d{1,9}(\.\d*)?", text) or float(text) == 0:
        raise SourceError(f"{file}: {key} is {text!r}, but must be a number above 0, such as 30 or 7.5")
    return float(text)


def _numbered_images(folder: Path) -> list[Path]:
    """In natural order: 2.jpg comes before 10.jpg. Hidden files are a file manager's, not frames."""
    files = [
        file
        for file in folder.iterdir()
        if file.suffix.lower() in _IMAGE_SUFFIXES and not file.name.startswith(".") and re.search(r"\d", file.stem)
    ]
    return sorted(files, key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(32), file.name))


def _pictures(files: list[Path], fps: float, start_time: float) -> Iterator[Picture]:
    for index, file in enumerate(files):
        try:
            data = np.fromfile(file, np.uint8)
        except OSError as error:
            raise SourceError(f"{file}: cannot be read ({error.strerror})") from None
        try:
            rgb = cv2.imdecode(data, cv2.IMREAD_COLOR_RGB)
        except cv2.error:  # it is empty, or claims over a billion pixels
            rgb = None
        if rgb is None:
            raise SourceError(f"{file}: not an image, or a damaged one")
        check_size(str(file), rgb.shape[1], rgb.shape[0])
        yield from_rgb(np.asarray(rgb, np.uint8), index + 1, index / fps, start_time + index / fps)
