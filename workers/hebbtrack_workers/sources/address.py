"""What a user types to name a source, with its secrets set apart. This module loads no video library."""

import hashlib
import math
import os
import re
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from hebbtrack_workers.errors import SettingError

MAX_ID_LENGTH = 64
MAX_ADDRESS_LENGTH = 2048
MAX_RTSP_LOGIN_LENGTH = 127  # FFmpeg cuts off the rest, which would look like a wrong password
MASK = "***"

# Many cameras take the login in the query or the path: `?user=admin&pwd=...`, `/user=admin_password=..._channel=1`.
_SECRET_VALUE = re.compile(
    r"((?:pass|pwd|pw\b|psw|loginpas|token|secret|key|auth|sig|credential|jwt|session)[a-z0-9_-]{0,32}=).*?"
    r"(?=[&;][\w.-]+=|_channel=|$)",
    re.IGNORECASE,
)
_LOGIN_FIELD = re.compile(rf"[a-z]*(?:user|usr|loginuse)[a-z]*=[^&;_]*|[\w-]+={re.escape(MASK)}", re.IGNORECASE)
_ENCODE_ADVICE = "percent-encode the password (@ is %40, # %23, / %2F, ? %3F, % %25) or give it apart from the URL"


class Kind(StrEnum):
    RTSP = "rtsp"
    HTTP = "http"
    PATH = "path"
    SIMULATION = "simulation"


_NETWORK_SCHEMES = {"rtsp": Kind.RTSP, "rtsps": Kind.RTSP, "http": Kind.HTTP, "https": Kind.HTTP}


class Simulation(NamedTuple):
    """The settings of a `sim://plaza` address. Without `seconds` it runs for ever."""

    seed: int = 0
    seconds: float | None = None


@dataclass(frozen=True, slots=True)
class Address:
    """A source. Make one with `parse_address`. Its `str` and `repr` are safe to show."""

    kind: Kind
    url: str
    """For people: no login, and secrets in the path or query masked."""
    camera_id: str
    location: str = field(repr=False)
    """The path, or the URL less `user:password@`. Its query may hold a secret."""
    username: str | None = field(default=None, repr=False)
    password: str | None = field(default=None, repr=False)
    simulation: Simulation | None = field(default=None, repr=False)

    def __str__(self) -> str:
        return self.url

    @property
    def is_network(self) -> bool:
        return self.kind in (Kind.RTSP, Kind.HTTP)

    @property
    def is_live(self) -> bool:
        """Whether it has no end: a camera, or a simulation without `seconds`."""
        return self.is_network or (self.simulation is not None and self.simulation.seconds is None)

    def url_with_login(self) -> str:
        """What to dial. Never show it."""
        if self.username is None:
            return self.location
        return self.location.replace("://", f"://{_encode_login(self.username, self.password)}@", 1)


def parse_address(text: str, username: str | None = None, password: str | None = None) -> Address:
    """Read a camera URL, a `sim://` address or a path, or raise `SettingError`.

    `username` and `password` are taken as typed, and replace those in the URL, which are percent-encoded.
    """
    if not text.strip():
        raise SettingError("the source is empty: give a camera URL, a video file or a folder of images")
    if len(text) > MAX_ADDRESS_LENGTH:
        raise SettingError(f"the source's address is longer than {MAX_ADDRESS_LENGTH} characters")
    if re.search(r"[\x00-\x1f\x7f]", text.strip()):
        raise SettingError("the source's address holds a line break or another control character")
    match = re.fullmatch(r"([A-Za-z][A-Za-z0-9+]{1,15})://(.*)", text.strip())
    if match is None:
        return _path(text)
    scheme, rest = match[1].lower(), match[2]
    if scheme == "sim":
        return _simulation(rest)
    if scheme not in _NETWORK_SCHEMES:
        known = ", ".join(f"{name}://" for name in _NETWORK_SCHEMES)
        raise SettingError(f"{scheme}:// is not a kind of source: use {known}, sim://plaza or a plain path")
    return _camera(scheme, rest, username, password)


