"""Erasing one person. Everything here goes by an index, so it takes as long as that person's data, not the log."""

import json
from typing import NamedTuple

import sqlalchemy as sa

from hebbtrack.store import identities, log, mentions, removal
from hebbtrack.store.counting import corrections
from hebbtrack.store.log import Entry
from hebbtrack.store.tables import aliases, bookmarks, events, path_pieces, tracks
from hebbtrack_workers.results import EventType

# The log's oldest pages are the only ones whose rows SQLite moves about, as retention empties them.
OLDEST_EVENTS = 100
# A subscriber may be anywhere in the log, so its occupancy stays right only if both ends of every stay are still told.
_OCCUPANCY_TYPES = (EventType.ZONE_ENTERED, EventType.ZONE_EXITED)
# No more than the counts keep. A `key` holds the track's id.
_ANONYMOUS_FIELDS = ("seq", "type", "time", "camera", "label", "zone", "dwell_s", "undoes", "target")


class Person(NamedTuple):
    id: str
    identity_ids: frozenset[str]
    """With the aliases."""
    ids: frozenset[str]
    """Those, and the ids of the tracks, merged ones too."""
    track_numbers: list[int]
    cameras: set[str]


def find(connection: sa.Connection, identity_id: str) -> Person | None:
    identity_id = identities.resolve(connection, identity_id)
    theirs = tracks.c.identity == identity_id
    visits = connection.execute(sa.select(tracks.c.number, tracks.c.id, tracks.c.camera).where(theirs)).all()
    if not visits:
        return None
    numbers, track_ids, cameras = zip(*visits, strict=True)
    merged_ids = connection.scalars(sa.select(aliases.c.id).where(theirs, aliases.c.track == tracks.c.number)).all()
    identity_ids = frozenset([identity_id, *identities.aliases_of(connection, identity_id)])
    return Person(identity_id, identity_ids, identity_ids.union(track_ids, merged_ids), list(numbers), set(cameras))


def erase(connection: sa.Connection, person: Person) -> dict[int, Entry]:
    """Returns the entries of the log that changed, as they are now."""
    corrections.withdraw(connection, person.track_numbers, keep_counts=True)
    for number in person.track_numbers:
        removal.shred_track(connection, number)
    for table in (path_pieces, bookmarks):
        removal.rewrite_whole(connection, table)
    before = sorted(mentions.entries_naming(connection, person.ids))
    after = {entry.seq: _without(entry, person.ids) for entry in before}
    mentions.remove(connection, {old.seq: mentions.ids_in(old) - mentions.ids_in(after[old.seq]) for old in before})
    if after:
        rows = [{"at": seq, "type": kind, "camera": camera, "json": text} for seq, kind, camera, text in after.values()]
        connection.execute(sa.update(events).where(events.c.seq == sa.bindparam("at")), rows)
    if log.first_seq(connection) > 1:
        removal.rewrite_around(connection, events.c.seq, 0, OLDEST_EVENTS)
    return after


def _without(entry: Entry, ids: frozenset[str]) -> Entry:
    event = json.loads(entry.json)
    if event["track"] in ids and event.get("undoes", entry.type) in _OCCUPANCY_TYPES:
        event = {field: value for field, value in event.items() if field in _ANONYMOUS_FIELDS}
    elif event["track"] in ids:
        entry, event = Entry(entry.seq, EventType.REDACTED, "", ""), {"seq": entry.seq, "type": EventType.REDACTED}
    kept = {field: value for field, value in event.items() if field not in mentions.ID_FIELDS or value not in ids}
    return entry._replace(json=json.dumps(kept, separators=(",", ":"), ensure_ascii=False))
