"""What aiomqtt's client lacks. Only this file reaches into it."""

import asyncio
import sys
import threading
from collections import deque
from typing import Any, NamedTuple

import aiomqtt
from paho.mqtt.reasoncodes import ReasonCode

AT_LEAST_ONCE = 1


class Message(NamedTuple):
    topic: str
    payload: str
    retain: bool = False


class Client(aiomqtt.Client):
    """aiomqtt takes any answer to a message for a yes, even the one with which a broker's access list drops it."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.pending_calls_threshold = sys.maxsize  # it would warn of each; `Link` bounds them
        self.refusal: str | None = None
        self._unanswered: deque[str] = deque()  # MQTT has the answers come in the order of the messages
        self._dialling = threading.Lock()
        self._closed = False
        # Or asyncio would log each lost connection that nobody was waiting on just then.
        self._disconnected.add_done_callback(lambda future: future.cancelled() or future.exception())

    async def send(self, message: Message, timeout_s: float) -> None:
        self._unanswered.append(message.topic)
        async with asyncio.timeout(timeout_s):
            await self.publish(message.topic, message.payload, AT_LEAST_ONCE, message.retain)
        if self.refusal:
            raise aiomqtt.MqttError

    async def close(self) -> None:
        """aiomqtt leaves its socket open if the connecting, which it does on a thread, is refused or given up."""

        def stop_dialling() -> None:
            with self._dialling:
                self._closed = True

        await asyncio.to_thread(stop_dialling)
        self._client._sock_close()

    def _client_connect(self) -> None:
        with self._dialling:
            if not self._closed:
                super()._client_connect()

    def _on_publish(self, client: Any, userdata: Any, mid: int, reason_code: ReasonCode, properties: Any) -> None:
        topic = self._unanswered.popleft()
        if reason_code.is_failure:
            self.refusal = self.refusal or f"the broker refuses {topic}: {reason_code}"
        super()._on_publish(client, userdata, mid, reason_code, properties)
