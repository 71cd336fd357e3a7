"""Where the scenery hides targets: posts, signs and hedges are learned from those who pass behind them.

The map is 2 x rows x columns of cells: for how long a target was due there and did not show, and how long in all.
"""

import numpy as np

from hebbtrack_models.arrays import Singles, kernel

CELL_PX = 2
UNKNOWN, UNKNOWN_S = 0.15, 0.2  # what is assumed of a place where nobody has been, and how firmly
MEMORY_S = 20.0


def blank(rows: int, columns: int) -> Singles:
    return np.zeros((2, -(-rows // CELL_PX), -(-columns // CELL_PX)), np.float32)


@kernel
def hides(shelter: Singles, x: float, y: float) -> float:
    """How likely the scenery is to hide a target at a place in the frame."""
    row, column = int(y) // CELL_PX, int(x) // CELL_PX
    return float((shelter[0, row, column] + UNKNOWN * UNKNOWN_S) / (shelter[1, row, column] + UNKNOWN_S))


@kernel
def note(shelter: Singles, x: float, y: float, shown: float, due_s: float) -> None:
    row, column = int(y) // CELL_PX, int(x) // CELL_PX
    kept = min(MEMORY_S / (shelter[1, row, column] + due_s), 1.0)
    shelter[0, row, column] = kept * (shelter[0, row, column] + due_s * (1 - shown))
    shelter[1, row, column] = kept * (shelter[1, row, column] + due_s)
