from contextlib import closing

from benchmarks.service import kills
from benchmarks.service.witness import Verdict, Witness
from hebbtrack.store.database import Database
from tests.support.records import ended, started, store


def test_a_few_kills_lose_and_repeat_nothing(monkeypatch):
    monkeypatch.setattr(kills, "TRACKING_S", 2.0)
    outcome = kills.kill_repeatedly(3, cameras=1, seed=0)
    verdict = outcome.verdict
    assert (verdict.lost, verdict.repeated, verdict.gaps, verdict.left_open) == (0, 0, 0, 0)
    assert (outcome.orphans, outcome.tracebacks, outcome.sound) == (0, 0, True)
    assert verdict.events > verdict.interrupted > 0


def test_a_client_that_was_sent_nothing_finds_fault_with_a_faulty_log(tmp_path):
    start = started("a")
    with closing(Database(tmp_path / "hebbtrack.db")) as database, database.transaction() as connection:
        store(database, [start, ended(start, 1), ended(start, 1), started("b")])
        connection.exec_driver_sql("UPDATE log SET last_seq = 6")
        witness = Witness(lambda: None)
        witness.leave()
        assert witness.verdict(connection) == Verdict(
            events=4, lost=4, repeated=1, gaps=2, interrupted=0, left_open=1, most_missing_s=0
        )
