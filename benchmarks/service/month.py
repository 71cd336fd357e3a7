"""How long counts, heat maps and exports take over a month of one busy camera, and a new line's pass over it."""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import psutil
import sqlalchemy as sa

from benchmarks.service.archive import BEGIN_MS, DAY_MS, Visit, insert_tracks
from benchmarks.table import Cell, Table
from hebbtrack.store import packing, paths, runs, tables
from hebbtrack.store.database import Database
from hebbtrack_workers.results import EndReason, TrackState
from tests.support.service import Served, eventually, serving
from tests.support.walkers import points_at

MONTH_TRACKS, DAYS = 300_000, 30
FPS, VISIT_S = 10, (4, 16)
ROUTES = 500  # that the tracks take in turn, since packing each anew would take minutes
CAMERA = "shop"
DOOR = {"name": "door", "from": [0.5, 0.2], "to": [0.5, 1]}
TILL = {"name": "till", "polygon": [[0.55, 0.4], [0.9, 0.4], [0.9, 0.95], [0.55, 0.95]], "loitering_s": 5}
SIDE_DOOR = {"name": "side door", "from": [0.02, 0.3], "to": [0.06, 0.36]}
EXPORTED_BYTES = 20_000_000

MONTH = f"after={BEGIN_MS // 1000 + 1800}&before={(BEGIN_MS + DAYS * DAY_MS) // 1000 - 1800}"
REQUESTS = (
    "counts?line=door&bucket=hour&tz=Europe/Berlin",
    "counts?zone=till&bucket=hour&tz=Europe/Berlin",
    "counts?bucket=day",
    "counts?bucket=total",
    "heatmap.png?width=640",
    "heatmap.png?width=1920",
    "tracks?zone=till",
    "tracks?line=side door",
    "tracks?line=door&min_duration=15.9",
    "identities?zone=till",
)
EXPORTS = ("what=tracks", "what=paths", "what=paths&format=jsonl", "format=mot", "what=counts&bucket=minute")


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    """The service's."""


