"""Times: Unix seconds inside the program, RFC 3339 UTC outside it, and whole milliseconds in both."""

import re
from datetime import UTC, datetime, timedelta
from typing import Annotated

from pydantic import BeforeValidator, PlainSerializer, WithJsonSchema

from hebbtrack_workers.errors import SettingError

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# In the year 5138. Any time since 1973 that is given in milliseconds by mistake lies beyond it.
LATEST_S = 1e11


def to_ms(seconds: float) -> int:
    return round(seconds * 1000)


def format_time(seconds: float) -> str:
    moment = EPOCH + timedelta(milliseconds=to_ms(seconds))
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def parse_time(text: str) -> float:
    """The Unix seconds of a time given in RFC 3339 or in Unix seconds. Raises `SettingError`."""
    try:
        return _seconds(text)
    except ValueError as error:
        raise SettingError(f"the time {text!r} {error}") from None


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = _moment(text).timestamp()
    if not 0 <= seconds < LATEST_S:
        raise ValueError("is out of range: give Unix seconds, not milliseconds, and no time before 1970")
    return seconds


def _moment(text: str) -> datetime:
    # A query string turns the unescaped "+" of an offset into a space.
    text = re.sub(r"(:\d\d(?:\.\d+)?) (\d\d:\d\d)$", r"\1+\2", text.strip().upper())
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise ValueError("is neither RFC 3339, such as 2026-05-01T14:30:00Z, nor Unix seconds") from None
    if moment.tzinfo is None:
        raise ValueError("needs a time of day and a zone, as in 2026-05-01T14:30:00Z or 2026-05-01T14:30:00+02:00")
    return moment


Time = Annotated[float, PlainSerializer(format_time), WithJsonSchema({"type": "string", "format": "date-time"})]
GivenTime = Annotated[float, BeforeValidator(_seconds), WithJsonSchema({"type": "string"})]
