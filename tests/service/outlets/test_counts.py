"""The lines' topics say what the store's counts do."""

import asyncio
import json
import time
from datetime import datetime
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from hebbtrack.outlets.mqtt import today
from hebbtrack.schemas.cameras import NewCamera
from hebbtrack.schemas.times import format_time
from hebbtrack.store.counting import census, figures, surveyor
from hebbtrack_workers.counting.layout import Layout, Line
from hebbtrack_workers.hosting.messages import Delivery
from hebbtrack_workers.results import PATH_POINT, PathPiece
from tests.support.records import NOON, started, store
from tests.support.site import site, until
from tests.support.walkers import crossing, draw, survey_all

DOOR = {"name": "door", "from": [0.5, 0], "to": [0.5, 1]}
HALL = {"id": "hall", "url": "rtsp://127.0.0.1:1/", "enabled": False, "lines": [DOOR]}


def path(track, start_s, from_x, to_x):
    boxes = [(x, 0.4, 0.05, 0.2) for x in np.linspace(from_x, to_x, 40)]
    points = [(start_s + n / 10, n, box, False, (np.nan, np.nan)) for n, box in enumerate(boxes)]
    return PathPiece(track, start_s, np.array(points, PATH_POINT))


def walker(track, start_s, from_x, to_x):
    return [started(track, start_s), path(track, start_s, from_x, to_x)]


def test_counts_fall_with_a_correction_outlast_a_restart_and_start_afresh_at_midnight(tmp_path, broker, monkeypatch):
    clock = SimpleNamespace(time=lambda: NOON + 600, monotonic=time.monotonic, thread_time=lambda: 0)
    monkeypatch.setattr(today, "time", clock)
    settings = {"mqtt": {"url": broker.url, "time_zone": "Europe/Berlin"}, "cameras": [HALL]}

    def shown(inward, outward, since="2026-04-30T22:00:00.000Z"):
        expected = {"in": inward, "out": outward, "since": since}
        return until(lambda: json.loads(listener.board.get("hebbtrack/cameras/hall/lines/door", "0")) == expected)

    async def run():
        async with site(tmp_path, **settings) as here:
            await shown(0, 0)
            yesterday = walker("old", NOON - 15 * 3600, 0.2, 0.8)
            records = (
                *yesterday,
                *walker("a", NOON, 0.2, 0.8),
                *walker("b", NOON, 0.2, 0.8),
                *walker("c", NOON, 0.8, 0.2),
            )
            await here.service.writer.write(lambda transaction: transaction.deliver(Delivery(1, 1, records)))
            await shown(2, 1)
            correction = Delivery(1, len(records) + 1, (path("b", NOON, 0.2, 0.3),))
            await here.service.writer.write(lambda transaction: transaction.deliver(correction))
            await shown(1, 1)
        await until(lambda: listener.board["hebbtrack/status"] == "offline")
        listener.heard.clear()
        async with site(tmp_path, **settings):
            await shown(1, 1)
            assert [topic for topic, _ in listener.heard].count("hebbtrack/cameras/hall/lines/door") == 1
            clock.time = lambda: NOON + 10 * 3600
            await shown(0, 0, "2026-05-01T22:00:00.000Z")

    broker.start()
    with broker.listening() as listener:
        asyncio.run(run())


def test_old_lines_keep_their_counts_while_a_new_one_is_being_counted(database, monkeypatch):
    monkeypatch.setattr(today, "midnight_s", lambda *_: NOON - 3600)
    monkeypatch.setattr(census, "MAX_OWED_VISITS", 2)
    old, new = Line("old", (0.5, 0), (0.5, 1)), Line("new", (0.4, 0), (0.4, 1))
    draw(database, {"hall": Layout((old,))})
    store(database, [record for n in range(3) for record in crossing(str(n), NOON + 60 * n)])
    survey_all(database, "hall")
    draw(database, {"hall": Layout((old, new))})

    def inward():
        counter = today.Today(SimpleNamespace(database=database, writer=SimpleNamespace(commits=0)), None)
        return [json.loads(text)["in"] for text in asyncio.run(counter.counts({"hall": (old, new)}))["hall"].values()]

    assert inward() == [3, None]
    survey_all(database, "hall")
    assert inward() == [3, 3]


def test_a_removed_cameras_sensors_go_and_come_back_with_its_counts(tmp_path, broker, monkeypatch):
    monkeypatch.setattr(today, "midnight_s", lambda *_: NOON - 3600)
    monkeypatch.setattr(surveyor, "ROUND_S", 0.01)

    def board():
        return {topic: text for topic, text in dict(listener.board).items() if text and "/events/" not in topic}

    async def run():
        async with site(tmp_path, mqtt={"url": broker.url}) as here:

            def shapes():
                with here.service.database.transaction() as connection:
                    return [figure.shape for figure in figures.of_camera(connection, "hall")]

            records = tuple(crossing("a", NOON))
            await here.service.writer.write(lambda transaction: transaction.deliver(Delivery(1, 1, records)))
            await here.service.cameras.add(NewCamera.model_validate(HALL))
            await until(lambda: len(shapes()) == 2 and sum(topic.endswith("/config") for topic in board()) == 4)
            await until(lambda: "hebbtrack/status" in board())
            before = board()
            assert json.loads(before["hebbtrack/cameras/hall/lines/door"])["in"] == 1
            await here.service.cameras.remove("hall")
            await until(lambda: list(board()) == ["hebbtrack/status"] and shapes() == [figures.HEAT])
            await here.service.cameras.add(NewCamera.model_validate(HALL))
            await until(lambda: board() == before)

    broker.start()
    with broker.listening() as listener:
        asyncio.run(run())


@pytest.mark.parametrize(
    ("zone", "now", "midnight"),
    [
        ("Europe/Berlin", "2026-10-25T23:59+01:00", "2026-10-24T22:00:00.000Z"),  # a day of 25 hours
        ("America/Havana", "2026-03-08T12:00-04:00", "2026-03-08T05:00:00.000Z"),  # one that starts at 01:00
        ("Asia/Kathmandu", "2026-05-01T00:00+05:45", "2026-04-30T18:15:00.000Z"),
    ],
)
def test_midnight_is_the_zones_own(zone, now, midnight):
    assert format_time(today.midnight_s(datetime.fromisoformat(now).timestamp(), ZoneInfo(zone))) == midnight
