"""A service whose link is printed to a terminal, and a browser's page that minds how the console behaves."""

import os
import pty
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx
from playwright.sync_api import Browser, Locator, Page

from tests.support.service import HEBBTRACK, PATIENCE_S, READ_ONLY_TOKEN, TOKEN, Served, environment

OFFLINE_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# The browser logs every refusal as an error, and on a loaded machine a camera may have no picture for a moment.
NO_PICTURE_NOW = r"status of 409.*/(preview|snapshot)"


@contextmanager
def serving_on_a_terminal(folder: Path) -> Iterator[tuple[Served, str]]:
    """With the link that it prints there."""
    screen, terminal = pty.openpty()
    command, output = [HEBBTRACK, "serve", "--port", "0", "--data-dir", str(folder)], folder / "output.txt"
    env = environment(HEBBTRACK_TOKEN=TOKEN, HEBBTRACK_READ_ONLY_TOKEN=READ_ONLY_TOKEN)
    with (
        os.fdopen(screen) as printed,
        output.open("wb") as log,
        subprocess.Popen(command, stdout=terminal, stderr=log, env=env) as process,
    ):
        try:
            os.close(terminal)
            link = printed.readline().split()[1]
            url, headers = link.partition("#")[0], {"Authorization": f"Bearer {TOKEN}"}
            with httpx.Client(base_url=url, headers=headers, timeout=PATIENCE_S, trust_env=False) as http:
                yield Served(process, url, http, output), link
        finally:
            process.terminate()
    assert "Traceback" not in output.read_text(), output.read_text()


@contextmanager
def minded_page(browser: Browser, url: str, *excused: str, **options: Any) -> Iterator[Page]:
    """It fails on any error in the browser's console but those that match `excused`, and on any request elsewhere."""
    faults: list[str] = []
    requested: list[str] = []
    with browser.new_page(locale="en-GB", **options) as page:
        page.set_default_timeout(PATIENCE_S * 1000)
        page.on("pageerror", lambda error: faults.append(f"{error.stack}"))
        page.on("console", lambda said: faults.append(f"{said.text} {said.location}") if said.type == "error" else None)
        page.on("request", lambda request: requested.append(request.url))
        page.on("websocket", lambda socket: requested.append(socket.url.replace("ws", "http", 1)))
        yield page
    faults = [fault for fault in faults if not re.search("|".join([NO_PICTURE_NOW, *excused]), fault)]
    faults += [f"requested {place}" for place in requested if not place.startswith(url) or TOKEN in place]
    assert not faults, faults


def button(page: Page, name: str) -> Locator:
    return page.get_by_role("button", name=name, exact=True)


def spot(page: Page, x: float, y: float) -> tuple[float, float]:
    """Where that fraction of the editor's picture is in the window."""
    box = page.get_by_role("application").bounding_box()
    assert box
    return box["x"] + x * box["width"], box["y"] + y * box["height"]


def drag(page: Page, start: tuple[float, float], end: tuple[float, float]) -> None:
    page.mouse.move(*spot(page, *start))
    page.mouse.down()
    page.mouse.move(*spot(page, *end), steps=3)
    page.mouse.up()


def swipe(page: Page, start: tuple[float, float], end: tuple[float, float]) -> None:
    """`drag`, with a finger."""
    tools = page.context.new_cdp_session(page)
    middle = (start[0] + end[0]) / 2, (start[1] + end[1]) / 2
    for kind, places in ("Start", [start]), ("Move", [middle]), ("Move", [end]), ("End", []):
        points = [dict(zip("xy", spot(page, *place), strict=True)) for place in places]
        tools.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})


def press(page: Page, keys: str) -> None:
    for key in keys.split():
        page.keyboard.press(key)


def tab_to(page: Page, target: Locator) -> None:
    for _ in range(60):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError("the keyboard cannot reach it")
