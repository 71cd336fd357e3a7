"""Tracks, identities and events over REST."""

import pytest

from tests.support.records import NOON


def test_a_track_and_its_path_and_thumbnail(archive):
    track = archive.get("/v1/tracks/t1")
    assert archive.http.get(track.pop("thumbnail_url")).content == b"a picture"
    assert track == {
        "id": "t1",
        "camera": "yard",
        "identity": "who-t1",
        "label": None,
        "state": "ended",
        "started_at": "2026-05-01T12:01:00.000Z",
        "ended_at": "2026-05-01T12:01:01.000Z",
        "duration_s": 1,
        "reason": "left",
    }
    path = archive.items("/v1/tracks/t1/path", limit=4)
    assert [point["frame"] for point in path] == list(range(11))
    box = {"x": 0.25, "y": 0.5, "width": 0.05, "height": 0.2}
    assert path[1] == {"time": "2026-05-01T12:01:00.100Z", "frame": 1, "box": box, "occluded": False}
    assert path[10]["world"] == {"x": -1.5, "y": 12.345}


@pytest.mark.parametrize(
    ("filters", "numbers"),
    [
        ({"limit": 250}, range(599, -1, -1)),
        ({"identity": "who-t7"}, [7]),
        ({"identity": "who-t4"}, [9, 4, 1]),
        ({"after": "2026-05-01T12:03:03Z", "before": NOON + 300}, [5, 4, 3]),
        ({"camera": "yard", "before": NOON + 300}, [5, 3, 1]),
        ({"camera": "yard,hall", "before": NOON + 60}, [1, 0]),
        ({"min_duration": 8.5, "before": NOON + 1200, "state": "ended"}, [19, 9]),
        ({"state": ["moving", "stopped"]}, []),
    ],
)
def test_tracks_are_filtered_and_listed_newest_first(archive, filters, numbers):
    assert [track["id"] for track in archive.items("/v1/tracks", **filters)] == [f"t{n}" for n in numbers]


def test_an_alias_gives_the_identity_with_its_visits(archive):
    identity = archive.get("/v1/identities/who-t9")
    assert archive.http.get(identity.pop("thumbnail_url")).content == b"a picture"
    assert [visit["id"] for visit in identity.pop("visits")] == ["t9", "t4", "t1"]
    assert identity == {
        "id": "who-t1",
        "first_seen": "2026-05-01T12:01:00.000Z",
        "last_seen": "2026-05-01T12:09:09.000Z",
        "present": False,
        "visit_count": 3,
        "cameras": ["hall", "yard"],
        "aliases": ["who-t4", "who-t9"],
    }
    event = archive.items("/v1/events", type="identity.matched")[0]
    assert (event["track"], event["identity"], event["previous"], event["score"]) == ("t4", "who-t1", "who-t4", 0.9)


@pytest.mark.parametrize(
    ("filters", "numbers"),
    [
        ({"limit": 250}, [n for n in range(599, -1, -1) if n not in (4, 9)]),
        ({"min_visits": 2}, [1]),
        ({"camera": "hall", "before": NOON + 400, "limit": 2}, [6, 1, 2, 0]),
        ({"after": NOON + 200, "before": NOON + 600}, [10, 8, 7, 6, 5, 1]),
        ({"state": "moving,stopped,occluded"}, []),
    ],
)
def test_identities_are_listed_once_each_by_their_first_visit_that_passes_the_filters(archive, filters, numbers):
    assert [one["id"] for one in archive.items("/v1/identities", **filters)] == [f"who-t{n}" for n in numbers]


def test_events_are_filtered_and_listed_oldest_first(archive):
    assert [event["seq"] for event in archive.items("/v1/events", since=3, limit=500)] == list(range(4, 1203))
    page = archive.get("/v1/events", camera="yard", type="track.ended", limit=2)
    assert ([event["track"] for event in page["items"]], page["as_of_seq"]) == (["t1", "t3"], 1202)


@pytest.mark.parametrize(
    ("path", "status", "detail"),
    [
        ("/v1/tracks/nobody", 404, "no track"),
        ("/v1/tracks/nobody/path", 404, "no track"),
        ("/v1/tracks/t2/thumbnail.jpg", 404, "no thumbnail"),
        ("/v1/cameras/nowhere/snapshot.jpg", 404, "no camera"),
        ("/v1/identities/nobody", 404, "no identity"),
        ("/v1/identities?min_visits=0", 422, "min_visits must"),
        ("/v1/nothing", 404, "Not Found"),
        ("/v1/tracks?limit=1001", 422, "limit must be less than or equal to 1000"),
        ("/v1/tracks?camra=hall", 422, "camra is not a known key"),
        ("/v1/tracks?after=yesterday", 422, "after is neither RFC 3339"),
        ("/v1/tracks?min_duration=nan", 422, "min_duration must"),
        ("/v1/tracks?cursor=7", 422, "cursor must be"),
        ("/v1/events?type=track.begun", 422, "'track.started'"),
        (f"/v1/events?since={2**63}", 422, "since must"),
        ("/v1/events?since=1203", 409, "ahead of the log, which ends at 1202"),
    ],
)
def test_errors_are_problem_details_that_name_the_cause(archive, path, status, detail):
    response = archive.http.get(path)
    assert response.headers["content-type"] == "application/problem+json"
    assert response.status_code == response.json()["status"] == status
    assert detail in response.json()["detail"]


def test_openapi_types_every_answer(archive):
    paths = archive.get("/openapi.json")["paths"]
    for path, operation in ((path, operation) for path, methods in paths.items() for operation in methods.values()):
        success, *_ = (answer for status, answer in operation["responses"].items() if status != "default")
        assert all(content["schema"] for content in success.get("content", {}).values()), operation["operationId"]
        assert ("security" in operation) == (path not in ("/healthz", "/readyz"))
