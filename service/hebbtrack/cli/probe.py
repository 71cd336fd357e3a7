"""`hebbtrack probe`."""

from pathlib import Path
from typing import Annotated

import typer

from hebbtrack_workers.errors import SettingError

MAX_SECONDS = 600.0


def probe(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help="A camera URL, a video file or a folder of images.")],
    username: Annotated[str | None, typer.Option(metavar="NAME", help="The camera's user name.")] = None,
    password_file: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Holds the camera's password. Or set HEBBTRACK_PASSWORD.")
    ] = None,
    seconds: Annotated[float, typer.Option(metavar="NUMBER", help="How long to measure the rate for.")] = 3.0,
) -> None:
    """Check a camera or a video: print its codec, size and real frame rate, or why it does not work."""
    from hebbtrack.config import load_settings
    from hebbtrack_workers.probing import examine
    from hebbtrack_workers.sources.address import parse_address

    if not 0 < seconds <= MAX_SECONDS:
        raise SettingError(f"--seconds must be above 0 and at most {MAX_SECONDS:g}")
    settings = load_settings(None, username=username, password_file=password_file)
    address = parse_address(source, settings.username, settings.read_password())
    info, fps, _ = examine(address, seconds)
    measured = "too few frames to measure" if fps is None else f"{fps:.1f} fps measured"
    stated = "none" if info.fps is None else f"{info.fps:.4g}"
    print(f"Source  {address}")
    print(f"Codec   {info.codec}")
    print(f"Size    {info.width}x{info.height}")
    print(f"Rate    {measured}, {stated} stated")
    if info.frame_count is not None:
        print(f"Frames  {info.frame_count}")
