"""A client that resumes the stream whenever it breaks, and what it has to say of the log afterwards."""

import json
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import sqlalchemy as sa
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from hebbtrack.schemas.times import parse_time
from hebbtrack.store import log, paths, tracks
from hebbtrack_workers.results import EndReason, EventType
from tests.support.service import TOKEN, Json

RETRY_S = 0.05


class Verdict(NamedTuple):
    events: int
    lost: int
    """In the log but never received, or received but not in the log with the same `seq` and text."""
    repeated: int
    """Received twice, or the start or end of a track that is in the log twice."""
    gaps: int
    """Missing numbers, `log.gap` events, and changes of `log_id`."""
    interrupted: int
    left_open: int
    """Tracks that started, and neither ended with a reason nor were merged."""
    most_missing_s: float
    """From the last stored point of an interrupted track to the last frame that showed it."""


class Witness:
    def __init__(self, url: Callable[[], str | None]) -> None:
        self.online = False
        """It has been sent a frame."""
        self.tracking_at = 0.0
        """The time of the last frame that showed a track."""
        self._shown_at: dict[str, float] = {}
        self._received: list[tuple[int, str]] = []
        self._log_ids: set[str] = set()
        self._url = url
        self._leaving = threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._thread.start()

    def leave(self) -> None:
        """Returns once the service has closed the stream."""
        self._leaving.set()
        self._thread.join()

    def verdict(self, connection: sa.Connection) -> Verdict:
        last_seq = log.last_seq(connection)
        stored = [(entry.seq, entry.json) for entry in log.entries_after(connection, 0, log.Selection(), last_seq)]
        events = [json.loads(text) for _, text in stored]
        starts = Counter(event["track"] for event in events if event["type"] == EventType.TRACK_STARTED)
        ends = Counter(event["track"] for event in events if "track" in event and event.keys() & {"reason", "into"})
        interrupted = [event for event in events if "track" in event and event.get("reason") == EndReason.INTERRUPTED]
        counts = (Counter(seq for seq, _ in self._received), starts, ends)
        declared = sum(event["type"] == EventType.LOG_GAP for event in events)
        return Verdict(
            events=len(stored),
            lost=len(set(stored) ^ set(self._received)),
            repeated=sum(count.total() - len(count) for count in counts),
            gaps=last_seq - len(stored) + declared + len(self._log_ids - {log.log_id(connection)}),
            interrupted=len(interrupted),
            left_open=len(starts.keys() - ends.keys()),
            most_missing_s=max((self._missing_s(connection, event) for event in interrupted), default=0.0),
        )

    def _missing_s(self, connection: sa.Connection, ended: Json) -> float:
        track = tracks.get(connection, ended["track"])
        assert track is not None
        times_s = paths.points_after(connection, track.number, -1, 2**31)["time"].tolist()
        return max(self._shown_at.get(track.id, 0.0) - max([track.started_ms / 1000, *times_s]), 0.0)

    def _follow(self) -> None:
        while not self._leaving.is_set():
            if url := self._url():
                with suppress(OSError, WebSocketException):
                    self._listen(url)
            time.sleep(RETRY_S)

    def _listen(self, url: str) -> None:
        since = self._received[-1][0] if self._received else 0
        stream = f"ws{url.removeprefix('http')}v1/stream?since={since}"
        with connect(stream, additional_headers={"Authorization": f"Bearer {TOKEN}"}, proxy=None) as socket:
            for text in map(str, socket):
                match json.loads(text):
                    case {"seq": seq}:
                        self._received.append((seq, text))
                    case {"log_id": log_id}:
                        self._log_ids.add(log_id)
                    case {"time": when, "tracks": shown}:
                        self.online = True
                        for track in shown:
                            self._shown_at[track["id"]] = self.tracking_at = parse_time(when)
