"""A camera's packets, taken off the network as they come however far behind their decoding is.

Left in the socket they would grow old unseen. Here each has its time of arrival, and can be passed over.
"""

from __future__ import annotations  # PyAV's Packet is generic in its stubs alone

import threading
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from av.packet import Packet
from av.video.stream import VideoStream

from hebbtrack_workers.sources.backlog import MAX_WAIT_S
from hebbtrack_workers.sources.bell import Bell
from hebbtrack_workers.sources.work import Work

# A decoder that was held up for less may yet catch up. That is better than waiting for a key frame.
GIVE_UP_S = 1.5
# For a server that sends as fast as the network goes. Either is far more than any camera sends in `GIVE_UP_S`.
MAX_PACKETS = 1000
MAX_BYTES = 64 * 2**20


@dataclass(slots=True)
class Decoding:
    """How a reader that must keep up with a camera has it decoded."""

    work: Work
    dropped: int = 0
    """Frames that were not decoded, or were decoded too late to be of use."""


class Arrival(NamedTuple):
    packet: Packet[VideoStream]
    arrived_s: float
    """On the monotonic clock."""
    skipped: int = 0
    """How many packets were passed over just before this one."""


class PacketQueue:
    """A frame needs all those since its key frame. So a decoder that is behind can only skip to a key frame."""

    def __init__(self) -> None:
        self._waiting: deque[Arrival] = deque()
        self._bytes = 0
        self._from_key = 0  # packets from the newest key frame on, some perhaps taken already
        self._skipped = 0
        self._needs_key = False

    def __len__(self) -> int:
        return len(self._waiting)

    def add(self, packet: Packet[VideoStream], now_s: float) -> None:
        if packet.is_keyframe:
            self._from_key, self._needs_key = 0, False
        if self._needs_key:
            self._skipped += 1
            return
        self._from_key += 1
        self._bytes += packet.size
        self._waiting.append(Arrival(packet, now_s))
        if self._is_hopeless(now_s):
            self._skip_to(self._from_key)
        if self._is_hopeless(now_s):
            self._skip_to(0)
            self._needs_key = True

    def take(self, now_s: float) -> Arrival:
        if now_s - self._waiting[0].arrived_s > MAX_WAIT_S:
            self._skip_to(self._from_key)
        skipped, self._skipped = self._skipped, 0
        return self._pop()._replace(skipped=skipped) if skipped else self._pop()

    def _is_hopeless(self, now_s: float) -> bool:
        overfull = len(self._waiting) > MAX_PACKETS or (self._bytes > MAX_BYTES and len(self._waiting) > 1)
        return overfull or now_s - self._waiting[0].arrived_s > GIVE_UP_S

    def _skip_to(self, newest: int) -> None:
        while len(self._waiting) > newest:
            self._pop()
            self._skipped += 1

    def _pop(self) -> Arrival:
        arrival = self._waiting.popleft()
        self._bytes -= arrival.packet.size
        return arrival


class Arrivals:
    """Reads `packets` on a thread of its own. Close it before their container."""

    def __init__(self, packets: Iterator[Packet[VideoStream]]) -> None:
        self._queue = PacketQueue()
        self._lock, self._bell = threading.Lock(), Bell()
        self._ended = False
        self._failure: Exception | None = None
        self._thread = threading.Thread(target=self._read, args=(packets,), name="packets", daemon=True)
        self._thread.start()

    def wait(self, patience_s: float) -> bool:
        """For something to decode. When the packets have ended this is false, or raises what ended them."""
        self._bell.wait_for(lambda: self._queue or self._ended, patience_s)
        if not self._ended or self._queue:  # in this order, as the last packet comes before the end
            return True
        if self._failure is not None:
            raise self._failure
        return False

    def take(self) -> Arrival | None:
        with self._lock:
            return self._queue.take(time.monotonic()) if self._queue else None

    def close(self) -> None:
        """Waits for the next packet, or for the read to time out."""
        self._ended = True
        self._thread.join()
        self._failure = None  # its traceback leads back here, and the cycle would keep the decoder's memory

    def _read(self, packets: Iterator[Packet[VideoStream]]) -> None:
        try:
            for packet in packets:
                if self._ended:
                    break
                with self._lock:
                    self._queue.add(packet, time.monotonic())
                self._bell.ring()
        except Exception as failure:
            self._failure = failure
        self._ended = True
        self._bell.ring()
