"""Programs that some tests need and pip cannot install."""

import os
import shutil

import pytest

_HOW_TO_GET = {
    "mediamtx": "install micromamba or conda and run `make test`, or put MediaMTX on the PATH",
    "mosquitto": "install Mosquitto (on Debian: apt-get install mosquitto)",
    "mosquitto_passwd": "it comes with Mosquitto",
    "chromium": "install Chromium (on Debian: apt-get install chromium)",
}


def require_program(name: str) -> str:
    """The program's path. Without it the test is skipped, except in CI, which must run every test."""
    path = shutil.which(name) or shutil.which(name, path="/usr/sbin")  # where Debian puts servers
    if path is None:
        message = f"{name} is not on the PATH: {_HOW_TO_GET[name]}"
        if os.environ.get("CI"):
            pytest.fail(message, pytrace=False)
        pytest.skip(message)
    return path
