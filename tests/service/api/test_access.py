import time

import httpx
import pytest

from hebbtrack.api.access import SIGNED_PERIOD_S, Access
from tests.support.service import TOKEN, eventually


@pytest.fixture
def stranger(archive):
    with httpx.Client(base_url=archive.url, trust_env=False) as client:
        yield client


@pytest.mark.parametrize("authorization", [None, b"Bearer wrong", "Bearer wröng".encode(), b"Basic " + TOKEN.encode()])
def test_every_route_under_v1_needs_the_token(archive, stranger, authorization):
    headers = {"Authorization": authorization} if authorization else {}
    routes = archive.get("/openapi.json")["paths"]
    guarded = [(path, method) for path in routes if path.startswith("/v1") for method in routes[path]]
    assert guarded
    for path, method in guarded:
        response = stranger.request(method, path.format(id="t1"), headers=headers, params={"token": TOKEN})
        assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer"), path


def test_the_probes_need_no_token(stranger):
    assert stranger.get("/healthz").json() == {"status": "ok"}
    assert eventually(lambda: stranger.get("/readyz").is_success)


def test_a_signed_url_opens_its_own_picture_and_nothing_else(archive, stranger):
    url = archive.get("/v1/tracks/t1")["thumbnail_url"]
    assert stranger.get(url).headers["content-type"] == "image/jpeg"
    for old, new in [("t1", "t2"), ("thumbnail.jpg", "path"), ("expires=", "expires=9"), ("signature=", "signature=é")]:
        assert stranger.get(url.replace(old, new)).status_code == 401


def test_a_signed_url_dies_with_time_or_with_the_token():
    access = Access("token", "key")

    def opens(url: str) -> bool:
        return access.accepts_signature("/a.jpg", **httpx.URL(url).params)

    assert opens(access.signed_url("/a.jpg", now=time.time() - 0.9 * SIGNED_PERIOD_S))
    assert not opens(access.signed_url("/a.jpg", now=time.time() - 2 * SIGNED_PERIOD_S))
    assert not opens(Access("old token", "key").signed_url("/a.jpg"))


@pytest.mark.parametrize(("origin", "allowed"), [("https://other.example", True), ("https://unlisted.example", False)])
def test_only_listed_origins_pass_a_preflight(stranger, origin, allowed):
    asking = {"Access-Control-Request-Method": "GET", "Access-Control-Request-Headers": "authorization"}
    response = stranger.options("/v1/tracks", headers={"Origin": origin} | asking)
    assert (response.headers.get("access-control-allow-origin") == origin) == allowed
