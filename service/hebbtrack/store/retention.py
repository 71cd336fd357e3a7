"""Trimming the old end of the log. A track goes with the event that ended it, so no event outlives its track."""

import json
import math

import sqlalchemy as sa

from hebbtrack.schemas.times import LATEST_S, format_time
from hebbtrack.store import log, mentions, projection, removal
from hebbtrack.store.tables import events, path_chunks, tracks
from hebbtrack_workers.results import TrackState

DAY_S = 86_400
# For one transaction, which then takes some tens of milliseconds.
BATCH_EVENTS, BATCH_CHUNKS = 200, 1000
# A clock that is set forward by more than this is taken to be wrong, until it has stayed so for a day.
MAX_STEP_S, DOUBT_S = 3600, DAY_S


class SteadyClock:
    """The time, but slow to follow a leap forward, which would make everything look old at once."""

    def __init__(self) -> None:
        self._offset_s = math.inf
        self._agreed_at_s = -math.inf

    def now(self, wall_s: float, monotonic_s: float) -> float:
        if wall_s - monotonic_s <= self._offset_s + MAX_STEP_S or monotonic_s - self._agreed_at_s >= DOUBT_S:
            self._offset_s, self._agreed_at_s = wall_s - monotonic_s, monotonic_s
        return monotonic_s + self._offset_s


def last_expired_seq(connection: sa.Connection, now_s: float, keep_s: float) -> int:
    """Of the last old event that comes before every recent one; 0 if there is none.

    An event with no time, or with one far in the future, is neither. It goes when an old one follows it.
    """
    earliest, latest = (format_time(min(max(time_s, 0), LATEST_S)) for time_s in (now_s - keep_s, now_s + keep_s))
    time, seq = sa.func.json_extract(events.c.json, "$.time"), events.c.seq  # as text, such times sort in order
    first_recent = connection.scalar(sa.select(seq).where(time.between(earliest, latest)).order_by(seq).limit(1))
    old = sa.select(seq).where(seq < (first_recent or log.last_seq(connection) + 1), time < earliest)
    return connection.scalar(old.order_by(seq.desc()).limit(1)) or 0


def trim(connection: sa.Connection, through_seq: int) -> bool:
    """Delete one batch of what the log holds up to `through_seq`. Returns whether there may be more."""
    oldest = log.entries_after(connection, 0, log.Selection(), BATCH_EVENTS)
    entries = [entry for entry in oldest if entry.seq <= through_seq]
    if not entries:
        return False
    parsed = (json.loads(entry.json) for entry in entries)
    ended_ids = [event["track"] for event in parsed if event.get("state") == TrackState.ENDED]
    if _delete_tracks(connection, ended_ids):
        mentions.remove(connection, {entry.seq: mentions.ids_in(entry) for entry in entries})
        connection.execute(sa.delete(events).where(events.c.seq <= entries[-1].seq))
    return True


def _delete_tracks(connection: sa.Connection, track_ids: list[str]) -> bool:
    """Returns whether they are gone. The path of something that was parked for weeks takes many batches."""
    query = sa.select(tracks.c.number, tracks.c.identity).where(tracks.c.id.in_(track_ids))
    identity_of = {row.number: row.identity for row in connection.execute(query)}
    chunks = sa.select(path_chunks.c.place).where(path_chunks.c.track.in_(list(identity_of))).limit(BATCH_CHUNKS)
    if connection.execute(sa.delete(path_chunks).where(path_chunks.c.place.in_(chunks))).rowcount == BATCH_CHUNKS:
        return False
    removal.delete_tracks(connection, identity_of)
    still_seen = sa.select(tracks.c.identity).where(tracks.c.identity.in_(list(identity_of.values()))).distinct()
    for identity in connection.scalars(still_seen).all():
        projection.recount(connection, identity)
    return True
