"""What a host has to say, held until the service can take it."""

import time
from collections import deque
from collections.abc import Hashable, Iterable
from dataclasses import replace
from itertools import islice
from threading import Condition

from hebbtrack_workers.hosting.messages import Delivery, Record, Report
from hebbtrack_workers.results import EndReason, Event, EventType, TrackState

# Half an hour of ten people in view, in some tens of megabytes.
CAPACITY = 40_000
# One delivery is one transaction's worth: large enough to catch up fast, small enough to commit in a blink.
MAX_DELIVERY = 500
# Several times a slow disk's commit, so that repeats are rare.
RESEND_AFTER_S = 1.0
GAP_CAUSE = "the store took no writes for so long that the camera's buffer filled"


class Outbox:
    """Records are numbered, and kept until they are stored. Other reports wait only until a newer one replaces them.

    One delivery is in flight at a time, so whatever gathers during one commit shares the next.

    When the store stalls, paths and thumbnails are dropped from half of the capacity on, and events at the full one.
    A `log.gap` then declares the loss. The log stays coherent: a track whose start was dropped is dropped whole, and
    the end of any other is always kept.
    """

    def __init__(self, epoch: int, capacity: int = CAPACITY, resend_after_s: float = RESEND_AFTER_S) -> None:
        self._epoch = epoch
        self._capacity = capacity
        self._resend_after_s = resend_after_s
        self._changed = Condition()
        self._records: deque[Record] = deque()
        self._first_n = 1
        self._send_at = 0.0
        self._sending = False
        self._newest: dict[Hashable, Report] = {}
        self._gaps: dict[str, Event] = {}
        self._dropped_tracks: dict[str | None, str] = {}  # with their cameras
        self._tracking: set[str] = set()  # cameras that may have open tracks in the log

    def keep(self, camera: str, records: Iterable[Record]) -> None:
        with self._changed:
            for record in records:
                if self._has_room_for(record):
                    self._records.append(record)
                else:
                    self._drop(camera, record)
                if isinstance(record, Event):
                    self._follow(record)
            self._declare_gaps()
            self._changed.notify_all()

    def post(self, topic: Hashable, report: Report) -> None:
        """Send `report` once, unless another on the same `topic` comes before it has left."""
        with self._changed:
            self._newest[topic] = report
            self._changed.notify_all()

    def acknowledge(self, n: int) -> None:
        with self._changed:
            while self._first_n <= n:
                self._records.popleft()
                self._first_n += 1
                self._send_at = 0.0
            self._declare_gaps()
            self._changed.notify_all()

    def take(self) -> list[Report]:
        """Wait until there is something to send. Call it again only when that has been sent."""
        with self._changed:
            self._sending = False
            self._changed.notify_all()
            while not (reports := self._due()):
                self._changed.wait(self._send_at - time.monotonic() if self._records else None)
            self._sending = True
            return reports

    def wait_until_empty(self) -> None:
        """Until every record is stored, and every other report sent."""
        with self._changed:
            self._changed.wait_for(lambda: not (self._records or self._newest or self._sending))

    def _due(self) -> list[Report]:
        reports: list[Report] = []
        if self._records and time.monotonic() >= self._send_at:
            self._send_at = time.monotonic() + self._resend_after_s
            reports.append(Delivery(self._epoch, self._first_n, tuple(islice(self._records, MAX_DELIVERY))))
        reports.extend(self._newest.values())
        self._newest.clear()
        return reports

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
            self._records.extend(self._gaps.values())
            self._gaps.clear()
