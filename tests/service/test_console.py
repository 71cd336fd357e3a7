"""The console, in a real browser. It is one module because Playwright holds the thread's event loop while it runs."""

import csv
import itertools
import re
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
import yaml
from playwright.sync_api import expect, sync_playwright

from hebbtrack.store import retention
from hebbtrack.store.database import Database
from hebbtrack_workers.results import Event, EventType
from tests.support.console import (
    OFFLINE_FLAGS,
    button,
    drag,
    minded_page,
    press,
    serving_on_a_terminal,
    spot,
    swipe,
    tab_to,
)
from tests.support.ports import free_port
from tests.support.programs import require_program
from tests.support.records import NOON, ended, matched, started, store, walk
from tests.support.rtsp import PASSWORD, USERNAME, publishing
from tests.support.service import PATIENCE_S, READ_ONLY_TOKEN, TOKEN, eventually, serving
from tests.support.service import started as running

MARKUP = "<img src=x onerror=alert(1)> & <b>x</b>"
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
SQUARE = [[0.2, 0.2], [0.6, 0.2], [0.6, 0.6], [0.2, 0.6]]
CROWD = 50
COUNT_COLOURS = """canvas => new Set(new Uint32Array(
    canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer)).size"""
SHARE_OF_GREY = """canvas => new Uint32Array(
    canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer
).filter(pixel => (pixel & 255) === (pixel >> 16 & 255)).length / canvas.width / canvas.height"""

expect.set_options(timeout=PATIENCE_S * 1000)


@pytest.fixture(scope="module")
def browser():
    program = require_program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE_FLAGS)


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """On `hall`, a crowd passed in the morning, a minute apart; bert came at noon, and anna then and an hour later."""
    folder = tmp_path_factory.mktemp("console")
    crowd = [started(f"c{n:03}", NOON - 7200 + 60 * n) for n in range(CROWD)]
    anna, bert, again = started("anna"), replace(started("bert"), label=MARKUP), started("back", NOON + 3600)
    records = [event for start in crowd for event in (start, ended(start, 1))]
    records += [anna, bert, again, matched(again, "who-anna"), walk("anna", range(20))]
    with closing(Database(folder / "hebbtrack.db")) as database:
        store(database, [*records, ended(anna, 2), ended(bert, 40), ended(again, 6)])
    with serving_on_a_terminal(folder) as served_and_link:
        yield served_and_link


@pytest.fixture
def served(service):
    """It has no camera."""
    served, _ = service
    yield served
    for camera in served.items("/v1/cameras"):
        served.http.delete(f"/v1/cameras/{camera['id']}").raise_for_status()


@pytest.fixture
def page(browser, served):
    with minded_page(browser, served.url, timezone_id="Europe/Berlin") as page:
        yield page


@pytest.fixture(scope="module")
def camera_url(mediamtx, visits):
    url = mediamtx.url(protected=True)
    with publishing(url, visits, loop=True):
        yield url


def add_camera(served, **settings):
    """Unless `settings` say otherwise, it is turned off."""
    camera = {"id": "door", "url": f"rtsp://127.0.0.1:{free_port()}/", "enabled": False} | settings
    served.http.post("/v1/cameras", json=camera).raise_for_status()


def visit(page, served, view, token=TOKEN):
    page.goto(f"{served.url}#token={token}")
    expect(page.get_by_role("status", name="Connection")).to_have_text("live")
    page.goto(f"{served.url}#/{view}")


def saved(page, served):
    expect(page.get_by_text("Saved.")).to_be_visible()
    return served.get("/v1/cameras/door")


def near(points):
    return pytest.approx(np.array(points), abs=0.01)


def downloaded_rows(page, label):
    with page.expect_download() as download:
        button(page, label).click()
    assert download.value.path().read_text("utf-8").startswith("\ufeff")
    return list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))


