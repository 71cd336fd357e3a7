"""Counts, heat maps and exports over REST, on a service whose cameras are switched off."""

import csv
import io
import json
from contextlib import closing

import cv2
import numpy as np
import pytest

from hebbtrack.api.exporting import lists, points
from hebbtrack.api.exporting.cells import csv_lines
from hebbtrack.store.database import Database
from hebbtrack.store.filters import TrackFilter
from hebbtrack_workers.results import Event, EventType, PathPiece
from tests.support.records import NOON, commit, ended, merged, started, store, walk
from tests.support.service import serving
from tests.support.walkers import DOOR, TILL, crossing, points_at

FORMULA = '=cmd|"x",y;@z'
LINES = {"door": {}, FORMULA: {"directions": {"in": "leaving"}}}
CONFIG = {
    "cameras": [
        {
            "id": "hall",
            "url": "sim://plaza",
            "enabled": False,
            "lines": [{"name": name, "from": DOOR.start, "to": DOOR.end, **more} for name, more in LINES.items()],
            "zones": [{"name": "till", "polygon": TILL.polygon, "loitering_s": 2}],
        },
        {"id": "yard", "url": "sim://plaza", "enabled": False},
    ]
}
LONG_POINTS = 10_000


def online(time: float, width: int, height: int) -> Event:
    return Event(EventType.CAMERA_ONLINE, time, "hall", width=width, height=height)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """On `hall`, in0 to in5 go in and through the till, twenty minutes apart from noon, and `out` goes out a day later,
    after a restart with larger pictures. On `yard`, `parked` stands for long, and 1100 others have no path.
    """
    folder = tmp_path_factory.mktemp("shop")
    (folder / "config.yaml").write_text(json.dumps(CONFIG))
    (folder / "data").mkdir()
    parked, still = started("parked", NOON, "yard"), np.full((LONG_POINTS, 2), 0.5)
    others = [started(f"t{n}", NOON + 1 + n, "yard") for n in range(1100)]
    records = [
        online(NOON - 1, 800, 600),
        *(record for n in range(6) for record in crossing(f"in{n}", NOON + 1200 * n)),
        started("scrap"),
        merged("scrap", "in0"),
        online(NOON + 86_000, 1600, 1200),
        *crossing("out", NOON + 86_400, xs=(0.55, 0.1)),
        parked,
        PathPiece("parked", NOON, points_at(NOON + np.arange(LONG_POINTS), still)),
        ended(parked, LONG_POINTS - 1),
        *(event for start in others for event in (start, ended(start, 1))),
    ]
    with closing(Database(folder / "data/hebbtrack.db")) as database:
        store(database, records)
    with serving(folder, "--config", folder / "config.yaml") as served:
        yield served


def exported(shop, **query) -> str:
    return shop.http.get("/v1/export", params=query).raise_for_status().text


def table(shop, **query) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(exported(shop, format="csv", **query))))


def lines(shop, **query) -> list[dict]:
    return [json.loads(line) for line in exported(shop, format="jsonl", **query).splitlines()]


def test_with_no_filter_each_line_and_zone_has_its_total(shop):
    door, _, till = shop.items("/v1/counts")
    assert (door["start"], door["line"], door["in"], door["out"]) == ("2026-05-01T12:00:00.000Z", "door", 6, 1)
    del till["start"], till["end"]
    assert till == {
        "camera": "hall",
        "zone": "till",
        "entered": 6,
        "exited": 6,
        "loitering": 6,
        "mean_dwell_s": pytest.approx(3, abs=0.01),
        "max_dwell_s": pytest.approx(3, abs=0.01),
        "peak_occupancy": 1,
        "mean_speed": pytest.approx(1, abs=0.01),
    }


