"""Clients of a running service. They load no kernels, video, database or web framework.

What to ask, how to read the answer and when to try again is decided in modules that do no I/O. `blocking` and
`asynchronous` only carry it out.
"""

from hebbtrack.client.asynchronous import AsyncClient, AsyncItems, AsyncStream
from hebbtrack.client.blocking import Client, Items, Stream
from hebbtrack.client.errors import (
    AccessError,
    ClientError,
    ConflictError,
    EventsLostError,
    GoneError,
    InvalidError,
    LogError,
    LogReplacedError,
    NotFoundError,
    RefusedError,
    UnavailableError,
    UnreachableError,
    UnreadableError,
)

__all__ = [
    "AccessError",
    "AsyncClient",
    "AsyncItems",
    "AsyncStream",
    "Client",
    "ClientError",
    "ConflictError",
    "EventsLostError",
    "GoneError",
    "InvalidError",
    "Items",
    "LogError",
    "LogReplacedError",
    "NotFoundError",
    "RefusedError",
    "Stream",
    "UnavailableError",
    "UnreachableError",
    "UnreadableError",
]
