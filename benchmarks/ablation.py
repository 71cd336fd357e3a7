"""What each part of the tracker adds: the same footage with that part left out, and all else kept."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from benchmarks.accuracy import LIVE_AND_FINAL, live_and_final
from benchmarks.suites import combine, suites
from benchmarks.table import Table
from hebbtrack_workers.setup import Setup

VARIANTS: Mapping[str, Setup] = {
    "default": Setup(),
    "no learner": Setup(classifier="none"),
    "no tracklet flow": Setup(relink=False),
    "no window fitting": Setup(fit_windows=False),
}


def ablation_tables(data: Path | None) -> Iterator[Table]:
    for suite in suites(data).values():
        if suite.warm:
            continue  # those sequences are seconds long, with too few meetings to tell the variants apart
        results = {name: combine(list(suite.measure(setup).values())) for name, setup in VARIANTS.items()}
        rows = [(name, *live_and_final(result), result.by_identity.idf1) for name, result in results.items()]
        yield Table(f"Ablation: {suite.title}", ("Tracker", *LIVE_AND_FINAL, "Identity IDF1"), rows)
