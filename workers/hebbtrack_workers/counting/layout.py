"""The lines and zones of one camera, in fractions of the frame. This module loads no kernels."""

from dataclasses import dataclass

Point = tuple[float, float]
Polygon = tuple[Point, ...]


@dataclass(frozen=True, slots=True)
class Line:
    """A target goes `in` when it crosses rightwards over a line drawn from top to bottom."""

    name: str
    start: Point
    end: Point
    in_name: str | None = None
    out_name: str | None = None
    """What the user calls the two directions."""


@dataclass(frozen=True, slots=True)
class Zone:
    name: str
    polygon: Polygon
    loitering_s: float | None = None
    """A stay of this long is reported as loitering."""


@dataclass(frozen=True, slots=True)
class Layout:
    lines: tuple[Line, ...] = ()
    zones: tuple[Zone, ...] = ()

    @property
    def shapes(self) -> tuple[Line | Zone, ...]:
        return self.lines + self.zones
