import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from hebbtrack.store import inspection, log, tables
from hebbtrack.store.database import Database
from hebbtrack.store.inspection import UnusableDatabaseError
from tests.support.records import started, store


def test_the_migrations_build_the_schema_that_the_code_uses(database):
    with database.transaction() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


def test_a_commit_is_synced_to_a_write_ahead_log(database):
    with database.transaction() as connection:
        assert connection.scalar(sa.text("PRAGMA journal_mode")) == "wal"
        assert connection.scalar(sa.text("PRAGMA synchronous")) == 2


def test_a_reader_keeps_one_view_while_the_writer_goes_on(database):
    with database.transaction() as connection:
        assert log.last_seq(connection) == 0
        store(database, [started("a")])
        assert log.entries_after(connection, 0, log.Selection(), 10) == []


def by_sql(statement: str):
    def spoil(path: Path) -> None:
        with closing(sqlite3.connect(path, isolation_level=None)) as connection:
            connection.execute(statement)

    return spoil


def by_bytes(change):
    return lambda path: path.write_bytes(change(path.read_bytes()))


def assert_refused_untouched(path: Path, complaint: str) -> None:
    def contents() -> dict[str, bytes]:
        return {file.name: file.read_bytes() for file in path.parent.iterdir() if not file.name.endswith("-shm")}

    before = contents()
    with pytest.raises(UnusableDatabaseError, match=complaint) as refusal:
        Database(path)
    assert str(path) in str(refusal.value)
    assert contents() == before


NEWER = "UPDATE alembic_version SET version_num = '9999'"


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        pytest.param(by_sql(NEWER), "written by a newer version", id="newer"),
        pytest.param(by_sql("DROP TABLE alembic_version"), "not a database of hebbtrack", id="another program's"),
        pytest.param(by_bytes(lambda _: b"just text\n" * 100), "file is not a database", id="text"),
        pytest.param(by_bytes(lambda data: data[: len(data) // 2]), "is damaged", id="cut short"),
        pytest.param(by_bytes(lambda data: data[:-8192] + bytes(4096) + data[-4096:]), "is damaged", id="a lost page"),
    ],
)
def test_a_database_that_cannot_be_used_is_refused_by_name_and_left_as_it_was(tmp_path, spoil, complaint):
    with closing(Database(path := tmp_path / "hebbtrack.db")) as database:
        store(database, [started(str(n)) for n in range(100)])
    spoil(path)
    assert_refused_untouched(path, complaint)


def test_of_a_large_database_what_is_read_at_the_start_is_checked(database, tmp_path, monkeypatch):
    monkeypatch.setattr(inspection, "MAX_CHECKED_BYTES", 0)
    with database.transaction() as connection:
        at = 4096 * (connection.scalar(sa.text("SELECT rootpage FROM sqlite_master WHERE name = 'scenes'")) - 1)
    database.close()
    inspection.inspect(path := tmp_path / "hebbtrack.db")
    by_bytes(lambda data: data[:at] + bytes(4096) + data[at + 4096 :])(path)
    assert_refused_untouched(path, "is damaged")


def test_the_journal_of_a_newer_version_that_crashed_is_left_as_it_was_too(database, tmp_path):
    with database.transaction() as connection:
        connection.exec_driver_sql(NEWER)
    (crashed := tmp_path / "crashed").mkdir()
    for name in ("hebbtrack.db", "hebbtrack.db-wal"):
        shutil.copy(tmp_path / name, crashed)
    assert_refused_untouched(crashed / "hebbtrack.db", "written by a newer version")
