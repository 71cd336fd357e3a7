"""The clients' calls and lists, against a real service."""

import inspect
import json
import logging
import math
import pickle
import re
import ssl
import subprocess
import sys
import traceback
from contextlib import closing
from datetime import UTC, datetime, timedelta, timezone
from itertools import islice
from zoneinfo import ZoneInfo

import pytest
from pydantic import SecretStr

from benchmarks.service.hostless import serving_hostless
from hebbtrack import SettingError
from hebbtrack.client import (
    AccessError,
    ConflictError,
    InvalidError,
    NotFoundError,
    RefusedError,
    UnreachableError,
    UnreadableError,
    routes,
)
from hebbtrack.client.arguments import CameraChange, CountFilter, ExportFilter, IdentityFilter, TrackFilter
from hebbtrack.schemas.cameras import CameraOptions
from hebbtrack.schemas.tracks import Track
from hebbtrack.store.database import Database
from hebbtrack_workers.results import TrackState
from tests.service.test_tls import issue
from tests.support import loopback
from tests.support.ports import free_port
from tests.support.records import NOON, ended, started, store, walk
from tests.support.service import READ_ONLY_TOKEN, TOKEN, serving
from tests.support.visits import there_and_back

HEAVY = ("numba", "cv2", "av", "sqlalchemy", "fastapi", "starlette", "uvicorn")


@pytest.fixture(scope="module")
def empty(tmp_path_factory):
    with serving_hostless(tmp_path_factory.mktemp("empty")) as served:
        yield served


@pytest.fixture(scope="module")
def walked(tmp_path_factory):
    """Anna has crossed the hall from left to right. Two others were in the yard."""
    folder = tmp_path_factory.mktemp("walked")
    (folder / "data").mkdir()
    anna, *others = started("anna"), started("bert", camera="yard"), started("carl", camera="yard")
    path = walk("anna", range(20))
    path.points["box"][:, 0] = [step / 22 for step in range(20)]
    with closing(Database(folder / "data/hebbtrack.db")) as database:
        store(database, [anna, *others, path, *(ended(start, 1.9) for start in (anna, *others))])
    lines = [{"name": "gate, north", "from": [0.5, 0], "to": [0.5, 1]}]
    zones = [{"name": "left", "polygon": [[0, 0], [0.4, 0], [0.4, 1], [0, 1]]}]
    with serving(folder) as served:
        hall = {"id": "hall", "url": "rtsp://127.0.0.1/", "enabled": False, "lines": lines, "zones": zones}
        served.http.post("/v1/cameras", json=hall).raise_for_status()
        yield served


def as_json(records):
    return [json.loads(record.model_dump_json(exclude_unset=True, by_alias=True)) for record in records]


def test_lists_page_by_themselves_and_lose_nothing_of_the_json(archive, connect):
    client = connect(archive.url)
    log = client.log()
    assert log.as_of_seq is None
    assert as_json(log) == archive.items("/v1/events", limit=1000)
    assert log.as_of_seq == 1202
    assert as_json(client.path("t1")) == archive.items("/v1/tracks/t1/path")
    assert [event.seq for event in client.log(since=100, limit=1050)] == list(range(101, 1151))
    assert list(client.log(limit=0)) == []


def test_a_filter_that_is_an_iterator_holds_for_every_page(archive, connect):
    types = iter(["track.started", "track.ended"])
    assert len(list(connect(archive.url).log(type=types))) == 1200
    assert len(list(connect(archive.url).log(type=iter(["track.started"]), camera=("hall", "yard")))) == 600


def test_records_are_the_schemas_with_times_in_unix_seconds(archive, connect):
    client = connect(archive.url)
    track = client.track("t1")
    assert isinstance(track, Track)
    assert (track.state, track.started_at, track.ended_at) == (TrackState.ENDED, NOON + 60, NOON + 61)
    assert type(track.state) is TrackState
    assert pickle.loads(pickle.dumps(track)) == track
    assert [visit.id for visit in client.identity("who-t4").visits] == ["t9", "t4", "t1"]
    assert [identity.id for identity in client.identities(min_visits=2)] == ["who-t1"]
    assert client.thumbnail("t1") == b"a picture"
    assert "hebbtrack_clients" in client.metrics()


@pytest.mark.parametrize(
    "after",
    [NOON + 35_800, "2026-05-01T21:56:40Z", datetime(2026, 5, 1, 23, 56, 40, tzinfo=timezone(timedelta(hours=2)))],
)
def test_a_time_may_be_given_in_any_form(archive, connect, after):
    tracks = connect(archive.url).tracks(after=after, before=datetime.now(UTC), camera="yard", state=TrackState.ENDED)
    assert [track.id for track in tracks] == ["t599", "t597"]


