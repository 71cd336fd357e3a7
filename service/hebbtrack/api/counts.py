"""`/v1/counts`. The route is not async, so FastAPI runs it off the event loop."""

import itertools
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import sqlalchemy as sa
from fastapi import APIRouter, Query
from pydantic import Field

from hebbtrack.api import buckets
from hebbtrack.api.buckets import ZoneName
from hebbtrack.api.parameters import (
    MAX_PAGE,
    LabelFilter,
    Names,
    Paging,
    Period,
    Several,
    TheLayouts,
    TheService,
    cursor_at,
)
from hebbtrack.schemas.base import Page
from hebbtrack.schemas.counts import Bucket, LineCount, ZoneCount
from hebbtrack.schemas.times import to_ms
from hebbtrack.store import labels, log
from hebbtrack.store.counting import census, sums
from hebbtrack.store.counting.census import Span
from hebbtrack.store.counting.sums import Sums
from hebbtrack_workers.counting.layout import Layout, Line, Zone
from hebbtrack_workers.errors import SettingError

router = APIRouter(prefix="/v1/counts", tags=["counts"])

# Over two months of minutes, or ten years of hours.
MAX_BUCKETS = 100_000

Count = LineCount | ZoneCount


class CountQuery(Paging, Period):
    limit: Annotated[int, Field(ge=1, le=MAX_PAGE)] = MAX_PAGE
    camera: Several[str] = Field(default=[])
    line: Names = Field(default=[])
    zone: Names = Field(default=[])
    """With a `line` or a `zone`, only those that are named are counted."""
    label: LabelFilter = Field(default=[])
    """Count only the tracks that have this label now, or had it at their end."""
    bucket: Bucket = Bucket.TOTAL
    tz: ZoneName = "UTC"
    """Whose clocks and calendar the buckets follow. A week begins on Monday."""


class Series(NamedTuple):
    camera: str
    drawn: Line | Zone


@router.get("")
def list_counts(query: Annotated[CountQuery, Query()], service: TheService, layouts: TheLayouts) -> Page[Count]:
    """For the lines and zones as they are drawn now, over all that is stored. Oldest first, with empty buckets too."""
    with service.database.transaction() as connection:
        items, next_cursor = count_page(connection, query, layouts)
        return Page(items=items, next_cursor=next_cursor, as_of_seq=log.last_seq(connection))


def count_page(
    connection: sa.Connection, query: CountQuery, layouts: Mapping[str, Layout]
) -> tuple[list[Count], str | None]:
    """A page, and the cursor of the next: the start of a bucket, and how many of its items were given."""
    series, now_ms = _chosen(query, layouts), to_ms(time.time())
    after_ms, before_ms = _span(connection, query, {one.camera for one in series}, now_ms)
    start_ms, skipped = query.position(2) or (after_ms, 0)
    if not series or not after_ms <= start_ms < before_ms or skipped >= len(series):
        return [], None
    needed = -(-(skipped + query.limit) // len(series))
    edges_ms = list(itertools.islice(_edges_ms(query, (start_ms, before_ms)), needed + 1))
    places = list(itertools.product(range(len(edges_ms) - 1), range(len(series))))[skipped : skipped + query.limit]
    asked = [series[n] for n in sorted({n for _, n in places})]
    summed = _sums(connection, asked, labels.wanted(connection, query.label), edges_ms, now_ms)
    items = [_shown(series[n], edges_ms[at], edges_ms[at + 1], summed[series[n]][at]) for at, n in places]
    at, n = divmod(skipped + len(items), len(series))
    return items, cursor_at(edges_ms[at], n) if edges_ms[at] < before_ms else None


def _chosen(query: CountQuery, layouts: Mapping[str, Layout]) -> list[Series]:
    return [
        Series(camera, drawn)
        for camera, layout in layouts.items()
        if not query.camera or camera in query.camera
        for drawn in layout.shapes
        if not (query.line or query.zone) or drawn.name in (query.line if isinstance(drawn, Line) else query.zone)
    ]


def _span(connection: sa.Connection, query: CountQuery, cameras: set[str], now_ms: int) -> Span:
    """An end that is not given is that of the bucket which holds the first track, or the present."""
    zone, is_total = ZoneInfo(query.tz), query.bucket is Bucket.TOTAL
    after_ms, before_ms = query.span_ms()
    if query.before is None:
        before_ms = (
            now_ms + 1 if is_total else next(itertools.islice(buckets.starts_ms(query.bucket, zone, now_ms), 1, None))
        )
    if query.after is None:
        after_ms = min([now_ms, *(ms for name in cameras if (ms := census.earliest_ms(connection, name)) is not None)])
        after_ms = min(after_ms, before_ms - 1)
        after_ms = max(after_ms if is_total else next(buckets.starts_ms(query.bucket, zone, after_ms)), 0)
    if not is_total and before_ms - after_ms > MAX_BUCKETS * 1000 * buckets.USUAL_S[query.bucket]:
        raise SettingError(
            f"that is over {MAX_BUCKETS:,} buckets: give after and before closer together, or a longer bucket"
        )
    return after_ms, before_ms


def _edges_ms(query: CountQuery, span: Span) -> Iterator[int]:
    """The first and the last bucket are cut to the span."""
    yield span[0]
    if query.bucket is not Bucket.TOTAL:
        later = itertools.islice(buckets.starts_ms(query.bucket, ZoneInfo(query.tz), span[0]), 1, None)
        yield from itertools.takewhile(lambda start_ms: start_ms < span[1], later)
    yield span[1]


def _sums(
    connection: sa.Connection, series: Sequence[Series], kept: labels.Wanted, edges_ms: Sequence[int], now_ms: int
) -> dict[Series, list[Sums]]:
    summed = {}
    for camera, group in itertools.groupby(series, lambda one: one.camera):
        drawn = [one.drawn for one in group]
        for one, record in zip(
            drawn, census.records(connection, camera, drawn, (edges_ms[0], edges_ms[-1]), kept), strict=True
        ):
            summed[Series(camera, one)] = sums.in_buckets(record, np.array(edges_ms), now_ms)
    return summed


def _shown(series: Series, start_ms: int, end_ms: int, summed: Sums) -> Count:
    shared = {"start": start_ms / 1000, "end": end_ms / 1000, "camera": series.camera, **summed._asdict()}
    if isinstance(series.drawn, Line):
        names = {"line": series.drawn.name, "in_name": series.drawn.in_name, "out_name": series.drawn.out_name}
        return LineCount.model_validate(shared | names)
    return ZoneCount.model_validate(shared | {"zone": series.drawn.name})
