"""One track's path for as long as it can be revised, with the rule's memory at points along it."""

import math
from dataclasses import dataclass

import numpy as np

from hebbtrack_models import crossings
from hebbtrack_models.arrays import Records
from hebbtrack_models.crossings import Shapes
from hebbtrack_workers.results import PATH_POINT, PathPiece

KEPT_S = 20.0  # twice as far back as a piece of path can reach
NO_POINTS = np.empty(0, PATH_POINT)


@dataclass(slots=True)
class Stretch:
    start: float
    memory: Records
    """Of all that came before `start`; 1 x shapes."""
    points: Records


class Course:
    """A piece costs only the points that it replaces, since the rule goes on from the stretch in which it starts."""

    def __init__(self, memory: Records) -> None:
        self._stretches = [Stretch(-math.inf, memory, NO_POINTS)]

    def reaches(self, time: float) -> bool:
        return time > self._stretches[0].start

    def revise(self, piece: PathPiece, shapes: Shapes, live: Records) -> tuple[Records, ...]:
        """The events that may have changed. `live` gets the memory at the last sighting, if `piece` has any."""
        stretches, points = self._stretches, piece.points
        while stretches[-1].start >= piece.start:
            stretches.pop()
        last = stretches[-1]
        last.points = last.points[: last.points["time"].searchsorted(piece.start)]
        seen = points["occluded"].tobytes().rfind(0) + 1
        if not seen:
            last.points = np.concatenate([last.points, points])
            return ()
        earlier, memory = follow(last.points, last.memory, shapes)
        stretches.append(Stretch(piece.start, memory, points))
        while stretches[1].start < piece.start - KEPT_S:
            del stretches[0]
        return earlier, crossings.resume(points[:seen], memory, live, *shapes, False)

    def end(self, shapes: Shapes) -> tuple[Records, Records]:
        """The last events of the whole path, and the memory after them."""
        return follow(self._stretches[-1].points, self._stretches[-1].memory, shapes, ending=True)

    def redraw(self, memory: Records, unchanged: dict[int, int]) -> None:
        """Other shapes than the `unchanged`, by old and new place, go on from `memory`, and their past is settled."""
        for stretch in self._stretches:
            before, stretch.memory = stretch.memory, memory.copy()
            stretch.memory[:, list(unchanged.values())] = before[:, list(unchanged)]


def follow(points: Records, memory: Records, shapes: Shapes, *, ending: bool = False) -> tuple[Records, Records]:
    """The events of one path's next `points`, and the memory after them. `memory` is left as it is."""
    after = np.empty(memory.shape, crossings.MEMORY)
    return crossings.resume(points, memory, after, *shapes, ending), after
