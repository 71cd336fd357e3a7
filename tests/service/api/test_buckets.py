import itertools
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from hebbtrack.api.buckets import starts_ms
from hebbtrack.schemas.counts import Bucket
from hebbtrack.schemas.times import format_time, parse_time, to_ms


@pytest.mark.parametrize(
    ("bucket", "zone", "time", "start", "hours"),
    [
        ("day", "Europe/Berlin", "2026-03-28T12:00:00Z", "2026-03-27T23:00", [24, 23, 24]),
        ("day", "Europe/Berlin", "2026-10-25T22:59:59Z", "2026-10-24T22:00", [25, 24]),
        ("hour", "Europe/Berlin", "2026-10-25T00:30:00Z", "2026-10-25T00:00", [1, 1, 1]),
        ("hour", "Asia/Kolkata", "2026-05-01T12:00:00Z", "2026-05-01T11:30", [1]),
        ("hour", "Asia/Kathmandu", "2026-05-01T12:15:00Z", "2026-05-01T12:15", [1]),
        ("hour", "Australia/Lord_Howe", "2026-10-03T15:00:00Z", "2026-10-03T14:30", [1, 0.5, 1]),
        ("day", "America/Santiago", "2026-09-06T12:00:00Z", "2026-09-06T04:00", [23, 24]),  # no midnight
        ("day", "America/Havana", "2026-11-01T05:30:00Z", "2026-11-01T04:00", [25, 24]),  # two midnights
        ("day", "Pacific/Apia", "2011-12-29T12:00:00Z", "2011-12-29T10:00", [24, 24]),  # no 30 December
        ("week", "America/New_York", "2026-03-09T03:00:00Z", "2026-03-02T05:00", [167, 168]),
        ("month", "UTC", "2027-12-31T23:59:59Z", "2027-12-01T00:00", [744, 744, 696]),
        ("15min", "UTC", "1970-01-01T00:00:00Z", "1970-01-01T00:00", [0.25]),
    ],
)
def test_buckets_follow_the_zones_clocks_and_calendar(bucket, zone, time, start, hours):
    starts = list(itertools.islice(starts_ms(Bucket(bucket), ZoneInfo(zone), to_ms(parse_time(time))), len(hours) + 1))
    assert format_time(starts[0] / 1000) == f"{start}:00.000Z"
    assert [(later - earlier) / 3_600_000 for earlier, later in itertools.pairwise(starts)] == hours


@pytest.mark.parametrize("name", ["Europe/Berlin", "America/Santiago", "America/St_Johns", "Australia/Lord_Howe"])
def test_every_day_of_a_year_is_one_bucket_of_whole_hours(name):
    zone, new_year_ms = ZoneInfo(name), to_ms(parse_time("2026-01-01T00:00:00Z"))
    days = list(itertools.islice(starts_ms(Bucket.DAY, zone, new_year_ms), 366))
    hours = set(itertools.islice(starts_ms(Bucket.HOUR, zone, days[0]), 366 * 24))
    for start_ms, end_ms in itertools.pairwise(days):
        first, last, following = (
            datetime.fromtimestamp(ms / 1000, zone).date() for ms in (start_ms, end_ms - 1, end_ms)
        )
        assert first == last < following
        assert start_ms in hours
