"""Posting batches of events to a URL."""

import asyncio
import os
import socket
import ssl
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, suppress
from functools import partial
from importlib.metadata import version

import httpx

from hebbtrack.config.credentials import reveal
from hebbtrack.config.outlets import WebhookSettings
from hebbtrack.outlets.follower import Batch, Send, StaleBatchError
from hebbtrack.outlets.health import DeliveryError
from hebbtrack.outlets.signing import Signer
from hebbtrack.outlets.tls import client_context
from hebbtrack_workers.errors import SettingError

# An answer's body is read only so that its connection can be used again. Beyond these, a new one is cheaper.
MAX_ANSWER_BYTES, MAX_ANSWER_S = 2**16, 0.5
# Shorter than the usual servers wait for a next request, so that none hangs up just as one is sent.
KEEP_ALIVE_S = 1.0
# A slip in a receiver's Retry-After must not stop its events for days.
MAX_RETRY_AFTER_S = 600


class Webhook:
    """It uses httpx's bare transport, which follows no redirect, keeps no cookie, takes no proxy and logs no URL."""

    def __init__(self, settings: WebhookSettings) -> None:
        self.batch_events = settings.batch
        self._timeout_s = settings.timeout_s
        self._signer = Signer(reveal("secret", settings.secret, settings.secret_env, settings.secret_file) or "")
        self._context = client_context(settings)
        self._headers = {"content-type": "application/json", "user-agent": f"hebbtrack/{version('hebbtrack')}"}
        try:
            self._url = httpx.URL(settings.url.get_secret_value())
        except httpx.InvalidURL:
            raise SettingError("the url is not valid") from None

    async def serve(self, follow: Callable[[Send], Awaitable[None]]) -> None:
        limits = httpx.Limits(keepalive_expiry=KEEP_ALIVE_S)
        async with httpx.AsyncHTTPTransport(self._context, limits=limits) as transport:
            await follow(partial(self._post, transport))

    async def _post(self, transport: httpx.AsyncHTTPTransport, batch: Batch) -> None:
        try:
            async with asyncio.timeout(self._timeout_s):
                answer = await transport.handle_async_request(self._request(batch))
        except TimeoutError:
            raise DeliveryError(f"no answer in {self._timeout_s:g} s") from None
        except (httpx.TransportError, OSError) as error:
            raise DeliveryError(_cause(error)) from None
        async with aclosing(answer):
            if not answer.is_success:
                raise _refusal(answer)
            await _drain(answer)

    def _request(self, batch: Batch) -> httpx.Request:
        body = f'{{"events":[{",".join(map(batch.json, batch.entries))}]}}'.encode()

        async def unless_stale() -> AsyncIterator[bytes]:
            """Run only when the connection is made, which can take seconds."""
            if batch.is_stale():
                raise StaleBatchError
            yield body

        message_id = f"{batch.log_id}_{batch.entries[0].seq}_{batch.entries[-1].seq}"
        headers = self._headers | self._signer.headers(message_id, time.time(), body)
        request = httpx.Request(
            "POST", self._url, headers=headers | {"content-length": str(len(body))}, content=unless_stale()
        )
        login = httpx.BasicAuth(self._url.username, self._url.password)
        return next(login.auth_flow(request)) if self._url.userinfo else request


async def _drain(answer: httpx.Response) -> None:
    with suppress(httpx.TransportError, OSError):  # TimeoutError is one. The status was the acknowledgement
        async with asyncio.timeout(MAX_ANSWER_S):
            async for _ in answer.aiter_raw():
                if answer.num_bytes_downloaded > MAX_ANSWER_BYTES:
                    return


def _refusal(answer: httpx.Response) -> DeliveryError:
    cause = f"it answered {answer.status_code}"
    if answer.is_redirect:
        cause += ", and redirects are not followed; set the url that it leads to"
    elif answer.status_code == httpx.codes.REQUEST_ENTITY_TOO_LARGE:
        cause += "; set a smaller batch"
    wait = answer.headers.get("retry-after", "")
    return DeliveryError(cause, min(float(wait), MAX_RETRY_AFTER_S) if wait.isdecimal() else 0)


def _cause(error: BaseException | None) -> str:
    """Not the error's own words, which can quote the answer, as that can the URL."""
    match error:
        case None:
            return "it hung up, or did not answer in HTTP"
        case ssl.SSLCertVerificationError():
            return f"its certificate is not trusted: {error.verify_message}"
        case ssl.SSLError():
            return f"TLS failed: {error.reason}"
        case socket.gaierror():
            return "its host name was not found"
        case OSError(errno=int(number)):
            return os.strerror(number)
        case BaseExceptionGroup():  # one for each of the host's addresses
            return _cause(error.exceptions[0])
    return _cause(error.__cause__ or error.__context__)
