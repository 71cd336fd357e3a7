"""The `hebbtrack` command. Each subcommand imports what it needs when it runs, so that `--help` is quick."""

import sys

import typer

from hebbtrack.cli import backup, develop, probe, serve, track
from hebbtrack_workers.errors import HebbtrackError

app = typer.Typer(
    help="Track people and other targets on fixed cameras.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they print local variables, which may hold a password
)
app.command()(serve.serve)
app.command()(serve.demo)
app.command()(probe.probe)
app.command()(track.track)
app.command()(serve.token)
app.command()(backup.backup)
app.command()(develop.develop)


def main() -> None:
    try:
        app()
    except HebbtrackError as error:
        sys.exit(f"hebbtrack: {error}")
