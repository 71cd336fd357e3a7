"""Where the scenery hides targets: posts, signs and hedges are learned from those who pass behind them.

The map is 2 x rows x columns of cells: the share of its due time there that a target did not show, and that time.
"""

import numpy as np

from hebbtrack_models.arrays import Real, Singles, kernel

CELL_PX = 2
UNKNOWN, UNKNOWN_S = 0.15, 0.2  # what is assumed of a place where nobody has been, and how firmly
MEMORY_S = 20.0


def blank(rows: int, columns: int) -> Singles:
    shape = 2, -(-rows // CELL_PX), -(-columns // CELL_PX)
    return np.full(shape, np.reshape((UNKNOWN, UNKNOWN_S), (2, 1, 1)), np.float32)


@kernel
def hides(shelter: Singles, x: Real, y: Real) -> Real:
    """How likely the scenery is to hide a target at a pixel of the frame."""
    return shelter[0, _cell(y), _cell(x)]


@kernel
def note(shelter: Singles, x: Real, y: Real, shown: Real, due_s: Real) -> None:
    row, column = _cell(y), _cell(x)
    known_s = shelter[1, row, column] + due_s
    shelter[0, row, column] += due_s / known_s * (np.float32(1) - shown - shelter[0, row, column])
    shelter[1, row, column] = min(known_s, np.float32(MEMORY_S))


@kernel
def _cell(pixel: Real) -> Real:
    return np.uint64(pixel) // np.uint64(CELL_PX)
