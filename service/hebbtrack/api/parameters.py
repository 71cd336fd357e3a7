"""What the routes take: the service's parts, and the query parameters that several share."""

import re
from typing import Annotated, TypeVar

from fastapi import Depends
from pydantic import BeforeValidator, Field
from starlette.requests import HTTPConnection

from hebbtrack.api.access import Access
from hebbtrack.schemas.base import Input
from hebbtrack.schemas.cameras import MAX_CAMERAS
from hebbtrack.service import Service
from hebbtrack_workers.errors import SettingError

MAX_PAGE = 1000
# Any whole number of this many digits fits SQLite's 64 bits.
DIGITS = r"[0-9]{1,18}"

Value = TypeVar("Value")


def _split_at_commas(values: list[str]) -> list[str]:
    return [part for value in values for part in value.split(",") if part]


Several = Annotated[list[Value], Field(max_length=MAX_CAMERAS), BeforeValidator(_split_at_commas)]
"""A parameter that may be repeated, or hold a list with commas."""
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


def cursor_at(*numbers: int) -> str:
    return "-".join(map(str, numbers))


async def _service(connection: HTTPConnection) -> Service:
    service: Service = connection.app.state.service
    return service


async def _access(connection: HTTPConnection) -> Access:
    access: Access = connection.app.state.access
    return access


TheService = Annotated[Service, Depends(_service)]
TheAccess = Annotated[Access, Depends(_access)]
