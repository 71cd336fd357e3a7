"""What a client is told about events that retention has deleted, or an erasure has redacted."""

import time
from collections.abc import Iterator
from contextlib import closing

import pytest

from benchmarks.service.hostless import serving_hostless
from hebbtrack.store.database import Database
from tests.support.records import ended, started, store
from tests.support.service import Served, eventually


@pytest.fixture(scope="module")
def trimmed(tmp_path_factory) -> Iterator[Served]:
    """Events 1 to 4 have expired. 5 and 6 were anna's, 7 and 8 are bert's, and 9 says that anna was erased."""
    folder, now = tmp_path_factory.mktemp("trimmed"), time.time()
    (folder / "data").mkdir()
    starts = [started("a", now - 1e6), started("b", now - 1e6), started("anna", now), started("bert", now)]
    with closing(Database(folder / "data/hebbtrack.db")) as database:
        store(database, [event for start in starts for event in (start, ended(start, 1))])
    with serving_hostless(folder, HEBBTRACK_RETENTION_DAYS="1") as served:
        eventually(lambda: served.get("/v1/events")["items"][0]["seq"] == 5)
        served.http.delete("/v1/identities/who-anna").raise_for_status()
        yield served


@pytest.mark.parametrize("query", ["since=0", "since=3", "cursor=3", "since=3&camera=yard"])
def test_rest_refuses_to_skip_deleted_events(trimmed, query):
    response = trimmed.http.get(f"/v1/events?{query}")
    assert response.status_code == 410
    assert response.json()["detail"].endswith("to 4 were deleted for their age; go on with since=4")


def test_the_stream_refuses_too_and_says_where_the_log_starts(trimmed):
    with trimmed.stream("since=3") as stream:
        assert stream.until_closed() == 4410
    (hello,) = stream.seen
    assert (hello["first_seq"], hello["last_seq"]) == (5, 9)


@pytest.mark.parametrize(
    ("filters", "seqs"),
    [
        ({}, [5, 6, 7, 8, 9]),
        ({"camera": "hall"}, [7, 8, 9]),
        ({"type": "track.started,identity.deleted"}, [7, 9]),
        ({"type": "redacted,identity.deleted"}, [5, 6, 9]),
    ],
)
def test_a_redacted_event_has_neither_its_camera_nor_its_type_to_be_found_by(trimmed, filters, seqs):
    with trimmed.stream("&".join(f"{key}={value}" for key, value in (filters | {"since": 4}).items())) as stream:
        stream.until("identity.deleted")
    assert [event["seq"] for event in stream.events] == seqs
    assert stream.events == trimmed.items("/v1/events", **filters) == trimmed.items("/v1/events", since=4, **filters)
