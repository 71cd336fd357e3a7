"""Whether the log can still give all that follows a `since`."""

from typing import NamedTuple, Self

import sqlalchemy as sa

from hebbtrack.store import log
from hebbtrack_workers.errors import HebbtrackError


class AheadError(HebbtrackError):
    pass


class TrimmedError(HebbtrackError):
    pass


class Extent(NamedTuple):
    first_seq: int
    """`last_seq + 1` if the log is empty."""
    last_seq: int

    @classmethod
    def of(cls, connection: sa.Connection) -> Self:
        return cls(log.first_seq(connection), log.last_seq(connection))

    def check(self, since: int) -> None:
        if since > self.last_seq:
            raise AheadError(
                f"since is ahead of the log, which ends at {self.last_seq}: this is another log, or a restored one"
            )
        if since < (oldest := self.first_seq - 1):
            raise TrimmedError(f"events {since + 1} to {oldest} were deleted for their age; go on with since={oldest}")
