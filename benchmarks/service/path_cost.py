"""What a point of a path costs on disk, as the real writer stores the real tracker's pieces."""

import asyncio
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from benchmarks.footage import PETS, filmed
from benchmarks.table import Table
from hebbtrack.config.setup import setup_from_keywords
from hebbtrack.store import paths, tables
from hebbtrack.store.database import Database
from hebbtrack.store.transaction import Transaction
from hebbtrack.store.writer import Writer
from hebbtrack.tracking import play
from hebbtrack_workers.hosting.messages import Delivery, Record
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.pipeline import Pipeline
from hebbtrack_workers.results import PathPiece
from hebbtrack_workers.setup import Setup
from hebbtrack_workers.simulation.camera import Camera
from hebbtrack_workers.simulation.crowd import busy_plaza
from tests.support.calibration import pairs

FREE_BYTES = sa.text("SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size")

Deliveries = Sequence[tuple[Record, ...]]


def path_cost_table(data: Path | None, simulated_s: float) -> Table:
    scene = replace(busy_plaza(seconds=simulated_s), camera=Camera(640, 360))
    setup = setup_from_keywords(calibration=pairs(scene.camera))
    rows = [(f"Simulated plaza, {simulated_s:g} s", *_costs(setup, scene.pictures()))]
    if data is not None:
        setup = setup_from_keywords(calibration=data / PETS / "calibration.xml")
        rows.append((PETS, *_costs(setup, filmed(data / PETS).pictures())))
    note = (
        "The cameras are calibrated, so each point has its place in metres. A path's cost is the pages in use, less "
        "those of a file with the same events and no paths: it counts the index and slack. The free pages are where "
        "running tracks' loose pieces lay. They are used again, so they grow with the crowd and not with time."
    )
    columns = ("Video", "Tracks", "Points", "Bytes a point", "Other bytes a track", "Free kB")
    return Table("Size on disk", columns, rows, note)


def _costs(setup: Setup, pictures: Iterable[Picture]) -> tuple[int, int, float, int, int]:
    frames = play(Pipeline("camera", setup), pictures)
    deliveries: Deliveries = [(*frame.events, *frame.paths) for frame in frames if frame.events or frame.paths]
    events_alone = [tuple(record for record in records if not isinstance(record, PathPiece)) for records in deliveries]
    with TemporaryDirectory() as folder:
        whole_bytes, free_bytes, tracks, points = _stored(Path(folder, "whole.db"), deliveries)
        pathless_bytes, *_ = _stored(Path(folder, "pathless.db"), events_alone)
        empty_bytes, *_ = _stored(Path(folder, "empty.db"), [])
    each = (whole_bytes - pathless_bytes) / points, (pathless_bytes - empty_bytes) // tracks
    return tracks, points, *each, free_bytes // 1000


def _stored(path: Path, deliveries: Deliveries) -> tuple[int, int, int, int]:
    """The file's used and free bytes, and how many tracks and points can be read back."""
    with closing(Database(path)) as database:
        asyncio.run(_write(database, deliveries))
        with database.transaction() as connection:
            numbers = connection.scalars(sa.select(tables.tracks.c.number)).all()
            points = sum(len(paths.points_after(connection, number, -1, 2**31)) for number in numbers)
            free_bytes = connection.execute(FREE_BYTES).scalar_one()
    return path.stat().st_size - free_bytes, free_bytes, len(numbers), points


async def _write(database: Database, deliveries: Iterable[tuple[Record, ...]]) -> None:
    writer, first_n = Writer(database, lambda _: None), 1
    for records in deliveries:
        await writer.write(partial(Transaction.deliver, delivery=Delivery(1, first_n, records)))
        first_n += len(records)
    await writer.close()
