"""Tracking in your own program: of a video or a camera, or of frames that you supply."""

import logging
import math
import os
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hebbtrack.config.setup import setup_from_keywords
from hebbtrack.looking.choosing import Choice, detector_settings
from hebbtrack.looking.given import GivenDetections, from_caller
from hebbtrack.looking.looks import NO_LOOKS, Looks, aside
from hebbtrack_workers.association.admission import SILENCE_S
from hebbtrack_workers.classifiers import DEFAULT_CLASSIFIER
from hebbtrack_workers.colour import from_rgb
from hebbtrack_workers.detections import Detections
from hebbtrack_workers.errors import SettingError, SourceError
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.pipeline import Pipeline
from hebbtrack_workers.results import EndReason, Frame
from hebbtrack_workers.setup import DEFAULT_REMEMBER_S
from hebbtrack_workers.sources.address import Address, parse_address
from hebbtrack_workers.sources.feed import Feed
from hebbtrack_workers.sources.opening import open_source
from hebbtrack_workers.sources.source import MAX_SIDE_PX

logger = logging.getLogger(__name__)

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
        labels: str | Iterable[str] = (),
    ) -> None:
        setup = setup_from_keywords(
            classifier=classifier,
            htm_core=htm_core,
            calibration=calibration,
            masks=masks,
            remember_s=remember_s,
            lines=lines,
            zones=zones,
            labels=labels,
        )
        self._pipeline = Pipeline(camera, setup)
        self._number = 0
        self._seconds = -math.inf
        self._needs_labels = setup.labels is not None
        """Until it is given some."""
        self._warning_due_s: float | None = None

    def update(self, rgb: NDArray[np.uint8], seconds: float, detections: GivenDetections | None = None) -> Frame:
        """`rgb` is height x width x 3. `seconds` is when it was taken, on any clock; it must rise with each call.

        `detections` are rows of x1, y1, x2, y2 in pixels, a score from 0 to 1 and, if you like, a label; or
        supervision's `Detections`. None says that the detector did not look, and no rows that it saw nothing.
        After a `SettingError` the tracker is as it was.
        """
        rgb = np.asarray(rgb)
        if rgb.dtype != np.uint8 or rgb.ndim != 3 or rgb.shape[2] != 3 or not rgb.size:
            raise SettingError(f"a frame must be uint8 RGB, height x width x 3, not {rgb.dtype} of shape {rgb.shape}")
        if max(rgb.shape) > MAX_SIDE_PX:
            raise SettingError(f"the frame's shape is {rgb.shape}, over the limit of {MAX_SIDE_PX} pixels a side")
        if not math.isfinite(seconds):
            raise SettingError(f"seconds must be finite, not {seconds}")
        if seconds <= self._seconds:
            raise SettingError(f"seconds must rise with each frame, but {seconds} follows {self._seconds}")
        picture = from_rgb(rgb, self._number + 1, float(seconds), float(seconds))
        seen = None if detections is None else from_caller(detections, picture)
        if self._needs_labels:
            self._await_labels(picture.offset_s, seen)
        self._number, self._seconds = picture.number, picture.offset_s
        return self._pipeline.step(picture, seen)

    def close(self) -> Frame | None:
        """End the open tracks. The frame holds their last events and paths; it is None if there was no update."""
        return self._pipeline.close(EndReason.SHUTDOWN)

    def _await_labels(self, seconds: float, seen: Detections | None) -> None:
        if seen is not None:
            if seen.labels and not any(seen.labels):
                raise SettingError("labels is set, but the detections have none, so no track could be reported")
            self._needs_labels, self._warning_due_s = not seen.labels, math.inf
        elif self._warning_due_s is None:
            self._warning_due_s = seconds + SILENCE_S
        elif seconds > self._warning_due_s:
            logger.warning("labels has no effect until update is given detections")
            self._warning_due_s = math.inf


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
    labels: str | Iterable[str] = (),
    detections: str | os.PathLike[str] | None = None,
    detections_label: str | None = None,
    detector: str | os.PathLike[str] | Mapping[str, object] | None = None,
    detect_every_s: float | None = None,
    warm: bool = False,
    start_time: float = 0.0,
    username: str | None = None,
    password: str | None = None,
) -> Generator[Frame, None, None]:
    """The frames of a video file, a MOTChallenge folder or a camera URL.

    A recording is tracked as fast as it goes, with times counted from `start_time`; `warm` reads it once first, to
    learn the scene. A camera is tracked in real time, and once it has given a picture it is dialled after any fault.

    `detections` is a file of MOTChallenge boxes. `detector` is a model, or the config file's section of that name.

    A wrong argument raises `SettingError` at once. A source that cannot be read raises `SourceError` as you iterate.
    """
    address = parse_address(os.fspath(source), username, password)
    if warm and address.is_live:
        raise SettingError(f"{address} has no end, so it cannot be read once first: leave out warm")
    if detections is not None and (address.is_live or not isinstance(detections, str | os.PathLike)):
        raise SettingError("detections must name a file of boxes, of a recording: give your own to Tracker.update")
    setup = setup_from_keywords(
        classifier=classifier,
        htm_core=htm_core,
        calibration=calibration,
        masks=masks,
        remember_s=remember_s,
        lines=lines,
        zones=zones,
        labels=labels,
    )
    pipeline = Pipeline(address.camera_id, setup)
    section = {"model": os.fspath(detector)} if isinstance(detector, str | os.PathLike) else detector
    choice = Choice(None if section is None else detector_settings(section), detect_every_s, detections_label)
    looks = choice.looks(None if detections is None else Path(detections), setup.labels)
    return _follow(pipeline, address, looks) if address.is_live else _replay(pipeline, address, looks, start_time, warm)


def play(pipeline: Pipeline, pictures: Iterable[Picture], looks: Looks = NO_LOOKS) -> Iterator[Frame]:
    """One frame for each picture of a recording. The last also ends the open tracks, even if the rest is unreadable."""
    frame, fault = None, None
    try:
        for picture in _read_ahead(pictures):
            if frame is not None:
                yield frame
            frame = pipeline.step(picture, looks.at(picture))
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


def _replay(
    pipeline: Pipeline, address: Address, looks: Looks, start_time: float, warm: bool
) -> Generator[Frame, None, None]:
    with open_source(address, start_time) as source:
        looks.fit(source.info)
        if warm:
            with open_source(address) as pictures:
                pipeline.study(readable(pictures))
        yield from play(pipeline, source, looks)


def _follow(pipeline: Pipeline, address: Address, looks: Looks) -> Generator[Frame, None, None]:
    has_worked = False
    with Feed(address) as feed, aside(looks) as answers:
        while (item := feed.next(None)) is not None:
            if isinstance(item, Picture):
                has_worked = True
                yield pipeline.step(item, answers.at(item))
            elif not has_worked:
                raise SourceError(item.error)
            elif (ending := pipeline.close(EndReason.CAMERA_OFFLINE)) and ending.events:
                yield ending