def test_a_new_user_adds_a_camera_draws_a_line_watches_it_count_and_exports_the_track(page, service, camera_url):
    served, link = service
    page.goto(link)
    expect(page.get_by_text("No cameras yet")).to_be_visible()
    assert page.url == served.url

    page.get_by_role("link", name="Add camera").click()
    page.get_by_label("Name", exact=True).fill(MARKUP)
    page.get_by_label("Address").fill(camera_url)
    button(page, "Test connection").click()
    expect(page.get_by_role("status", name="Connection test")).to_contain_text("needs a user name and password")
    page.get_by_label("User name").fill(USERNAME)
    page.get_by_label("Password").fill(PASSWORD)
    button(page, "Test connection").click()
    expect(page.get_by_role("status", name="Connection test")).to_contain_text(re.compile("It works. 320.288, h264"))
    button(page, "Add camera").click()
    expect(page.get_by_role("heading", name=MARKUP)).to_be_visible()
    assert page.get_by_role("img", name="Live picture with").evaluate(COUNT_COLOURS) > 1000

    page.get_by_role("link", name="Draw a line or a zone").click()
    button(page, "Add line").click()
    page.get_by_role("img", name="Live picture with").wait_for()
    drag(page, (0.5, 0.05), (0.5, 0.97))
    page.get_by_label("Name").fill(MARKUP)
    page.get_by_label("With the arrow").fill("<i>entering")
    button(page, "Save").click()

    expect(page.get_by_role("list", name="Counts today")).to_contain_text(re.compile(r"[1-9]\d* <i>entering"))
    crossing = page.get_by_role("link", name=f"crossed {MARKUP}").last
    crossing.wait_for()
    track_id = crossing.locator(".tag").get_attribute("title")
    track = eventually(lambda: found if (found := served.get(f"/v1/tracks/{track_id}"))["ended_at"] else None)

    page.get_by_role("link", name="Counts", exact=True).click()
    expect(page.get_by_role("img", name=f"Chart of {MARKUP}")).to_be_visible()
    eventually(lambda: page.get_by_role("img", name="Heat map").evaluate(COUNT_COLOURS) > 1000)
    hours = downloaded_rows(page, "Export as CSV")
    assert {row["line"] for row in hours} == {MARKUP}
    assert sum(int(row["in"]) for row in hours) >= 1

    page.get_by_role("link", name="See the tracks").click()
    page.get_by_role("link", name=f"· {track['id'][:4]}").click()
    expect(page.get_by_role("main")).to_contain_text(track["id"])
    eventually(lambda: page.locator("main img").evaluate("image => image.naturalWidth"))
    eventually(lambda: int(page.get_by_role("slider").input_value()) > 0)
    rows = downloaded_rows(page, "CSV")
    assert {row["track"] for row in rows} == {track["id"]}
    assert [int(row["frame"]) for row in rows] == [at["frame"] for at in served.items(f"/v1/tracks/{track_id}/path")]


def test_previews_are_fetched_only_while_they_can_be_seen(page, served, camera_url):
    add_camera(served, url=camera_url, username=USERNAME, password=PASSWORD, enabled=True)
    previews = []
    page.on("request", lambda request: "/preview" in request.url and previews.append(request.url))

    def assert_stopped_by(script):
        page.wait_for_event("request", lambda request: "/preview" in request.url)
        page.evaluate(script)
        page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done))))")
        before = len(previews)
        page.wait_for_timeout(1200)  # the time of a dozen previews, and of the next news of the cameras
        assert len(previews) <= before + 1

    # A browser with no window never hides a tab.
    hide = """Object.defineProperty(document, "hidden", {value: %s, configurable: true});
        document.dispatchEvent(new Event("visibilitychange"))"""
    visit(page, served, "live")
    assert_stopped_by(hide % "true")
    page.evaluate(hide % "false")
    assert_stopped_by("document.body.style.height = '9000px'; scrollTo(0, 5000)")
    page.evaluate("scrollTo(0, 0)")
    assert_stopped_by("location.hash = '#/cameras'")

    expect(page.get_by_role("article")).to_contain_text(re.compile(r"Frames a second\d+\.\d"))
    page.get_by_role("link", name="Settings").click()
    page.get_by_label("Show the foreground").check()
    assert page.get_by_role("img", name="Live foreground with").evaluate(SHARE_OF_GREY) > 0.8


