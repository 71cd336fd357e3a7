"""Which faults may pass, how long to wait after one, and when to give up."""

import logging
import random
import ssl
import time
from http import HTTPStatus

import httpx
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException

from hebbtrack.client.errors import ClientError, RefusedError, UnavailableError, UnreachableError, refusal, refused_with

logger = logging.getLogger("hebbtrack.client")

FAULTS = (OSError, EOFError, httpx.RequestError, WebSocketException, RefusedError)
"""All that talking to the service can raise. A `TimeoutError` is an `OSError`."""
FIRST_PAUSE_S = 0.1
# A restart takes a few seconds, and its 900 subscribers should be back soon after, but not all at once.
LONGEST_PAUSE_S = 5.0
# The stream's refusals that trying again would not change, as the same faults are answered over REST.
STATUS_OF_CLOSE_CODE = {4400: HTTPStatus.UNPROCESSABLE_ENTITY, 4401: HTTPStatus.UNAUTHORIZED}


class Patience:
    """For one outage."""

    def __init__(self, url: httpx.URL, limit_s: float) -> None:
        self._url = url
        self._limit_s = limit_s
        self._began_s = time.monotonic()
        self._pause_s = FIRST_PAUSE_S
        self._told = ""

    def pause_after(self, fault: Exception) -> float:
        """The seconds to wait before trying again. Raises a `ClientError` if that is of no use, or time is up."""
        error = explained(fault, self._url)
        left_s = self._began_s + self._limit_s - time.monotonic()
        if left_s <= 0 or _untrusted(fault) or not isinstance(error, UnreachableError | UnavailableError):
            raise error from None
        if str(error) != self._told:
            self._told = str(error)
            logger.warning("%s; trying again", error)
        pause_s, self._pause_s = self._pause_s, min(2 * self._pause_s, LONGEST_PAUSE_S)
        return min(random.uniform(pause_s / 2, pause_s), left_s)


def explained(fault: Exception, url: httpx.URL) -> ClientError:
    match fault:
        case RefusedError():
            return fault
        case InvalidStatus(response=response) if response.status_code == HTTPStatus.INTERNAL_SERVER_ERROR:
            cause = "it broke off the handshake"  # as uvicorn does when it is stopped in the middle of one
        case InvalidStatus(response=response):
            return refusal(response.status_code, response.reason_phrase, response.body)
        case ConnectionClosed(rcvd=close) if close and (status := STATUS_OF_CLOSE_CODE.get(close.code)):
            return refused_with(status, status.phrase, close.reason)
        case ConnectionClosed(rcvd=close):
            cause = f"it closed the stream with code {close}" if close else "the connection was cut"
        case TimeoutError() | httpx.TimeoutException():
            cause = "it has been silent for too long"
        case _ if distrust := _untrusted(fault):
            cause = f"its certificate is not trusted ({distrust.verify_message}); a private authority is given as ca"
        case _:
            cause = getattr(fault, "strerror", None) or str(fault) or "the connection was cut"
    return UnreachableError(f"cannot reach {url}: {cause}")


def _untrusted(fault: BaseException | None) -> ssl.SSLCertVerificationError | None:
    """httpx wraps it twice."""
    while fault is not None and not isinstance(fault, ssl.SSLCertVerificationError):
        fault = (fault.__cause__ or fault.__context__) if type(fault).__name__ == "ConnectError" else None
    return fault
