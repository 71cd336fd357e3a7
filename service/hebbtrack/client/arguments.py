"""The types of what the routes take. The service checks the values."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, TypedDict
from zoneinfo import ZoneInfo

from pydantic import BaseModel, SecretStr

Names = str | Iterable[str] | None
"""One, several, or None for all."""
Moment = datetime | float | str | None
"""A `datetime` with a zone, Unix seconds or RFC 3339."""
Setting = Mapping[str, Any] | BaseModel
"""As it is written in JSON, or as a camera shows it."""


class Login(TypedDict, total=False):
    username: str | None
    password: str | SecretStr | None


class CameraFields(Login, total=False):
    name: str | None
    enabled: bool
    max_fps: float | None
    classifier: str | None
    htm_core: bool | None
    remember_s: float | None
    labels: Sequence[str] | None
    masks: Sequence[Sequence[Sequence[float]]] | None
    lines: Sequence[Setting] | None
    zones: Sequence[Setting] | None
    calibration: Setting | Sequence[Setting] | None


class CameraChange(CameraFields, total=False):
    url: str


class Period(TypedDict, total=False):
    after: Moment
    before: Moment


class HeatFilter(Period, total=False):
    label: Names


class Where(HeatFilter, total=False):
    camera: Names
    line: Names
    zone: Names


class CountFilter(Where, total=False):
    bucket: Literal["minute", "15min", "hour", "day", "week", "month", "total"]
    tz: str | ZoneInfo


class VisitFilter(Where, total=False):
    state: Names
    min_duration: float | None


class TrackFilter(VisitFilter, total=False):
    identity: str | None


class IdentityFilter(VisitFilter, total=False):
    min_visits: int | None


class ExportFilter(TrackFilter, CountFilter, total=False):
    track: str | None
    since: int | None
    type: Names
