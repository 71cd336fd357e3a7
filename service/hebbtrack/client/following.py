"""A place in the stream that outlives its connections."""

import math
from collections.abc import Mapping
from typing import Any, Generic, TypeVar

from hebbtrack.client.calls import query_of
from hebbtrack.client.endpoint import Endpoint
from hebbtrack.client.errors import EventsLostError, LogReplacedError
from hebbtrack.client.patience import Patience
from hebbtrack.client.reading import parse, read
from hebbtrack.schemas.events import Event
from hebbtrack.schemas.stream import Frame, Heartbeat, Hello

Message = TypeVar("Message", bound=Event | Frame)

# Three heartbeats.
SILENCE_S = 15.0


class Follower(Generic[Message]):
    """Close codes 4409 and 4410 need no handling: they bring a new connection, whose `hello` shows the same fault."""

    def __init__(
        self,
        endpoint: Endpoint,
        patience_s: float,
        kinds: tuple[type[Message], ...],
        query: Mapping[str, object],
        since: int | None = None,
        log_id: str | None = None,
    ) -> None:
        self.since = since
        self.log_id = log_id
        self.greeted = False
        """On the present connection."""
        self._endpoint = endpoint
        self._kinds = kinds
        self._resumes = Event in kinds
        self._query = query_of(query)
        self._patience_s = patience_s
        self._outage: Patience | None = None

    def socket_options(self) -> dict[str, Any]:
        """For the next connection."""
        self.greeted = False
        return self._endpoint.socket_options(self._query.merge(query_of({"since": self.since})))

    def hear(self, text: bytes) -> Message | None:
        """The message, if it is for the user, who must then be given it. Raises `LogError`."""
        fields = parse(text)
        message: Event | Frame | None = None
        if "seq" in fields:
            message = read(Event, fields)
            self.since = message.seq
        elif fields.get("type") == "frame":
            message = read(Frame, fields)
        elif fields.get("type") == "hello":
            self._greet(read(Hello, fields))
        elif fields.get("type") == "heartbeat" and self._resumes:
            self.since = read(Heartbeat, fields).last_seq
        return message if isinstance(message, self._kinds) else None

    def pause_after(self, fault: Exception) -> float:
        """The seconds to wait before connecting again. Raises `ClientError` if that is of no use."""
        self._outage = self._outage or Patience(self._endpoint.url, self._patience_s)
        return self._outage.pause_after(fault)

    def _greet(self, hello: Hello) -> None:
        if self._resumes:
            self._check(hello)
            self.since = hello.last_seq if self.since is None else self.since
        # The address has proved right, so from now on any outage is worth waiting out.
        self.log_id, self.greeted, self._outage, self._patience_s = hello.log_id, True, None, math.inf

    def _check(self, hello: Hello) -> None:
        if self.since is None:
            return
        place = (self.since, hello.log_id, hello.first_seq, hello.last_seq)
        if self.log_id not in (None, hello.log_id) or self.since > hello.last_seq:
            raise LogReplacedError(*place)
        if self.since < hello.first_seq - 1:
            raise EventsLostError(*place)


class Following(Generic[Message]):
    """What the blocking and the asynchronous stream show alike."""

    def __init__(self, follower: Follower[Message]) -> None:
        self._follower = follower

    @property
    def since(self) -> int | None:
        """All that was asked for up to this `seq` has been given out. Save it, with `log_id`, to go on from there."""
        return self._follower.since

    @property
    def log_id(self) -> str | None:
        return self._follower.log_id
