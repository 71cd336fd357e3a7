"""The whole experiment, from footage to tables and plots."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from benchmarks.footage import PETS, filmed
from benchmarks.papers.fallas_moya import plots
from benchmarks.papers.fallas_moya.anova import analyse, anova_table
from benchmarks.papers.fallas_moya.design import Design, Run
from benchmarks.papers.fallas_moya.replicas import make_replicas, sight_persons
from benchmarks.papers.fallas_moya.runs import ENTRANTS, run_all
from benchmarks.table import Cell, Table

HEADINGS = {"occlusion": "{}% hidden", "size": "{} frames", "scenario": "{}", "replica": "Replica {}"}


def fallas_moya_tables(data: Path, pictures: Path) -> Iterator[Table]:
    """The plots are written into the folder `pictures`."""
    design = Design()
    replicas = make_replicas(sight_persons(filmed(data / PETS)), design, seed=0)
    pairs = "; ".join("{} and {}".format(*replica.persons) for replica in replicas)
    note = f"The replicas are these persons of {PETS}: {pairs}. Which person each visit is was model-labelled."
    yield from report(list(run_all(replicas, design, ENTRANTS)), pictures, note)


def report(results: Sequence[Run], pictures: Path, note: str) -> Iterator[Table]:
    runs = pd.DataFrame(results)
    analysis = analyse(runs)
    pictures.mkdir(parents=True, exist_ok=True)
    plots.draw_residuals(analysis, pictures / "fallas-moya-residuals.png")
    plots.draw_boxes(runs, pictures / "fallas-moya-boxes.png")
    plots.draw_interaction(runs, pictures / "fallas-moya-interaction.png")
    yield _summary(runs)
    yield _means(runs, ("occlusion", "size"))
    yield _means(runs, ("scenario", "replica"), note)
    yield anova_table(analysis)


def _summary(runs: pd.DataFrame) -> Table:
    """The best comes first. Times are medians, which leave out the compiling of kernels."""
    rows: list[tuple[Cell, ...]] = [
        (
            str(name),
            *(100 * float(figure) for figure in own["osr"].agg(["mean", "median", "std"])),
            *(f"{own[column].median():.3f}" for column in ("learn_ms", "test_ms")),
        )
        for name, own in sorted(runs.groupby("technique"), key=lambda group: -group[1]["osr"].mean())
    ]
    columns = ("Technique", "Mean (%)", "Median (%)", "Standard deviation", "Learn (ms)", "Test (ms)")
    note = "Times are CPU time a frame, without its features. Naming one person for every frame scores 50%."
    return Table("Fallas Moya: Occlusion Success Rate (OSR)", columns, rows, note)


def _means(runs: pd.DataFrame, factors: Sequence[str], note: str = "") -> Table:
    parts = [
        runs.pivot_table("osr", "technique", factor, sort=False).rename(columns=HEADINGS[factor].format)
        for factor in factors
    ]
    percents = 100 * pd.concat(parts, axis=1)
    title = f"Fallas Moya: mean OSR (%) by {' and by '.join(factors)}"
    return Table(title, ("Technique", *percents.columns), list(percents.itertuples()), note)
