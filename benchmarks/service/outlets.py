"""How fast each outlet works off a backlog, and what that costs the service."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.table import Cell, Table
from hebbtrack.store.database import Database
from tests.support.broker import Broker
from tests.support.receiver import OK, SECRET, receiving, status
from tests.support.records import store
from tests.support.service import eventually, serving
from tests.support.site import visits

EVENTS = 50_000
# One event a request is so much slower that it gets this part of the backlog.
UNBATCHED_PART = 50
# Of a core. The store first goes through the new tracks, which is no work of an outlet.
QUIET_PERCENT = 5
# Each scrape costs the service a few milliseconds, which count against the outlet.
SCRAPE_EVERY_S = 0.2


def outlets_tables(events: int = EVENTS) -> Iterator[Table]:
    rows = [_to_broker(events), _to_webhook(events, 100), _to_webhook(events // UNBATCHED_PART, 1)]
    columns = ("Outlet", "Events", "Events a second", "For each CPU second of the service", "Memory gained, MB")
    yield Table("Working off a backlog", columns, rows, "On loopback, from the moment when the receiver comes back.")


def _to_broker(events: int) -> tuple[Cell, ...]:
    with TemporaryDirectory() as name:
        broker = Broker(Path(name))
        try:
            variables = {"HEBBTRACK_MQTT_URL": broker.url, "HEBBTRACK_MQTT_START": "oldest"}
            return "MQTT", *_catch_up(events, "mqtt", variables, broker.start)
        finally:
            broker.kill()


def _to_webhook(events: int, batch: int) -> tuple[Cell, ...]:
    with receiving() as receiver:
        receiver.answer = lambda _: status(503)

        def come_back() -> None:
            receiver.answer = lambda _: OK

        settings = {"URL": receiver.url, "SECRET": SECRET, "START": "oldest", "BATCH": str(batch)}
        variables = {f"HEBBTRACK_WEBHOOK_{key}": value for key, value in settings.items()}
        return f"Webhook, `batch: {batch}`", *_catch_up(events, "webhook", variables, come_back)


def _catch_up(events: int, outlet: str, variables: dict[str, str], come_back: Callable[[], None]) -> tuple[Cell, ...]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "data").mkdir()
        with closing(Database(folder / "data/hebbtrack.db")) as database:
            store(database, visits(range(events // 2)))
        with serving(folder, **variables) as served:
            process = psutil.Process(served.process.pid)

            def lag() -> float:
                return served.metrics()[f'hebbtrack_outlet_lag_events{{outlet="{outlet}"}}']

            eventually(lambda: served.http.get("/readyz").is_success)
            eventually(lambda: process.cpu_percent(1) < QUIET_PERCENT)
            backlog, memory = lag(), process.memory_info().rss
            come_back()
            eventually(lambda: lag() < backlog)
            left, began_s, cpu_s = lag(), time.perf_counter(), sum(process.cpu_times()[:2])
            while lag():
                time.sleep(SCRAPE_EVERY_S)
            taken_s, cpu_s = time.perf_counter() - began_s, sum(process.cpu_times()[:2]) - cpu_s
            return int(backlog), round(left / taken_s), round(left / cpu_s), (process.memory_info().rss - memory) / 1e6