def test_buckets_are_the_zones_and_are_cut_to_the_span(shop):
    items = shop.items(
        "/v1/counts", line="door", bucket="hour", tz="Asia/Kolkata", after=NOON + 4, before=NOON + 10_800
    )
    assert [(item["start"][11:19], item["end"][11:19], item["in"]) for item in items] == [
        ("12:00:04", "12:30:00", 1),
        ("12:30:00", "13:30:00", 3),
        ("13:30:00", "14:30:00", 1),
        ("14:30:00", "15:00:00", 0),
    ]


@pytest.mark.parametrize("limit", [1, 2, 7])
@pytest.mark.parametrize("bucket", ["15min", "total"])
def test_pages_of_any_size_give_the_same_counts(shop, bucket, limit):
    query = {"bucket": bucket, "before": NOON + 3600}
    assert shop.items("/v1/counts", limit=limit, **query) == shop.get("/v1/counts", **query)["items"] != []


@pytest.mark.parametrize(
    ("filters", "ids"),
    [
        ({"zone": "till", "before": NOON + 1200}, ["in1", "in0"]),
        ({"line": FORMULA, "after": NOON + 6005}, ["out", "in5"]),
        ({"line": "door", "zone": "till", "after": NOON + 6000}, ["in5"]),
        ({"zone": "door"}, []),
        ({"zone": "till", "camera": "yard"}, []),
    ],
)
def test_tracks_are_found_by_their_lines_and_zones(shop, filters, ids):
    assert [track["id"] for track in shop.items("/v1/tracks", **filters)] == ids
    assert [track["id"] for track in table(shop, **filters)] == ids


def test_a_line_drawn_today_is_asked_about_last_year(shop):
    shop.http.patch("/v1/cameras/yard", json={"zones": [{"name": "bay", "polygon": [[0, 0], [1, 0], [0.5, 1]]}]})
    try:
        (bay,) = shop.items("/v1/counts", camera="yard", after=NOON + 5000, before=NOON + 5001)
        assert (bay["entered"], bay["peak_occupancy"]) == (0, 1)
        assert shop.items("/v1/counts", zone="bay")[0]["max_dwell_s"] == LONG_POINTS - 1
    finally:
        shop.http.patch("/v1/cameras/yard", json={"zones": None}).raise_for_status()
    assert shop.items("/v1/counts", camera="yard") == []


def test_the_heat_map_has_the_cameras_shape_and_is_clear_but_where_feet_were(shop):
    def opacity(**query):
        answer = shop.http.get("/v1/heatmap.png", params={"camera": "hall", "width": 200, **query})
        assert answer.headers["content-type"] == "image/png"
        return cv2.imdecode(np.frombuffer(answer.content, np.uint8), cv2.IMREAD_UNCHANGED)[..., 3]

    everyone, last_day = opacity(), opacity(after=NOON + 80_000)
    assert everyone.shape == (150, 200)
    assert everyone[90, 30:180].min() > 100
    assert not everyone[:75].any()
    assert (last_day[90, 30] > 100, last_day[90, 150]) == (True, 0)
    assert not opacity(before=NOON - 1).any()


def test_exports_hold_what_the_lists_do(shop):
    listed = [
        {k: v for k, v in track.items() if k != "thumbnail_url"} for track in shop.items("/v1/tracks", limit=1000)
    ]
    assert lines(shop) == listed
    assert table(shop) == [{name: str(value) for name, value in track.items()} | {"label": ""} for track in listed]
    assert lines(shop, what="events") == shop.items("/v1/events", limit=1000)
    minutes = {"bucket": "minute", "before": NOON + 30_000}
    assert lines(shop, what="counts", **minutes) == shop.items("/v1/counts", **minutes)
    path = shop.items("/v1/tracks/parked/path")
    assert lines(shop, what="paths", camera="yard") == [
        {"track": "parked", "camera": "yard", "label": None} | point for point in path
    ]
    assert len(path) == LONG_POINTS


def test_one_track_is_exported_by_any_of_its_ids(shop):
    assert [event["track"] for event in table(shop, what="events", track="scrap")] == ["in0", "in0", "scrap", "scrap"]
    assert exported(shop, what="paths", track="scrap").splitlines()[:2] == [
        "track,camera,label,time,frame,x,y,width,height,occluded,world_x,world_y",
        "in0,hall,,2026-05-01T12:00:00.000Z,1,0.1800,0.4500,0.0400,0.1500,false,2.000,6.000",
    ]


