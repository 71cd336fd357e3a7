"""Tracking in your own program: of a video or a camera, or of frames that you supply."""

import math
import os
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hebbtrack.config.setup import setup_from_keywords
from hebbtrack_workers.classifiers import DEFAULT_CLASSIFIER
from hebbtrack_workers.colour import from_rgb
from hebbtrack_workers.errors import SettingError, SourceError
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.pipeline import Pipeline
from hebbtrack_workers.results import EndReason, Frame
from hebbtrack_workers.setup import DEFAULT_REMEMBER_S
from hebbtrack_workers.sources.address import Address, parse_address
from hebbtrack_workers.sources.feed import Feed
from hebbtrack_workers.sources.opening import open_source
from hebbtrack_workers.sources.source import MAX_SIDE_PX

READ_AHEAD_PIXELS, MAX_READ_AHEAD = 3_500_000, 8  # more would not stay in the outer cache

GivenCalibration: TypeAlias = str | os.PathLike[str] | Mapping[str, object] | Sequence[Mapping[str, object]]
"""A file, or what the config file takes inline."""


class Tracker:
    """Tracks the frames of one fixed camera, given in order. The keywords mean what they do in the config file."""

    def __init__(
        self,
        *,
        camera: str = "camera",
        classifier: str = DEFAULT_CLASSIFIER,
        htm_core: bool = False,
        calibration: GivenCalibration | None = None,
        masks: Iterable[ArrayLike] = (),
        lines: Iterable[Mapping[str, object]] = (),
        zones: Iterable[Mapping[str, object]] = (),
        remember_s: float = DEFAULT_REMEMBER_S,
    ) -> None:
        setup = setup_from_keywords(
            classifier=classifier,
            htm_core=htm_core,
            calibration=calibration,
            masks=masks,
            remember_s=remember_s,
            lines=lines,
            zones=zones,
        )
        self._pipeline = Pipeline(camera, setup)
        self._number = 0
        self._seconds = -math.inf

    def update(self, rgb: NDArray[np.uint8], seconds: float) -> Frame:
        """`rgb` is height x width x 3. `seconds` is when it was taken, on any clock; it must rise with each call."""
        rgb = np.asarray(rgb)
        if rgb.dtype != np.uint8 or rgb.ndim != 3 or rgb.shape[2] != 3 or not rgb.size:
            raise SettingError(f"a frame must be uint8 RGB, height x width x 3, not {rgb.dtype} of shape {rgb.shape}")
        if max(rgb.shape) > MAX_SIDE_PX:
            raise SettingError(f"the frame's shape is {rgb.shape}, over the limit of {MAX_SIDE_PX} pixels a side")
        if not math.isfinite(seconds):
            raise SettingError(f"seconds must be finite, not {seconds}")
        if seconds <= self._seconds:
            raise SettingError(f"seconds must rise with each frame, but {seconds} follows {self._seconds}")
        self._number += 1
        self._seconds = float(seconds)
        return self._pipeline.step(from_rgb(rgb, self._number, self._seconds, self._seconds))

    def close(self) -> Frame | None:
        """End the open tracks. The frame holds their last events and paths; it is None if there was no update."""
        return self._pipeline.close(EndReason.SHUTDOWN)


def track(
    source: str | os.PathLike[str],
    *,
    classifier: str = DEFAULT_CLASSIFIER,
    htm_core: bool = False,
    calibration: GivenCalibration | None = None,
    masks: Iterable[ArrayLike] = (),
    lines: Iterable[Mapping[str, object]] = (),
    zones: Iterable[Mapping[str, object]] = (),
    remember_s: float = DEFAULT_REMEMBER_S,
    warm: bool = False,
    start_time: float = 0.0,
    username: str | None = None,
    password: str | None = None,
) -> Generator[Frame, None, None]:
    """The frames of a video file, a MOTChallenge folder or a camera URL.

    A recording is tracked as fast as it goes, with times counted from `start_time`; `warm` reads it once first, to
    learn the scene. A camera is tracked in real time, and once it has given a picture it is dialled after any fault.

    A wrong argument raises `SettingError` at once. A source that cannot be read raises `SourceError` as you iterate.
    """
    address = parse_address(os.fspath(source), username, password)
    if warm and address.is_live:
        raise SettingError(f"{address} has no end, so it cannot be read once first: leave out warm")
    setup = setup_from_keywords(
        classifier=classifier,
        htm_core=htm_core,
        calibration=calibration,
        masks=masks,
        remember_s=remember_s,
        lines=lines,
        zones=zones,
    )
    pipeline = Pipeline(address.camera_id, setup)
    return _follow(pipeline, address) if address.is_live else _replay(pipeline, address, start_time, warm)


def play(pipeline: Pipeline, pictures: Iterable[Picture]) -> Iterator[Frame]:
    """One frame for each picture of a recording. The last also ends the open tracks, even if the rest is unreadable."""
    frame, fault = None, None
    try:
        for picture in _read_ahead(pictures):
            if frame is not None:
                yield frame
            frame = pipeline.step(picture)
    except SourceError as error:
        fault = error
    if frame is not None and (ending := pipeline.close(EndReason.SHUTDOWN)):
        yield replace(frame, events=frame.events + ending.events, paths=frame.paths + ending.paths)
    if fault is not None:
        raise fault


def _read_ahead(pictures: Iterable[Picture]) -> Iterator[Picture]:
    """Decoding and tracking each fill the processor's caches, so both are quicker if they take turns less often."""
    batch: list[Picture] = []
    try:
        for picture in pictures:
            batch.append(picture)
            if len(batch) * picture.y.size >= READ_AHEAD_PIXELS or len(batch) == MAX_READ_AHEAD:
                yield from batch
                batch = []
    except SourceError:
        yield from batch
        raise
    yield from batch


def readable(pictures: Iterable[Picture]) -> Iterator[Picture]:
    """Those before any fault, for a pass other than the one that tracks and will report it."""
    with suppress(SourceError):
        yield from pictures


def _replay(pipeline: Pipeline, address: Address, start_time: float, warm: bool) -> Generator[Frame, None, None]:
    if warm:
        with open_source(address) as pictures:
            pipeline.study(readable(pictures))
    with open_source(address, start_time) as pictures:
        yield from play(pipeline, pictures)


def _follow(pipeline: Pipeline, address: Address) -> Generator[Frame, None, None]:
    has_worked = False
    with Feed(address) as feed:
        while (item := feed.next(None)) is not None:
            if isinstance(item, Picture):
                has_worked = True
                yield pipeline.step(item)
            elif not has_worked:
                raise SourceError(item.error)
            elif (ending := pipeline.close(EndReason.CAMERA_OFFLINE)) and ending.events:
                yield ending
