from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pytest

from hebbtrack.store.database import Database


@pytest.fixture
def database(tmp_path: Path) -> Iterator[Database]:
    with closing(Database(tmp_path / "hebbtrack.db")) as database:
        yield database
