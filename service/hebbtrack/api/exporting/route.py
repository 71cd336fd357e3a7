"""`/v1/export`. Neither the route nor its pages are async, so Starlette works on both off the event loop."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse
from pydantic import Field

from hebbtrack.api.buckets import ZoneName
from hebbtrack.api.counts import CountQuery
from hebbtrack.api.exporting import lists, points
from hebbtrack.api.exporting.cells import csv_lines
from hebbtrack.api.parameters import Seq, Several, TheLayouts, TheService, one_camera
from hebbtrack.api.tracks import TrackFilters, find_track
from hebbtrack.schemas.counts import Bucket
from hebbtrack.store import log
from hebbtrack.store.database import Database
from hebbtrack.store.tracks import StoredTrack
from hebbtrack_workers.counting.layout import Layout
from hebbtrack_workers.errors import SettingError
from hebbtrack_workers.results import EventType

router = APIRouter(prefix="/v1/export", tags=["export"])


class Format(StrEnum):
    CSV = "csv"
    JSONL = "jsonl"
    MOT = "mot"


class What(StrEnum):
    TRACKS = "tracks"
    PATHS = "paths"
    EVENTS = "events"
    COUNTS = "counts"


FILES = {
    Format.CSV: ("text/csv", "csv"),
    Format.JSONL: ("application/x-ndjson", "jsonl"),
    Format.MOT: ("text/plain", "txt"),
}
COLUMNS = {
    What.TRACKS: lists.TRACK_COLUMNS,
    What.PATHS: points.POINT_COLUMNS,
    What.EVENTS: lists.EVENT_COLUMNS,
    What.COUNTS: lists.COUNT_COLUMNS,
}
FILTERS = {
    What.TRACKS: {*TrackFilters.model_fields, "track"},
    What.PATHS: {*TrackFilters.model_fields, "track"},
    What.EVENTS: {"camera", "type", "since", "after", "before", "track"},
    What.COUNTS: {"camera", "line", "zone", "label", "after", "before", "bucket", "tz"},
}


class ExportQuery(TrackFilters):
    format: Format = Format.CSV
    what: What = What.TRACKS
    """The format `mot` gives the paths of the tracks."""
    track: str | None = None
    """Only this one. It goes with no other filter."""
    since: Seq | None = None
    type: Several[EventType] = Field(default=[])
    bucket: Bucket = Bucket.TOTAL
    tz: ZoneName = "UTC"

    def check(self) -> None:
        """A filter that is passed over would give more than was asked for."""
        given = self.model_dump(exclude_defaults=True).keys() - {"format", "what"}
        if self.format is Format.MOT and self.what not in (What.TRACKS, What.PATHS):
            raise SettingError("the format mot holds only the paths of tracks")
        if unfit := given - FILTERS[self.what]:
            raise SettingError(f"{min(unfit)} is no filter of {self.what}")
        if "track" in given and len(given) > 1:
            raise SettingError("track goes with no other filter")


_ANSWER: dict[str, Any] = {"content": {kind: {"schema": {"type": "string"}} for kind, _ in FILES.values()}}


@router.get("", response_class=StreamingResponse, responses={200: _ANSWER})
def export(query: Annotated[ExportQuery, Query()], service: TheService, layouts: TheLayouts) -> StreamingResponse:
    """A file of all that the filters keep, with no paging. It is sent as it is read."""
    query.check()
    texts = _texts(service.database, query, layouts)
    first = next(texts, "")  # while a refusal can still have its status
    heading = csv_lines([COLUMNS[query.what]]) if query.format is Format.CSV else ""
    media_type, suffix = FILES[query.format]
    headers = {
        "Content-Disposition": f'attachment; filename="hebbtrack-{query.what}.{suffix}"',
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "no-store",
    }
    return StreamingResponse(itertools.chain([heading + first], texts), headers=headers, media_type=media_type)


def _texts(database: Database, query: ExportQuery, layouts: Mapping[str, Layout]) -> Iterator[str]:
    as_csv = query.format is Format.CSV
    if query.track is not None:
        return _of_one_track(database, query, query.track)
    if query.what is What.EVENTS:
        events = lists.event_pages(database, query.since, log.Selection(query.camera, query.type))
        return (lists.event_text(lists.within(page, query.after, query.before), as_csv=as_csv) for page in events)
    if query.what is What.COUNTS:
        asked = CountQuery.model_construct(**{name: getattr(query, name) for name in FILTERS[What.COUNTS]})
        counts = lists.count_pages(database, asked, layouts)
        return (lists.count_text(page, ZoneInfo(query.tz), as_csv=as_csv) for page in counts)
    with database.transaction() as connection:
        wanted = query.to_filter(connection, layouts)
        if query.format is Format.MOT:
            if len(set(query.camera)) > 1:
                raise SettingError("camera must name one camera: a MOTChallenge file is of one")
            camera = one_camera(connection, layouts, query.camera[0] if query.camera else None)
            return points.mot_of_camera(database, camera, wanted)
    return _of_tracks(database, query, lists.track_pages(database, wanted))


def _of_one_track(database: Database, query: ExportQuery, track_id: str) -> Iterator[str]:
    with database.transaction() as connection:
        track = find_track(connection, track_id)
        if query.what is What.EVENTS:
            return iter([lists.event_text(lists.events_of(connection, track), as_csv=query.format is Format.CSV)])
    return (
        points.mot_of_track(database, track) if query.format is Format.MOT else _of_tracks(database, query, [[track]])
    )


def _of_tracks(database: Database, query: ExportQuery, pages: Iterable[list[StoredTrack]]) -> Iterator[str]:
    as_csv = query.format is Format.CSV
    if query.what is What.TRACKS:
        return (lists.track_text(page, as_csv=as_csv) for page in pages)
    return (points.point_text(parts, as_csv=as_csv) for parts in points.part_pages(database, pages))
