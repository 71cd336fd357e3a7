from hebbtrack_workers.hosting.messages import CameraStatus
from hebbtrack_workers.hosting.progress import RECENT_REPORTS, STARVED_S, Progress


def overloads(drops: list[int]) -> list[bool]:
    progress, status, flags = Progress(), CameraStatus("hall"), []
    for dropped in drops:
        status = progress.running(status, status.frames_dropped + dropped, {})
        flags.append(status.overloaded)
    return flags


def test_a_hiccup_is_no_overload_and_an_overload_lasts_until_the_drops_have_stopped():
    assert not any(overloads([0, 30, 0, 0, 0]))
    assert overloads([2, 0, 2, 2] + [0] * RECENT_REPORTS) == [False] * 3 + [True] * RECENT_REPORTS + [False]


def test_a_stale_picture_is_dropped_unless_there_has_long_been_no_other():
    progress = Progress()
    progress.count_frame(0.0, lag_s=0.2)
    assert [progress.admits(1.0, 0.3), progress.admits(1.0, 1.0), progress.admits(STARVED_S, 1.0)] == [
        True,
        False,
        True,
    ]
    status = progress.running(CameraStatus("hall"), 5, {})
    assert (status.frames_processed, status.frames_dropped, status.lag_s) == (1, 6, 0.2)
