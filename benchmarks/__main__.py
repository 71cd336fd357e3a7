"""`python -m benchmarks`: prints each table as Markdown once it is measured."""

import sys
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.ablation import ablation_tables
from benchmarks.accuracy import accuracy_tables, scene_table
from benchmarks.classifiers import classifier_tables
from benchmarks.counts.tables import count_tables
from benchmarks.footage import DATA_VARIABLE, PETS
from benchmarks.papers.fallas_moya.tables import fallas_moya_tables
from benchmarks.papers.htm_speed import htm_tables
from benchmarks.papers.zeng_chen.experiments import zeng_chen_tables
from benchmarks.recognition import recognition_tables
from benchmarks.scenes import SCENES
from benchmarks.service import commands as service
from benchmarks.speed import speed_tables
from benchmarks.table import show
from hebbtrack import HebbtrackError

REPEATS = 3
PICTURES = Path(__file__).parents[1] / "docs" / "papers"
Pictures = Annotated[Path, typer.Option(file_okay=False, help="The folder for the plots.")]

app = typer.Typer(add_completion=False)
app.add_typer(service.app, name="service")


def _checked(data: Path | None) -> Path | None:
    if data is None:
        print(f"Real footage is left out: set {DATA_VARIABLE} to its folder.", file=sys.stderr)
    elif not (data / PETS).is_dir():
        raise typer.BadParameter(f"{data} has no folder {PETS}")
    return data


def _required(data: Path | None) -> Path:
    if data is None:
        raise typer.Exit(2)  # `_checked` has said what to set
    return data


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
        show(chain(accuracy_tables(data), ablation_tables(data), recognition_tables(data)))
        show(speed_tables(data, REPEATS))


@app.command()
def accuracy(context: typer.Context) -> None:
    """HOTA, MOTA and IDF1 of the live and the final tracks, track counts, and the error on the ground."""
    show(accuracy_tables(context.obj))


@app.command()
def ablation(context: typer.Context) -> None:
    """What the learner, the tracklet flow and the window fitting each add."""
    show(ablation_tables(context.obj))


@app.command()
def recognition(context: typer.Context) -> None:
    """How well each classifier tells people apart. It needs real footage."""
    show(recognition_tables(context.obj))


@app.command()
def counts(context: typer.Context, seed: Annotated[int, typer.Option(min=0)] = 0) -> None:
    """Counts on seeded lines and in seeded zones, against those of the true boxes; their delay and their cost."""
    show(count_tables(context.obj, seed))


@app.command()
def classifiers(context: typer.Context) -> None:
    """The tracking score and CPU cost of each classifier. It needs real footage."""
    show(classifier_tables(_required(context.obj)))


@app.command()
def zeng_chen(context: typer.Context, pictures: Pictures = PICTURES) -> None:
    """The experiments of Zeng and Chen: tables and plots. It needs real footage."""
    show(zeng_chen_tables(_required(context.obj), pictures))


@app.command()
def fallas_moya(context: typer.Context, pictures: Pictures = PICTURES) -> None:
    """The experiment of Fallas Moya, and the size and speed of the HTM. It needs real footage."""
    show(chain(fallas_moya_tables(_required(context.obj), pictures), htm_tables()))


@app.command()
def speed(context: typer.Context, repeats: Annotated[int, typer.Option(min=1)] = REPEATS) -> None:
    """CPU for each further frame, against decoding alone."""
    show(speed_tables(context.obj, repeats))


@app.command()
def scenes(
    names: Annotated[list[str] | None, typer.Argument(help="All of them, if none is given.")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Scores for the simulated scenes, one by one."""
    if unknown := [name for name in names or () if name not in SCENES]:
        raise typer.BadParameter(f"there is no scene {unknown[0]!r}; choose from {', '.join(SCENES)}")
    show([scene_table(names or list(SCENES), seed)])


if __name__ == "__main__":
    try:
        app(prog_name="python -m benchmarks")
    except HebbtrackError as error:
        sys.exit(f"benchmarks: {error}")
