"""What happened on a line or in a zone, in one bucket of time."""

from enum import StrEnum
from typing import Annotated

from pydantic import Field

from hebbtrack.schemas.base import OMITTED_IF_NONE, Duration, Metres, Output
from hebbtrack.schemas.times import Time


class Bucket(StrEnum):
    MINUTE = "minute"
    QUARTER = "15min"
    HOUR = "hour"
    DAY = "day"
    WEEK = "week"
    MONTH = "month"
    TOTAL = "total"


class Count(Output):
    start: Time
    end: Time
    """The bucket runs up to this time, and does not include it."""
    camera: str


class LineCount(Count, serialize_by_alias=True, validate_by_name=True):
    line: str
    inward: int = Field(alias="in")
    outward: int = Field(alias="out")
    in_name: Annotated[str | None, OMITTED_IF_NONE] = None
    out_name: Annotated[str | None, OMITTED_IF_NONE] = None
    """Your own words for the two directions, if the line has any."""


class ZoneCount(Count):
    zone: str
    entered: int
    exited: int
    loitering: int
    mean_dwell_s: Duration | None
    max_dwell_s: Duration | None
    """Of the stays that ended in the bucket. Null if none did."""
    peak_occupancy: int
    """The most who were in the zone at once."""
    mean_speed: Metres | None
    """Of the same stays, in metres a second. Null without a calibration."""
