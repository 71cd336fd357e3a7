"""A connection to the broker, on which nothing counts as sent until the broker has accepted it."""

import asyncio
import math
import socket
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from urllib.parse import unquote

import aiomqtt

from hebbtrack.config.outlets import MqttSettings
from hebbtrack.outlets.health import DeliveryError
from hebbtrack.outlets.mqtt.client import AT_LEAST_ONCE, Client, Message
from hebbtrack.outlets.mqtt.topics import OFFLINE, Topics
from hebbtrack.outlets.tls import client_context

PORT, TLS_PORT = 1883, 8883
# Messages that may await their acknowledgement. A broker hangs up on more than it allows, and paho does not heed
# that limit, so this is half of Mosquitto's. paho's own is 20, so none waits in its queue, beyond an erasure's reach.
IN_FLIGHT = 10
# The broker sends our will after one and a half of these in silence.
KEEP_ALIVE_S = 15
FAREWELL_S = 0.5
# The longest client id that every broker must take.
MAX_ID_LENGTH = 23


class Link:
    def __init__(self, client: Client, timeout_s: float) -> None:
        self._client = client
        self._timeout_s = timeout_s
        self._turn = asyncio.Lock()

    async def publish(self, messages: Iterable[Message]) -> int:
        """In order, each taken from `messages` at the moment when it is sent. Returns how many there were."""
        waiting = iter(messages)

        async def send() -> int:
            count = 0
            for message in waiting:
                await self._client.send(message, self._timeout_s)
                count += 1
            return count

        async with self._turn, first_error() as group:
            senders = [group.create_task(send()) for _ in range(IN_FLIGHT)]
        return sum(sender.result() for sender in senders)

    async def subscribe(self, topic: str) -> None:
        async with asyncio.timeout(self._timeout_s):
            await self._client.subscribe(topic)

    async def news(self) -> AsyncIterator[bytes]:
        """What is published on the subscribed topics from now on. It raises as soon as the connection is lost."""
        async for message in self._client.messages:
            if not message.retain:
                yield message.payload


class Dialler:
    def __init__(self, settings: MqttSettings) -> None:
        address = settings.address
        self._settings = settings
        self._context = client_context(settings) if settings.encrypted else None
        self._password = settings.read_password() or unquote(address.password or "") or None
        # aiomqtt sends no password without a name, though MQTT 5 allows that.
        self._username = settings.username or unquote(address.username or "") or ("" if self._password else None)
        self._will = Message(Topics(settings.topic).status, OFFLINE, retain=True)

    @asynccontextmanager
    async def connected(self, log_id: str) -> AsyncIterator[Link]:
        """Raises `DeliveryError` for whatever goes wrong with the broker, also within the block."""
        client, timeout_s = self._client(log_id), self._settings.timeout_s
        try:
            async with asyncio.timeout(timeout_s):
                await client.__aenter__()
            try:
                yield Link(client, timeout_s)
            finally:
                await self._leave(client)
        except TimeoutError:
            raise DeliveryError(f"no answer from the broker in {timeout_s:g} s") from None
        except aiomqtt.MqttError as error:
            raise DeliveryError(client.refusal or _cause(error)) from None
        finally:
            await client.close()

    async def _leave(self, client: Client) -> None:
        """A broker drops the will of a client that says goodbye, so it is published first."""
        with suppress(aiomqtt.MqttError, TimeoutError):
            try:
                await client.send(self._will, FAREWELL_S)
            finally:
                async with asyncio.timeout(FAREWELL_S):
                    await client.__aexit__(None, None, None)

    def _client(self, log_id: str) -> Client:
        """Its id lasts, so that it takes over from a connection that the broker has not yet found dead."""
        address = self._settings.address
        return Client(
            address.hostname or "",
            address.port or (TLS_PORT if self._context else PORT),
            username=self._username,
            password=self._password,
            identifier=f"hebbtrack{log_id}"[:MAX_ID_LENGTH],
            protocol=aiomqtt.ProtocolVersion.V5,  # in 3.1.1, a broker cannot say that it refuses a message
            will=aiomqtt.Will(self._will.topic, self._will.payload, AT_LEAST_ONCE, self._will.retain),
            timeout=math.inf,  # its own timeouts use `wait_for`, which in Python 3.11 can swallow a cancellation
            keepalive=KEEP_ALIVE_S,
            tls_context=self._context,
            socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
        )


@asynccontextmanager
async def first_error() -> AsyncIterator[asyncio.TaskGroup]:
    """A group of tasks that fails with its first error alone: on one connection, the others follow from that."""
    try:
        async with asyncio.TaskGroup() as group:
            yield group
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None


def _cause(error: aiomqtt.MqttError) -> str:
    if isinstance(error, aiomqtt.exceptions.MqttConnectError):
        return f"the broker refuses the connection: {error.rc}"
    if isinstance(error.__context__, OSError) and error.__cause__ is None:
        return f"cannot reach the broker: {error}"
    return "the connection to the broker was lost"
