"""What a host has to say, held until the service can take it."""

import math
import time
from collections import deque
from collections.abc import Hashable, Iterable
from dataclasses import replace
from itertools import islice
from threading import Condition
from typing import NamedTuple

from hebbtrack_workers.hosting.messages import Delivery, Record, Report, live_view
from hebbtrack_workers.results import EndReason, Event, EventType, Frame, TrackState

# Half an hour of ten people in view, in some tens of megabytes.
CAPACITY = 40_000
# One delivery is one transaction's worth: large enough to catch up fast, small enough to commit in a blink.
MAX_DELIVERY = 500
GAP_CAUSE = "the store took no writes for so long that the camera's buffer filled"


class Pauses(NamedTuple):
    """The least time from one delivery to the next. A commit costs about as much CPU as tracking a frame."""

    events_s: float = 0.1
    """Before one with an event, which subscribers wait for. An event after a quiet spell leaves at once."""
    paths_s: float = 0.25
    """Before one with only paths and thumbnails. It adds to what a crash takes of a path."""
    repeat_s: float = 1.0
    """Before one that was not acknowledged. Several times a slow disk's commit, so that repeats are rare."""


class Outbox:
    """Records are numbered, and kept until they are stored. Other reports wait only until a newer one replaces them.

    One delivery is in flight at a time, and whatever gathers until the next is due shares one commit.

    When the store stalls, paths and thumbnails are dropped from half of the capacity on, and events at the full one.
    A `log.gap` then declares the loss. The log stays coherent: a track whose start was dropped is dropped whole, and
    the end of any other is always kept.
    """

    def __init__(self, epoch: int, capacity: int = CAPACITY, pauses: Pauses = Pauses()) -> None:  # noqa: B008 (frozen)
        self.watched: frozenset[str] | None = None
        """The cameras whose frames are sent, or None for all."""
        self._epoch = epoch
        self._capacity = capacity
        self._pauses = pauses
        self._changed = Condition()
        self._records: deque[Record] = deque()
        self._first_n = 1
        self._sent_n = self._last_event_n = 0
        self._sent_at_s = -math.inf
        self._sending = False
        self._newest: dict[Hashable, Report] = {}
        self._gaps: dict[str, Event] = {}
        self._dropped_tracks: dict[str | None, str] = {}  # with their cameras
        self._tracking: set[str] = set()  # cameras that may have open tracks in the log

    def keep(self, camera: str, records: Iterable[Record]) -> None:
        with self._changed:
            due_at_s = self._due_at_s()
            for record in records:
                if self._has_room_for(record):
                    self._append(record)
                else:
                    self._drop(camera, record)
                if isinstance(record, Event):
                    self._follow(record)
            self._declare_gaps()
            if self._due_at_s() < due_at_s:
                self._changed.notify_all()

    def post(self, topic: Hashable, report: Report, *, is_urgent: bool = True) -> None:
        """Send `report` once, unless another on the same `topic` comes before it has left.

        One that is not urgent leaves with whatever does next, which at the latest is the answer to a `Check`.
        """
        with self._changed:
            self._newest[topic] = report
            if is_urgent:
                self._changed.notify_all()

    def show(self, frame: Frame) -> None:
        watched = self.watched
        if watched is None or frame.camera in watched:
            self.post((Frame, frame.camera), live_view(frame))

    def withdraw(self, topic: Hashable) -> None:
        with self._changed:
            self._newest.pop(topic, None)

    def acknowledge(self, n: int) -> None:
        with self._changed:
            while self._first_n <= n:
                self._records.popleft()
                self._first_n += 1
            self._declare_gaps()
            self._changed.notify_all()

    def take(self) -> list[Report]:
        """Wait until there is something to send. Call it again only when that has been sent."""
        with self._changed:
            self._sending = False
            self._changed.notify_all()
            while not (reports := self._due()):
                self._changed.wait(self._due_at_s() - time.monotonic() if self._records else None)
            self._sending = True
            return reports

    def wait_until_empty(self) -> None:
        """Until every record is stored, and every other report sent."""
        with self._changed:
            self._changed.notify_all()  # for what was not urgent
            self._changed.wait_for(lambda: not (self._records or self._newest or self._sending))

    def _due(self) -> list[Report]:
        reports = list(self._newest.values())
        self._newest.clear()
        if (now_s := time.monotonic()) >= self._due_at_s():
            delivery = Delivery(self._epoch, self._first_n, tuple(islice(self._records, MAX_DELIVERY)))
            self._sent_n, self._sent_at_s = delivery.last_n, now_s
            reports.insert(0, delivery)
        return reports

    def _due_at_s(self) -> float:
        if not self._records:
            return math.inf
        if self._sent_n >= self._first_n:
            return self._sent_at_s + self._pauses.repeat_s
        if len(self._records) >= MAX_DELIVERY:
            return self._sent_at_s
        has_event = self._last_event_n >= self._first_n
        return self._sent_at_s + (self._pauses.events_s if has_event else self._pauses.paths_s)

    def _append(self, record: Record) -> None:
        if isinstance(record, Event):
            self._last_event_n = self._first_n + len(self._records)
        self._records.append(record)

    def _has_room_for(self, record: Record) -> bool:
        if record.track in self._dropped_tracks:
            return False
        if not isinstance(record, Event):
            return len(self._records) < self._capacity // 2
        interrupts = record.reason is EndReason.INTERRUPTED and record.camera in self._tracking
        return len(self._records) < self._capacity or record.state is TrackState.ENDED or interrupts

    def _drop(self, camera: str, record: Record) -> None:
        if record.track not in self._dropped_tracks or isinstance(record, Event):
            gap = self._gaps.get(camera) or Event(EventType.LOG_GAP, time.time(), camera, error=GAP_CAUSE)
            self._gaps[camera] = replace(gap, dropped=(gap.dropped or 0) + isinstance(record, Event))
        if isinstance(record, Event) and record.type is EventType.TRACK_STARTED:
            self._dropped_tracks[record.track] = camera

    def _follow(self, event: Event) -> None:
        if event.type is EventType.TRACK_STARTED and event.track not in self._dropped_tracks:
            self._tracking.add(event.camera)
        elif event.state is TrackState.ENDED:
            self._dropped_tracks.pop(event.track, None)
        elif event.type is EventType.CAMERA_OFFLINE:  # interrupted and erased tracks have had no end of their own
            self._tracking.discard(event.camera)
            self._dropped_tracks = {track: of for track, of in self._dropped_tracks.items() if of != event.camera}

    def _declare_gaps(self) -> None:
        if len(self._records) < self._capacity // 2:
            for gap in self._gaps.values():
                self._append(gap)
            self._gaps.clear()
