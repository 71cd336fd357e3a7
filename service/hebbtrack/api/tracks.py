"""`/v1/tracks`. The routes are not async, so FastAPI runs their queries off the event loop."""

import math
from collections.abc import Mapping
from dataclasses import replace
from http import HTTPStatus
from typing import Annotated

import numpy as np
import sqlalchemy as sa
from fastapi import APIRouter, HTTPException, Query
from pydantic import Field

from hebbtrack.api.access import SIGNED_PERIOD_S, Access
from hebbtrack.api.jpeg import Jpeg
from hebbtrack.api.parameters import (
    MAX_PAGE,
    LabelFilter,
    Names,
    Paging,
    Several,
    TheAccess,
    TheLayouts,
    TheService,
    cursor_at,
)
from hebbtrack.schemas.base import Box, GroundPoint, Input, Page
from hebbtrack.schemas.times import LATEST_S, GivenTime, to_ms
from hebbtrack.schemas.tracks import PathPoint, Track
from hebbtrack.store import labels, log, paths, tracks
from hebbtrack.store.counting import census
from hebbtrack.store.counting.figures import FOREVER_MS
from hebbtrack.store.filters import Place, TrackFilter
from hebbtrack.store.tracks import StoredTrack
from hebbtrack_workers.counting.layout import Layout
from hebbtrack_workers.results import TrackState

router = APIRouter(prefix="/v1/tracks", tags=["tracks"])


class VisitFilters(Input):
    """Those that tracks and identities share."""

    camera: Several[str] = Field(default=[])
    state: Several[TrackState] = Field(default=[])
    label: LabelFilter = Field(default=[])
    """Tracks that have this label now, or had it at their end."""
    after: GivenTime | None = None
    """Tracks that were still there at this time, or came later. RFC 3339 or Unix seconds."""
    before: GivenTime | None = None
    """Tracks that had started by this time. RFC 3339 or Unix seconds."""
    min_duration: Annotated[float, Field(ge=0, lt=LATEST_S)] | None = None
    """In seconds."""
    line: Names = Field(default=[])
    """Tracks that crossed a line of this name, as it is drawn now."""
    zone: Names = Field(default=[])
    """Tracks that entered a zone of this name, as it is drawn now."""

    def to_filter(self, connection: sa.Connection, layouts: Mapping[str, Layout]) -> TrackFilter:
        after_ms, before_ms, min_duration_ms = (
            None if seconds is None else to_ms(seconds) for seconds in (self.after, self.before, self.min_duration)
        )
        span = after_ms or 0, FOREVER_MS if before_ms is None else before_ms + 1
        layouts = {camera: layout for camera, layout in layouts.items() if camera in self.camera or not self.camera}
        among = (
            census.tracks_through(connection, layouts, self.line, self.zone, span) if self.line or self.zone else None
        )
        kept = labels.wanted(connection, self.label)
        return TrackFilter(
            tuple(self.camera), None, tuple(self.state), after_ms, before_ms, min_duration_ms, among=among, labels=kept
        )


class TrackFilters(VisitFilters):
    identity: str | None = None
    """Its id, or an alias."""

    def to_filter(self, connection: sa.Connection, layouts: Mapping[str, Layout]) -> TrackFilter:
        return replace(super().to_filter(connection, layouts), identity=self.identity)


class TrackQuery(Paging, TrackFilters):
    pass


class PathQuery(Paging):
    limit: Annotated[int, Field(ge=1, le=MAX_PAGE)] = MAX_PAGE


@router.get("")
def list_tracks(
    query: Annotated[TrackQuery, Query()], service: TheService, access: TheAccess, layouts: TheLayouts
) -> Page[Track]:
    """Newest start first."""
    with service.database.transaction() as connection:
        found, next_cursor = search_page(connection, query.to_filter(connection, layouts), query)
        as_of_seq = log.last_seq(connection)
    return Page(items=[shown_track(track, access) for track in found], next_cursor=next_cursor, as_of_seq=as_of_seq)


@router.get("/{id}")
def get_track(id: str, service: TheService, access: TheAccess) -> Track:
    with service.database.transaction() as connection:
        return shown_track(find_track(connection, id), access)


@router.get("/{id}/path")
def get_path(id: str, query: Annotated[PathQuery, Query()], service: TheService) -> Page[PathPoint]:
    """A point for each analysed frame, oldest first. That of a running track is about a second behind."""
    (after_ms,) = query.position(1) or (-1,)
    with service.database.transaction() as connection:
        found = paths.points_after(connection, find_track(connection, id).number, after_ms, query.limit + 1)
        as_of_seq = log.last_seq(connection)
    page = [_shown_point(point) for point in found[: query.limit]]
    next_cursor = cursor_at(to_ms(page[-1].time)) if len(found) > len(page) else None
    return Page(items=page, next_cursor=next_cursor, as_of_seq=as_of_seq)


@router.get("/{id}/thumbnail.jpg", response_class=Jpeg)
def get_thumbnail(id: str, service: TheService) -> Jpeg:
    """The best view of the target so far."""
    with service.database.transaction() as connection:
        track = find_track(connection, id)
        jpeg = tracks.thumbnail(connection, track.number)
    if jpeg is None:
        raise HTTPException(HTTPStatus.NOT_FOUND, "this track has no thumbnail")
    final = track.state == TrackState.ENDED
    return Jpeg(jpeg, headers={"Cache-Control": f"private, max-age={SIGNED_PERIOD_S}" if final else "no-store"})


def search_page(connection: sa.Connection, wanted: TrackFilter, query: Paging) -> tuple[list[StoredTrack], str | None]:
    """A page of tracks, and the cursor of the next."""
    position = query.position(2)
    found = tracks.search(connection, wanted, Place(*position) if position else None, query.limit + 1)
    page = found[: query.limit]
    return page, cursor_at(page[-1].started_ms, page[-1].number) if len(found) > len(page) else None


def find_track(connection: sa.Connection, track_id: str) -> StoredTrack:
    track = tracks.get(connection, track_id)
    if track is None:
        raise HTTPException(HTTPStatus.NOT_FOUND, "there is no track with this id")
    return track


def shown_track(track: StoredTrack, access: Access) -> Track:
    return plain_track(track, thumbnail_url(track.id, access) if track.has_thumbnail else None)


def plain_track(track: StoredTrack, picture_url: str | None = None) -> Track:
    return Track(
        id=track.id,
        camera=track.camera,
        identity=track.identity,
        label=track.label,
        state=track.state,
        started_at=track.started_ms / 1000,
        ended_at=(track.started_ms + track.duration_ms) / 1000 if track.state == TrackState.ENDED else None,
        duration_s=track.duration_ms / 1000,
        reason=track.reason,
        thumbnail_url=picture_url,
    )


def thumbnail_url(track_id: str, access: Access) -> str:
    return access.signed_url(f"{router.prefix}/{track_id}/thumbnail.jpg")


def _shown_point(point: np.void) -> PathPoint:
    (x, y, width, height), (x_m, y_m) = point["box"].tolist(), point["world"].tolist()
    return PathPoint(
        time=point["time"],
        frame=point["frame"],
        box=Box(x=x, y=y, width=width, height=height),
        occluded=bool(point["occluded"]),
        world=None if math.isnan(x_m) else GroundPoint(x=x_m, y=y_m),
    )