def month_tables(tracks: int = MONTH_TRACKS) -> Iterator[Table]:
    sizes = (tracks // 10, tracks)
    small, large = map(measure, sizes)
    rows = [(name, *small[name], *large[name]) for name in small]
    columns = ("", *(f"{size:,} tracks: {unit}" for size in sizes for unit in ("clock", "CPU")))
    note = (
        f"One camera over {DAYS} days, with some {FPS * sum(VISIT_S) // 2} points a track. A request covers "
        "the month less half an hour at each end, and is the median of three. CPU is the service's, in ticks of 10 ms."
    )
    yield Table("A month", columns, rows, note)


def fill(database: Database, tracks: int) -> None:
    """People come from the edges of the picture, and walk through its middle in a curve."""
    dice = np.random.default_rng(0)
    routes = [_route(dice) for _ in range(ROUTES)]
    starts_ms = np.sort(dice.integers(BEGIN_MS, BEGIN_MS + DAYS * DAY_MS, tracks)).tolist()
    with database.transaction() as connection:
        runs.add(connection, CAMERA, runs.Run(BEGIN_MS, 1280, 720))
        for first in range(0, tracks, ROUTES):
            visits, chunks = [], []
            for number, (start_ms, route) in enumerate(zip(starts_ms[first:], routes, strict=False), first + 1):
                rows = route.copy()
                rows[:, packing.TIME_MS] += start_ms
                name, duration_ms = f"{number:016x}", int(route[-1, packing.TIME_MS])
                visit = Visit(number, name, CAMERA, f"who-{name}", start_ms, duration_ms)
                visits.append((*visit, 1, TrackState.ENDED.value, EndReason.LEFT.value, None))
                chunk = {"place": paths.first_place(number), "track": number, "start_ms": start_ms}
                chunks.append(chunk | {"points": packing.pack(rows)})
            insert_tracks(connection, visits)
            connection.execute(sa.insert(tables.path_chunks), chunks)
    database.empty_journal()


def _route(dice: np.random.Generator) -> packing.Rows:
    gates = np.array([(0.03, 0.45), (0.03, 0.85), (0.97, 0.5), (0.97, 0.8), (0.7, 0.98)])
    start, end = dice.choice(gates, 2, replace=False) + dice.normal(0, (0.004, 0.04), (2, 2))
    frames = np.arange(FPS * dice.integers(VISIT_S[0], VISIT_S[1] + 1))
    share, bend = (frames / len(frames))[:, None], dice.normal((0.55, 0.62), 0.07)
    feet = (1 - share) ** 2 * start + 2 * share * (1 - share) * bend + share**2 * end
    return packing.to_rows(points_at(frames / FPS, (feet + dice.normal(0, 0.0005, feet.shape)).clip(0.02, 1)))


def measure(tracks: int) -> Mapping[str, tuple[Cell, Cell]]:
    rows: dict[str, tuple[Cell, Cell]] = {}
    with TemporaryDirectory() as name, closing(Database(Path(name, "hebbtrack.db"))) as database:
        fill(database, tracks)
        config = Path(name, "config.yaml")
        config.write_text(json.dumps({"cameras": [{"id": CAMERA, "url": "sim://plaza", "enabled": False}]}))
        with serving(Path(name), "--data-dir", name, "--config", config) as served:
            _wait_for_survey(database, 1)
            first_hour = f"counts?before={(BEGIN_MS + DAY_MS // 24) // 1000}"
            drawings = {"a line": {"lines": [DOOR]}, "a zone and a line": {"zones": [TILL], "lines": [DOOR, SIDE_DOOR]}}
            for count, (what, drawing) in zip((2, 4), drawings.items(), strict=True):
                served.http.patch(f"/v1/cameras/{CAMERA}", json=drawing).raise_for_status()
                rows.setdefault(
                    "The first answer, which loads numba, ms", _ms(_cost(served, _getting(served, first_hour)))
                )
                rows[f"The pass for {what}, s"] = _cost(served, partial(_wait_for_survey, database, count))
            for request in REQUESTS:
                rows[f"`{request}`, ms"] = _ms(
                    sorted(_cost(served, _getting(served, f"{request}&{MONTH}")) for _ in range(3))[1]
                )
            rows |= {f"`export?{query}`, thousand lines a second": _export_rate(served, query) for query in EXPORTS}
    return rows


def _wait_for_survey(database: Database, figures: int) -> None:
    def is_done() -> bool:
        with database.transaction() as connection:
            return connection.scalars(sa.select(tables.figures.c.backlog_ms)).all() == [0] * figures

    eventually(is_done)


def _getting(served: Served, request: str) -> Callable[[], object]:
    return lambda: served.http.get(f"/v1/{request}").raise_for_status()


def _export_rate(served: Served, query: str) -> tuple[Cell, Cell]:
    """Of its first megabytes."""
    lines = 0

    def read() -> None:
        nonlocal lines
        with served.http.stream("GET", f"/v1/export?{query}&{MONTH}") as answer:
            for data in answer.raise_for_status().iter_bytes():
                lines += data.count(b"\n")
                if answer.num_bytes_downloaded > EXPORTED_BYTES:
                    return

    wall_s, cpu_s = _cost(served, read)
    return round(lines / wall_s / 1000), round(lines / max(cpu_s, 0.01) / 1000)


def _cost(served: Served, action: Callable[[], object]) -> Cost:
    process = psutil.Process(served.process.pid)
    cpu_s, began_s = sum(process.cpu_times()[:2]), time.perf_counter()
    action()
    return Cost(time.perf_counter() - began_s, sum(process.cpu_times()[:2]) - cpu_s)


def _ms(cost: Cost) -> tuple[Cell, Cell]:
    return round(1000 * cost.wall_s), round(1000 * cost.cpu_s)
