"""`hebbtrack backup`, and restoring as docs/storage.md says."""

import shutil
import stat
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from hebbtrack.store import log, tables
from hebbtrack.store.backup import BackupError, back_up
from hebbtrack.store.database import Database
from hebbtrack.store.inspection import UnusableDatabaseError
from hebbtrack_workers.hosting.messages import Thumbnail
from tests.support.disk import linux_only, no_room_for
from tests.support.records import logged, started, store
from tests.support.service import HEBBTRACK, environment, eventually, run, serving


def mode(path: Path) -> int:
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture
def source(database, tmp_path) -> Path:
    store(database, [started("a"), Thumbnail("a", bytes(300_000))])
    (tmp_path / "out").mkdir()
    return tmp_path / "hebbtrack.db"


def test_a_backup_of_a_running_service_restores_as_another_log(tmp_path):
    copy, data = tmp_path / "a backup?.db", tmp_path / "data"
    with serving(tmp_path, "sim://plaza") as served, served.stream("since=0") as before:
        start = before.until("track.started")
        done = run("backup", copy, "--data-dir", data)
        assert done.returncode == 0, done.stderr
    assert mode(copy) == 0o600
    backed_up = int(done.stdout.split()[-1])
    with closing(Database(data / "hebbtrack.db")) as database:
        original = logged(database)

    for path in data.glob("hebbtrack.db*"):
        path.unlink()
    shutil.copyfile(copy, data / "hebbtrack.db")
    (data / "hebbtrack.db").chmod(0o644)
    with serving(tmp_path) as served, served.stream(f"since={start['seq']}") as after:
        assert after.until("hello")["log_id"] != before.seen[0]["log_id"]
        assert served.items("/v1/events")[:backed_up] == original[:backed_up]
        assert served.get(f"/v1/tracks/{start['track']}")["state"] == "ended"
        assert {mode(path) for path in data.iterdir()} == {0o600}


def test_each_restore_of_one_backup_has_a_log_id_of_its_own_and_keeps_it(source, tmp_path):
    def log_id(path: Path) -> str:
        with closing(Database(path)) as database, database.transaction() as connection:
            return log.log_id(connection)

    back_up(source, tmp_path / "out/copy", overwrite=False)
    paths = [source, *(shutil.copy(tmp_path / "out/copy", tmp_path / name) for name in "ab")]
    ids = [log_id(path) for path in paths]
    assert len(set(ids) - {""}) == 3
    assert [log_id(path) for path in paths] == ids


def test_a_backup_copied_beside_an_old_journal_is_refused_before_that_ruins_it(source, tmp_path):
    back_up(source, copy := tmp_path / "out/hebbtrack.db", overwrite=False)
    shutil.copy(f"{source}-wal", tmp_path / "out")
    with pytest.raises(UnusableDatabaseError, match=r"move hebbtrack\.db-wal away"):
        Database(copy)


def test_a_file_is_replaced_only_by_force_and_never_one_of_the_services(source, tmp_path):
    (target := tmp_path / "out/copy").write_text("yesterday's")
    for arguments, complaint in (([target], "is there already"), ([source, "--force"], "service's own files")):
        refused = run("backup", *arguments, "--data-dir", tmp_path)
        assert (refused.returncode, complaint in refused.stderr) == (1, True)
    assert target.read_text() == "yesterday's"
    assert back_up(source, target, overwrite=True) == 1
    assert mode(target) == 0o600


def test_a_folder_with_no_database_is_named_and_not_made(tmp_path):
    refused = run("backup", tmp_path / "copy", "--data-dir", tmp_path / "nowhere")
    assert f"{tmp_path / 'nowhere'} has no database" in refused.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("name", "complaint"), [("out", "is a folder"), ("no/such/folder", "No such file")])
def test_a_place_that_cannot_take_the_copy_is_named(source, tmp_path, name, complaint):
    with pytest.raises(BackupError, match=complaint):
        back_up(source, tmp_path / name, overwrite=True)


@linux_only
def test_a_backup_that_runs_out_of_room_leaves_nothing_and_keeps_the_last_one(source, tmp_path):
    (target := tmp_path / "out/copy").write_text("yesterday's")
    with no_room_for(pid=0, beyond_bytes=200_000), pytest.raises(BackupError, match="disk I/O error"):
        back_up(source, target, overwrite=True)
    assert [(path, path.read_text()) for path in target.parent.iterdir()] == [(target, "yesterday's")]


def test_a_backup_that_is_told_to_stop_leaves_no_partial_file(database, source, tmp_path):
    with database.transaction() as connection:
        connection.execute(tables.thumbnails.insert(), [{"track": n, "jpeg": bytes(3000)} for n in range(2, 10_000)])
    database.close()
    command = [HEBBTRACK, "backup", tmp_path / "out/copy", "--data-dir", tmp_path]
    with subprocess.Popen(command, env=environment(), stderr=subprocess.PIPE, text=True) as process:
        eventually(lambda: list((tmp_path / "out").iterdir()) or process.poll() is not None)
        process.terminate()
        assert "Traceback" not in process.stderr.read()
    left = list((tmp_path / "out").iterdir())
    assert left in ([], [tmp_path / "out/copy"])  # it may have finished first
    assert all(path.stat().st_size > 30_000_000 for path in left)
