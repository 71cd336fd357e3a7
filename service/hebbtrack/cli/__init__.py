"""The `hebbtrack` command. Each subcommand imports what it needs when it runs, so that `--help` is quick."""

import sys

import typer

from hebbtrack_workers.errors import HebbtrackError

app = typer.Typer(
    help="Track people and other targets on fixed cameras.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they print local variables, which may hold a password
)


def main() -> None:
    try:
        app()
    except HebbtrackError as error:
        sys.exit(f"hebbtrack: {error}")
