"""Altered copies of a video, made as it is decoded. They show whether accuracy rests on one size, rate or light."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

import cv2
import numpy as np

from benchmarks.footage import Footage
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.simulation.effects import SensorNoise

NIGHT_GAIN, NIGHT_SIGMA = 0.4, 5.0
_BLACK, _NO_COLOUR, _PILLAR_LUMA = 16, 128, 110
PILLAR_WIDTH = 1 / 12  # of the frame: about two people
PILLAR_PLACES = (0.25, 0.4, 0.6, 0.75)
PICTURES_HELD = 200  # while playing backwards; a whole video would take gigabytes


def altered_copies(footage: Footage) -> list[Footage]:
    return [
        resized(footage, 0.5),
        resized(footage, 1.875),
        thinned(footage, 2),
        hastened(footage, 2),
        mirrored(footage),
        backwards(footage),
        at_night(footage),
    ]


def with_pillars(footage: Footage) -> list[Footage]:
    return [behind_a_pillar(footage, left) for left in PILLAR_PLACES]


def resize(picture: Picture, scale: float) -> Picture:
    width, height = round(picture.width * scale), round(picture.height * scale)
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    chroma_size = (width + 1) // 2, (height + 1) // 2
    planes = ((picture.y, (width, height)), (picture.u, chroma_size), (picture.v, chroma_size))
    y, u, v = (np.asarray(cv2.resize(plane, size, interpolation=method), np.uint8) for plane, size in planes)
    return replace(picture, y=y, u=u, v=v)


def resized(footage: Footage, scale: float) -> Footage:
    truth = footage.truth.copy()
    truth["box"] *= scale
    return replace(_each(footage, f"{scale:g} times the size", lambda picture: resize(picture, scale)), truth=truth)


def thinned(footage: Footage, step: int) -> Footage:
    """The frames that are kept keep their numbers."""
    return replace(
        footage,
        name=f"one frame in {step}",
        pictures=lambda: (picture for picture in footage.pictures() if (picture.number - 1) % step == 0),
        truth=footage.truth[(footage.truth["frame"] - 1) % step == 0],
    )


def hastened(footage: Footage, factor: float) -> Footage:
    """The same frames at a higher rate, so everyone moves faster."""

    def hasten(picture: Picture) -> Picture:
        return replace(picture, offset_s=picture.offset_s / factor, time=picture.time / factor)

    return _each(footage, f"{factor:g} times the rate", hasten)


def mirrored(footage: Footage) -> Footage:
    def mirror(picture: Picture) -> Picture:
        y, u, v = (plane[:, ::-1].copy() for plane in (picture.y, picture.u, picture.v))
        return replace(picture, y=y, u=u, v=v)

    truth = footage.truth.copy()
    lefts, _, widths, _ = truth["box"].T
    lefts[:] = next(iter(footage.pictures())).width - lefts - widths
    return replace(_each(footage, "mirrored", mirror), truth=truth)


def backwards(footage: Footage) -> Footage:
    offsets_s = [picture.offset_s for picture in footage.pictures()]

    def pictures() -> Iterator[Picture]:
        for end in range(len(offsets_s), 0, -PICTURES_HELD):
            for picture in reversed(list(islice(footage.pictures(), max(end - PICTURES_HELD, 0), end))):
                offset_s = offsets_s[-1] - picture.offset_s
                yield replace(picture, number=len(offsets_s) + 1 - picture.number, offset_s=offset_s, time=offset_s)

    truth = footage.truth[::-1].copy()
    truth["frame"] = len(offsets_s) + 1 - truth["frame"]
    return replace(footage, name="backwards", pictures=pictures, truth=truth)


def at_night(footage: Footage) -> Footage:
    noise = SensorNoise(NIGHT_SIGMA)

    def darken(picture: Picture) -> Picture:
        dim = np.asarray(cv2.convertScaleAbs(picture.y, alpha=NIGHT_GAIN, beta=_BLACK * (1 - NIGHT_GAIN)), np.uint8)
        grey = np.full_like(picture.u, _NO_COLOUR)
        return replace(picture, y=noise(dim, picture.offset_s, np.random.default_rng(picture.number)), u=grey, v=grey)

    return _each(footage, "dark, grey and noisy", darken)


def behind_a_pillar(footage: Footage, left: float) -> Footage:
    """A grey bar from top to bottom, from `left` of the frame's width on. The true boxes go on behind it."""

    def paint(picture: Picture) -> Picture:
        y, u, v = (plane.copy() for plane in (picture.y, picture.u, picture.v))
        for plane, level in ((y, _PILLAR_LUMA), (u, _NO_COLOUR), (v, _NO_COLOUR)):
            plane[:, round(left * plane.shape[1]) : round((left + PILLAR_WIDTH) * plane.shape[1])] = level
        return replace(picture, y=y, u=u, v=v)

    return _each(footage, f"pillar at {left:.0%}", paint)


def _each(footage: Footage, name: str, alter: Callable[[Picture], Picture]) -> Footage:
    return replace(footage, name=name, pictures=lambda: map(alter, footage.pictures()))
