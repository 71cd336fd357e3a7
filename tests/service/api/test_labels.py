"""Labels over REST and in the client, on a service whose camera is switched off."""

import csv
import io
import json
from contextlib import closing
from dataclasses import replace

import pytest

import hebbtrack
from hebbtrack.schemas.cameras import CameraOptions
from hebbtrack.store import cameras, labels
from hebbtrack.store.counting import census
from hebbtrack.store.counting.figures import FOREVER_MS
from hebbtrack.store.database import Database
from hebbtrack_workers.results import Direction, Event, EventType
from tests.support.records import NOON, commit, logged, merged, started, store
from tests.support.service import TOKEN, run, serving
from tests.support.walkers import DOOR, crossing

FORMULA = '=cmd|"<b>x'
HALL = {"id": "hall", "url": "sim://plaza", "enabled": False}
LINES = [{"name": "door", "from": DOOR.start, "to": DOOR.end}]
URL = "rtsp://127.0.0.1:9/"


def visit(track: str, minute: int, first: str | None, *later: str) -> list:
    start, end, path = crossing(track, NOON + 60 * minute)
    changes = [replace(start, type=EventType.TRACK_LABELLED, label=label) for label in later]
    return [replace(start, label=first), path, *changes, replace(end, label=(first, *later)[-1])]


@pytest.fixture(scope="module")
def yard(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labels")
    (folder / "config.yaml").write_text(json.dumps({"cameras": [HALL]}))
    (folder / "data").mkdir()
    with closing(Database(folder / "data/hebbtrack.db")) as database:
        records = [*visit("anna", 0, "person"), *visit("late", 1, None, "person"), *visit("rex", 2, "cat", "dog")]
        records += [*visit("plain", 3, None), *visit("odd", 4, FORMULA), *visit("secret", 5, "traffic light")]
        *piece, _ = visit("piece", 6, "cat")
        *heir, end = visit("heir", 6, "dog")
        store(database, [*records, *piece, *heir, merged("piece", "heir"), end])
        saved = cameras.SavedCamera("old", True, CameraOptions(url=URL, enabled=False, labels=["Person"]))
        commit(database, lambda transaction: cameras.save(transaction.connection, saved))
    with serving(folder, "--config", folder / "config.yaml") as served:
        served.http.patch("/v1/cameras/hall", json={"lines": LINES}).raise_for_status()
        yield served


def test_tracks_and_identities_are_found_by_their_last_label(yard):
    assert [track["label"] for track in yard.items("/v1/tracks", before=NOON + 200)] == [
        None,
        "dog",
        "person",
        "person",
    ]
    assert [track["id"] for track in yard.items("/v1/tracks", label="Dog, PERSON")] == ["heir", "rex", "late", "anna"]
    assert yard.items("/v1/tracks", label="cat") == yard.items("/v1/tracks", label="unicorn") == []
    assert [one["id"] for one in yard.items("/v1/identities", label="person")] == ["who-late", "who-anna"]


def test_a_line_drawn_afterwards_counts_by_label(yard):
    with hebbtrack.Client(yard.url, TOKEN) as client:
        counts = [next(iter(client.counts(label=label))).inward for label in (None, "person", "dog", "cat")]
        assert counts == [7, 2, 2, 0]
        assert [track.label for track in client.tracks(label=[FORMULA], line="door")] == [FORMULA]
        everyone, dogs, cats = (client.heatmap("hall", label=label) for label in (None, "dog", "cat"))
    assert cats == yard.http.get("/v1/heatmap.png?camera=hall&before=1").content
    assert cats not in (everyone, dogs)


@pytest.mark.parametrize("what", ["tracks", "paths"])
def test_an_export_has_the_label_as_text(yard, what):
    def exported(form):
        return yard.http.get("/v1/export", params={"what": what, "label": FORMULA, "format": form}).text

    assert {row["label"] for row in csv.DictReader(io.StringIO(exported("csv")))} == {f"'{FORMULA}"}
    assert {json.loads(line)["label"] for line in exported("jsonl").splitlines()} == {FORMULA}


def test_counts_are_exported_by_label(yard):
    (row,) = csv.DictReader(io.StringIO(yard.http.get("/v1/export?what=counts&label=dog").text))
    assert row["in"] == "2"


def test_labels_are_refused_without_a_detector(yard, tmp_path):
    added = yard.http.post("/v1/cameras", json={"id": "new", "url": URL, "enabled": False, "labels": ["person"]})
    for answer in (added, yard.http.patch("/v1/cameras/hall", json={"labels": ["person"]})):
        assert (answer.status_code, "no detector" in answer.json()["detail"]) == (422, True)
    (tmp_path / "config.yaml").write_text(json.dumps({"cameras": [HALL | {"labels": "person"}]}))
    refusal = run("serve", "--config", tmp_path / "config.yaml", "--data-dir", tmp_path / "data", "--port", 0)
    assert "cameras[0]: labels has no effect" in refusal.stderr


def test_labels_that_were_saved_with_a_detector_are_kept_with_a_warning(yard):
    assert "camera old: labels has no effect" in yard.output.read_text()
    assert yard.http.patch("/v1/cameras/old", json={"name": "Old"}).json()["labels"] == ["person"]
    assert yard.http.patch("/v1/cameras/old", json={"labels": None}).json()["labels"] == []


def test_the_events_that_close_a_crashed_track_have_its_last_label(database):
    start = replace(started("rex"), label="cat")
    ids = "hall", "rex", start.identity
    crossed = Event(EventType.LINE_CROSSED, NOON + 1, *ids, label="cat", line="a", direction=Direction.IN, key="k")
    store(database, [start, crossed, replace(start, type=EventType.TRACK_LABELLED, label="dog")])
    commit(database, lambda transaction: transaction.interrupt())
    closed = [(event["type"], event["label"]) for event in logged(database)[3:5]]
    assert closed == [("event.retracted", "dog"), ("track.ended", "dog")]


def test_a_heat_map_by_label_has_a_limit_that_other_labels_do_not_count_against(database, monkeypatch):
    monkeypatch.setattr(census, "MAX_HEAT_VISITS", 1)
    store(database, [*visit("anna", 0, "person"), *visit("bert", 1, "person"), *visit("rex", 2, "dog")])
    with database.transaction() as connection:
        assert census.heat(connection, "hall", (0, FOREVER_MS), labels.wanted(connection, ["dog"])).sum() == 7500
        with pytest.raises(hebbtrack.SettingError, match="at most 1 tracks"):
            census.heat(connection, "hall", (0, FOREVER_MS), labels.wanted(connection, ["person"]))
