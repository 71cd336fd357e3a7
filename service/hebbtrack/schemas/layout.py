"""What a user draws on a camera's picture: lines, zones and the polygons of masks."""

import math
import unicodedata
from collections import Counter
from typing import Annotated, Self, TypeVar

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from hebbtrack.schemas.base import OMITTED_IF_NONE, Input, Point
from hebbtrack_workers.counting import layout

# Several times what anyone draws by hand; all of it together fits in a request.
MAX_LINES = MAX_ZONES = 32
MAX_MASK_CORNERS, MAX_ZONE_CORNERS = 128, 32
MAX_NAME_LENGTH = 64
MAX_LOITERING_S = 86_400
# A few pixels. Anything shorter is a slip of the mouse, and which way it points is chance.
LEAST_LINE_LENGTH = 0.005


def _within_the_frame(corner: Point) -> Point:
    if not all(0 <= side <= 1 for side in corner):
        raise ValueError("must be in fractions of the frame, from 0 to 1, not in pixels")
    return corner


def _encloses_something(corners: layout.Polygon) -> layout.Polygon:
    if len(corners) < 3 or np.linalg.matrix_rank(np.subtract(corners, corners[0]), tol=1e-9) < 2:
        raise ValueError("needs at least three corners that are not on one line")
    return corners


def _untangled(corners: layout.Polygon) -> layout.Polygon:
    """Corners in the wrong order make a bow tie, which covers half of what was meant."""
    starts = np.array(corners) @ (1, 1j)
    ends = np.roll(starts, -1)
    sides = np.conj(ends - starts)[:, None]
    straddles = (sides * (starts - starts[:, None])).imag * (sides * (ends - starts[:, None])).imag < -1e-15
    if (straddles & straddles.T).any():
        raise ValueError("has sides that cross: give the corners in their order round the zone")
    return corners


def _readable(name: str) -> str:
    if not name.strip() or any(unicodedata.category(letter) in ("Cc", "Cs", "Zl", "Zp") for letter in name):
        raise ValueError("must be one line of text, and not blank")
    return name


Name = Annotated[str, Field(max_length=MAX_NAME_LENGTH, coerce_numbers_to_str=True), AfterValidator(_readable)]
Corner = Annotated[Point, AfterValidator(_within_the_frame)]
Mask = Annotated[tuple[Corner, ...], Field(max_length=MAX_MASK_CORNERS), AfterValidator(_encloses_something)]
Outline = Annotated[
    tuple[Corner, ...],
    Field(max_length=MAX_ZONE_CORNERS),
    AfterValidator(_encloses_something),
    AfterValidator(_untangled),
]


class Directions(Input, serialize_by_alias=True):
    """Your own words for a line's two directions."""

    inward: Annotated[Name | None, OMITTED_IF_NONE] = Field(default=None, alias="in")
    outward: Annotated[Name | None, OMITTED_IF_NONE] = Field(default=None, alias="out")


class Line(Input, serialize_by_alias=True):
    """A target goes `in` when it crosses rightwards over a line drawn from top to bottom."""

    name: Name
    start: Corner = Field(alias="from")
    end: Corner = Field(alias="to")
    directions: Annotated[Directions | None, OMITTED_IF_NONE] = None

    @model_validator(mode="after")
    def _long_enough(self) -> Self:
        if math.dist(self.start, self.end) < LEAST_LINE_LENGTH:
            raise ValueError(f"is too short: from and to must be at least {LEAST_LINE_LENGTH} of the frame apart")
        return self

    def build(self) -> layout.Line:
        words = self.directions or Directions()
        return layout.Line(self.name, self.start, self.end, words.inward, words.outward)


class Zone(Input):
    """An area of the ground. A target is in it when its feet are."""

    name: Name
    polygon: Outline
    loitering_s: Annotated[Annotated[float, Field(gt=0, le=MAX_LOITERING_S)] | None, OMITTED_IF_NONE] = None
    """A stay of this many seconds is reported as loitering."""

    def build(self) -> layout.Zone:
        return layout.Zone(self.name, self.polygon, self.loitering_s)


_Shape = TypeVar("_Shape", Line, Zone)


def _named_apart(shapes: tuple[_Shape, ...]) -> tuple[_Shape, ...]:
    for name, count in Counter(shape.name for shape in shapes).items():
        if count > 1:
            raise ValueError(f"has {count} named {name!r}: give each its own name")
    return shapes


Lines = Annotated[tuple[Line, ...], Field(max_length=MAX_LINES), AfterValidator(_named_apart)]
Zones = Annotated[tuple[Zone, ...], Field(max_length=MAX_ZONES), AfterValidator(_named_apart)]
