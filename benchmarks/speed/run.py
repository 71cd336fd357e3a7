"""What the parts of the speed benchmark are given, and what they give."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from benchmarks.table import Cell, Table


@dataclass(frozen=True, slots=True)
class Run:
    data: Path | None
    """The folder of real footage."""
    cache: Path
    """For the videos that are made, and the peers' environment."""
    repeats: int
    peers: bool
    chart: Path | None
    length: float
    """Scales each video that is made and each stretch that is measured. Below 1, figures are only a rough guide."""


class Finding(NamedTuple):
    measure: str
    measured: float
    target: float
    unit: str = ""
    more_is_better: bool = False

    def row(self) -> list[Cell]:
        is_met = self.measured >= self.target if self.more_is_better else self.measured <= self.target
        target = f"{'at least' if self.more_is_better else 'at most'} {self.target:.3g} {self.unit}"
        return [self.measure, target.strip(), f"{self.measured:.3g} {self.unit}".strip(), "yes" if is_met else "NO"]


Results = Iterator[Table | Finding]
