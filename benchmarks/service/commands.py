"""`python -m benchmarks service ...`. Each starts real processes on this machine, and most need MediaMTX."""

from typing import Annotated

import typer

from benchmarks.service.client import client_tables
from benchmarks.service.fuzzing import EXAMPLES, fuzzing_tables
from benchmarks.service.kills import KILLS, kills_tables
from benchmarks.service.month import MONTH_TRACKS, month_tables
from benchmarks.service.outlets import EVENTS, outlets_tables
from benchmarks.service.overload import overload_tables
from benchmarks.service.queries import TRACKS, queries_tables
from benchmarks.service.soak import soak_tables
from benchmarks.service.stall import stall_tables
from benchmarks.service.subscribers import subscribers_tables
from benchmarks.service.writing import writing_tables
from benchmarks.table import show

Count = Annotated[int, typer.Option(min=1)]
Seed = Annotated[int, typer.Option(min=0)]

app = typer.Typer(help="What the running service withstands.", no_args_is_help=True)


@app.command()
def kills(count: Count = KILLS, seed: Seed = 0) -> None:
    """SIGKILL at random moments, with a client that resumes."""
    show(kills_tables(count, seed))


@app.command()
def client() -> None:
    """The Python clients' replay and paging, against bare websockets and httpx."""
    show(client_tables())


@app.command()
def stall() -> None:
    """How soon a stalled camera is reported, and tracked again."""
    show(stall_tables())


@app.command()
def overload() -> None:
    """More cameras than a core can analyse."""
    show(overload_tables())


@app.command()
def subscribers() -> None:
    """Hundreds of subscribers, some of which never read."""
    show(subscribers_tables())


@app.command()
def outlets(events: Annotated[int, typer.Option(min=10_000)] = EVENTS) -> None:
    """How fast MQTT and webhooks work off a backlog. It needs Mosquitto."""
    show(outlets_tables(events))


@app.command()
def soak(
    hours: Annotated[float, typer.Option(min=0)] = 24.0, reconnects: Annotated[int, typer.Option(min=0)] = 500
) -> None:
    """Memory, open files and frame time over a day of video, and over many reconnects. 0 leaves a part out."""
    show(soak_tables(hours, reconnects))


@app.command()
def queries(context: typer.Context, tracks: Count = TRACKS) -> None:
    """Every filter on a large store, and the size of a stored path."""
    show(queries_tables(context.obj, tracks))


@app.command()
def month(tracks: Count = MONTH_TRACKS) -> None:
    """Counts, heat maps and exports over a month of one busy camera, and over a tenth as many tracks."""
    show(month_tables(tracks))


@app.command()
def writing() -> None:
    """The CPU that the store takes for a piece of path, an event and a commit."""
    show(writing_tables())


@app.command()
def fuzzing(examples: Count = EXAMPLES, seed: Seed = 0) -> None:
    """Schemathesis against every route."""
    show(fuzzing_tables(examples, seed))