def test_drawing_with_the_keyboard_alone(page, served):
    add_camera(served)
    visit(page, served, "draw/door")
    tab_to(page, button(page, "Add line"))
    press(page, "Enter ArrowUp ArrowUp Enter" + " ArrowDown" * 5 + " Shift+ArrowRight Enter")
    page.keyboard.type("Door")
    tab_to(page, button(page, "Corner 1"))
    press(page, "ArrowLeft")
    tab_to(page, button(page, "Add zone"))
    press(page, "Enter Enter ArrowRight Enter Backspace ArrowRight Enter ArrowDown ArrowDown Enter Enter")
    page.keyboard.type(MARKUP)
    press(page, "Tab 3 0 Enter")

    camera = saved(page, served)
    assert camera["lines"] == [{"name": "Door", "from": [0.48, 0.46], "to": [0.502, 0.56]}]
    corners = [[0.502, 0.56], [0.542, 0.56], [0.542, 0.6]]
    assert camera["zones"] == [{"name": MARKUP, "polygon": corners, "loitering_s": 30}]
    expect(page.get_by_role("list", name="Counts today")).to_contain_text(MARKUP)
    expect(page.locator(".label.zone b")).to_have_text(MARKUP)


def test_reshaping_and_undoing_with_the_mouse(page, served):
    line = {"name": "Door", "from": [0.8, 0.2], "to": [0.8, 0.8]}
    add_camera(served, lines=[line], zones=[{"name": "Till", "polygon": SQUARE}])
    visit(page, served, "draw/door")
    drag(page, (0.4, 0.4), (0.5, 0.4))
    drag(page, (0.5, 0.2), (0.5, 0.1))
    drag(page, (0.7, 0.2), (0.7, 0.6))
    drag(page, (0.3, 0.6), (0.1, 0.9))
    button(page, "Undo").click()

    def arrow_side():
        return np.sign(page.locator(".label.direction").bounding_box()["x"] - spot(page, 0.8, 0)[0])

    assert arrow_side() == 1
    page.mouse.click(*spot(page, 0.8, 0.3))
    button(page, "Flip arrow").click()
    assert arrow_side() == -1

    page.get_by_role("link", name="Tracks").click()
    page.get_by_role("dialog", name="Leave without saving?").get_by_role("button", name="Cancel").click()
    button(page, "Save").click()
    camera = saved(page, served)
    assert camera["lines"] == [line | {"from": line["to"], "to": line["from"]}]
    assert camera["zones"][0]["polygon"] == near([[0.3, 0.2], [0.5, 0.1], [0.7, 0.6], [0.3, 0.6]])


def test_a_calibration_is_saved_once_it_is_whole(browser, served):
    add_camera(served)
    with minded_page(browser, served.url, "status of 422") as page:
        visit(page, served, "draw/door")
        for number, (image, ground) in enumerate(zip(SQUARE, [(0, 4), (4, 4), (4, 0), (8, 4)], strict=True), 1):
            button(page, "Add calibration point").click()
            page.mouse.click(*spot(page, *image))
            if number == 1:
                button(page, "Save").click()
                expect(page.get_by_role("alert")).to_contain_text("Point 1 needs its x and y")
            for axis, metres in zip("xy", ground, strict=True):
                page.get_by_label(f"{axis}, in metres").fill(str(metres))
        button(page, "Save").click()
        expect(page.get_by_role("alert")).to_contain_text("Calibration cannot be used")
        for axis in "xy":
            page.get_by_label(f"{axis}, in metres").fill("0")
        button(page, "Save").click()
        points = saved(page, served)["calibration"]["points"]
    assert [point["image"] for point in points] == near(SQUARE)
    assert [point["ground"] for point in points] == [[0, 4], [4, 4], [4, 0], [0, 0]]


def test_on_a_phone_a_finger_draws_and_every_view_fits(browser, served):
    add_camera(served, name="W" * 200, zones=[{"name": "W" * 64, "polygon": SQUARE}])
    with minded_page(browser, served.url, color_scheme="dark", **PHONE) as page:
        visit(page, served, "draw/door")
        button(page, "Add mask").tap()
        page.get_by_role("application").scroll_into_view_if_needed()
        for corner in [*SQUARE, SQUARE[0]]:
            page.touchscreen.tap(*spot(page, *corner))
        swipe(page, SQUARE[2], (0.9, 0.9))
        button(page, "Save").click()
        assert saved(page, served)["masks"] == near([[*SQUARE[:2], [0.9, 0.9], SQUARE[3]]])

        for view in "cameras live counts tracks track/anna identity/who-anna camera/door add draw/door".split():  # noqa: SIM905
            shown = page.locator("h1:visible").element_handle()
            page.goto(f"{served.url}#/{view}")
            shown.wait_for_element_state("hidden")
            expect(page.locator("[aria-busy]")).to_have_count(0)
            assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"], view


