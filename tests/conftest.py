import os
from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.support.programs import require_program
from tests.support.rtsp import MediaMtx, run_mediamtx


@pytest.fixture(scope="session")
def mediamtx(tmp_path_factory: pytest.TempPathFactory) -> Iterator[MediaMtx]:
    with run_mediamtx(require_program("mediamtx"), tmp_path_factory.mktemp("mediamtx")) as server:
        yield server


@pytest.fixture(scope="session")
def real_data() -> Path:
    """Research footage, which its licences keep out of this repository."""
    folder = os.environ.get("HEBBTRACK_DATA")
    if not folder:
        pytest.skip("needs real footage: set HEBBTRACK_DATA to its folder")
    return Path(folder)
