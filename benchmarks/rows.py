"""Tables of boxes, true or tracked, of a ledger's dtype `ROW`. A box is left, top, width and height in pixels."""

from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hebbtrack.recording.ledger import ROW

Rows: TypeAlias = NDArray[np.void]


def make_rows(table: ArrayLike) -> Rows:
    """From N x 6 numbers."""
    numbers = np.asarray(table, np.float64).reshape(-1, 6)
    rows = np.zeros(len(numbers), ROW)
    rows["frame"], rows["id"], rows["box"] = numbers[:, 0], numbers[:, 1], numbers[:, 2:]
    return rows


def read_mot(path: Path) -> Rows:
    return make_rows(np.loadtxt(path, delimiter=",", usecols=range(6)))


def with_ids(rows: Rows, ids: Iterable[int]) -> Rows:
    renamed = rows.copy()
    renamed["id"] = list(ids)
    return renamed


def overlaps(first: NDArray[np.float64], second: NDArray[np.float64]) -> NDArray[np.float64]:
    """Intersection over union of N x 4 and M x 4 boxes, as N x M."""
    corners, sizes = first[:, None, :2], first[:, None, 2:]
    common = np.minimum(corners + sizes, second[:, :2] + second[:, 2:]) - np.maximum(corners, second[:, :2])
    intersection = np.maximum(common, 0).prod(axis=2)
    union = sizes.prod(axis=2) + second[:, 2:].prod(axis=1) - intersection
    return np.asarray(intersection / np.where(union > 0, union, 1))
