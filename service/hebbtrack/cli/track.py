"""`hebbtrack track`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hebbtrack_workers.errors import SettingError

if TYPE_CHECKING:
    from hebbtrack.config import Settings
    from hebbtrack.recording.run import Recording


class Ids(StrEnum):
    TRACK = "track"
    IDENTITY = "identity"


def _file(purpose: str) -> object:
    return typer.Option(metavar="FILE", help=purpose)


def track(
    sources: Annotated[list[str], typer.Argument(metavar="SOURCE...", help="Video files or MOTChallenge folders.")],
    mot: Annotated[Path | None, _file("Write MOTChallenge rows. With several sources, a folder for 1.txt, ...")] = None,
    events: Annotated[Path | None, _file("Write the event log, as JSON Lines.")] = None,
    video: Annotated[Path | None, _file("Write an annotated video. With several sources, a folder.")] = None,
    live: Annotated[bool, typer.Option("--live", help="Write the tracks as first reported, not as revised.")] = False,
    warm: Annotated[bool, typer.Option("--warm", help="Read each source once first, to learn the scene.")] = False,
    ids: Annotated[Ids, typer.Option(case_sensitive=False, help="Which id the rows and the video carry.")] = Ids.TRACK,
    classifier: Annotated[str | None, typer.Option(metavar="NAME", help="hebbian (the default) or none.")] = None,
    config: Annotated[Path | None, _file("YAML settings. Its n-th camera applies to the n-th source.")] = None,
    start_time: Annotated[
        str, typer.Option(metavar="TIME", help="Of the first frame: RFC 3339, or Unix seconds.")
    ] = "0",
) -> None:
    """Track recordings, as fast as they go."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    from hebbtrack.config import load_settings
    from hebbtrack.recording.outputs import plan_outputs
    from hebbtrack.recording.run import Run
    from hebbtrack.schemas import parse_time
    from hebbtrack_workers.pipeline import use_one_thread

    use_one_thread()
    started = parse_time(start_time)
    settings = load_settings(config, classifier=classifier)
    recordings = _recordings(sources, settings, classifier, live=live, by_identity=ids is Ids.IDENTITY)
    inputs = [*map(Path, sources), *([config] if config else [])]
    outputs = plan_outputs(len(sources), inputs, mot=mot, video=video, events=events)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    try:
        with Progress(*columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bars:
            run = Run(recordings, outputs, bars)
            if warm:
                run.study()
            run.track(started)
            run.draw()
    except OSError as error:
        raise SettingError(f"cannot write {error.filename or 'the results'}: {error.strerror}") from None
    for recording in recordings:
        if recording.fault is not None:
            raise recording.fault
        count = recording.ledger.track_count
        print(
            f"{recording.address}: {count} track{'s' * (count != 1)} in {recording.frame_count} frames", file=sys.stderr
        )
    if not (mot or events or video):
        print("Nothing was saved: add --mot, --events or --video.", file=sys.stderr)


def _recordings(
    sources: list[str], settings: "Settings", classifier: str | None, *, live: bool, by_identity: bool
) -> "list[Recording]":
    from hebbtrack.config import CameraSettings
    from hebbtrack.recording.ledger import Ledger, numbering
    from hebbtrack.recording.run import Recording
    from hebbtrack_workers.pipeline import Pipeline
    from hebbtrack_workers.sources.address import parse_address

    numbers = numbering()
    recordings = []
    for source, camera in zip(sources, [*settings.cameras, *[CameraSettings()] * len(sources)], strict=False):
        address = parse_address(source)
        if address.is_live:
            raise SettingError(f"{address} is a camera, not a recording: use `hebbtrack serve`, or `hebbtrack probe`")
        pipeline = Pipeline(camera.id or address.camera_id, classifier or camera.classifier or settings.classifier)
        ledger = Ledger(numbers, live=live, by_identity=by_identity)
        recordings.append(Recording(address, pipeline, ledger, camera.max_fps))
    return recordings
