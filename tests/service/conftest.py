from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pytest

from hebbtrack.store.database import Database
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
