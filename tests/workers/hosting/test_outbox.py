import random

import pytest

from hebbtrack_workers.hosting.messages import CameraStatus, Delivery, Record, Thumbnail
from hebbtrack_workers.hosting.outbox import MAX_DELIVERY, Outbox, Pauses
from hebbtrack_workers.results import EndReason, Event, EventType, Frame
from tests.support.records import ended, started

AT_ONCE = Pauses(events_s=0, paths_s=0)
NEVER_S = 1000.0


def drain(outbox: Outbox) -> list[Record]:
    """All that the outbox holds, acknowledged as a healthy store would."""
    records = []
    while True:
        outbox.post("probe", CameraStatus("hall"))  # so that `take` never waits
        delivery = outbox.take()[0]
        if not isinstance(delivery, Delivery):
            return records
        records += delivery.records
        outbox.acknowledge(delivery.last_n)


def test_records_are_sent_again_until_they_are_acknowledged():
    outbox = Outbox(epoch=7, pauses=Pauses(0, 0, 0.01))
    a, b = started("a"), started("b")
    outbox.keep("hall", [a])
    assert outbox.take() == [Delivery(7, 1, (a,))]
    outbox.keep("hall", [b])
    assert outbox.take() == [Delivery(7, 1, (a, b))]
    outbox.acknowledge(1)
    outbox.acknowledge(1)
    assert outbox.take() == [Delivery(7, 2, (b,))]


def test_paths_gather_until_an_event_takes_them_along():
    outbox, a, b = Outbox(epoch=1, pauses=Pauses(events_s=0, paths_s=NEVER_S)), started("a"), started("b")
    outbox.keep("hall", [a])
    assert drain(outbox) == [a]
    outbox.keep("hall", [Thumbnail("a", b"")])
    assert drain(outbox) == []
    outbox.keep("hall", [b])
    assert drain(outbox) == [Thumbnail("a", b""), b]


def test_the_first_event_and_a_backlog_do_not_wait():
    outbox, events = Outbox(epoch=1, pauses=Pauses(NEVER_S, NEVER_S)), [started(str(n)) for n in range(MAX_DELIVERY)]
    outbox.keep("hall", events[:1])
    assert drain(outbox) == events[:1]
    outbox.keep("hall", [*events, *events, started("late")])
    assert drain(outbox) == events * 2


def test_only_watched_frames_are_sent_and_without_their_records():
    outbox = Outbox(epoch=1)
    outbox.watched = frozenset({"yard"})
    for camera in ("hall", "yard"):
        outbox.show(Frame(camera, 0.0, 1, None, 64, 48, (), (started("a"),), ()))
    assert outbox.take() == [Frame("yard", 0.0, 1, None, 64, 48, (), (), ())]


def test_only_the_newest_report_of_a_topic_is_sent():
    outbox = Outbox(epoch=1)
    for count in range(3):
        for camera in "ab":
            outbox.post(camera, CameraStatus(camera, frames_processed=count))
    assert outbox.take() == [CameraStatus("a", frames_processed=2), CameraStatus("b", frames_processed=2)]


def test_pictures_give_way_to_events_and_their_loss_is_declared_too():
    outbox = Outbox(epoch=1, capacity=4, pauses=AT_ONCE)
    a, b, c = map(started, "abc")
    outbox.keep("hall", [a, b, Thumbnail("a", b""), c])
    *kept, gap = drain(outbox)
    assert (kept, gap.type, gap.camera, gap.dropped) == ([a, b, c], EventType.LOG_GAP, "hall", 0)


def test_a_camera_that_keeps_failing_does_not_overfill_it():
    outbox = Outbox(epoch=1, capacity=2, pauses=AT_ONCE)
    interrupted = Event(EventType.CAMERA_OFFLINE, 0.0, "hall", reason=EndReason.INTERRUPTED)
    for n in range(100):
        outbox.keep("hall", [started(f"a{n}"), started(f"b{n}"), interrupted])
    assert [record.type for record in drain(outbox)] == ["track.started"] * 2 + ["camera.offline", "log.gap"]
    assert not outbox._dropped_tracks


@pytest.mark.parametrize("seed", range(10))
def test_overflow_leaves_whole_tracks_and_counts_every_lost_event(seed):
    dice, capacity = random.Random(seed), 10
    outbox = Outbox(epoch=1, capacity=capacity, pauses=AT_ONCE)
    in_view: list[Event] = []
    stored: list[Record] = []
    for n in range(200):
        in_view.append(started(str(n)))
        outbox.keep("hall", [in_view[-1], Thumbnail(dice.choice(in_view).track, b"")])
        if len(in_view) > 4:
            outbox.keep("hall", [ended(in_view.pop(dice.randrange(5)), 1)])
        if dice.random() < 0.1:
            held = drain(outbox)
            assert len(held) <= capacity + 5 + 1  # the ends of the tracks in view, and the gap
            stored += held
    outbox.keep("hall", [ended(start, 1) for start in in_view])
    stored += drain(outbox)

    events = [record for record in stored if isinstance(record, Event)]
    starts, ends, gaps = (
        [event for event in events if event.type == kind] for kind in ("track.started", "track.ended", "log.gap")
    )
    assert {event.track for event in starts} == {event.track for event in ends}
    assert {record.track for record in stored} == {None, *(event.track for event in starts)}
    assert len(starts) + len(ends) + sum(gap.dropped for gap in gaps) == 400
