"""The live page, in a real browser."""

import re
from collections.abc import Iterator

import pytest
from playwright.sync_api import Browser, Page, expect, sync_playwright

from hebbtrack.store import retention
from hebbtrack_workers.results import Event, EventType
from tests.support.ports import free_port
from tests.support.programs import require_program
from tests.support.records import NOON, matched, started, store
from tests.support.service import PATIENCE_S, TOKEN, serving

MARKUP = "<img src=x onerror=alert(1)> & <b>Plaza</b>"
OFFLINE_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]

expect.set_options(timeout=PATIENCE_S * 1000)


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    program = require_program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE_FLAGS)


@pytest.fixture
def page(browser: Browser) -> Iterator[Page]:
    with browser.new_page() as page:
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert errors == []


def test_the_link_shows_the_picture_with_its_tracks_and_events(page, tmp_path):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    with serving(tmp_path, "sim://plaza") as served:
        served.http.patch("/v1/cameras/plaza", json={"name": MARKUP}).raise_for_status()
        page.goto(f"{served.url}#token={TOKEN}")
        expect(page.get_by_role("heading", name=MARKUP)).to_be_visible()
        assert page.url == served.url

        appeared = page.get_by_role("listitem").filter(has_text="appeared").last.locator(".tag")
        expect(appeared).to_be_visible()
        track = served.get(f"/v1/tracks/{appeared.get_attribute('title')}")
        expect(page.locator("canvas")).to_have_attribute("aria-label", re.compile(re.escape(track["id"][:4])))
        count_colours = """canvas => new Set(new Uint32Array(
            canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer)).size"""
        assert page.locator("canvas").evaluate(count_colours) > 1000
    assert all(url.startswith(served.url) and TOKEN not in url for url in requested)


def test_matches_and_changes_of_scene_are_put_in_words(page, tmp_path, database):
    moved = Event(EventType.SCENE_CHANGED, NOON, "hall", moved=True)
    store(database, [started("b"), matched(started("b"), "anna"), moved])
    with serving(tmp_path, "--data-dir", tmp_path) as served:
        page.goto(f"{served.url}#token={TOKEN}")
        expect(page.get_by_text("is identity anna (90%)")).to_be_visible()
        expect(page.get_by_text("The camera was moved")).to_be_visible()


def test_the_page_copes_with_a_trimmed_log_and_drops_whoever_is_erased(page, tmp_path, database):
    store(database, [started(track) for track in ("olde", "anna", "bert")])
    with database.transaction() as connection:
        retention.trim(connection, 1)
    with serving(tmp_path, "--data-dir", tmp_path) as served:
        page.goto(f"{served.url}#token={TOKEN}")
        appeared = page.get_by_role("listitem").filter(has_text="appeared").locator(".tag")
        expect(appeared).to_have_text(["bert", "anna"])
        served.http.delete("/v1/identities/who-anna").raise_for_status()
        expect(page.get_by_text("Someone was erased")).to_be_visible()
        expect(appeared).to_have_text(["bert"])
        assert not re.search("anna|redacted|Invalid Date", page.locator("#events").inner_text())


def test_the_page_asks_for_the_token_and_outlives_a_restart(page, tmp_path):
    port = free_port()
    with serving(tmp_path, "--port", port) as served:
        page.goto(served.url)
        page.get_by_label("Token").fill("wrong")
        page.get_by_role("button").click()
        expect(page.get_by_role("alert")).to_have_text("That token was not accepted.")
        page.get_by_label("Token").fill(TOKEN)
        page.get_by_role("button").click()
        expect(page.get_by_text("No cameras yet")).to_be_visible()
    expect(page.get_by_role("status")).to_have_text("reconnecting")

    with serving(tmp_path, "--port", port, f"rtsp://127.0.0.1:{free_port()}/door"):
        expect(page.get_by_role("status")).to_have_text("live")
        expect(page.get_by_role("figure")).to_contain_text("refused")
