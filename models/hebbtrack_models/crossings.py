"""The rule for lines and zones: which events a path gives. `borders` has the foot point and its dead band.

A line. The target is settled on a side once its dead band is clear of the line. It has crossed when it settles on the
other side, having come between the line's ends. A path's two ends count as they lie, even within the band, and one at
the edge of the frame is taken to go on beyond it.

A zone. The target has entered once it is a radius deep (less in a small zone), or has been inside for `SETTLE_S`. It
has left once it is a radius outside, or its path ends. A stay of `loitering_s` is loitering.

An event's time is when the foot point last passed the border, not when that became sure.

A path is an array of records with a `time` in seconds, a `box` (x, y, width, height, in fractions of the frame) and a
`world` (metres, or NaN). Neither the frame's aspect nor the occluded flag is needed. Times and boxes are first rounded
as they are for storage, so a path gives the same events before and after it is stored.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hebbtrack_models import borders
from hebbtrack_models.arrays import Doubles, Integers, Record, Records, kernel
from hebbtrack_models.borders import Foot

SETTLE_S = 1.0  # longer than someone who walks past takes to cut a corner
TIME_SCALE, BOX_SCALE = 1000, 10_000
UNKNOWN = -1.0

# The kinds of event. They are bits, in the order in which those of one step happen.
IN, OUT, ENTERED, LOITERING, EXITED = 1, 2, 4, 8, 16

EVENT = np.dtype(
    [
        ("path", "i8"),
        ("shape", "i8"),
        ("number", "i8"),  # how many events this path gave on this shape before
        ("kind", "i8"),
        ("time", "f8"),
        ("box", "f8", (4,)),
        ("dwell_s", "f8"),  # for LOITERING and EXITED
        ("speed", "f8"),  # for EXITED: metres a second, or UNKNOWN
    ]
)

MEMORY = np.dtype(
    [
        ("time", "f8"),  # of the last point; one that is no later is skipped
        ("box", "f8", (4,)),
        ("count", "i8"),  # of the events so far
        ("passed_time", "f8"),  # when the border was last passed
        ("passed_box", "f8", (4,)),
        ("side", "i8"),  # where it is settled: 1 on the `in` side or inside, -1 on the other, 0 before any point
        ("passes", "i8"),  # line: those inwards less those outwards, since it was last settled
        ("head_start", "f8"),  # line: the offset at which it appeared, if it is taken to have crossed before that
        ("farthest", "f8"),  # line: the greatest offset at which it was settled on this side
        ("depth", "f8"),  # zone: of the last point
        ("entered_time", "f8"),
        ("loitered", "i8"),
        ("placed", "i8"),  # zone: whether the last point had a `world`
        ("world", "f8", (2,)),
        ("travelled_m", "f8"),
        ("travelled_s", "f8"),
    ]
)
"""All that the rule keeps of one path for one shape."""


class Shapes(NamedTuple):
    """Shape n has `corners[starts[n] : starts[n + 1]]`. One with two corners is a line."""

    corners: Doubles
    starts: Integers
    loitering_s: Doubles

    @classmethod
    def of(cls, outlines: Sequence[Sequence[tuple[float, float]]], loitering_s: Sequence[float | None]) -> "Shapes":
        return cls(
            np.array([corner for outline in outlines for corner in outline], np.float64).reshape(-1, 2),
            np.cumsum([0, *map(len, outlines)], dtype=np.int64),
            np.array([math.inf if limit_s is None else limit_s for limit_s in loitering_s], np.float64),
        )


def blank_memory(paths: int, shapes: Shapes) -> Records:
    memory = np.zeros((paths, len(shapes.loitering_s)), MEMORY)
    memory["time"] = -math.inf
    return memory


def is_undecided(kept: Record) -> bool:
    """Whether the foot point has passed the border, but has not yet settled beyond it."""
    return bool(kept["passes"] or kept["depth"] * kept["side"] < 0)


def find_events(points: Records, starts: Integers, shapes: Shapes) -> Records:
    """Of whole paths, of which the n-th is `points[starts[n] : starts[n + 1]]`."""
    return advance(points, starts, np.arange(len(starts) - 1), blank_memory(len(starts) - 1, shapes), *shapes, True)


@kernel
def advance(
    points: Records,
    starts: Integers,
    rows: Integers,
    memory: Records,
    corners: Doubles,
    shape_starts: Integers,
    loitering_s: Doubles,
    ending: bool,
) -> Records:
    """Go on with path n by `points[starts[n] : starts[n + 1]]`, from `memory[rows[n]]`, which is updated.

    With `ending`, the paths end there. Returns `EVENT`s: by path, then by shape, then in the order of their times.
    """
    events, count, box = np.empty(4, EVENT), 0, np.empty(4)
    for path in range(len(rows)):
        for shape in range(len(loitering_s)):
            kept, outline = memory[rows[path], shape], corners[shape_starts[shape] : shape_starts[shape + 1]]
            for i in range(starts[path], starts[path + 1] + ending):
                if i < starts[path + 1]:
                    kinds = _step(kept, points[i], box, outline, loitering_s[shape])
                else:
                    kinds = _end_line(kept, outline) if len(outline) == 2 else _end_stay(kept, loitering_s[shape])
                while kinds:
                    if count == len(events):
                        events = np.concatenate((events, events))
                    events[count]["path"], events[count]["shape"] = path, shape
                    _describe(events[count], kinds & -kinds, kept, loitering_s[shape])
                    count, kinds = count + 1, kinds & (kinds - 1)
    return events[:count]


@kernel
def resume(
    points: Records,
    before: Records,
    after: Records,
    corners: Doubles,
    shape_starts: Integers,
    loitering_s: Doubles,
    ending: bool,
) -> Records:
    """`advance` for one path, from a memory (1 x shapes) that is left as it is, into another."""
    for shape in range(len(loitering_s)):
        after[0, shape] = before[0, shape]
    starts, rows = np.zeros(2, np.int64), np.zeros(1, np.int64)
    starts[1] = len(points)
    return advance(points, starts, rows, after, corners, shape_starts, loitering_s, ending)


@kernel
def _step(kept: Record, point: Record, box: Doubles, outline: Doubles, loitering_s: float) -> int:
    """`box` is scratch space."""
    time = np.rint(point.time * TIME_SCALE) / TIME_SCALE
    if time <= kept.time:
        return 0
    for i in range(4):
        box[i] = np.rint(point.box[i] * np.float32(BOX_SCALE)) / BOX_SCALE
    if len(outline) == 2:
        kinds = _step_line(kept, time, box, outline)
    else:
        kinds = _step_zone(kept, time, box, outline, loitering_s)
        _travel(kept, time, point)
    kept.time = time
    _copy(box, kept.box)
    return kinds


@kernel
def _step_line(kept: Record, time: float, box: Doubles, ends: Doubles) -> int:
    foot = borders.foot_of(box)
    offset = borders.offset(foot, ends)
    if kept.side:
        _pass_line(kept, borders.foot_of(kept.box), foot, time, box, ends)
    else:
        origin = borders.beyond_the_edge(box)
        kept.time, kept.side = time, _side(borders.offset(origin, ends))
        _pass_line(kept, origin, foot, time, box, ends)
        kept.head_start = abs(offset) if kept.passes else 0.0
    # Whoever appears on the far side has come over the line only if they go on away from it.
    needed = borders.band(foot, ends) + (kept.head_start if _side(offset) != kept.side else 0.0)
    return _settle(kept, offset) if abs(offset) >= needed else 0


@kernel
def _end_line(kept: Record, ends: Doubles) -> int:
    if not kept.farthest:
        return 0  # it was never anywhere but on the line
    foot = borders.foot_of(kept.box)
    approached = kept.farthest - kept.side * borders.offset(foot, ends) >= borders.band(foot, ends)
    last = borders.beyond_the_edge(kept.box) if approached else foot
    _pass_line(kept, foot, last, kept.time, kept.box, ends)
    return _settle(kept, borders.offset(last, ends))


@kernel
def _pass_line(kept: Record, before: Foot, after: Foot, time: float, box: Doubles, ends: Doubles) -> None:
    share = borders.passage(before, after, ends)
    if share >= 0:
        side = _side(borders.offset(after, ends))
        kept.passes += side
        if side != kept.side:
            _note_passing(kept, share, time, box)


@kernel
def _settle(kept: Record, offset: float) -> int:
    side = _side(offset)
    crossed = side != kept.side and kept.passes * side > 0
    kept.farthest = max(abs(offset), kept.farthest if side == kept.side else 0.0)
    kept.side, kept.passes, kept.head_start = side, 0, 0.0
    return (IN if side > 0 else OUT) if crossed else 0


@kernel
def _step_zone(kept: Record, time: float, box: Doubles, corners: Doubles, loitering_s: float) -> int:
    foot = borders.foot_of(box)
    depth, before = borders.depth(foot, corners), kept.depth
    kept.depth = depth
    if not kept.side:
        kept.time, kept.side = time, -1
    if (depth > 0) != (before > 0):
        _note_passing(kept, before / (before - depth), time, box)
        if kept.side < 0:
            kept.travelled_m = kept.travelled_s = 0.0
    if kept.side > 0:
        return _end_stay(kept, loitering_s) if depth <= -1 else _loiter(kept, time, loitering_s)
    if depth > 0 and (time - kept.passed_time >= SETTLE_S or depth >= min(borders.girth(foot, corners) / 2, 1.0)):
        kept.side, kept.entered_time, kept.loitered = 1, kept.passed_time, 0
        return ENTERED | _loiter(kept, time, loitering_s)
    return 0


@kernel
def _end_stay(kept: Record, loitering_s: float) -> int:
    if kept.side <= 0:
        return 0
    if kept.depth > 0:
        _note_passing(kept, 1.0, kept.time, kept.box)
    kept.side = -1
    return _loiter(kept, kept.passed_time, loitering_s) | EXITED


@kernel
def _loiter(kept: Record, time: float, loitering_s: float) -> int:
    inside_until = time if kept.depth > 0 else kept.passed_time
    if kept.loitered or inside_until - kept.entered_time < loitering_s:
        return 0
    kept.loitered = 1
    return LOITERING


@kernel
def _travel(kept: Record, time: float, point: Record) -> None:
    # Kernels are compiled on the promise that no number is NaN, so its bits are looked at.
    placed = np.float32(point.world[0]).view(np.int32) & 0x7F800000 != 0x7F800000
    if placed:
        if kept.placed and kept.depth > 0:
            kept.travelled_m += math.sqrt((point.world[0] - kept.world[0]) ** 2 + (point.world[1] - kept.world[1]) ** 2)
            kept.travelled_s += time - kept.time
        kept.world[0], kept.world[1] = point.world[0], point.world[1]
    kept.placed = placed


@kernel
def _note_passing(kept: Record, share: float, time: float, box: Doubles) -> None:
    kept.passed_time = kept.time + share * (time - kept.time)
    _copy(box, kept.passed_box)


@kernel
def _describe(event: Record, kind: int, kept: Record, loitering_s: float) -> None:
    event.number, event.kind = kept.count, kind
    kept.count += 1
    event.time = kept.entered_time + loitering_s if kind == LOITERING else kept.passed_time
    _copy(kept.box if kind == LOITERING else kept.passed_box, event.box)
    event.dwell_s = event.time - kept.entered_time if kind >= LOITERING else 0.0
    event.speed = kept.travelled_m / kept.travelled_s if kind == EXITED and kept.travelled_s else UNKNOWN


@kernel
def _side(offset: float) -> int:
    return 1 if offset > 0 else -1


@kernel
def _copy(source: Doubles, target: Doubles) -> None:
    for i in range(4):
        target[i] = source[i]
