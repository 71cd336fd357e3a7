"""How an outlet is doing, for the metrics and the log."""

import logging
import math
import time

from hebbtrack_workers.errors import HebbtrackError

logger = logging.getLogger(__name__)

# Between two complaints, however often a receiver comes and goes.
QUIET_S = 60.0


class DeliveryError(HebbtrackError):
    """The receiver did not acknowledge. It holds neither a URL nor anything that the receiver said in words."""

    def __init__(self, cause: str, wait_s: float = 0.0) -> None:
        super().__init__(cause)
        self.wait_s = wait_s
        """For how long the receiver asked to be left alone."""


class Health:
    def __init__(self, outlet: str) -> None:
        self.failing = False
        self.failures = 0
        self.sent = 0
        self.lost = 0
        """Events that retention deleted before their turn."""
        self._outlet = outlet
        self._logged_cause: str | None = None
        self._logged_at_s = self._loss_logged_at_s = -math.inf

    def failed(self, error: Exception) -> None:
        self.failing = True
        self.failures += 1
        foreseen = isinstance(error, DeliveryError)
        cause = str(error) if foreseen else "internal error"
        if cause != self._logged_cause and time.monotonic() - self._logged_at_s >= QUIET_S:
            self._logged_cause, self._logged_at_s = cause, time.monotonic()
            message = "outlet %s fails, and its events wait in the log: %s"
            logger.warning(message, self._outlet, cause, exc_info=None if foreseen else error)

    def worked(self, sent: int, lost: int) -> None:
        self.failing = False
        self.sent += sent
        if self._logged_cause is not None:
            self._logged_cause = None
            logger.info("outlet %s works again", self._outlet)
        self.lost += lost
        if lost and time.monotonic() - self._loss_logged_at_s >= QUIET_S:
            self._loss_logged_at_s = time.monotonic()
            logger.error("outlet %s missed %d events, which retention deleted before their turn", self._outlet, lost)
