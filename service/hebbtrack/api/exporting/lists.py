"""Tracks, events and counts as text."""

import json
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from hebbtrack.api.counts import Count, CountQuery, count_page
from hebbtrack.api.exporting.cells import csv_lines
from hebbtrack.api.extent import Extent
from hebbtrack.api.tracks import plain_track
from hebbtrack.schemas.counts import ZoneCount
from hebbtrack.schemas.events import Event
from hebbtrack.schemas.times import LATEST_S, format_time
from hebbtrack.schemas.tracks import Track
from hebbtrack.store import log, mentions, tracks
from hebbtrack.store.database import Database
from hebbtrack.store.filters import Place, TrackFilter
from hebbtrack.store.tracks import StoredTrack
from hebbtrack_workers.counting.layout import Layout

PAGE = 1000

# A signed link would let whoever is sent the file see the picture.
TRACK_COLUMNS = [name for name in Track.model_fields if name != "thumbnail_url"]
_PARTS = {
    "box": ("x", "y", "width", "height"),
    "summary": ("started_at", "ended_at", "duration_s"),
    "span": ("start", "end"),
}
EVENT_COLUMNS = [
    column for name in Event.model_fields for column in [f"{name}_{part}" for part in _PARTS.get(name, ())] or [name]
]
_ZONE_COLUMNS = list(ZoneCount.model_fields)
COUNT_COLUMNS = ["local_start", *_ZONE_COLUMNS[:3], "line", "in", "out", "in_name", "out_name", *_ZONE_COLUMNS[3:]]


def track_pages(database: Database, wanted: TrackFilter) -> Iterator[list[StoredTrack]]:
    below = None
    while True:
        with database.transaction() as connection:
            page = tracks.search(connection, wanted, below, PAGE)
        yield page
        if len(page) < PAGE:
            return
        below = Place(page[-1].started_ms, page[-1].number)


def track_text(page: Sequence[StoredTrack], *, as_csv: bool) -> str:
    shown, columns = (plain_track(track) for track in page), set(TRACK_COLUMNS)
    if as_csv:
        return csv_lines(track.model_dump(mode="json", include=columns).values() for track in shown)  # type: ignore[misc]
    return "".join(track.model_dump_json(include=columns) + "\n" for track in shown)


def event_pages(database: Database, since: int | None, selection: log.Selection) -> Iterator[list[log.Entry]]:
    """Up to where the log ended at the start. If retention overtakes it, it fails, and skips nothing in silence."""
    last_seq = None
    while True:
        with database.transaction() as connection:
            extent = Extent.of(connection)
            if since is not None:
                extent.check(since)
            last_seq = extent.last_seq if last_seq is None else last_seq
            found = log.entries_after(connection, since or 0, selection, PAGE)
        yield (page := [entry for entry in found if entry.seq <= last_seq])
        if len(page) < PAGE:
            return
        since = page[-1].seq


def events_of(connection: sa.Connection, track: StoredTrack) -> list[log.Entry]:
    """With those of the tracks that were merged into it."""
    ids = {track.id, *tracks.merged_into(connection, track.number)}
    return [
        entry for entry in sorted(mentions.entries_naming(connection, ids)) if json.loads(entry.json)["track"] in ids
    ]


def within(page: Sequence[log.Entry], after: float | None, before: float | None) -> Sequence[log.Entry]:
    if after is None and before is None:
        return page
    earliest, latest = format_time(after or 0), format_time(LATEST_S if before is None else before)
    return [entry for entry in page if earliest <= json.loads(entry.json).get("time", "") < latest]  # they sort as text


def event_text(page: Sequence[log.Entry], *, as_csv: bool) -> str:
    if as_csv:
        return csv_lines(list(map(_flat(json.loads(entry.json)).get, EVENT_COLUMNS)) for entry in page)
    return "".join(entry.json + "\n" for entry in page)


def count_pages(database: Database, query: CountQuery, layouts: Mapping[str, Layout]) -> Iterator[list[Count]]:
    while True:
        with database.transaction() as connection:
            page, cursor = count_page(connection, query, layouts)
        yield page
        if cursor is None:
            return
        query = query.model_copy(update={"cursor": cursor})


def count_text(page: Sequence[Count], zone: ZoneInfo, *, as_csv: bool) -> str:
    if not as_csv:
        return "".join(count.model_dump_json() + "\n" for count in page)
    rows = (
        count.model_dump(mode="json")
        | {"local_start": f"{datetime.fromtimestamp(count.start, zone):%Y-%m-%d %H:%M:%S}"}
        for count in page
    )
    return csv_lines(list(map(row.get, COUNT_COLUMNS)) for row in rows)


def _flat(event: dict[str, Any]) -> dict[str, Any]:
    return event | {f"{name}_{part}": value for name in _PARTS if name in event for part, value in event[name].items()}
