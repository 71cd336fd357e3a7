"""Decorators that make one description of a route a method of both clients, with the right types in each."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, overload

from hebbtrack.client.calls import Call, Request, Result
from hebbtrack.client.following import Follower, Message
from hebbtrack.client.paging import Pager
from hebbtrack.client.reading import Record

if TYPE_CHECKING:
    from hebbtrack.client.asynchronous import AsyncClient, AsyncItems, AsyncStream
    from hebbtrack.client.blocking import Client, Items, Stream

Given = ParamSpec("Given")


class Route:
    def __init__(self, describe: Callable[..., object], carrier: str) -> None:
        """`carrier` names the client's method that carries out what `describe` returns."""

        @wraps(describe)
        def method(client: object, *arguments: object, **options: object) -> object:
            return getattr(client, carrier)(describe(client, *arguments, **options))

        self._method = method

    def __set_name__(self, owner: type, name: str) -> None:
        """At run time it is a plain method. The subclasses' `__get__` is for type checkers."""
        setattr(owner, name, self._method)


class Single(Route, Generic[Given, Result]):
    def __init__(self, describe: Callable[Concatenate[Any, Given], Call[Result]]) -> None:
        super().__init__(describe, "_call")

    if TYPE_CHECKING:

        @overload
        def __get__(self, client: Client, owner: type) -> Callable[Given, Result]: ...
        @overload
        def __get__(self, client: AsyncClient, owner: type) -> Callable[Given, Coroutine[Any, Any, Result]]: ...
        def __get__(self, client: object, owner: type) -> object: ...


class Paged(Route, Generic[Given, Record]):
    def __init__(self, describe: Callable[Concatenate[Any, Given], Pager[Record]]) -> None:
        super().__init__(describe, "_list")

    if TYPE_CHECKING:

        @overload
        def __get__(self, client: Client, owner: type) -> Callable[Given, Items[Record]]: ...
        @overload
        def __get__(self, client: AsyncClient, owner: type) -> Callable[Given, AsyncItems[Record]]: ...
        def __get__(self, client: object, owner: type) -> object: ...


class Downloaded(Route, Generic[Given]):
    def __init__(self, describe: Callable[Concatenate[Any, Given], Request]) -> None:
        super().__init__(describe, "_download")

    if TYPE_CHECKING:

        @overload
        def __get__(self, client: Client, owner: type) -> Callable[Given, Iterator[bytes]]: ...
        @overload
        def __get__(self, client: AsyncClient, owner: type) -> Callable[Given, AsyncIterator[bytes]]: ...
        def __get__(self, client: object, owner: type) -> object: ...


class Followed(Route, Generic[Given, Message]):
    def __init__(self, describe: Callable[Concatenate[Any, Given], Follower[Message]]) -> None:
        super().__init__(describe, "_follow")

    if TYPE_CHECKING:

        @overload
        def __get__(self, client: Client, owner: type) -> Callable[Given, Stream[Message]]: ...
        @overload
        def __get__(self, client: AsyncClient, owner: type) -> Callable[Given, AsyncStream[Message]]: ...
        def __get__(self, client: object, owner: type) -> object: ...
