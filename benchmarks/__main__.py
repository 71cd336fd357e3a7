"""`python -m benchmarks`: prints each table as Markdown once it is measured."""

import os
import sys
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.ablation import ablation_tables
from benchmarks.accuracy import accuracy_tables, scene_table
from benchmarks.classifiers import classifier_tables
from benchmarks.counts.tables import count_tables
from benchmarks.detections import detection_tables
from benchmarks.detector.tables import detector_tables
from benchmarks.footage import DATA_VARIABLE, PETS
from benchmarks.papers.fallas_moya.tables import fallas_moya_tables
from benchmarks.papers.htm_speed import htm_tables
from benchmarks.papers.zeng_chen.experiments import zeng_chen_tables
from benchmarks.recognition import recognition_tables
from benchmarks.scenes import SCENES
from benchmarks.service import commands as service
from benchmarks.speed import PARTS, speed_tables
from benchmarks.speed.run import Run
from benchmarks.table import show
from hebbtrack import HebbtrackError

REPEATS = 3
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hebbtrack-benchmarks"
CHART = Path(__file__).parents[1] / "docs" / "speed.png"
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
        speed(context)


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
def detections(context: typer.Context, seed: Annotated[int, typer.Option(min=0)] = 0) -> None:
    """Scores with a detector's boxes at every frame and at one look a second, each against its target."""
    show(detection_tables(context.obj, seed))


@app.command()
def classifiers(context: typer.Context) -> None:
    """The tracking score and CPU cost of each classifier. It needs real footage."""
    show(classifier_tables(_required(context.obj)))


@app.command()
def detector(
    context: typer.Context,
    seconds: Annotated[float, typer.Option(min=5, help="How long each service is watched.")] = 60.0,
    cache: Annotated[Path, typer.Option(file_okay=False, help="For the model, and PyTorch to export it.")] = CACHE,
) -> None:
    """DETR on ONNX Runtime: its boxes, its HOTA, and what it costs live cameras. It needs real footage and MediaMTX."""
    show(detector_tables(_required(context.obj), cache, seconds))


@app.command()
def zeng_chen(context: typer.Context, pictures: Pictures = PICTURES) -> None:
    """The experiments of Zeng and Chen: tables and plots. It needs real footage."""
    show(zeng_chen_tables(_required(context.obj), pictures))


@app.command()
def fallas_moya(context: typer.Context, pictures: Pictures = PICTURES) -> None:
    """The experiment of Fallas Moya, and the size and speed of the HTM. It needs real footage."""
    show(chain(fallas_moya_tables(_required(context.obj), pictures), htm_tables()))


@app.command()
def speed(
    context: typer.Context,
    parts: Annotated[list[str] | None, typer.Argument(help=f"Of {', '.join(PARTS)}. All, if none is given.")] = None,
    repeats: Annotated[int, typer.Option(min=1)] = REPEATS,
    length: Annotated[float, typer.Option(min=0.05, max=10, help="Scales the videos and the trials.")] = 1.0,
    peers: Annotated[bool, typer.Option(help="Install other trackers from PyPI, and time them too.")] = True,
    cache: Annotated[Path, typer.Option(file_okay=False, help="For the videos that are made, and the peers.")] = CACHE,
    chart: Annotated[
        Path | None, typer.Option(dir_okay=False, help="By default that of the docs, if `frames` is run in full.")
    ] = None,
) -> None:
    """CPU for each frame, cameras on one core, delay, memory and starting, each against its target."""
    if unknown := [part for part in parts or () if part not in PARTS]:
        raise typer.BadParameter(f"there is no part {unknown[0]!r}; choose from {', '.join(PARTS)}")
    is_full = context.obj and peers and length >= 1 and repeats >= REPEATS
    run = Run(context.obj, cache, repeats, peers, chart or (CHART if is_full else None), length)
    show(speed_tables(run, parts or PARTS))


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
