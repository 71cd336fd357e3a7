from collections.abc import Iterator
from contextlib import closing

import pytest

from hebbtrack.store.database import Database
from hebbtrack_workers.hosting.messages import Thumbnail
from tests.support.records import NOON, ended, matched, started, store, walk
from tests.support.service import READ_ONLY_TOKEN, Served, serving


@pytest.fixture(scope="session")
def archive(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Served]:
    """A service with no camera and 1202 events: tracks t0 to t599, a minute apart, on `hall` and `yard` in turn.

    Track tN lasted N % 10 seconds. Only t1 has a path and a thumbnail. Each is someone new, but t4 and t9 were
    recognised as the person of t1.
    """
    folder = tmp_path_factory.mktemp("archive")
    (folder / "data").mkdir()
    starts = [started(f"t{n}", NOON + 60 * n, ("hall", "yard")[n % 2]) for n in range(600)]
    with closing(Database(folder / "data/hebbtrack.db")) as database:
        events = [event for n, start in enumerate(starts) for event in (start, ended(start, n % 10))]
        events[20:20] = [matched(starts[4], "who-t1"), matched(starts[9], "who-t1")]
        path = walk("t1", range(10), starts[1].time), walk("t1", range(10, 11), starts[1].time, world=(-1.5, 12.345))
        store(database, [*events, *path, Thumbnail("t1", b"a picture")])
    origins = "https://app.example, https://other.example/"
    with serving(folder, HEBBTRACK_CORS_ORIGINS=origins, HEBBTRACK_READ_ONLY_TOKEN=READ_ONLY_TOKEN) as served:
        yield served
