"""The surveyor of a running service."""

import asyncio
from dataclasses import replace

import numpy as np

from hebbtrack.schemas.cameras import CameraOptions
from hebbtrack.store.counting import census, figures, surveyor
from hebbtrack_workers.hosting.messages import Delivery
from hebbtrack_workers.results import EventType, PathPiece, TrackState
from tests.support.records import NOON, started
from tests.support.site import site, until
from tests.support.walkers import DOOR, points_at

HALL = {"id": "hall", "url": "rtsp://127.0.0.1:1/", "enabled": False}
PARKED_S = 4 * 3600


def parked(track):
    start, times = started(track), NOON + np.arange(0, PARKED_S, 5)
    pieces = np.array_split(points_at(times, np.full((len(times), 2), 0.3)), 200)
    stopped = replace(start, type=EventType.TRACK_STOPPED, state=TrackState.STOPPED, time=NOON + PARKED_S)
    return start, *(PathPiece(track, float(points["time"][0]), points) for points in pieces), stopped


def test_a_line_drawn_among_parked_cars_does_not_wait_for_the_next_catching_up(tmp_path, monkeypatch):
    monkeypatch.setattr(surveyor, "CATCH_UP_S", 3600)
    monkeypatch.setattr(surveyor, "ROUND_S", 0.01)

    async def run():
        async with site(tmp_path, cameras=[HALL]) as here:

            def is_answered():
                try:
                    with here.service.database.transaction() as connection:
                        return list(census.records(connection, "hall", [DOOR], (0, figures.FOREVER_MS)))
                except census.UnfinishedError:
                    return False

            cars = tuple(record for car in "abc" for record in parked(car))
            await here.service.writer.write(lambda transaction: transaction.deliver(Delivery(1, 1, cars)))
            assert not is_answered()
            drawing = {"lines": [{"name": DOOR.name, "from": DOOR.start, "to": DOOR.end}]}
            await here.service.cameras.change("hall", CameraOptions.model_validate(drawing))
            await until(is_answered)

    asyncio.run(run())
