"""The `hebbtrack` command. Each subcommand imports what it needs when it runs, so that `--help` is quick."""

import sys

import typer

from hebbtrack.cli import backup, develop, events, probe, serve, track
from hebbtrack_workers.errors import HebbtrackError

app = typer.Typer(
    help="Track people and other targets on fixed cameras.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,  # loading Rich would double the time that --help takes
    pretty_exceptions_enable=False,  # they print local variables, which may hold a password
)
for command in (
    serve.serve,
    serve.demo,
    probe.probe,
    track.track,
    events.events,
    serve.token,
    backup.backup,
    develop.develop,
):
    app.command(short_help=(command.__doc__ or "").partition(". ")[0].rstrip(".") + ".")(command)  # or it is cut short


def main() -> None:
    try:
        app()
    except HebbtrackError as error:
        sys.exit(f"hebbtrack: {error}")