def _path(text: str) -> Address:
    path = Path(text)
    if not os.path.exists(path) and (re.search(r":.*@", text) or _SECRET_VALUE.search(text)):  # noqa: PTH110, never raises
        raise SettingError("the source is not a file; if it is a camera, start its address with rtsp:// or http://")
    absolute = Path(os.path.realpath(path))
    # Recordings in different folders often share a name.
    return Address(Kind.PATH, text, _tagged(_slug(absolute.stem) or "file", str(absolute)), text)


def _simulation(rest: str) -> Address:
    usage = "a simulated camera is sim://plaza?seed=N&seconds=S, with a whole N from 0 and S above 0, both optional"
    scene, _, query = rest.partition("?")
    settings = dict(parse_qsl(query, keep_blank_values=True))
    try:
        seed = int(settings.pop("seed", 0))
        seconds = float(settings.pop("seconds")) if "seconds" in settings else None
    except ValueError:
        raise SettingError(usage) from None
    if scene.rstrip("/") != "plaza" or settings or seed < 0 or not (seconds is None or 0 < seconds < math.inf):
        raise SettingError(usage)
    url = f"sim://{rest}"
    return Address(Kind.SIMULATION, url, _camera_id(rest), url, simulation=Simulation(seed, seconds))


def _camera(scheme: str, rest: str, username: str | None, password: str | None) -> Address:
    login, place = _split_login(rest)
    url_username, _, url_password = login.partition(":")
    username = username or unquote(url_username) or None
    password = password or unquote(url_password) or None
    if password is not None and username is None:
        raise SettingError(f"the camera has a password but no user name: write {scheme}://USER@HOST/PATH")
    try:
        encoded_login = _encode_login(username or "", password)
    except UnicodeEncodeError:  # JSON can spell half of a character
        raise SettingError("the user name or password is not valid Unicode") from None
    if scheme.startswith("rtsp") and len(encoded_login) > MAX_RTSP_LOGIN_LENGTH:
        raise SettingError(
            f"the user name and password are over {MAX_RTSP_LOGIN_LENGTH} characters, once percent-encoded"
        )
    if not _has_host(place):
        raise SettingError(f"the camera's URL needs a host, and any port from 1 to 65535: {scheme}://HOST:PORT/PATH")
    shown = _SECRET_VALUE.sub(rf"\1{MASK}", place)
    camera_id = _camera_id(_LOGIN_FIELD.sub("", shown))
    place = place.replace(" ", "%20")  # a space would end the request line
    return Address(
        _NETWORK_SCHEMES[scheme], f"{scheme}://{shown}", camera_id, f"{scheme}://{place}", username, password
    )


def _split_login(rest: str) -> tuple[str, str]:
    """Split at the last `@`, unless that could as well be part of the path."""
    login, at, place = rest.rpartition("@")
    if at and re.search(r"[/?#]", login):
        if ":" not in login:
            return "", rest
        raise SettingError(f"the camera's URL is ambiguous, as it has a /, ? or # before an @: {_ENCODE_ADVICE}")
    if re.search(r"%(?![0-9A-Fa-f]{2})", login) or "\ufffd" in unquote(login):
        raise SettingError(f"the camera's URL is ambiguous, as its login has a bare %: {_ENCODE_ADVICE}")
    return login, place


def _encode_login(username: str, password: str | None) -> str:
    return ":".join(quote(os.fsencode(part), safe="") for part in (username, password or ""))


def _has_host(place: str) -> bool:
    try:
        parts = urlsplit(f"//{place}")
        return bool(parts.hostname) and " " not in parts.netloc and parts.port != 0
    except ValueError:
        return False


def _camera_id(shown: str) -> str:
    slug = _slug(shown)
    return slug if 0 < len(slug) <= MAX_ID_LENGTH and shown.isascii() else _tagged(slug or "camera", shown)


def _slug(text: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))


def _tagged(slug: str, whole: str) -> str:
    """Keep ids distinct where the readable part alone may not be."""
    tag = hashlib.sha256(os.fsencode(whole)).hexdigest()[:6]
    return f"{slug[: MAX_ID_LENGTH - len(tag) - 1].rstrip('-')}-{tag}"
