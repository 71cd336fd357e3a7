"""All that `python -m benchmarks detector` prints."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.detector.export import exported
from benchmarks.detector.live import live_table
from benchmarks.table import Table


def detector_tables(data: Path, cache: Path, seconds: float) -> Iterator[Table]:
    from benchmarks.detector.recorded import agreement_table, hota_table  # they need the extra `detector`

    model = exported(cache)
    yield agreement_table(data, model)
    yield hota_table(data, model)
    yield live_table(data, model, seconds)