def test_a_camera_is_changed_without_retyping_its_password_and_then_removed(page, served):
    add_camera(served, username=USERNAME, password=PASSWORD)
    visit(page, served, "camera/door")
    page.get_by_label("Name", exact=True).fill("Back door")
    page.get_by_label("Camera is on").check()
    button(page, "Save").click()
    camera = saved(page, served)
    assert (camera["name"], camera["enabled"], camera["has_password"]) == ("Back door", True, True)
    expect(page.get_by_role("article")).to_contain_text("the connection was refused")

    page.get_by_role("link", name="Settings").click()
    button(page, "Remove").click()
    button(page, "Remove camera").click()
    expect(page.get_by_text("No cameras yet")).to_be_visible()
    assert served.items("/v1/cameras") == []


def test_labels_that_would_hide_each_other_are_moved_apart(page, served):
    lines = [{"name": name, "from": [x, 0], "to": [x, 1]} for name, x in (("door", 0.5), ("mat", 0.51))]
    queue = {"name": "queue", "polygon": [[0.25, 0.3], [0.75, 0.3], [0.75, 1], [0.25, 1]]}
    add_camera(served, lines=lines, zones=[queue])
    visit(page, served, "live/door")
    labels = page.locator(".overlay .label")
    expect(labels).to_have_count(5)
    boxes = labels.evaluate_all("labels => labels.map(label => label.getBoundingClientRect().toJSON())")
    for pair in itertools.combinations(boxes, 2):
        assert any(a["right"] <= b["left"] or a["bottom"] <= b["top"] for a, b in itertools.permutations(pair))


def test_a_camera_that_is_removed_elsewhere_shows_no_counts_until_it_is_added_again(page, served):
    drawing = {"id": "hall", "zones": [{"name": "all", "polygon": SQUARE}]}
    add_camera(served, **drawing)
    visit(page, served, "live/hall")
    totals = page.get_by_label("Counts today")
    expect(totals).to_contain_text("0 entered")
    served.http.delete("/v1/cameras/hall").raise_for_status()
    expect(page.get_by_text("This camera has been removed.")).to_be_visible()
    assert (totals.text_content(), page.locator(".overlay .label").count()) == ("", 0)
    add_camera(served, **drawing)
    expect(totals).to_contain_text("0 entered")


