"""Buckets of time, by the clocks and the calendar of a time zone."""

import itertools
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from functools import cache
from typing import Annotated
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator

from hebbtrack.schemas.counts import Bucket

DAY_S = 86_400
USUAL_S = {
    Bucket.MINUTE: 60,
    Bucket.QUARTER: 900,
    Bucket.HOUR: 3600,
    Bucket.DAY: DAY_S,
    Bucket.WEEK: 7 * DAY_S,
    Bucket.MONTH: 31 * DAY_S,
}


@cache
def _zone_names() -> frozenset[str]:
    return frozenset(available_timezones())


def _known(name: str) -> str:
    """`ZoneInfo` takes a name for the path of a file, so it is given none that is not listed."""
    name = name.replace(" ", "+")  # as a query string leaves an unescaped Etc/GMT+5
    if name not in _zone_names():
        raise ValueError("must be the name of a time zone, such as Europe/Berlin or UTC")
    return name


ZoneName = Annotated[str, AfterValidator(_known)]


def starts_ms(bucket: Bucket, zone: ZoneInfo, time_ms: int) -> Iterator[int]:
    """Of the bucket that holds `time_ms`, and of all that follow it. `bucket` is not `TOTAL`."""
    usual_s = USUAL_S[bucket]
    earlier_s = time_ms // 1000 - 3 * usual_s
    starts_s = _by_the_clock(usual_s, zone, earlier_s) if usual_s < DAY_S else _by_the_calendar(bucket, zone, earlier_s)
    for start_s, end_s in itertools.pairwise(starts_s):
        if end_s * 1000 > time_ms and start_s < end_s:  # a zone that changed sides of the date line skipped a day
            yield start_s * 1000


def _by_the_clock(size_s: int, zone: ZoneInfo, time_s: int) -> Iterator[int]:
    """An hour that the clocks repeat is two buckets, and one that they skip is none."""
    while True:
        offset = datetime.fromtimestamp(time_s, zone).utcoffset() or timedelta()
        time_s += size_s - (time_s + int(offset.total_seconds())) % size_s
        yield time_s


def _by_the_calendar(bucket: Bucket, zone: ZoneInfo, time_s: int) -> Iterator[int]:
    """Where the clocks skip midnight, Python gives the moment at which they do; where they repeat it, the first."""
    day = datetime.fromtimestamp(time_s, zone).date()
    while True:
        day = _next_first_day(bucket, day)
        yield int(datetime.combine(day, time(), zone).timestamp())


def _next_first_day(bucket: Bucket, day: date) -> date:
    if bucket is Bucket.MONTH:
        return date(day.year + day.month // 12, day.month % 12 + 1, 1)
    return day + timedelta(7 - day.weekday() if bucket is Bucket.WEEK else 1)
