"""What a client raises. None of it holds the token, or the request that carried it."""

import json
from http import HTTPStatus

from hebbtrack_workers.errors import HebbtrackError


class ClientError(HebbtrackError):
    pass


class UnreachableError(ClientError):
    """The service gave no answer, or only part of one, or its certificate is not trusted."""


class UnreadableError(ClientError):
    """The answer is not one that a hebbtrack service gives."""


class RefusedError(ClientError):
    """The service answered with an error. The attributes are its problem details."""

    def __init__(self, status: int, title: str, detail: str) -> None:
        super().__init__(status, title, detail)
        self.status, self.title, self.detail = status, title, detail

    def __str__(self) -> str:
        return f"{self.detail} ({self.status} {self.title})"


class AccessError(RefusedError):
    """401 or 403: the token is wrong, or read-only."""


class NotFoundError(RefusedError):
    """404."""


class ConflictError(RefusedError):
    """409."""


class GoneError(RefusedError):
    """410: retention has deleted the next events of a list."""


class InvalidError(RefusedError):
    """413 or 422: a wrong value, field or filter."""


class UnavailableError(RefusedError):
    """429, 502, 503 or 504: it may work later."""


class LogError(ClientError):
    """A stream cannot go on from `since`. The log that is there now is `log_id`, from `first_seq` to `last_seq`."""

    def __init__(self, since: int, log_id: str, first_seq: int, last_seq: int) -> None:
        super().__init__(since, log_id, first_seq, last_seq)
        self.since, self.log_id, self.first_seq, self.last_seq = since, log_id, first_seq, last_seq


class EventsLostError(LogError):
    """Retention has deleted events that the stream had not read."""

    def __str__(self) -> str:
        oldest = self.first_seq - 1
        return f"events {self.since + 1} to {oldest} were deleted for their age; go on with since {oldest}"


class LogReplacedError(LogError):
    """The service has another database, or a restored backup, in which `since` means nothing."""

    def __str__(self) -> str:
        return (
            f"since {self.since} belongs to another log, or this one was restored from a backup; "
            f"start again with since {self.first_seq - 1} for all of it, or {self.last_seq} for what is new"
        )


ERROR_OF: dict[int, type[RefusedError]] = {
    HTTPStatus.UNAUTHORIZED: AccessError,
    HTTPStatus.FORBIDDEN: AccessError,
    HTTPStatus.NOT_FOUND: NotFoundError,
    HTTPStatus.CONFLICT: ConflictError,
    HTTPStatus.GONE: GoneError,
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE: InvalidError,
    HTTPStatus.UNPROCESSABLE_ENTITY: InvalidError,
    HTTPStatus.TOO_MANY_REQUESTS: UnavailableError,
    HTTPStatus.BAD_GATEWAY: UnavailableError,
    HTTPStatus.SERVICE_UNAVAILABLE: UnavailableError,
    HTTPStatus.GATEWAY_TIMEOUT: UnavailableError,
}


def refusal(status: int, title: str, body: bytes | bytearray) -> RefusedError:
    """A body with no problem details is not repeated: a proxy's error page may quote the request's headers."""
    try:
        problem = json.loads(body)
        title, detail = str(problem["title"]), str(problem["detail"])
    except (ValueError, LookupError, TypeError):
        detail = "the answer came from a proxy, or from something other than hebbtrack"
    return refused_with(status, title, detail)


def refused_with(status: int, title: str, detail: str) -> RefusedError:
    return ERROR_OF.get(status, RefusedError)(int(status), title, detail)
