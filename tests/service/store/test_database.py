import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from hebbtrack.store import log, tables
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


def test_a_database_from_a_newer_version_is_refused(database, tmp_path):
    with database.transaction() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(UnusableDatabaseError, match="written by a newer version"):
        Database(tmp_path / "hebbtrack.db")


def test_another_kind_of_file_is_refused(tmp_path):
    (tmp_path / "other.db").write_text("not a database\n" * 100)
    with pytest.raises(UnusableDatabaseError, match="file is not a database"):
        Database(tmp_path / "other.db")
