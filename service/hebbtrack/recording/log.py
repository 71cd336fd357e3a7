"""The file of `--events`."""

import itertools
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from hebbtrack.schemas import event_json
from hebbtrack_workers.results import EventType, Frame


def write_log(path: Path, frames: Iterable[Frame]) -> None:
    """Numbers the events, and gives each retraction the number of the event that it undoes."""
    seqs: dict[str, int] = {}
    with path.open("w", encoding="utf-8") as log:
        for seq, event in enumerate(itertools.chain.from_iterable(frame.events for frame in frames), 1):
            if event.key and event.type is EventType.EVENT_RETRACTED:
                event = replace(event, target=seqs.pop(event.key))
            elif event.key:
                seqs[event.key] = seq
            log.write(f"{event_json(event, seq)}\n")
