import json
import re
import time

import httpx
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from hebbtrack.api.access import SIGNED_PERIOD_S, Access
from hebbtrack.tokens import Tokens
from tests.support.service import READ_ONLY_TOKEN, TOKEN, eventually


@pytest.fixture
def stranger(archive):
    with httpx.Client(base_url=archive.url, trust_env=False) as client:
        yield client


@pytest.fixture(scope="module")
def routes(archive) -> list[tuple[str, str]]:
    """The method and path of all that shows or changes data."""
    paths = archive.get("/openapi.json")["paths"]
    guarded = paths.keys() - {"/healthz", "/readyz"}
    assert {"/metrics", "/v1/events"} < guarded
    return [(method.upper(), re.sub(r"\{\w+\}", "t1", path)) for path in guarded for method in paths[path]]


@pytest.mark.parametrize("authorization", [None, b"Bearer wrong", "Bearer wröng".encode(), b"Basic " + TOKEN.encode()])
def test_every_route_needs_a_token_even_one_that_is_not_there_yet(routes, stranger, authorization):
    headers = {"Authorization": authorization} if authorization else {}
    for method, path in [*routes, ("GET", "/v1/stream"), ("GET", "/later"), ("GET", "/console/%2e%2e/v1/events")]:
        response = stranger.request(method, path, headers=headers, params={"token": TOKEN})
        assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer"), path


def test_a_socket_on_any_other_path_than_the_stream_needs_the_header(archive):
    with pytest.raises(InvalidStatus, match="401"), connect(f"ws{archive.url[4:]}v1/later", proxy=None):
        pass


def test_the_read_only_token_reads_all_and_changes_nothing(archive, routes, stranger):
    stranger.headers["Authorization"] = f"Bearer {READ_ONLY_TOKEN}"
    for method, path in [*routes, ("PUT", "/v1/later"), ("DELETE", "/v1/identities/who-t1")]:
        expected = archive.http.get(path).status_code if method == "GET" else 403
        assert stranger.request(method, path).status_code == expected, path
    assert stranger.get("/v1/identities/who-t1").is_success
    with archive.stream(token=READ_ONLY_TOKEN) as by_header, archive.stream(token=None) as by_message:
        by_message.socket.send(json.dumps({"token": READ_ONLY_TOKEN}))
        assert by_header.until("hello") == by_message.until("hello")


@pytest.mark.parametrize(
    "body",
    [
        '{"url": "rtsp://me:hunter2@127.0.0.1:1/", "password": "hunter2"}',
        '{"id": "a", "url": ["hunter2"], "password": {"hunter2": "hunter2"}}',
        '{"id": "a", "pasword": "hunter2", "password:hunter2": 1}',
        '{"id": "hunter2!", "password": "%s", "classifier": "hunter2", "max_fps": "hunter2"}' % ("hunter2" * 50),
        '{"id": "a", "password": "hunter2\\ud800", "calibration": {"opencv": {"units": "hunter2"}}}',
        '{"id": "a", "password": "hunter2',
        '["hunter2"]',
    ],
)
def test_a_refused_body_is_not_repeated(archive, body):
    response = archive.http.post("/v1/cameras", content=body, headers={"Content-Type": "application/json"})
    assert response.status_code == 422
    assert "hunter2" not in response.text + archive.output.read_text()


def test_the_probes_need_no_token(stranger):
    alive = stranger.get("/healthz")
    assert (alive.json(), alive.headers["connection"]) == ({"status": "ok"}, "close")
    assert eventually(lambda: stranger.get("/readyz").is_success)


def test_no_answer_names_a_host_so_a_proxy_has_nothing_to_rewrite(archive):
    assert archive.get("/v1/tracks/t1")["thumbnail_url"].startswith("/v1/")
    assert archive.http.get("/v1/tracks/", headers={"Host": "cameras.example"}).status_code == 404


def test_a_signed_url_opens_its_own_picture_and_nothing_else(archive, stranger):
    url = archive.get("/v1/tracks/t1")["thumbnail_url"]
    assert stranger.get(url).headers["content-type"] == "image/jpeg"
    for old, new in [("t1", "t2"), ("thumbnail.jpg", "path"), ("expires=", "expires=9"), ("signature=", "signature=é")]:
        assert stranger.get(url.replace(old, new)).status_code == 401


def test_a_signed_url_dies_with_time_or_with_either_token():
    access = Access(Tokens("full", "reading"), "key")

    def opens(url: str) -> bool:
        return access.accepts_signature("/a.jpg", **httpx.URL(url).params)

    assert opens(access.signed_url("/a.jpg", now=time.time() - 0.9 * SIGNED_PERIOD_S))
    assert not opens(access.signed_url("/a.jpg", now=time.time() - 2 * SIGNED_PERIOD_S))
    for old in (Tokens("old", "reading"), Tokens("full", "old")):
        assert not opens(Access(old, "key").signed_url("/a.jpg"))


@pytest.mark.parametrize(("origin", "allowed"), [("https://other.example", True), ("https://unlisted.example", False)])
def test_only_listed_origins_pass_a_preflight(stranger, origin, allowed):
    asking = {"Access-Control-Request-Method": "GET", "Access-Control-Request-Headers": "authorization"}
    response = stranger.options("/v1/tracks", headers={"Origin": origin} | asking)
    assert (response.headers.get("access-control-allow-origin") == origin) == allowed
