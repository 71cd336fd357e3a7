"""The MOTChallenge text format."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

FORMAT = "%d,%d,%.2f,%.2f,%.2f,%.2f,1,-1,-1,-1\n"
BATCH_ROWS = 4096  # formatted in one call, which takes half the time of one call each


def write_mot(path: Path, rows: NDArray[np.void]) -> None:
    """`frame, id, left, top, width, height, 1, -1, -1, -1` for each of a ledger's rows."""
    with path.open("w", encoding="ascii") as file:
        for first in range(0, len(rows), BATCH_ROWS):
            batch = rows[first : first + BATCH_ROWS]
            table = np.column_stack([batch["frame"], batch["id"], batch["box"]])
            file.write(FORMAT * len(batch) % tuple(table.ravel().tolist()))
