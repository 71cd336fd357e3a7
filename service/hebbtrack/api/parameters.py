"""What the routes take: the service's parts, and the query parameters that several share."""

import re
from collections.abc import Mapping
from typing import Annotated, TypeVar

import sqlalchemy as sa
from fastapi import Depends
from pydantic import AfterValidator, BeforeValidator, Field
from starlette.requests import HTTPConnection

from hebbtrack.api.access import Access
from hebbtrack.cameras.registry import UnknownCameraError
from hebbtrack.schemas.base import Input
from hebbtrack.schemas.cameras import MAX_CAMERAS
from hebbtrack.schemas.labels import plain_label
from hebbtrack.schemas.layout import MAX_LINES
from hebbtrack.schemas.times import GivenTime, to_ms
from hebbtrack.service import Service, layouts_of
from hebbtrack.store import search
from hebbtrack.store.counting.census import Span
from hebbtrack.store.counting.figures import FOREVER_MS
from hebbtrack_workers.counting.layout import Layout
from hebbtrack_workers.errors import SettingError

MAX_PAGE = 1000
# Any whole number of this many digits fits SQLite's 64 bits.
DIGITS = r"[0-9]{1,18}"

Value = TypeVar("Value")


def _split_at_commas(values: list[str]) -> list[str]:
    return [part for value in values for part in value.split(",") if part]


Several = Annotated[list[Value], Field(max_length=MAX_CAMERAS), BeforeValidator(_split_at_commas)]
"""A parameter that may be repeated, or hold a list with commas."""
Names = Annotated[list[str], Field(max_length=MAX_LINES)]
"""Of lines or zones. It may be repeated, but a comma is a part of a name."""
LabelFilter = Several[Annotated[str, AfterValidator(plain_label)]]
Seq = Annotated[int, Field(ge=0, lt=2**63)]


class Paging(Input):
    limit: Annotated[int, Field(ge=1, le=MAX_PAGE)] = 100
    cursor: str | None = None
    """The `next_cursor` of the page before, with the same filters."""

    def position(self, count: int) -> list[int] | None:
        """The `count` numbers that `cursor_at` put in the cursor."""
        if self.cursor is None:
            return None
        if not re.fullmatch("-".join([DIGITS] * count), self.cursor):
            raise SettingError("cursor must be the next_cursor of an earlier page of this list")
        return [int(number) for number in self.cursor.split("-")]


class Period(Input):
    after: GivenTime | None = None
    """From this time on. RFC 3339 or Unix seconds."""
    before: GivenTime | None = None
    """Up to this time, which is not included."""

    def span_ms(self) -> Span:
        after_ms, before_ms = to_ms(self.after or 0), FOREVER_MS if self.before is None else to_ms(self.before)
        if before_ms < after_ms:
            raise SettingError("before must not be earlier than after")
        return after_ms, before_ms


def one_camera(connection: sa.Connection, layouts: Mapping[str, Layout], named: str | None) -> str:
    """The one that is named, or else the only one. A deleted camera can be named while it has tracks."""
    if named is None:
        if len(only := list(layouts) or search.cameras_with_tracks(connection)) != 1:
            raise SettingError("camera is required unless there is just one")
        return only[0]
    if named not in layouts and named not in search.cameras_with_tracks(connection):
        raise UnknownCameraError("there is no camera with this id")
    return named


def cursor_at(*numbers: int) -> str:
    return "-".join(map(str, numbers))


async def _service(connection: HTTPConnection) -> Service:
    service: Service = connection.app.state.service
    return service


async def _access(connection: HTTPConnection) -> Access:
    access: Access = connection.app.state.access
    return access


async def _layouts(connection: HTTPConnection) -> Mapping[str, Layout]:
    """Taken on the event loop, where the cameras are changed."""
    return layouts_of((await _service(connection)).cameras)


TheLayouts = Annotated[Mapping[str, Layout], Depends(_layouts)]
TheService = Annotated[Service, Depends(_service)]
TheAccess = Annotated[Access, Depends(_access)]
