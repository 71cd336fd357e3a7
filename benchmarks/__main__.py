"""`python -m benchmarks`: prints each table as Markdown once it is measured."""

import sys
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.ablation import ablation_tables
from benchmarks.accuracy import accuracy_tables, scene_table
from benchmarks.footage import DATA_VARIABLE, PETS
from benchmarks.recognition import recognition_tables
from benchmarks.scenes import SCENES
from benchmarks.speed import speed_tables
from benchmarks.table import Table
from hebbtrack import HebbtrackError

REPEATS = 3

app = typer.Typer(add_completion=False)


def _checked(data: Path | None) -> Path | None:
    if data is None:
        print(f"Real footage is left out: set {DATA_VARIABLE} to its folder.", file=sys.stderr)
    elif not (data / PETS).is_dir():
        raise typer.BadParameter(f"{data} has no folder {PETS}")
    return data


def _show(tables: Iterable[Table]) -> None:
    for table in tables:
        print(table.markdown(), flush=True)


@app.callback(invoke_without_command=True)
def everything(
    context: typer.Context,
    data: Annotated[
        Path | None, typer.Option(envvar=DATA_VARIABLE, callback=_checked, help="The folder of real footage.")
    ] = None,
) -> None:
    """Measure the tracker. With no command: accuracy, ablation, recognition and speed."""
    context.obj = data
    if context.invoked_subcommand is None:
        _show(chain(accuracy_tables(data), ablation_tables(data), recognition_tables(data)))
        _show(speed_tables(data, REPEATS))


@app.command()
def accuracy(context: typer.Context) -> None:
    """HOTA, MOTA and IDF1 of the live and the final tracks, track counts, and the error on the ground."""
    _show(accuracy_tables(context.obj))


@app.command()
def ablation(context: typer.Context) -> None:
    """What the learner, the tracklet flow and the window fitting each add."""
    _show(ablation_tables(context.obj))


@app.command()
def recognition(context: typer.Context) -> None:
    """How well each classifier tells people apart. It needs real footage."""
    _show(recognition_tables(context.obj))


@app.command()
def speed(context: typer.Context, repeats: Annotated[int, typer.Option(min=1)] = REPEATS) -> None:
    """CPU for each further frame, against decoding alone."""
    _show(speed_tables(context.obj, repeats))


@app.command()
def scenes(
    names: Annotated[list[str] | None, typer.Argument(help="All of them, if none is given.")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Scores for the simulated scenes, one by one."""
    if unknown := [name for name in names or () if name not in SCENES]:
        raise typer.BadParameter(f"there is no scene {unknown[0]!r}; choose from {', '.join(SCENES)}")
    _show([scene_table(names or list(SCENES), seed)])


if __name__ == "__main__":
    try:
        app(prog_name="python -m benchmarks")
    except HebbtrackError as error:
        sys.exit(f"benchmarks: {error}")
