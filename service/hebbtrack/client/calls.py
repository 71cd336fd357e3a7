"""Requests, described and not yet sent."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Generic, TypeVar
from urllib.parse import quote

import httpx
from pydantic import SecretStr
from pydantic_core import to_jsonable_python

from hebbtrack.client.errors import refusal
from hebbtrack.client.reading import Record, parse, read
from hebbtrack_workers.errors import SettingError

Result = TypeVar("Result")


@dataclass(frozen=True, slots=True)
class Request:
    path: str
    query: Mapping[str, object] = field(default_factory=dict)
    method: str = "GET"
    body: Mapping[str, object] | None = field(default=None, repr=False)

    def built(self, http: httpx.Client | httpx.AsyncClient) -> httpx.Request:
        body = None if self.body is None else {key: _jsonable(value) for key, value in self.body.items()}
        return http.build_request(self.method, self.path, params=query_of(self.query), json=body)


@dataclass(frozen=True, slots=True)
class Call(Generic[Result]):
    request: Request
    result: Callable[[httpx.Response], Result]
    """Raises `RefusedError`."""


def content(response: httpx.Response) -> bytes:
    if not response.is_success:
        raise refusal(response.status_code, response.reason_phrase, response.content)
    return response.content


def record(schema: type[Record]) -> Callable[[httpx.Response], Record]:
    return lambda response: read(schema, parse(content(response)))


def segment(id: str) -> str:
    """An id as one step of a path. No escaping would keep those that are refused from leading to another route."""
    if not id.strip(".") or "/" in id:
        raise SettingError(f"{id!r} is not an id")
    return quote(id, safe="")


def query_of(given: Mapping[str, object]) -> httpx.QueryParams:
    """None is left out, and a collection is repeated."""
    return httpx.QueryParams([(key, _text(one)) for key, value in given.items() for one in several(value)])


def several(value: object) -> list[object]:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(value)
    return [] if value is None else [value]


def _text(value: object) -> str:
    return value.isoformat() if isinstance(value, date) else str(value)


def _jsonable(value: object) -> object:
    """Records of the service, such as a camera's lines, can be sent back. Pydantic would send a secret as stars."""
    return value.get_secret_value() if isinstance(value, SecretStr) else to_jsonable_python(value, by_alias=True)
