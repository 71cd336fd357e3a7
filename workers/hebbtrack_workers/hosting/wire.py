"""Messages as bytes: a length, then a pickle. The pipe joins two processes of one program, which trust each other."""

import pickle
import struct
from asyncio import IncompleteReadError, StreamReader
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from typing import IO, Any

LENGTH = struct.Struct("<I")


def encode(message: object) -> bytes:
    body = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(body)) + body


def read(pipe: IO[bytes]) -> Iterator[Any]:
    """Every whole message, until the other process closes the pipe or dies."""
    while len(head := pipe.read(LENGTH.size)) == LENGTH.size:
        (length,) = LENGTH.unpack(head)
        if len(body := pipe.read(length)) == length:
            yield pickle.loads(body)


async def read_async(pipe: StreamReader) -> AsyncIterator[Any]:
    """As `read`, for an event loop."""
    with suppress(IncompleteReadError):
        while True:
            (length,) = LENGTH.unpack(await pipe.readexactly(LENGTH.size))
            yield pickle.loads(await pipe.readexactly(length))
