"""Schemathesis against every route. The service has no hosts, so no camera URL that it makes up is ever opened."""

import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import hypothesis
import schemathesis
from hypothesis import strategies as st
from schemathesis import GenerationMode

from benchmarks.service.hostless import serving_hostless
from benchmarks.table import Cell, Table
from hebbtrack.store.database import Database
from hebbtrack_workers.hosting.messages import Thumbnail
from tests.support.records import ended, matched, started, store, walk
from tests.support.service import PATIENCE_S, TOKEN, Served

EXAMPLES = 200
STORED = 20
CAMERA_URL = "rtsp://127.0.0.1:1/"


@dataclass(frozen=True, slots=True)
class Tally:
    route: str
    statuses: Counter[int] = field(default_factory=Counter)
    """By first digit."""
    failures: list[str] = field(default_factory=list)
    """A command that repeats each request that got a 5xx."""


def fuzzing_tables(examples: int = EXAMPLES, seed: int = 0) -> Iterator[Table]:
    with tempfile.TemporaryDirectory() as folder:
        tallies = fuzz(Path(folder), examples, seed)
    total = Tally("All", sum((tally.statuses for tally in tallies), Counter()))
    rows: list[list[Cell]] = [[one.route, *(one.statuses[digit] for digit in (2, 4, 5))] for one in (*tallies, total)]
    note = (
        f"Schemathesis {schemathesis.__version__}, seed {seed}: up to {examples} requests for each route that follow "
        "its schema, and as many that break it. Some are given the id of something stored, or an acceptable camera URL."
    )
    failures = [f"    {command}" for tally in tallies for command in tally.failures[:1]]
    yield Table("Made-up requests", ["Route", "2xx", "4xx", "5xx"], rows, "\n\n".join([note, *failures]))


def fuzz(folder: Path, examples: int, seed: int) -> list[Tally]:
    _fill(folder / "data")
    with serving_hostless(folder) as served:
        for n in range(STORED):
            served.http.post("/v1/cameras", json={"id": f"c{n}", "url": CAMERA_URL}).raise_for_status()
        schema = schemathesis.openapi.from_dict(served.get("/openapi.json"))
        routes = [(path, method.upper()) for path in schema.raw_schema["paths"] for method in schema[path]]
        routes.sort(key=lambda route: route[1] == "DELETE")  # last, so that the others find the data
        return [_fuzz_route(served, schema[path][method], examples, seed) for path, method in routes]


def _fill(folder: Path) -> None:
    folder.mkdir()
    starts = [started(f"t{n}", time.time() - n, f"c{n % 2}") for n in range(STORED)]
    with closing(Database(folder / "hebbtrack.db")) as database:
        paths = [walk(f"t{n}", range(30), start.time) for n, start in enumerate(starts)]
        ends = [ended(start, 3) for start in starts]
        store(database, [*starts, matched(starts[1], "who-t2"), *paths, Thumbnail("t0", b"a picture"), *ends])


def _fuzz_route(served: Served, operation: Any, examples: int, seed: int) -> Tally:
    tally = Tally(operation.label)
    stem = next((stem for part, stem in [("tracks", "t"), ("identities", "who-t")] if part in operation.path), "c")

    def attempt(case: Any, stored: int | None) -> None:
        if stored is not None:  # chance alone would hardly ever get past a 404, or the rule for URLs
            case.path_parameters = dict.fromkeys(case.path_parameters, f"{stem}{stored}")
            if isinstance(case.body, dict) and isinstance(url := case.body.get("url"), str):
                case.body = case.body | {"url": (CAMERA_URL if stored % 2 else "rtsp://") + url}
        headers = {"Authorization": f"Bearer {TOKEN}"}
        answer = case.call(served.url, headers=headers, timeout=PATIENCE_S, proxies={"http": ""})
        tally.statuses[answer.status_code // 100] += 1
        if answer.status_code >= 500:
            tally.failures.append(case.as_curl_command())

    settings = hypothesis.settings(
        max_examples=examples, deadline=None, database=None, suppress_health_check=list(hypothesis.HealthCheck)
    )
    for mode in GenerationMode:
        given = hypothesis.given(operation.as_strategy(generation_mode=mode), st.integers(0, STORED - 1) | st.none())
        try:
            hypothesis.seed(seed)(settings(given(attempt)))()
        except hypothesis.errors.Unsatisfiable:  # a route with no parameters has no schema to break
            if mode is GenerationMode.POSITIVE:
                raise
    return tally
