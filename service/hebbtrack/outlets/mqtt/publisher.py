"""One connection's work: events as they come, and the retained topics kept as the service is now."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from itertools import takewhile

from hebbtrack.config.outlets import MqttSettings
from hebbtrack.outlets.follower import Batch, Send, StaleBatchError
from hebbtrack.outlets.mqtt.board import Board
from hebbtrack.outlets.mqtt.client import Message
from hebbtrack.outlets.mqtt.discovery import Discovery
from hebbtrack.outlets.mqtt.link import Dialler, Link, first_error
from hebbtrack.outlets.mqtt.topics import ONLINE, Topics
from hebbtrack.service import Service
from hebbtrack.store.database import StoreError
from hebbtrack.store.outlets import load_topics, save_topics

# Soon enough for a light to come on, and few enough for Home Assistant to record.
REFRESH_S = 0.5


class Publisher:
    # The most that is repeated when a connection breaks, and the longest that a retained topic waits for its turn.
    batch_events = 500

    def __init__(self, settings: MqttSettings, dialler: Dialler, service: Service) -> None:
        self._settings = settings
        self._dialler = dialler
        self._service = service
        self._topics = Topics(settings.topic)
        self._discovery = Discovery(settings.discovery_topic, self._topics) if settings.home_assistant else None
        with service.database.transaction() as connection:
            self._retained = self._saved = load_topics(connection)
        self._shown: dict[str, str] = {}

    async def serve(self, follow: Callable[[Send], Awaitable[None]]) -> None:
        async with self._dialler.connected(self._service.hub.log_id) as link, first_error() as tasks:
            listening = tasks.create_task(self._listen(link))
            if self._discovery:
                await link.subscribe(self._discovery.birth_topic)
            with Board.of(self._service, self._settings, self._discovery) as board:
                self._shown = {}  # the broker may have restarted, and forgotten them
                await self._refresh(link, board)
                refreshing = tasks.create_task(self._keep_fresh(link, board))
                await follow(partial(self._send, link))
                refreshing.cancel()
                await self._refresh(link, board)
            listening.cancel()

    async def _send(self, link: Link, batch: Batch) -> None:
        fresh = takewhile(lambda _: not batch.is_stale(), batch.entries)
        messages = (Message(self._topics.event(entry.camera, entry.type), batch.json(entry)) for entry in fresh)
        if await link.publish(messages) < len(batch.entries):
            raise StaleBatchError

    async def _listen(self, link: Link) -> None:
        async for payload in link.news():
            if payload == ONLINE.encode():  # Home Assistant has started
                self._shown = {}

    async def _keep_fresh(self, link: Link, board: Board) -> None:
        while True:
            await asyncio.sleep(REFRESH_S)
            await self._refresh(link, board)

    async def _refresh(self, link: Link, board: Board) -> None:
        """Our status comes last, so that no stale figure is ever shown as available."""
        wanted = await board.read() | {self._topics.status: ONLINE}
        await self._remember(self._retained.union(wanted))
        # Sensors go before the topics that they read, or they would complain of the empty message.
        gone = sorted(self._retained.difference(wanted), key=lambda topic: not topic.endswith("/config"))
        shown = self._shown  # which a birth may replace meanwhile
        changed = {topic: payload for topic, payload in wanted.items() if shown.get(topic) != payload}
        if updates := dict.fromkeys(gone, "") | changed:
            await link.publish(Message(topic, payload, retain=True) for topic, payload in updates.items())
            shown.clear()
            shown.update(wanted)
        await self._remember(frozenset(wanted))

    async def _remember(self, topics: frozenset[str]) -> None:
        self._retained = topics
        if topics != self._saved:
            with suppress(StoreError):  # the writer reports it, and the next refresh tries again
                await self._service.writer.write(lambda transaction: save_topics(transaction.connection, topics))
                self._saved = topics
