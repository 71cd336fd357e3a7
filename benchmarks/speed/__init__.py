"""Speed and memory, each against its target."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from benchmarks.speed.cameras import camera_results
from benchmarks.speed.frames import frame_results
from benchmarks.speed.memory import memory_results
from benchmarks.speed.people import people_results
from benchmarks.speed.run import Finding, Results, Run
from benchmarks.speed.start import start_results
from benchmarks.table import Table
from hebbtrack_workers.pipeline import warm_up

PARTS: Mapping[str, Callable[[Run], Results]] = {
    "frames": frame_results,
    "people": people_results,
    "cameras": camera_results,
    "memory": memory_results,
    "start": start_results,
}


def speed_tables(run: Run, parts: Iterable[str]) -> Iterator[Table]:
    """Each part's own tables, and then one of all their findings."""
    warm_up()
    findings = []
    for part in parts:
        for result in PARTS[part](run):
            if isinstance(result, Finding):
                findings.append(result.row())
            else:
                yield result
    note = "" if run.data else "The targets are set for the real footage, for which simulated video stands in here."
    yield Table("Speed against its targets", ("Measure", "Target", "Measured", "Met"), findings, note)
