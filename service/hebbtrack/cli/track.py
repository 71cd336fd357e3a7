"""`hebbtrack track`."""

import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hebbtrack_workers.classifiers import CLASSIFIERS
from hebbtrack_workers.errors import SettingError

if TYPE_CHECKING:
    from rich.progress import Progress

    from hebbtrack.recording.run import Recording, Run

INTERRUPTED_STATUS = 128 + signal.SIGINT  # as a shell reports it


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
    classifier: Annotated[str | None, typer.Option(metavar="NAME", help=f"One of {', '.join(CLASSIFIERS)}.")] = None,
    calibration: Annotated[
        list[Path] | None, _file("A Tsai or OpenCV calibration, or point pairs. Once, or once for each source.")
    ] = None,
    detections: Annotated[
        list[Path] | None, _file("Use these MOTChallenge boxes as a detector's. Once for each source, or a folder.")
    ] = None,
    detections_label: Annotated[str | None, typer.Option(metavar="LABEL", help="What those boxes show.")] = None,
    detector: Annotated[
        str | None, typer.Option(metavar="MODEL", help="An ONNX detector: a file, a folder or a Hugging Face name.")
    ] = None,
    detect_every: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Between looks. By default 0 for a file, and 1 for a model.")
    ] = None,
    labels: Annotated[str | None, typer.Option(metavar="LABEL,...", help="Report only tracks with these.")] = None,
    config: Annotated[Path | None, _file("YAML settings. Its n-th camera applies to the n-th source.")] = None,
    start_time: Annotated[
        str, typer.Option(metavar="TIME", help="Of the first frame: RFC 3339, or Unix seconds.")
    ] = "0",
) -> None:
    """Track recordings, as fast as they go."""
    from hebbtrack.config import load_settings
    from hebbtrack.looking.choosing import Choice
    from hebbtrack.recording.outputs import plan_outputs
    from hebbtrack.recording.planning import detection_files, plan_cameras, plan_looks, plan_recordings
    from hebbtrack.recording.run import Run
    from hebbtrack.schemas import parse_time
    from hebbtrack_workers.pipeline import use_one_thread

    use_one_thread()
    started = parse_time(start_time)
    settings = load_settings(config, detector, classifier=classifier)
    cameras = plan_cameras(len(sources), settings, calibration or (), labels, one_classifier=bool(classifier))
    files = detection_files(len(sources), detections or ())
    model = None if files and detector is None else settings.detector  # a flag overrules the config file
    looks = plan_looks(cameras, files, Choice(model, detect_every, detections_label))
    recordings = plan_recordings(sources, cameras, looks, live=live, by_identity=ids is Ids.IDENTITY)
    inputs = [
        *map(Path, sources),
        *(calibration or ()),
        *([config] if config else []),
        *(path for one in looks for path in one.files),
    ]
    try:
        outputs = plan_outputs(len(sources), inputs, mot=mot, video=video, events=events)
        with _progress_bars() as bars, _ended_by_ctrl_c(run := Run(recordings, outputs, bars)):
            run.complete(started, warm=warm)
    except OSError as error:
        raise SettingError(f"cannot write {error.filename or 'the results'}: {error.strerror}") from None
    _report(recordings)
    if run.interrupted:
        print("Interrupted: the results are incomplete.", file=sys.stderr)
        raise typer.Exit(INTERRUPTED_STATUS)
    if any(recording.fault for recording in recordings):
        raise typer.Exit(1)
    if not outputs.files and not any(recording.totals.layout.shapes for recording in recordings):
        print("Nothing was saved: add --mot, --events or --video.", file=sys.stderr)


def _progress_bars() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    from hebbtrack.recording.run import PROGRESS_RATE

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    console, hidden = Console(stderr=True), not sys.stderr.isatty()
    return Progress(*columns, console=console, refresh_per_second=PROGRESS_RATE, transient=True, disable=hidden)


@contextmanager
def _ended_by_ctrl_c(run: "Run") -> Iterator[None]:
    """The first Ctrl-C lets the frame finish, so that tracks are ended and files are whole. A second stops at once."""

    def interrupt(*_: object) -> None:
        run.interrupted = True
        signal.signal(signal.SIGINT, usual)

    usual = signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)


def _report(recordings: "Sequence[Recording]") -> None:
    from rich.console import Console

    from hebbtrack.recording.summary import summary_tables

    for recording in recordings:
        count = recording.ledger.track_count
        found = f"{count} track{'s' * (count != 1)} in {recording.frame_count} frames"
        if recording.fault is None:
            print(f"{recording.address}: {found}", file=sys.stderr)
        else:
            print(f"hebbtrack: {recording.fault} (before that, {found})", file=sys.stderr)
        for table in summary_tables(recording.totals):
            Console(stderr=True).print("", table)
