import asyncio
import inspect
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, closing

import pytest

import hebbtrack
from hebbtrack.client import AsyncClient
from tests.service.api.conftest import archive  # noqa: F401
from tests.support.service import TOKEN


class Awaited:
    """An `AsyncClient`, or one of its lists or streams, with the manners of the blocking one."""

    def __init__(self, inner, runner):
        self._inner, self._runner = inner, runner

    def __getattr__(self, name):
        found = getattr(self._inner, name)
        return (lambda *given, **named: self._settle(found(*given, **named))) if callable(found) else found

    def __repr__(self):
        return repr(self._inner)

    def __enter__(self):
        return self._settle(self._inner.__aenter__())

    def __exit__(self, *_):
        self._settle(self._inner.__aexit__())

    def __iter__(self):
        return self

    def __next__(self):
        try:
            return self._settle(anext(self._inner))
        except StopAsyncIteration:
            raise StopIteration from None

    def _settle(self, result):
        async def awaited():
            return await result

        if inspect.isawaitable(result):
            result = self._runner.get_loop().run_until_complete(awaited())
        return Awaited(result, self._runner) if isinstance(result, AsyncIterator) else result


@pytest.fixture(params=["blocking", "asynchronous"])
def connect(request) -> Iterator:
    """Makes clients of one kind, and then of the other."""
    with asyncio.Runner() as runner, ExitStack() as clients:

        def make(url, token=TOKEN, **options):
            if request.param == "blocking":
                return clients.enter_context(hebbtrack.Client(url, token, **options))
            return clients.enter_context(closing(Awaited(AsyncClient(url, token, **options), runner)))

        yield make
        clients.close()
        runner.run(asyncio.sleep(0.01))  # aborted connections close their sockets in the loop's next turns
