"""A place in a list that comes in pages."""

from collections import deque
from collections.abc import Callable, Mapping
from typing import Any, Generic

import httpx

from hebbtrack.client.calls import Call, Request, record, several
from hebbtrack.client.reading import Record
from hebbtrack.schemas.base import Page

PAGE_ITEMS = 1000  # the most that the service gives


class Pager(Generic[Record]):
    def __init__(
        self, path: str, query: Mapping[str, object], item: Callable[[dict[str, Any]], Record], limit: int | None = None
    ) -> None:
        self.as_of_seq: int | None = None
        self.unread: deque[dict[str, Any]] = deque()
        """Records are made one by one: a page of them at once would keep the garbage collector busy."""
        self._path = path
        self._query = {key: several(value) for key, value in query.items()}  # an iterator would serve one page only
        self._item = item
        self._wanted = limit
        self._cursor: str | None = None

    def next_call(self) -> Call[None] | None:
        """The call that fills `unread`, unless the list is at its end."""
        if self._wanted == 0 or (self.as_of_seq is not None and self._cursor is None):
            return None
        paging = {"limit": min(self._wanted or PAGE_ITEMS, PAGE_ITEMS), "cursor": self._cursor}
        return Call(Request(self._path, self._query | paging), self._turn)

    def take(self) -> Record:
        return self._item(self.unread.popleft())

    def _turn(self, response: httpx.Response) -> None:
        page = record(Page[Any])(response)
        self.unread.extend(page.items)
        self._cursor = page.next_cursor
        if self.as_of_seq is None:
            self.as_of_seq = page.as_of_seq
        if self._wanted is not None:
            self._wanted -= len(page.items)


class Listing(Generic[Record]):
    """What the blocking and the asynchronous list show alike."""

    def __init__(self, pager: Pager[Record]) -> None:
        self._pager = pager

    @property
    def as_of_seq(self) -> int | None:
        """That of the first page, once it is read. Events from this `since` on keep the list current."""
        return self._pager.as_of_seq
