"""The service's log, on standard error: plain lines, or JSON."""

import json
import logging
import os
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import TextIO

from hebbtrack.schemas.times import format_time
from hebbtrack_workers.errors import HebbtrackError

logger = logging.getLogger(__name__)

# Anyone who can connect could fill the log with these of uvicorn's. The client gets its error all the same.
CLIENT_FAULTS = ("Invalid HTTP request", "Invalid UTF-8", "Unsupported upgrade")
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029]")
MAX_STRAY_LINE_BYTES = 2**14
# At exit. The hosts are gone by then, so the last stray lines are there at once.
LAST_LINES_S = 1.0


class PlainLines(logging.Formatter):
    """Only the first line of a record starts at the margin, so no text from a camera can pass for a record."""

    def format(self, record: logging.LogRecord) -> str:
        text = CONTROL_CHARACTERS.sub(lambda match: ascii(match[0])[1:-1], super().format(record))
        return f"{format_time(record.created)} {record.levelname} {text}".replace("\n", "\n    ")


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": format_time(record.created),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line)


@contextmanager
def logging_as(log_format: str, level: str) -> Iterator[None]:
    """The level is for our own messages. At debug level, libraries log headers and messages, and so the token."""
    as_json = log_format == "json"
    with open(os.dup(sys.stderr.fileno()), "w", errors="backslashreplace") as stream:  # noqa: PTH123 (not a path)
        handler = logging.StreamHandler(stream)
        handler.setFormatter(JsonLines() if as_json else PlainLines())
        handler.setLevel(level.upper())
        logging.basicConfig(handlers=[handler], level=logging.WARNING)
        logging.getLogger("hebbtrack").setLevel(level.upper())
        logging.getLogger("uvicorn.error").addFilter(lambda record: not str(record.msg).startswith(CLIENT_FAULTS))
        try:
            with _all_through_the_log(stream) if as_json else nullcontext():
                yield
        finally:
            logging.getLogger().removeHandler(handler)


@contextmanager
def _all_through_the_log(real_stderr: TextIO) -> Iterator[None]:
    """Standard error becomes a pipe, which hosts inherit, for what C libraries and a dying interpreter write there."""
    reading, writing = os.pipe()
    os.dup2(writing, sys.stderr.fileno())
    os.close(writing)
    relay = threading.Thread(target=_relay, args=[reading], name="stderr", daemon=True)
    relay.start()
    try:
        yield
    except Exception as error:
        logger.critical("%s", error, exc_info=not isinstance(error, HebbtrackError))
        raise SystemExit(1) from None
    finally:
        sys.stderr.flush()
        os.dup2(real_stderr.fileno(), sys.stderr.fileno())
        relay.join(LAST_LINES_S)


def _relay(pipe: int) -> None:
    with os.fdopen(pipe, "rb") as lines:
        for line in iter(partial(lines.readline, MAX_STRAY_LINE_BYTES), b""):
            if text := line.decode(errors="replace").rstrip():
                logging.getLogger("stderr").error("%s", text)