def test_a_camera_is_added_changed_and_removed(empty, connect):
    client = connect(empty.url)
    marks = [
        {"image": corner, "ground": (8 * corner[0], -8 * corner[1])} for corner in [(0, 0), (1, 0), (1, 1), (0, 1)]
    ]
    added = client.add_camera("door", "rtsp://camera.invalid/1", username="me", password=SecretStr("pw"), name="Door")
    assert (added.name, added.has_password) == ("Door", True)
    calibration = client.change_camera("door", calibration=marks, name=None).calibration
    assert len(calibration.points) == 4
    assert client.change_camera("door", calibration=calibration).calibration == calibration
    assert [(camera.id, camera.name) for camera in client.cameras()] == [("door", None)]
    with pytest.raises(ConflictError):
        client.add_camera("door", "rtsp://camera.invalid/2")
    assert client.remove_camera("door") is None
    with pytest.raises(NotFoundError):
        client.camera("door")
    assert (client.is_ready(), client.is_read_only()) == (True, False)


def test_the_typed_fields_of_a_camera_are_those_that_the_service_takes():
    assert CameraChange.__annotations__.keys() == CameraOptions.model_fields.keys()


@pytest.mark.parametrize(
    ("path", "filters"),
    [("tracks", TrackFilter), ("identities", IdentityFilter), ("counts", CountFilter), ("export", ExportFilter)],
)
def test_the_typed_filters_are_those_that_the_service_takes(archive, path, filters):
    taken = {
        parameter["name"] for parameter in archive.get("/openapi.json")["paths"][f"/v1/{path}"]["get"]["parameters"]
    }
    assert filters.__annotations__.keys() == taken - {"limit", "cursor", "what", "format"}


def test_every_route_has_a_method(archive):
    called = {re.sub(r"\{.*?\}", "{id}", path) for path in re.findall(r'"(v1/[^"]+)"', inspect.getsource(routes))}
    assert called == {path[1:] for path in archive.get("/openapi.json")["paths"] if path.startswith("/v1/")}


def test_counts_a_heat_map_and_an_export(walked, connect):
    client = connect(walked.url)
    line, zone = client.counts(camera="hall", after=NOON, before=NOON + 60)
    assert (line.line, line.inward, line.outward, line.start) == ("gate, north", 1, 0, NOON)
    assert (zone.zone, zone.entered, zone.exited) == ("left", 1, 1)
    minutes = {"line": "gate, north", "bucket": "minute", "after": NOON, "before": NOON + 86_400}
    assert as_json(client.counts(**minutes, tz=ZoneInfo("Asia/Tokyo"))) == walked.items("/v1/counts", **minutes)
    assert [track.id for track in client.tracks(zone="left")] == ["anna"]
    assert client.heatmap("hall", width=32) == walked.http.get("/v1/heatmap.png?camera=hall&width=32").content
    rows = b"".join(client.export("paths", "jsonl", track="anna")).splitlines()
    assert [json.loads(row)["frame"] for row in rows] == list(range(20))
    with pytest.raises(InvalidError, match="holds only the paths"):
        next(client.export("events", "mot"))
    camera = client.camera("hall")
    assert client.change_camera("hall", lines=camera.lines, zones=camera.zones).lines == camera.lines


def test_a_probe_a_picture_and_an_erasure(walked, connect):
    client = connect(walked.url)
    with loopback.serving(loopback.mjpeg_camera(list(islice(there_and_back().pictures(), 3)), 10)) as address:
        client.add_camera("live", f"http://{address}/")
        walked.camera_when("live", "online")
        assert client.snapshot("live", width=32, foreground=True)[:2] == b"\xff\xd8"
        assert client.preview("live").frame.camera == "live"
        client.remove_camera("live")
    result = client.probe(f"rtsp://127.0.0.1:{free_port()}/", username="me")
    assert (result.ok, "refused" in result.error) == (False, True)
    stranger = next(client.identities(camera="yard"))
    assert client.erase(stranger.id) is True
    with pytest.raises(NotFoundError):
        client.identity(stranger.id)


def test_an_export_that_breaks_off_is_an_error(connect):
    def break_off(connection):
        connection.recv(4096)
        connection.sendall(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\nid\n\r\n")

    with loopback.serving(break_off) as address, pytest.raises(UnreachableError):
        list(connect(f"http://{address}").export())


def test_errors_are_typed_and_carry_the_problem_details(archive, connect):
    with pytest.raises(NotFoundError) as raised:
        connect(archive.url).track("no such?#")
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.status, error.title, error.detail) == (404, "Not Found", "there is no track with this id")
    with pytest.raises(InvalidError, match="needs a time of day and a zone"):
        list(connect(archive.url).tracks(after=datetime(2026, 5, 1)))
    with pytest.raises(AccessError, match="read-only"):
        connect(archive.url, READ_ONLY_TOKEN).erase("who-t1")
    for id in ("", "..", "t1/path"):
        with pytest.raises(SettingError, match="is not an id"):
            connect(archive.url).track(id)


