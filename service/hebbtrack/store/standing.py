"""The line and zone events of a track that have not been retracted."""

import json

import sqlalchemy as sa

from hebbtrack.store import mentions
from hebbtrack_workers.results import Event, EventType


def target_of(connection: sa.Connection, retraction: Event) -> int | None:
    """The `seq` of the event that it undoes, unless that was lost in a gap of the log, or has expired."""
    for entry in sorted(mentions.entries_naming(connection, [retraction.track or ""]), reverse=True):
        if entry.type == retraction.undoes and json.loads(entry.json)["key"] == retraction.key:
            return entry.seq
    return None
