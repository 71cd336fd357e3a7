"""How long a page of tracks or identities takes over HTTP among a million tracks, and what a path costs on disk."""

import random
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from itertools import combinations, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import urlencode

import numpy as np
import psutil

from benchmarks.service import archive
from benchmarks.service.archive import BEGIN_MS, DAY_MS, END_MS, Visit
from benchmarks.service.path_cost import path_cost_table
from benchmarks.table import Table
from hebbtrack.api.parameters import MAX_PAGE, cursor_at
from hebbtrack.store.database import Database
from tests.support.service import Served, eventually, serving

TRACKS = 1_000_000
MIXES = 1000  # of three filters or more, for each list
SLOWEST_SHOWN = 3
SIMULATED_S = 180.0

Query = dict[str, str]
Choices = Mapping[str, Sequence[object]]


class Timing(NamedTuple):
    ms: float
    cpu_ms: float
    """The service's. It is counted in ticks of 10 ms, but other work on the machine does not add to it."""
    request: str
    empty: bool


def queries_tables(data: Path | None, tracks: int = TRACKS) -> Iterator[Table]:
    yield page_table(tracks, MIXES)
    yield path_cost_table(data, SIMULATED_S)


def page_table(tracks: int, mixes: int) -> Table:
    groups: dict[str, list[Timing]] = {}
    with TemporaryDirectory() as name, closing(Database(Path(name, "hebbtrack.db"))) as database:
        lists = _lists(archive.fill(database, tracks))
        with serving(Path(name), "--data-dir", name) as served:
            archive.add_open_tracks(database, tracks)
            eventually(lambda: served.http.get("/readyz").is_success)  # the host has stopped compiling
            for route, choices in lists.items():
                served.get(route)
                for group, queries in _groups(choices, mixes):
                    groups[f"`{route}`, {group}"] = [_time(served, route, query) for query in queries]
            largest = [_time(served, route, {"limit": str(MAX_PAGE)}) for route in lists for _ in range(10)]
    groups["All"] = everything = [timing for timings in groups.values() for timing in timings]
    groups["All that find something"] = [timing for timing in everything if not timing.empty]
    groups[f"Apart: no filter, and a page of {MAX_PAGE}"] = largest
    slowest = sorted(everything, key=lambda timing: timing.ms)[: -SLOWEST_SHOWN - 1 : -1]
    note = (
        "Pages of 100, each asked for once, one at a time, from the request's start to the answer's last byte. "
        f"The file is in the system's cache. The slowest: {', '.join(f'`{one.request}`' for one in slowest)}."
    )
    columns = ("Filters", "Requests", "Empty", "Median ms", "p99 ms", "Worst ms", "p99 CPU ms")
    return Table(f"A page among {tracks:,} tracks", columns, [_row(*group) for group in groups.items()], note)


def _lists(visits: Sequence[Visit]) -> dict[str, Choices]:
    """For each filter, values that let through nearly all, some, few and none. A cursor counts as a filter."""
    times_s = [time_ms // 1000 for time_ms in (BEGIN_MS - DAY_MS, BEGIN_MS + DAY_MS, END_MS - 80 * DAY_MS)]
    times_s += [END_MS // 1000 - 60, (END_MS + DAY_MS) // 1000]
    middle, returned = visits[len(visits) // 2], next(visit for visit in visits if visit.id not in visit.identity)
    shared: dict[str, Sequence[object]] = {
        "camera": ["door", "car-park", "attic", "nowhere", "door,street", ",".join(archive.CAMERAS)],
        "state": ["ended", "moving,stopped,occluded", "occluded", "ended,moving"],
        "after": times_s,
        "before": times_s,
        "min_duration": [1, 30, 61, 200, 3600, 10**8],
        "cursor": [cursor_at(visit.started_ms, visit.number) for visit in (middle, visits[len(visits) // 1000])],
    }
    identities = [visits[0].identity, middle.identity, f"was-{returned.id}", "nobody"]
    return {
        "/v1/tracks": shared | {"identity": identities},
        "/v1/identities": shared | {"min_visits": [1, 2, 3, 5, 100, 10**6]},
    }


def _groups(choices: Choices, mixes: int) -> Iterator[tuple[str, list[Query]]]:
    def every_choice(count: int) -> list[Query]:
        return [
            dict(zip(names, map(str, values), strict=True))
            for names in combinations(choices, count)
            for values in product(*(choices[name] for name in names))
        ]

    def mix() -> Query:
        names = dice.sample(list(choices), dice.choice([3, 3, 4, 4, 5, 6, 7]))
        return {name: str(dice.choice(choices[name])) for name in names}

    dice = random.Random(0)
    yield "none or one", every_choice(0) + every_choice(1)
    yield "every pair", every_choice(2)
    yield "three to seven", [mix() for _ in range(mixes)]


def _time(served: Served, route: str, query: Query) -> Timing:
    process = psutil.Process(served.process.pid)
    cpu_s, began_s = sum(process.cpu_times()[:2]), time.perf_counter()
    answer = served.http.get(route, params=query)
    taken_s, cpu_s = time.perf_counter() - began_s, sum(process.cpu_times()[:2]) - cpu_s
    request = f"{route}?{urlencode(query, safe=',')}"
    return Timing(1000 * taken_s, 1000 * cpu_s, request, not answer.raise_for_status().json()["items"])


def _row(name: str, timings: Sequence[Timing]) -> tuple[str | int | float, ...]:
    wall_ms = np.percentile([timing.ms for timing in timings], (50, 99, 100)).tolist()
    cpu_ms = round(np.percentile([timing.cpu_ms for timing in timings], 99).item())
    return name, len(timings), sum(timing.empty for timing in timings), *wall_ms, cpu_ms
