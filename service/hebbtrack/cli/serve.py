"""`hebbtrack serve`, `demo` and `token`."""

import gc
import logging
import shlex
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote

import typer

if TYPE_CHECKING:
    from hebbtrack.config import Settings
    from hebbtrack.server import Listening

logger = logging.getLogger(__name__)

Config = Annotated[Path | None, typer.Option(metavar="FILE", help="A YAML file of settings and cameras.")]
Host = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Where to listen.", show_default="127.0.0.1")]
Port = Annotated[int | None, typer.Option(metavar="NUMBER", help="0 picks a free one.", show_default="8000")]
DataDir = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Holds the database and the token.", show_default="hebbtrack-data")
]


def serve(
    sources: Annotated[
        list[str] | None,
        typer.Argument(metavar="SOURCE", help="Camera URLs, video files or sim://plaza.", show_default=False),
    ] = None,
    config: Config = None,
    host: Host = None,
    port: Port = None,
    data_dir: DataDir = None,
    detector: Annotated[
        str | None, typer.Option(metavar="MODEL", help="An ONNX file, its folder or a Hugging Face name.")
    ] = None,
    tls_certificate: Annotated[Path | None, typer.Option(metavar="FILE", help="Serve HTTPS with this PEM.")] = None,
    tls_key: Annotated[Path | None, typer.Option(metavar="FILE", help="Its key, if in another file.")] = None,
) -> None:
    """Track cameras, and serve the results over WebSocket, REST and the console."""
    from hebbtrack.config import load_settings

    tls = {"tls_certificate": tls_certificate, "tls_key": tls_key}
    _run(load_settings(config, detector, host=host, port=port, data_dir=data_dir, **tls), sources or ())


def demo(host: Host = None, port: Port = None) -> None:
    """Run the service on a simulated camera. Nothing is kept afterwards."""
    from hebbtrack.config import load_settings
    from hebbtrack.demo import CAMERA, draw_layout

    with tempfile.TemporaryDirectory(prefix="hebbtrack-demo-") as folder:
        draw_layout(Path(folder))
        _run(load_settings(None, host=host, port=port, data_dir=folder, cameras=[CAMERA]), ())


def token(
    config: Config = None,
    data_dir: DataDir = None,
    read_only: Annotated[bool, typer.Option("--read-only", help="The token that can change nothing.")] = False,
) -> None:
    """Print the token that the API and the console ask for."""
    from hebbtrack.config import load_settings
    from hebbtrack.tokens import read_token

    print(read_token(load_settings(config, data_dir=data_dir), read_only))


def _run(settings: "Settings", sources: Sequence[str]) -> None:
    import asyncio

    from hebbtrack.logs import logging_as
    from hebbtrack.supervision.head_start import head_start

    def announce(listening: "Listening") -> None:
        if sys.stdout.isatty():
            print(f"Open {listening.url}#token={quote(listening.token, safe='')}\nPress Ctrl-C to stop.", flush=True)
            return
        # The output may be a log that others read.
        command = shlex.join(["hebbtrack", "token", "--data-dir", str(settings.data_dir.absolute())])
        line = f"Open {listening.url} and enter the token " + (
            "that you set." if settings.token else f"from: {command}"
        )
        if settings.log_format == "json":  # service managers put standard output in the same log
            logger.info("%s", line)
        else:
            print(line, flush=True)

    with logging_as(settings.log_format, settings.log_level), asyncio.Runner() as runner, head_start(runner) as host:
        gc.disable()
        from hebbtrack import server

        gc.freeze()  # or each full collection would go through all the libraries, while every frame waits
        gc.enable()
        runner.run(server.serve(settings, sources, announce, host))
