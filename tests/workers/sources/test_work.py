import threading
import time
from concurrent.futures import ThreadPoolExecutor

from hebbtrack_workers.sources import work
from hebbtrack_workers.sources.work import HUNG_S, Turns, Work


def test_no_more_threads_work_at_once_than_there_are_lanes(monkeypatch):
    monkeypatch.setattr(work, "TURN_S", 60.0)
    turns, inside, most = Turns(lanes=2), set(), []

    def take_turns(name):
        for _ in range(20):
            with Work(turns):
                inside.add(name)
                time.sleep(0.0005)
                most.append(len(inside))
                inside.remove(name)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(take_turns, range(6)))
    assert (len(most), max(most)) == (120, 2)


def test_a_step_that_never_ends_is_noticed_and_holds_nobody_up(monkeypatch):
    monkeypatch.setattr(work, "TURN_S", 0.01)
    turns, begun, freed = Turns(), threading.Event(), threading.Event()
    stuck, other = Work(turns), Work(turns)

    def hang():
        with stuck:
            begun.set()
            freed.wait()

    with ThreadPoolExecutor(1) as pool:
        pool.submit(hang)
        begun.wait()
        verdicts = []
        for _ in range(3):
            with other:
                verdicts.append((stuck.has_hung(0.4 * HUNG_S), other.has_hung(0.4 * HUNG_S)))
        freed.set()
    assert verdicts == [(False, False), (False, False), (True, False)]
    assert not stuck.has_hung(1e9)
