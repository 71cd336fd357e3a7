"""Where stored events and live frames meet their subscribers. Everything here runs on the event loop."""

import asyncio
import time
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from itertools import islice

from hebbtrack.audience import Audience
from hebbtrack.schemas import stream
from hebbtrack.schemas.frames import frame_json
from hebbtrack.store.log import Entry, Selection
from hebbtrack.store.transaction import Logged
from hebbtrack_workers.hosting.pacing import Throttle
from hebbtrack_workers.results import EventType, Frame, Track, TrackState

FRAME = "frame"
# Some 2 MB. A subscriber that is further behind reads the database, which costs several times as much.
RECENT_EVENTS = 4000


@dataclass(slots=True)
class _LiveFrame:
    """Shared by all subscribers, so that it is turned into JSON once."""

    frame: Frame
    json: str = ""
    as_of_seq: int | None = None


@dataclass(eq=False, slots=True)
class Subscription:
    """It holds no queue, only the newest frame of each camera, so a slow reader costs no memory."""

    selection: Selection
    max_fps: float | None
    news: asyncio.Event = field(default_factory=asyncio.Event)
    frames: dict[str, _LiveFrame] = field(default_factory=dict)
    throttles: defaultdict[str, Throttle] = field(default_factory=lambda: defaultdict(Throttle))


class Hub:
    def __init__(self, log_id: str, last_seq: int, recent_events: int = RECENT_EVENTS) -> None:
        self.log_id = log_id
        self.last_seq = last_seq
        self.closed = False
        self.events = 0
        """Published since the start."""
        self.erasures = 0
        """Whatever was read from the log before this last changed may show someone who has been erased."""
        self._recent: deque[Entry] = deque(maxlen=recent_events)
        self._open_tracks: set[str | None] = set()
        self._subscriptions: set[Subscription] = set()
        self.audience = Audience()

    @contextmanager
    def subscribe(self, selection: Selection, max_fps: float | None) -> Iterator[Subscription]:
        subscription = Subscription(selection, max_fps)
        self._subscriptions.add(subscription)
        try:
            with (
                self.audience.watching(selection.cameras)
                if not selection.types or FRAME in selection.types
                else nullcontext()
            ):
                yield subscription
        finally:
            self._subscriptions.remove(subscription)

    def publish(self, logged: list[Logged]) -> None:
        """Takes events once they are on disk, in the order of their `seq`."""
        if any(event.type is EventType.IDENTITY_DELETED for event, _ in logged):
            self._forget_all()
        self.events += len(logged)
        for event, entry in logged:
            self._recent.append(entry)
            self.last_seq = entry.seq
            if event.type is EventType.TRACK_STARTED:
                self._open_tracks.add(event.track)
            elif event.state is TrackState.ENDED:
                self._open_tracks.discard(event.track)
            elif event.type is EventType.CAMERA_OFFLINE:
                self._forget_frames(event.camera)
        if logged:
            self._wake_all()

    def show(self, frame: Frame) -> None:
        live, now_s = _LiveFrame(frame), time.monotonic()
        for subscription in self._subscriptions:
            wanted = subscription.selection.admits(FRAME, frame.camera)
            if wanted and subscription.throttles[frame.camera].admits(now_s, subscription.max_fps):
                subscription.frames[frame.camera] = live
                subscription.news.set()

    def close(self) -> None:
        """No more will come. Subscribers finish the log and leave."""
        self.closed = True
        self._wake_all()

    def recent_after(self, seq: int, limit: int) -> list[Entry] | None:
        """The first `limit` events after `seq`, or None if memory does not reach back so far."""
        count = self.last_seq - seq
        if count > len(self._recent):
            return None
        return list(islice(reversed(self._recent), max(count - limit, 0), count))[::-1]

    def take_frames(self, subscription: Subscription) -> list[str]:
        """The waiting frames as JSON, for a subscriber that has been sent the log up to `last_seq`."""
        waiting, subscription.frames = subscription.frames, {}
        for live in waiting.values():
            if live.as_of_seq != self.last_seq:
                live.json, live.as_of_seq = frame_json(live.frame, self._announced_tracks(live.frame)), self.last_seq
        return [live.json for live in waiting.values()]

    def announced(self, frame: Frame) -> stream.Frame:
        return stream.Frame.model_validate(replace(frame, tracks=self._announced_tracks(frame)))

    def _announced_tracks(self, frame: Frame) -> tuple[Track, ...]:
        """A frame outruns its events, which wait for the disk. It may show only the tracks that the log has open."""
        return tuple([track for track in frame.tracks if track.id in self._open_tracks])

    def _forget_all(self) -> None:
        self.erasures += 1
        self._recent.clear()
        for subscription in self._subscriptions:
            subscription.frames.clear()

    def _forget_frames(self, camera: str) -> None:
        for subscription in self._subscriptions:
            subscription.frames.pop(camera, None)
            subscription.throttles.pop(camera, None)

    def _wake_all(self) -> None:
        for subscription in self._subscriptions:
            subscription.news.set()
