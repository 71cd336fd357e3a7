"""Which events name each track and identity."""

import hashlib
import json
from collections.abc import Iterable, Mapping

import sqlalchemy as sa

from hebbtrack.store.log import Entry
from hebbtrack.store.prepared import Prepared
from hebbtrack.store.tables import events, mentions
from hebbtrack_workers.results import Event

ID_FIELDS = ("track", "identity", "into", "swapped_with", "previous")
"""Those of an event that hold the id of a track or an identity."""

_OF_ID = mentions.c.digest == sa.bindparam("digest")
_NAMING = Prepared(
    sa.select(events)
    .where(_OF_ID, mentions.c.seq == events.c.seq)
    .order_by(mentions.c.seq.desc())
    .limit(sa.bindparam("newest"))
)
_ADD = Prepared(sa.insert(mentions))
_REMOVE = Prepared(sa.delete(mentions).where(_OF_ID, mentions.c.seq == sa.bindparam("seq")))


def ids_in(entry: Entry) -> set[str]:
    """None for an event that is of no track: `identity.deleted` is to keep the id that it announces."""
    event = json.loads(entry.json)
    return {event[field] for field in ID_FIELDS if field in event} if "track" in event else set()


def ids_of(event: Event) -> set[str]:
    """What `ids_in` gives for its entry."""
    return {name for field in ID_FIELDS if (name := getattr(event, field))} if event.track else set()


def add(connection: sa.Connection, ids_by_seq: Mapping[int, Iterable[str]]) -> None:
    _ADD.each(connection, _rows(ids_by_seq))


def remove(connection: sa.Connection, ids_by_seq: Mapping[int, Iterable[str]]) -> None:
    _REMOVE.each(connection, _rows(ids_by_seq))


def entries_naming(connection: sa.Connection, ids: Iterable[str], newest: int = -1) -> set[Entry]:
    """With `newest`, only so many for each id."""
    return {Entry(*row) for name in ids for row in _NAMING(connection, digest=_digest(name), newest=newest)}


def _rows(ids_by_seq: Mapping[int, Iterable[str]]) -> list[dict[str, int]]:
    return [{"digest": _digest(name), "seq": seq} for seq, ids in ids_by_seq.items() for name in ids]


def _digest(name: str) -> int:
    """Half the size of an id. Two ids may share one: whoever reads the events checks the ids themselves."""
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest(), signed=True)
