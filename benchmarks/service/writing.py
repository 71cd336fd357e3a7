"""The CPU that the store's writer takes for a piece of path, an event and a commit."""

import asyncio
import itertools
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.service import archive
from benchmarks.table import Cell, Table
from hebbtrack.store.database import Database
from hebbtrack.store.transaction import Transaction
from hebbtrack.store.writer import Writer
from hebbtrack_workers.hosting.messages import Delivery, Record, Thumbnail
from hebbtrack_workers.results import Event, EventType, PathPiece, TrackState
from tests.support.records import BOX, NOON, ended, started
from tests.support.walkers import points_at

# Six people in view of each of 36 cameras, and what one core is to take from other machines.
IN_VIEW = (220, 2500)
STORED_TRACKS = 30_000
COMMITS_A_SECOND = 10
# A piece comes each second, and rewrites the two and a half before it.
FPS, REACH_FRAMES, VISIT_S = 10, 25, 22
THUMBNAIL_BYTES = 4000
PIECES = 6000  # for each run

Deliveries = Sequence[Sequence[Record]]


def writing_tables(pieces: int = PIECES) -> Iterator[Table]:
    rows: list[tuple[Cell, ...]] = []
    for in_view in IN_VIEW:
        seconds = max(pieces // in_view, 2)
        deliveries = _deliveries(in_view, VISIT_S + seconds)
        warm_up, whole = deliveries[: VISIT_S * COMMITS_A_SECOND], deliveries[VISIT_S * COMMITS_A_SECOND :]
        events = [[record for record in records if isinstance(record, Event)] for records in whole]
        pathless = [[record for record in records if not isinstance(record, PathPiece)] for records in whole]
        parts: list[Deliveries] = [[()] * len(whole), events, pathless, whole]
        empty_s, events_s, pathless_s, whole_s = (_cpu_s(warm_up, part) for part in parts)
        event_count, piece_count = sum(map(len, events)), sum(map(len, whole)) - sum(map(len, pathless))
        each_s = empty_s / len(whole), (events_s - empty_s) / event_count, (whole_s - pathless_s) / piece_count
        load = f"{piece_count // seconds} pieces, {event_count // seconds} events"
        rows.append((load, *(round(1e6 * cost_s) for cost_s in each_s), 100 * whole_s / seconds))
    note = (
        f"CPU time of the real writer, with {COMMITS_A_SECOND} synced commits a second, on a store of "
        f"{STORED_TRACKS:,} tracks. A piece has {FPS + REACH_FRAMES} points, and a track lasts {VISIT_S} s and sends "
        "one thumbnail. Each cost is the difference between runs with and without that kind of record."
    )
    yield Table("Writing", ("Each second", "µs a commit", "µs an event", "µs a piece", "% of a core"), rows, note)


def _deliveries(in_view: int, seconds: int) -> list[list[Record]]:
    dice = np.random.default_rng(0)
    deliveries: list[list[Record]] = [[] for _ in range(seconds * COMMITS_A_SECOND)]
    frames = np.arange(VISIT_S * FPS)
    for place, visit in itertools.product(range(in_view), range(seconds // VISIT_S + 1)):
        first = visit * VISIT_S * COMMITS_A_SECOND + place * VISIT_S * COMMITS_A_SECOND // in_view
        start = started(dice.bytes(8).hex(), NOON + first / COMMITS_A_SECOND, f"camera-{place // 6}")
        points = points_at(start.time + frames / FPS, 0.5 + np.cumsum(dice.normal(0, 0.002, (len(frames), 2)), axis=0))
        ids = (start.camera, start.track, start.identity)
        stop = Event(EventType.TRACK_STOPPED, start.time + 5, *ids, BOX, state=TrackState.STOPPED)
        others: dict[int, Record] = {0: start, 2: Thumbnail(ids[1] or "", dice.bytes(THUMBNAIL_BYTES)), 5: stop}
        others[VISIT_S - 1] = ended(start, VISIT_S)
        for second, records in enumerate(deliveries[first::COMMITS_A_SECOND][:VISIT_S]):
            piece = points[max(second * FPS - REACH_FRAMES, 0) : (second + 1) * FPS]
            records += [others[second]] if second in others else []
            records.append(PathPiece(ids[1] or "", piece["time"][0].item(), piece))
    return deliveries


def _cpu_s(warm_up: Deliveries, deliveries: Deliveries) -> float:
    async def write(database: Database) -> float:
        writer, first_n, began_s = Writer(database, lambda _: None), 1, 0.0
        for n, records in enumerate([list(itertools.chain(*warm_up)), *deliveries]):
            await writer.write(partial(Transaction.deliver, delivery=Delivery(1, first_n, tuple(records))))
            first_n += len(records)
            began_s = began_s if n else time.process_time()
        await writer.close()
        return time.process_time() - began_s

    with TemporaryDirectory() as folder, closing(Database(Path(folder, "hebbtrack.db"))) as database:
        archive.fill(database, STORED_TRACKS)
        return asyncio.run(write(database))
