"""The tables of `python -m benchmarks counts`."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from benchmarks.counts import drawing
from benchmarks.counts.errors import Cause, Comparison, cause, unpaired
from benchmarks.counts.hearing import Heard, cost_us, hear
from benchmarks.counts.paths import Passing, Paths
from benchmarks.footage import PETS, Footage, filmed, simulated
from benchmarks.outcome import record
from benchmarks.scenes import CROWDS
from benchmarks.table import Cell, Table
from hebbtrack.schemas.layout import MAX_LINES, MAX_ZONES
from hebbtrack_models import crossings
from hebbtrack_workers.counting.layout import Layout
from hebbtrack_workers.pipeline import Pipeline
from hebbtrack_workers.results import Frame

SHAPES = 200
WAYS = (crossings.IN, crossings.OUT)
LINE_DRAWS = (drawing.upright_lines, drawing.long_lines, drawing.short_lines)
ERRORS = ("Error (%)", "Within 3% (%)", "Within one (%)", "Worst count")
Draw = Callable[[Paths, int, int], Layout]


@dataclass(frozen=True, slots=True)
class Tracked:
    name: str
    frames: list[Frame]
    truth: Paths
    final: Paths

    @classmethod
    def of(cls, footage: Footage) -> Self:
        outcome = record(Pipeline(footage.name), footage.pictures())
        frames = outcome.frames
        return cls(footage.name, frames, Paths.of(footage.truth, frames), Paths.of(outcome.final, frames))


@dataclass(frozen=True, slots=True)
class Trial:
    name: str
    tracked: Tracked
    layout: Layout
    true: list[Passing]
    heard: Heard

    @classmethod
    def of(cls, tracked: Tracked, draw: Draw, seed: int) -> Self:
        layout = draw(tracked.truth, SHAPES, seed)
        name = f"{tracked.name}, {draw.__name__.replace('_', ' ')}"
        return cls(name, tracked, layout, tracked.truth.by_rule(layout), hear(tracked.frames, layout))

    def against(self, true: Sequence[Passing], kinds: Sequence[int] = WAYS) -> Comparison:
        return Comparison.of(true, self.heard.standing, len(self.layout.shapes), kinds)


def count_tables(data: Path | None, seed: int) -> Iterator[Table]:
    footage = [filmed(data / PETS)] if data else []
    tracked = [Tracked.of(one) for one in footage + [simulated(name, build(seed)) for name, build in CROWDS.items()]]
    lines = [Trial.of(one, draw, seed) for one in tracked for draw in LINE_DRAWS]
    zones = [Trial.of(one, drawing.zones, seed) for one in tracked]
    yield _line_table("Lines, against the same rule on the true boxes", lines, lambda trial: trial.true)
    yield _line_table(
        "Lines, against every step of a true foot point over them",
        lines,
        lambda trial: trial.tracked.truth.by_geometry(trial.layout),
    )
    yield _cause_table(lines[: len(LINE_DRAWS)])
    yield _zone_table(zones)
    yield _promptness_table(lines + zones)
    yield _cost_table(tracked[0], seed)


def _line_table(title: str, trials: Sequence[Trial], truth: Callable[[Trial], list[Passing]]) -> Table:
    rows = [(trial.name, *_figures(trial.against(truth(trial)))) for trial in trials]
    columns = ("Footage", "True crossings", "In (%)", "Out (%)", *ERRORS)
    note = f"{SHAPES} lines a row. In and Out compare totals; Error adds up each line's and direction's own error."
    return Table(title, columns, rows, note)


def _figures(result: Comparison) -> list[Cell]:
    bias = [f"{100 * share:+.1f}" for share in result.bias]
    shares = result.error, result.share_within_tolerance, result.share_within_one
    return [int(result.true.sum()), *bias, *(100 * share for share in shares), result.worst]


def _cause_table(trials: Sequence[Trial]) -> Table:
    columns, tallies = [], []
    for trial in trials:
        truth, final = trial.tracked.truth, trial.tracked.final
        missed, false = unpaired(trial.true, trial.heard.standing)
        for word, passings, own, other in (("missed", missed, truth, final), ("false", false, final, truth)):
            columns.append(f"{trial.name.rpartition(', ')[2].capitalize()}: {word}")
            tallies.append(Counter(cause(one, trial.layout.lines[one.shape], own, other) for one in passings))
    rows: list[Sequence[Cell]] = [(str(why), *(tally[why] for tally in tallies)) for why in Cause]
    return Table(f"Crossings that are missed or false, on {trials[0].tracked.name}", ("Where", *columns), rows)


def _zone_table(trials: Sequence[Trial]) -> Table:
    rows = []
    for trial in trials:
        true_s, counted_s = (
            np.bincount([one.shape for one in passings], [one.dwell_s for one in passings], SHAPES)
            for passings in (trial.true, trial.heard.standing)
        )
        dwell_error = 100 * float(np.abs(counted_s - true_s).sum() / true_s.sum())
        rows.append((trial.name, *_figures(trial.against(trial.true, [crossings.ENTERED])), dwell_error))
    columns = ("True entries", "Total (%)", *ERRORS, "Error in dwell (%)")
    return Table("Zones, against the same rule on the true boxes", ("Footage", *columns), rows)


def _promptness_table(trials: Sequence[Trial]) -> Table:
    rows: list[Sequence[Cell]] = [
        (
            trial.name,
            *(f"{delay_s:.2f}" for delay_s in np.quantile(trial.heard.delays_s, (0.5, 0.95))),
            100 * trial.heard.retracted / (trial.heard.retracted + len(trial.heard.standing)),
        )
        for trial in trials
    ]
    return Table("Live events", ("Footage", "Median delay (s)", "95th percentile (s)", "Retracted (%)"), rows)


def _cost_table(tracked: Tracked, seed: int) -> Table:
    rows = []
    for lines, zones in ((0, 0), (1, 0), (3, 3), (MAX_LINES, MAX_ZONES)):
        drawn = drawing.short_lines(tracked.truth, lines, seed).lines, drawing.zones(tracked.truth, zones, seed).zones
        rows.append((f"{lines} and {zones}", cost_us(tracked.frames, Layout(*drawn))))
    return Table(f"The cost of counting, on {tracked.name}", ("Lines and zones", "CPU a frame (µs)"), rows)
