"""The MOTChallenge text format."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray


def write_mot(path: Path, rows: NDArray[np.void]) -> None:
    """`frame, id, left, top, width, height, 1, -1, -1, -1` for each of a ledger's rows."""
    table = np.column_stack([rows["frame"], rows["id"], rows["box"]])
    np.savetxt(path, table, fmt="%d,%d,%.2f,%.2f,%.2f,%.2f,1,-1,-1,-1")
