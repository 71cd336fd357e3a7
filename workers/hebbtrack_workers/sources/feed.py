"""A source as a running service needs it: in real time, never behind, and back by itself after a fault."""

import logging
import math
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from hebbtrack_workers.errors import SourceError
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.sources.address import Address
from hebbtrack_workers.sources.arrivals import Decoding
from hebbtrack_workers.sources.backlog import Backlog
from hebbtrack_workers.sources.bell import Bell
from hebbtrack_workers.sources.knocking import wait_for_answer
from hebbtrack_workers.sources.opening import open_source
from hebbtrack_workers.sources.source import LoginError, SilenceError, Source
from hebbtrack_workers.sources.work import PATIENCE_S, Turns, Work

logger = logging.getLogger(__name__)

FIRST_RETRY_S = 0.25
LONGEST_RETRY_S = 1.0  # with the wait for a key frame, tracking is back within 5 s of the camera
LASTING_S = 2.0  # a connection that dies sooner earns no quick retry, even if it gave a picture
LOGIN_RETRY_S = 30.0  # cameras lock an account after a few wrong passwords in quick succession
# A read cannot be interrupted. One that is stuck ends at its own deadline, and closing does not wait for that.
CLOSE_WAIT_S = 1.0
# Times are stored in milliseconds, and frames that arrive in one burst must not share one.
LEAST_STEP_S = 0.001


@dataclass(frozen=True, slots=True)
class Offline:
    """The source gives no pictures for now. It is said once, and again only if the cause changes."""

    error: str


class Feed:
    """Reads a source on its own thread, from when it is made until `close`, for one other thread to take.

    A camera is dialled again after any fault. Other sources play once, at their own rate.
    `Picture.time` is the arrival; `number` and `offset_s` keep rising across reconnects.
    """

    def __init__(self, address: Address, decoding: Work | None = None) -> None:
        self._address = address
        self._decoding = Decoding(decoding or Work(Turns()))
        self._closed = threading.Event()
        self._lock, self._bell = threading.Lock(), Bell()
        self._backlog = Backlog()
        self._unread_fault: Offline | None = None
        self._fault_follows = 0  # the number of the last picture before `_unread_fault`
        # The reader thread's own:
        self._last_error: str | None = None
        self._number = 0
        self._offset_s = 0.0
        self._time = 0.0
        self._arrival_s: float | None = None
        self._thread = threading.Thread(target=self._run, name=f"feed {address.camera_id}", daemon=True)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def dropped(self) -> int:
        """How many pictures were passed over because the reader, or decoding, was too slow."""
        return self._backlog.dropped + self._decoding.dropped

    @property
    def is_reading(self) -> bool:
        """It may still be after `close`."""
        return self._thread.is_alive()

    def next(self, timeout_s: float | None) -> Picture | Offline | None:
        """The next picture or fault, in the order they came; None if neither comes in time, or after `close`."""
        if timeout_s != 0:
            self.wait(timeout_s)
        with self._lock:
            return self._take()

    def wait(self, timeout_s: float | None) -> None:
        """Until `next` would return at once."""
        with self._lock:
            if not self._backlog:
                self._backlog.catch_up()
        self._bell.wait_for(lambda: self._backlog or self._unread_fault or self._closed.is_set(), timeout_s)

    def close(self) -> None:
        self._closed.set()
        self._bell.ring()
        self._thread.join(CLOSE_WAIT_S)

    def _take(self) -> Picture | Offline | None:
        if self._closed.is_set():
            return None
        if self._unread_fault is not None and not self._backlog.holds_up_to(self._fault_follows):
            fault, self._unread_fault = self._unread_fault, None
            return fault
        return self._backlog.take(time.monotonic())

    def _run(self) -> None:
        retry_s = FIRST_RETRY_S
        while not self._closed.is_set():
            began_s = time.monotonic()
            self._decoding.work.allow(PATIENCE_S if self._address.is_network else math.inf)
            fault = self._play_once()
            self._decoding.work.allow(math.inf)
            self._report(str(fault))
            if not self._address.is_network:
                return
            lasted = self._arrival_s is not None and self._arrival_s - began_s > LASTING_S
            retry_s = FIRST_RETRY_S if lasted else min(2 * retry_s, LONGEST_RETRY_S)
            self._closed.wait(LOGIN_RETRY_S if isinstance(fault, LoginError) else retry_s)
            if isinstance(fault, SilenceError):
                wait_for_answer(self._address, self._closed)

    def _play_once(self) -> SourceError:
        """Returns why the pictures stopped."""
        try:
            with open_source(self._address, live=self._decoding if self._address.is_network else None) as source:
                self._relay(source)
        except SourceError as error:
            return type(error)(*error.args)  # its traceback would keep the decoder's memory
        except Exception as error:
            # A dead thread would leave the camera looking healthy for ever. The text may hold the password.
            logger.error("reading %s failed with %s", self._address, type(error).__name__)
            return SourceError(f"{self._address}: reading failed unexpectedly ({type(error).__name__})")
        return SourceError(f"{self._address}: the video has ended")

    def _relay(self, source: Source) -> None:
        began_s = time.monotonic()
        first_number = self._number
        first_offset_s = 0.0 if self._arrival_s is None else self._offset_s + began_s - self._arrival_s
        is_camera = self._address.is_network
        for picture in source if is_camera else self._in_steps(source.pictures):
            if not is_camera:
                self._closed.wait(max(began_s + picture.offset_s - time.monotonic(), 0.0))
            if self._closed.is_set():
                return
            self._number = first_number + picture.number
            self._offset_s = first_offset_s + picture.offset_s
            self._arrival_s = time.monotonic()
            self._last_error = None
            self._time = _apart(self._time, picture.time if is_camera else time.time())
            arrived = Picture(picture.y, picture.u, picture.v, self._number, self._offset_s, self._time, picture.pts)
            with self._lock:
                self._backlog.add(arrived, self._arrival_s - max(time.time() - self._time, 0.0))
            self._bell.ring()

    def _in_steps(self, pictures: Iterator[Picture]) -> Iterator[Picture]:
        """Only a camera waits for its pictures. For any other source, all the time is work."""
        while True:
            with self._decoding.work:
                picture = next(pictures, None)
            if picture is None:
                return
            yield picture

    def _report(self, error: str) -> None:
        if error == self._last_error:
            return
        self._last_error = error
        with self._lock:
            self._unread_fault, self._fault_follows = Offline(error), self._number
        self._bell.ring()


def _apart(last_time: float, new_time: float) -> float:
    """A time that is far before the last means that the clock was set back, and is believed."""
    return max(new_time, last_time + LEAST_STEP_S) if new_time > last_time - 1 else new_time
