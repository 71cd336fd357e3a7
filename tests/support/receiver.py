"""A webhook's receiver, which answers as a test tells it to."""

import json
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from email.message import Message
from http.client import parse_headers
from typing import Any, NamedTuple

from tests.support.loopback import serving

SECRET = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"
OK = b"HTTP/1.1 204 No Content\r\n\r\n"


class Post(NamedTuple):
    target: str
    headers: Message
    body: bytes

    @property
    def events(self) -> list[dict[str, Any]]:
        return list(json.loads(self.body)["events"])


def status(code: int, *headers: str) -> bytes:
    return "\r\n".join([f"HTTP/1.1 {code} Whatever", "Content-Length: 0", *headers, "", ""]).encode()


class Receiver:
    def __init__(self) -> None:
        self.url = ""
        self.posts: list[Post] = []
        self.accepted: list[dict[str, Any]] = []
        self.answer: Callable[[Post], bytes] = lambda _: OK

    @property
    def seqs(self) -> list[int]:
        return [event["seq"] for event in self.accepted]

    def __call__(self, connection: socket.socket) -> None:
        with connection.makefile("rb") as stream:
            while line := stream.readline():
                headers = parse_headers(stream)
                if not (body := stream.read(int(headers["content-length"]))):
                    return
                post = Post(line.split()[1].decode(), headers, body)
                answer = self.answer(post)
                self.posts.append(post)
                if answer == OK:
                    self.accepted += post.events
                connection.sendall(answer)


@contextmanager
def receiving() -> Iterator[Receiver]:
    receiver = Receiver()
    with serving(receiver) as host:
        receiver.url = f"http://{host}/hook"
        yield receiver
