"""A real Mosquitto, and a client that writes down what it hears."""

import getpass
import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import Any

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion

from tests.support.ports import free_port, wait_for_port
from tests.support.programs import require_program
from tests.support.service import PATIENCE_S, eventually


class Listener:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.heard: list[tuple[str, str]] = []
        client.on_message = self._note

    @property
    def board(self) -> dict[str, str]:
        """The last word on each topic that has not been cleared, events apart."""
        return {topic: text for topic, text in dict(self.heard).items() if text and "/events/" not in topic}

    @property
    def events(self) -> list[dict[str, Any]]:
        return [json.loads(text) for topic, text in self.heard if "/events/" in topic]

    def until(self, topic: str, text: str | None) -> None:
        eventually(lambda: self.board.get(topic) == text)

    def _note(self, _client: Client, _data: object, message: MQTTMessage) -> None:
        self.heard.append((message.topic, message.payload.decode()))


class Broker:
    """On `port` anyone may do anything. It keeps sessions and retained topics only through a `stop`, not a kill."""

    def __init__(self, folder: Path) -> None:
        self.port = free_port()
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self._folder = folder
        self._program = require_program("mosquitto")
        self.process: subprocess.Popen[bytes] | None = None

    def start(self, *more_lines: str) -> None:
        lines = [
            f"user {getpass.getuser()}",
            "per_listener_settings true",
            "persistence true",
            f"persistence_location {self._folder}/",
            "max_queued_messages 0",
            f"listener {self.port} 127.0.0.1",
            "allow_anonymous true",
            *more_lines,
        ]
        config = self._folder / "mosquitto.conf"
        config.write_text("\n".join(lines) + "\n")
        self.process = subprocess.Popen([self._program, "-c", config], stderr=subprocess.DEVNULL)
        wait_for_port(self.port)

    def stop(self) -> None:
        assert self.process
        self.process.terminate()
        self.process.wait()

    def kill(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()

    @contextmanager
    def listening(self, topic: str = "#", session: str = "") -> Iterator[Listener]:
        """With a `session`, the broker keeps its messages while it is away."""
        client = Client(CallbackAPIVersion.VERSION2, session, clean_session=not session, reconnect_on_failure=False)
        listener, subscribed = Listener(client), Event()
        client.on_subscribe = lambda *_: subscribed.set()
        client.connect("127.0.0.1", self.port)
        client.subscribe(topic, qos=1)
        client.loop_start()
        try:
            assert subscribed.wait(PATIENCE_S)
            yield listener
        finally:
            client.disconnect()
            client.loop_stop()

    def retained(self) -> dict[str, str]:
        with self.listening() as listener:
            listener.client.publish("end", "of the retained ones", qos=1)
            listener.until("end", "of the retained ones")
        return {topic: text for topic, text in listener.heard if topic != "end"}
