"""Where the service is, and what it takes to be let in."""

import ipaddress
import logging
import os
import re
import ssl
from typing import Any

import httpx

from hebbtrack_workers.errors import SettingError

Authority = str | os.PathLike[str] | ssl.SSLContext | None

# At the debug level, websockets logs the headers that it sends, and so the token.
socket_logger = logging.getLogger("hebbtrack.client.socket")
socket_logger.setLevel(logging.INFO)


class Endpoint:
    def __init__(self, url: str, token: str, ca: Authority, timeout_s: float) -> None:
        self.url = _base_url(url)
        self._headers = {"Authorization": f"Bearer {_checked(token)}"}
        self._trust = _trust(ca)
        self._timeout_s = timeout_s
        # A proxy would be shown the token, and could not reach this machine's service anyway.
        self._may_use_proxy = not _is_loopback(self.url.host)

    def http_options(self) -> dict[str, Any]:
        """For either client of httpx."""
        return {
            "base_url": self.url,
            "headers": self._headers,
            "verify": self._trust,
            "timeout": self._timeout_s,
            "trust_env": self._may_use_proxy,
        }

    def socket_options(self, query: httpx.QueryParams) -> dict[str, Any]:
        """For either `connect` of websockets."""
        secure = self.url.scheme == "https"
        return {
            "uri": str(self.url.join("v1/stream").copy_with(scheme="wss" if secure else "ws", params=query)),
            "additional_headers": self._headers,
            "ssl": self._trust if secure else None,
            "proxy": self._may_use_proxy or None,
            "open_timeout": self._timeout_s,
            "ping_interval": None,  # heartbeats show life, and unlike pongs they do not go stale behind a slow reader
            "close_timeout": 0,  # the service's goodbye may be behind megabytes of a replay, or never come
            "logger": socket_logger,
        }


def _base_url(text: str) -> httpx.URL:
    """A fragment is dropped, as that of the console's link is the token. No error repeats `text`, for that reason."""
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or url.userinfo or url.query or (url.port or 0) > 65535:
        raise SettingError("the service's URL must be like http://127.0.0.1:8000, with no login or query")
    return url.copy_with(path=url.path.rstrip("/") + "/", fragment=None)


def _checked(token: str) -> str:
    """The libraries would quote a header that they cannot send."""
    if not (isinstance(token, str) and re.fullmatch(r"[!-~]+", token.strip())):
        raise SettingError("the token must be ASCII text with no space; `hebbtrack token` prints it")
    return token.strip()


def _trust(ca: Authority) -> ssl.SSLContext:
    if isinstance(ca, ssl.SSLContext):
        return ca
    try:
        return ssl.create_default_context(cafile=ca)
    except OSError as error:
        cause = "it holds no PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
        raise SettingError(f"cannot use {ca} as the certificate authority: {cause}") from None


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
