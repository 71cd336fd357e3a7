"""The sets of footage that are scored together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.alterations import altered_copies, with_pillars
from benchmarks.footage import PETS, Footage, filmed, simulated
from benchmarks.metrics import overall
from benchmarks.outcome import DEFAULTS, Accuracy, measure
from benchmarks.scenes import CROWDS
from hebbtrack_workers.setup import Setup

OTHER_SEQUENCES = ("CAVIAR-corridor", "CAVIAR-front", "TUD-Stadtmitte")


@dataclass(frozen=True, slots=True)
class Suite:
    title: str
    load: Callable[[], list[Footage]]
    warm: bool = False

    def measure(self, setup: Setup = DEFAULTS) -> dict[str, Accuracy]:
        """By the footage's name."""
        return {footage.name: measure(footage, setup, warm=self.warm) for footage in self.load()}


def suites(data: Path | None) -> dict[str, Suite]:
    """By name. Without the folder of real footage, there is only the simulated one."""
    crowds = Suite("Simulated crowds", lambda: [simulated(name, build(0)) for name, build in CROWDS.items()])
    if data is None:
        return {"crowds": crowds}
    return {
        "pets": Suite(PETS, lambda: [filmed(data / PETS)]),
        "altered": Suite(f"Altered copies of {PETS}", lambda: altered_copies(filmed(data / PETS))),
        "pillars": Suite(f"{PETS} with a pillar painted in", lambda: with_pillars(filmed(data / PETS))),
        "others": Suite("Other sequences, warm", lambda: [filmed(data / name) for name in OTHER_SEQUENCES], warm=True),
        "crowds": crowds,
    }


def combine(results: Sequence[Accuracy]) -> Accuracy:
    return Accuracy(
        live=overall([result.live for result in results]),
        final=overall([result.final for result in results]),
        by_identity=overall([result.by_identity for result in results]),
    )