def test_searching_by_local_time_and_erasing_a_person(page, served):
    visit(page, served, "tracks")
    found = page.get_by_role("main").get_by_role("listitem")
    page.get_by_label("Period").select_option("custom")
    page.get_by_label("From", exact=True).fill("2026-05-01T00:00")
    page.get_by_label("To", exact=True).fill("2026-04-30T00:00")
    expect(page.get_by_text("The period must end after it starts.")).to_be_visible()
    page.get_by_label("To", exact=True).fill("2026-05-01T14:30")
    expect(found.first).to_contain_text("14:00")
    button(page, "Show more").click()
    expect(found).to_have_count(CROWD + 2)
    page.get_by_label("Duration").select_option("30")
    expect(found).to_contain_text(["bert"])
    expect(found).to_have_count(1)
    page.reload()
    expect(found).to_have_count(1)

    page.goto(f"{served.url}#/tracks?show=returned&period=custom&from=2026-05-01T00:00&to=2026-05-02T00:00")
    page.get_by_role("link", name="2 visits").click()
    expect(found).to_contain_text(["back", "anna"])
    button(page, "Erase this person").click()
    press(page, "Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert served.http.get("/v1/identities/who-anna").is_success
    button(page, "Erase this person").click()
    button(page, "Erase").click()
    expect(page.get_by_text("The person was erased.")).to_be_visible()
    assert served.http.get("/v1/identities/who-anna").status_code == 404


def test_tracks_and_counts_are_filtered_by_a_label_that_stays_text(browser, served):
    add_camera(served, id="hall", zones=[{"name": "floor", "polygon": SQUARE}])
    with minded_page(browser, served.url, "status of (409|422)") as page:
        visit(page, served, "tracks")
        page.get_by_label("Label").fill(MARKUP.upper())
        press(page, "Enter")
        found = page.get_by_role("main").get_by_role("listitem")
        expect(found).to_have_count(1)
        expect(found).to_contain_text([MARKUP])
        found.click()
        expect(page.get_by_role("definition").filter(has_text=MARKUP)).to_be_visible()

        page.goto(f"{served.url}#/counts")
        with page.expect_response(re.compile(r"/v1/counts\?.*label=dog")):
            page.get_by_label("Label").fill("dog")
            press(page, "Enter")
        expect(page.get_by_role("link", name="See the tracks")).to_have_attribute("href", re.compile("label=dog"))

        page.goto(f"{served.url}#/camera/hall")
        page.get_by_text("More settings").click()
        page.get_by_label("Report only these labels").fill("Person, traffic light,")
        with page.expect_request(lambda request: request.method == "PATCH") as sent:
            button(page, "Save").click()
        assert sent.value.post_data_json == {"labels": ["Person", " traffic light"]}
        expect(page.get_by_text("the service has no detector")).to_be_visible()


def test_a_wrong_token_is_refused_and_the_read_only_one_is_offered_no_changes(browser, served):
    add_camera(served)
    with minded_page(browser, served.url, "status of 401", "status of 404.*/tracks/nobody") as page:
        page.goto(f"{served.url}#/cameras")
        page.get_by_label("Token").fill("wrong")
        press(page, "Enter")
        expect(page.get_by_role("alert")).to_have_text("That token was not accepted.")
        page.get_by_label("Token").fill(READ_ONLY_TOKEN)
        press(page, "Enter")
        expect(page.get_by_text("Read-only", exact=True)).to_be_visible()
        expect(page.get_by_role("main").get_by_role("link")).to_have_text(["Watch", "Settings"])
        page.get_by_role("link", name="Settings").click()
        expect(button(page, "Save")).to_be_disabled()
        page.goto(f"{served.url}#/track/nobody")
        expect(page.get_by_text("There is no track with this id.")).to_be_visible()
        button(page, "Sign out").click()
        page.reload()
        expect(page.get_by_label("Token")).to_be_visible()


def test_the_demo_counts_at_once(browser, tmp_path):
    with (
        running(tmp_path / "output.txt", "demo", variables={"HEBBTRACK_TOKEN": TOKEN}) as demo,
        minded_page(browser, demo.url) as page,
    ):
        visit(page, demo, "live")
        expect(page.get_by_role("list", name="Counts today")).to_contain_text(re.compile("[1-9] (east|west|entered)"))
        page.get_by_role("link", name="Draw").click()
        expect(button(page, "Add line")).to_be_enabled()
        page.get_by_role("link", name="Cameras").click()
        expect(page.get_by_text("Frames a second")).to_be_visible()


def test_the_page_outlives_a_restart_and_heeds_a_trimmed_log_an_erasure_and_a_config_file(browser, tmp_path, database):
    moved = Event(EventType.SCENE_CHANGED, NOON, "yard", moved=True)
    store(database, [started("olde"), started("anna"), started("bert", camera="yard"), moved])
    with database.transaction() as connection:
        retention.trim(connection, 1)
    port = free_port()
    camera = {"id": "door", "url": f"rtsp://127.0.0.1:{free_port()}/", "masks": [SQUARE]}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump({"cameras": [camera]}))
    with minded_page(browser, f"http://127.0.0.1:{port}/", "net::ERR_", "WebSocket") as page:
        with serving(tmp_path, "--port", port, "--data-dir", tmp_path) as served:
            visit(page, served, "live")
            expect(page.get_by_text("The camera was moved")).to_be_visible()
            appeared = page.get_by_role("link", name="appeared").locator(".tag")
            expect(appeared).to_have_text(["bert", "anna"])
            served.http.delete("/v1/identities/who-anna").raise_for_status()
            expect(page.get_by_text("Someone was erased")).to_be_visible()
            expect(appeared).to_have_text(["bert"])
            assert "anna" not in page.get_by_role("main").inner_text()
        expect(page.get_by_role("alert")).to_contain_text("The service does not answer")

        with serving(tmp_path, "--port", port, "--config", tmp_path / "config.yaml"):
            expect(page.get_by_role("status", name="Connection")).to_have_text("live")
            expect(page.get_by_role("article")).to_contain_text("the connection was refused")
            page.get_by_role("link", name="Settings").click()
            expect(page.get_by_label("Address")).to_be_disabled()
            expect(page.get_by_label("Name", exact=True)).to_be_enabled()
            expect(button(page, "Remove")).to_have_count(0)
            page.get_by_role("link", name="Draw").click()
            expect(button(page, "Add mask")).to_be_disabled()
            expect(button(page, "Add line")).to_be_enabled()
