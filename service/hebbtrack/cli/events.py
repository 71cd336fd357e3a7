"""`hebbtrack events`."""

import logging
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hebbtrack.cli.serve import Config, DataDir
from hebbtrack_workers.errors import SettingError

if TYPE_CHECKING:
    from pydantic import BaseModel

    from hebbtrack.config import Settings

LOOPBACK_OF = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def events(
    since: Annotated[
        int | None, typer.Option(min=0, metavar="SEQ", help="First replay the events after this one.")
    ] = None,
    camera: Annotated[list[str] | None, typer.Option(metavar="ID", help="Only these cameras.")] = None,
    types: Annotated[
        list[str] | None, typer.Option("--type", metavar="TYPE", help="Only these types of event, or frame.")
    ] = None,
    max_fps: Annotated[float | None, typer.Option(metavar="NUMBER", help="Thin the frames of --type frame.")] = None,
    stored: Annotated[bool, typer.Option("--stored", help="Print the events that are stored now, and end.")] = False,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="The service. By default, where `serve` would listen.")
    ] = None,
    ca: Annotated[Path | None, typer.Option(metavar="FILE", help="Trust this certificate authority.")] = None,
    config: Config = None,
    data_dir: DataDir = None,
) -> None:
    """Print a running service's events, as JSON Lines. It waits out restarts, and misses nothing."""
    from hebbtrack.client import Client
    from hebbtrack.config import load_settings
    from hebbtrack.tokens import read_token

    logging.basicConfig(format="hebbtrack: %(message)s")
    settings = load_settings(config, data_dir=data_dir)
    only_reading = settings.read_only_token is not None and settings.token is None
    with Client(url or _own_url(settings), read_token(settings, only_reading), ca=ca) as client:
        if stored:
            _print(client.log(since=since, camera=camera, type=types))
        elif types:
            _print(client.messages(since=since, camera=camera, type=types, max_fps=max_fps))
        else:
            _print(client.events(since=since, camera=camera))


def _own_url(settings: "Settings") -> str:
    if settings.port == 0:
        raise SettingError("port 0 lets the service pick any port: give its address with --url")
    host = LOOPBACK_OF.get(settings.host, settings.host)
    return f"{'https' if settings.tls_certificate else 'http'}://{f'[{host}]' if ':' in host else host}:{settings.port}"


def _print(messages: "Iterable[BaseModel]") -> None:
    try:
        for message in messages:
            # JSON Lines are UTF-8, whatever the locale.
            sys.stdout.buffer.write(f"{message.model_dump_json(exclude_unset=True)}\n".encode())
            sys.stdout.buffer.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would try the line again as it ends
        if not isinstance(error, BrokenPipeError):
            raise SettingError(f"cannot write the events: {error.strerror}") from None
