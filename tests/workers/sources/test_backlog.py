from hebbtrack_workers.sources.backlog import MAX_PICTURES, Backlog
from tests.support.video import colour_card

PICTURES = colour_card(100, 16, 16)


def play(arrivals_s, work_s):
    """A reader that spends `work_s` on each picture. Returns the drops, and each picture's number and wait."""
    backlog, coming, taken, now_s = Backlog(), list(zip(PICTURES, arrivals_s, strict=True)), [], 0.0
    while coming or backlog:
        while coming and coming[0][1] <= now_s:
            backlog.add(*coming.pop(0))
        if (picture := backlog.take(now_s)) is None:
            now_s = coming[0][1]
        else:
            taken.append((picture.number, now_s - arrivals_s[picture.number - 1]))
            now_s += work_s
    return backlog.dropped, taken


def test_a_reader_that_is_fast_enough_on_average_loses_nothing_to_bursts():
    dropped, taken = play([index // 10 * 0.4 for index in range(100)], work_s=0.035)
    assert dropped == 0
    assert [number for number, _ in taken] == list(range(1, 101))


def test_a_slow_reader_settles_on_the_newest_picture():
    dropped, taken = play([index * 0.04 for index in range(100)], work_s=0.15)
    assert dropped + len(taken) == 100
    assert max(wait_s for _, wait_s in taken) <= 0.5
    assert max(wait_s for _, wait_s in taken[6:-1]) <= 0.04


def test_bursts_are_kept_again_once_the_reader_has_caught_up():
    backlog = Backlog()
    backlog.add(PICTURES[0], 0.0)
    backlog.add(PICTURES[1], 1.0)
    assert [backlog.take(1.0).number, backlog.take(1.0)] == [2, None]
    backlog.add(PICTURES[2], 2.0)
    backlog.add(PICTURES[3], 2.0)
    assert (backlog.take(2.0).number, backlog.dropped) == (3, 1)


def test_it_is_bounded_when_nobody_reads():
    backlog = Backlog()
    for picture in PICTURES:
        backlog.add(picture, 0.0)
        assert len(backlog) <= MAX_PICTURES
