"""The live counter's rule, run over stored paths. Importing this loads numba."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hebbtrack.store.counting.tallies import MARK, Kind, Marks
from hebbtrack.store.counting.walks import Walks
from hebbtrack_models import crossings
from hebbtrack_workers.counting.layout import Layout, Line, Zone
from hebbtrack_workers.counting.shapes import shapes_of


def follow(
    drawn: Line | Zone, walks: Walks, states: Sequence[bytes], ending: NDArray[np.bool_]
) -> tuple[Marks, NDArray[np.void]]:
    """Go on with each path from its state, which is empty at its start, and end those that are `ending`.

    Returns the marks, and each path's state afterwards.
    """
    shapes = shapes_of(Layout(lines=(drawn,)) if isinstance(drawn, Line) else Layout(zones=(drawn,)))
    memory, paths = crossings.blank_memory(len(states), shapes), np.arange(len(states))
    for path, state in enumerate(states):
        if state:
            memory[path] = np.frombuffer(state, crossings.MEMORY)
    along = crossings.advance(walks.points, walks.starts, paths, memory, *shapes, False)
    ended = paths[ending]
    at_ends = crossings.advance(walks.points, np.zeros(len(ended) + 1, np.int64), ended, memory, *shapes, True)
    at_ends["path"] = ended[at_ends["path"]]
    return _marks(np.concatenate([along, at_ends]), walks), memory[:, 0]


def stay_of(drawn: Line | Zone, state: np.void) -> Kind | None:
    """The last mark of the stay that a path is in, if it is in one."""
    if isinstance(drawn, Line) or state["side"] <= 0:
        return None
    return Kind.LOITERING if state["loitered"] else Kind.ENTERED


def _marks(events: NDArray[np.void], walks: Walks) -> Marks:
    marks = np.empty(len(events), MARK)
    marks["time_ms"] = np.rint(events["time"] * 1000)
    marks["track"] = np.array([visit.number for visit in walks.visits], np.int64)[events["path"]]
    marks["label"] = np.array([visit.label for visit in walks.visits], np.int64)[events["path"]]
    marks["dwell_ms"] = np.rint(events["dwell_s"] * 1000)
    marks["speed"] = np.where(events["speed"] == crossings.UNKNOWN, np.nan, events["speed"])
    for kind in Kind:
        marks["kind"][events["kind"] == getattr(crossings, kind.name)] = kind
    return marks