def test_the_token_is_in_no_repr_error_or_log(archive, connect, caplog):
    caplog.set_level(logging.DEBUG)
    secret = "a-wrong-secret"
    client, away = connect(f"{archive.url}#token={secret}", secret), f"http://127.0.0.1:{free_port()}"
    shown = [repr(client), repr(client.events()), repr(client.tracks())]
    for error, attempt in [
        (AccessError, lambda: client.track("t1")),
        (AccessError, lambda: next(client.events())),
        (UnreachableError, lambda: connect(away, secret, patience_s=0.2).track("t1")),
        (UnreachableError, lambda: next(connect(away, secret, patience_s=0.2).events())),
        (SettingError, lambda: connect(archive.url, f"{secret}\nand more")),
        (SettingError, lambda: connect(f"{archive.url}?token={secret}")),
        (SettingError, lambda: connect(f"http://me:{secret}@127.0.0.1")),
        (SettingError, lambda: connect(secret, archive.url)),
    ]:
        with pytest.raises(error) as raised:
            attempt()
        shown += [repr(raised.value), *traceback.format_exception(raised.value)]
    assert secret not in "".join([*shown, caplog.text])


def test_a_proxy_in_the_environment_is_not_used_for_this_machine(archive, connect, monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{free_port()}")
    client = connect(archive.url, patience_s=0)
    assert (client.track("t1").id, next(client.events(since=1201)).seq) == ("t1", 1202)


def test_a_read_is_tried_again_and_a_change_is_not(archive, connect):
    cable = loopback.Cable(archive.http.base_url.port)
    busy = loopback.answering(b"<h1>Busy</h1>", "503 Service Unavailable", "Connection: close")
    turns = iter([busy, lambda connection: connection.recv(4096), cable, busy])
    with loopback.serving(lambda connection: next(turns)(connection)) as address:
        assert len(list(islice(connect(f"http://{address}").log(), 1100))) == 1100
        with pytest.raises(RefusedError, match="from a proxy") as raised:
            connect(f"http://{address}").remove_camera("door")
    assert raised.value.status == 503


@pytest.mark.parametrize("body", [b"<h1>Welcome</h1>", b"[]", b'{"id": "t1"}'])
def test_another_kind_of_server_is_named_as_such(connect, body):
    with loopback.serving(loopback.answering(body)) as address, pytest.raises(UnreadableError):
        connect(f"http://{address}").track("t1")


def test_a_prefix_in_the_url_is_kept(connect):
    asked = []

    def note(connection):
        asked.append(connection.recv(4096).split()[1].decode())

    with loopback.serving(note) as address:
        client = connect(f"http://{address}/hebbtrack", patience_s=0)
        for attempt in (client.cameras(), client.frames()):
            with pytest.raises(UnreachableError):
                next(attempt)
    assert asked == ["/hebbtrack/v1/cameras?limit=1000", "/hebbtrack/v1/stream?type=frame"]


@pytest.fixture(scope="module")
def secured(tmp_path_factory):
    folder = tmp_path_factory.mktemp("secured")
    trust = issue(folder)
    (folder / "ca.pem").write_text("".join(map(ssl.DER_cert_to_PEM_cert, trust.get_ca_certs(binary_form=True))))
    files = {"HEBBTRACK_TLS_CERTIFICATE": str(folder / "chain.pem"), "HEBBTRACK_TLS_KEY": str(folder / "key.pem")}
    with serving_hostless(folder, **files) as served:
        yield served.url, folder, trust


def test_a_private_authority_is_trusted_only_when_it_is_given(secured, connect):
    url, folder, trust = secured
    for ca in (folder / "ca.pem", trust):
        client = connect(url, ca=ca)
        with client.events() as events:
            assert (list(client.cameras()), events.since) == ([], 0)
    client = connect(url, patience_s=math.inf)
    for attempt in (client.cameras(), client.events()):
        with pytest.raises(UnreachableError, match="certificate is not trusted"):
            next(attempt)
    for wrong, cause in (("key.pem", "no PEM certificate"), ("missing.pem", "No such file")):
        with pytest.raises(SettingError, match=cause):
            connect(url, ca=folder / wrong)


def test_using_a_client_loads_no_kernels_video_database_or_web_framework(empty):
    matrix = [[1000, 0, 640], [0, 1000, 360], [0, 0, 1]]
    opencv = {"camera_matrix": matrix, "rvec": [2.2, 0, 0], "tvec": [0, 0, 8]}
    camera = {
        "id": "lens",
        "url": "rtsp://camera.invalid/",
        "calibration": {"image_size": [1280, 720], "opencv": opencv},
    }
    empty.http.post("/v1/cameras", json=camera).raise_for_status()
    program = f"""if True:
        import sys
        from hebbtrack import AsyncClient, Client
        with Client({empty.url!r}, {TOKEN!r}) as client, client.events():
            print(client.camera("lens").calibration.opencv.tvec, [name for name in {HEAVY} if name in sys.modules])
    """
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    empty.http.delete("/v1/cameras/lens")
    assert output == "(0.0, 0.0, 8.0) []\n"
