"""Running the manual's JavaScript in Chromium."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Page, sync_playwright

from tests.docs.stage import Desk
from tests.support.console import OFFLINE_FLAGS
from tests.support.programs import require_program
from tests.support.service import READ_ONLY_TOKEN, eventually


@contextmanager
def page_running(script: str, url: str, token: str) -> Iterator[tuple[Page, list[str]]]:
    """A page of the service at `url` in which `script` has been started, and all that it has logged so far."""
    program, said, faults = require_program("chromium"), [], []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program, args=OFFLINE_FLAGS).new_page()
        page.goto(f"{url}healthz")
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda line: None if line.location["url"].endswith(".ico") else said.append(line.text))
        page.evaluate(f"async token => {{ {script} }}", token)
        yield page, said
    assert faults == []


def run_javascript(desk: Desk, text: str) -> None:
    """It must get as far as showing something other than the greeting: in the console, or as the title."""
    with page_running(desk.localised(text), desk.stage.served.url, READ_ONLY_TOKEN) as (page, said):
        eventually(lambda: any(map(int, re.findall(r"\d+", page.title()))) or len(said) > 1)
        assert not any("failed" in line.lower() for line in said), said
