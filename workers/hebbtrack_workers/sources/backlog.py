"""The pictures that have arrived and wait to be analysed."""

from collections import deque

from hebbtrack_workers.picture import Picture

# Networks deliver frames in bursts. A reader that gets through one within this time loses nothing.
MAX_WAIT_S = 0.5
# A second of video at the usual rates; it bounds memory when nobody reads at all.
MAX_PICTURES = 30


class Backlog:
    """Gives pictures in order while the reader keeps up. Once it is behind, it gets the newest until it has caught up.

    The caller does the locking and tells the time, on any steady clock.
    """

    def __init__(self) -> None:
        self.dropped = 0
        self._waiting: deque[tuple[float, Picture]] = deque()
        self._behind = False

    def __len__(self) -> int:
        return len(self._waiting)

    def add(self, picture: Picture, now_s: float) -> None:
        self._waiting.append((now_s, picture))
        self._shed(now_s)

    def take(self, now_s: float) -> Picture | None:
        if not self._waiting:
            self.catch_up()
            return None
        self._shed(now_s)
        return self._waiting.popleft()[1]

    def catch_up(self) -> None:
        """The reader has found nothing waiting."""
        self._behind = False

    def holds_up_to(self, number: int) -> bool:
        """Whether the picture of that number, or an earlier one, is still waiting."""
        return bool(self._waiting) and self._waiting[0][1].number <= number

    def _shed(self, now_s: float) -> None:
        if now_s - self._waiting[0][0] > MAX_WAIT_S or len(self._waiting) > MAX_PICTURES:
            self._behind = True
        while self._behind and len(self._waiting) > 1:
            self._waiting.popleft()
            self.dropped += 1
