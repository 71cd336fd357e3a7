import os
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

import pytest

from hebbtrack.cli import main
from hebbtrack.store.database import Database
from tests.support.service import environment
from tests.support.video import write_video
from tests.support.visits import FPS, there_and_back


@pytest.fixture
def database(tmp_path: Path) -> Iterator[Database]:
    with closing(Database(tmp_path / "hebbtrack.db")) as database:
        yield database


@pytest.fixture(scope="session")
def visits(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A video of `there_and_back`. Its container can be cut short and still be opened."""
    path = tmp_path_factory.mktemp("visits") / "visits.mp4"
    return write_video(path, there_and_back().pictures(), FPS, container_options={"movflags": "faststart"})


@pytest.fixture
def hebbtrack(tmp_path, monkeypatch) -> Callable[..., int | str]:
    """Runs the command in an empty folder, and returns its exit status, or the line that it fails with."""

    def command(*arguments: object) -> int | str:
        monkeypatch.setattr(sys, "argv", ["hebbtrack", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", environment())
    return command