def test_events_are_exported_by_their_time(shop):
    (row,) = table(shop, what="events", camera="hall", after=NOON + 1201, before=NOON + 2400)
    assert (row["type"], row["track"], row["summary_duration_s"]) == ("track.ended", "in1", "7.5")


def test_mot_rows_are_in_each_runs_pixels_and_no_frame_number_comes_twice(shop):
    rows = np.loadtxt(io.StringIO(exported(shop, format="mot", camera="hall", after=NOON + 6000)), delimiter=",")
    assert rows[:, 0].tolist() == list(range(1, 153))
    assert rows[0, 2:].tolist() == [144, 270, 32, 90, 1, -1, -1, -1]
    assert rows[76, 2:6].tolist() == [848, 540, 64, 180]
    assert len(set(rows[:, 1])) == 2
    assert exported(shop, format="mot", track="out").startswith(f"1,{rows[76, 1]:.0f},848.00,540.00,")


def test_a_stalled_export_holds_no_snapshot_and_gives_no_more_of_someone_erased(database):
    store(database, [start := started("a"), walk("a", range(3 * points.PAGE_POINTS)), ended(start, 1300)])
    pages = points.part_pages(database, lists.track_pages(database, TrackFilter()))
    (first,) = next(pages)
    commit(database, lambda transaction: transaction.erase("who-a"))
    assert database.empty_journal()
    assert len(first.rows) < 2 * points.PAGE_POINTS
    assert sum(len(part.rows) for parts in pages for part in parts) == 0


def test_counts_have_the_users_words_for_the_directions(shop):
    door, worded, _ = shop.items("/v1/counts")
    assert (worded["in_name"], "out_name" in worded, "in_name" in door) == ("leaving", False, False)
    assert [row["in_name"] for row in table(shop, what="counts")] == ["", "leaving", ""]


def test_a_name_is_no_formula_in_a_spreadsheet(shop):
    (row,) = table(shop, what="counts", line=FORMULA, bucket="day", tz="Asia/Tokyo", before=NOON + 3600)
    assert (row["local_start"], row["line"], row["in"]) == ("2026-05-01 00:00:00", "'=cmd|\"x\",y;'@z", "3")
    assert csv_lines([["+1", " -a", "a-b", "\t@x", -1.5]]) == "'+1,' -a,a-b,'\t'@x,-1.5\r\n"


@pytest.mark.parametrize(
    ("path", "status", "detail"),
    [
        ("counts?tz=Mars/Olympus", 422, "tz must be the name of a time zone"),
        ("counts?tz=Europe", 422, "tz must be the name of a time zone"),
        ("counts?bucket=minute&after=0", 422, "over 100,000 buckets"),
        ("counts?after=2&before=1", 422, "before must not be earlier"),
        ("heatmap.png", 422, "camera is required"),
        ("heatmap.png?camera=attic", 404, "no camera"),
        ("heatmap.png?camera=hall&width=99999", 422, "width must"),
        ("export?what=counts&bucket=minute&after=0", 422, "over 100,000 buckets"),
        ("export?what=events&zone=till", 422, "zone is no filter of events"),
        ("export?what=events&since=999999", 409, "ahead of the log"),
        ("export?what=counts&format=mot", 422, "only the paths"),
        ("export?format=mot&camera=hall,yard", 422, "one camera"),
        ("export?format=mot&camera=yard", 422, "size of this camera's pictures"),
        ("export?track=in0&camera=hall", 422, "no other filter"),
        ("export?track=nobody", 404, "no track"),
    ],
)
def test_refusals_name_their_cause(shop, path, status, detail):
    answer = shop.http.get(f"/v1/{path}")
    assert (answer.status_code, detail in answer.json()["detail"]) == (status, True), answer.text
