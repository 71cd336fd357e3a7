"""Every route of the service, once for both clients."""

from functools import partial
from http import HTTPStatus
from typing import Any, Generic, Literal, TypeVar, Unpack
from weakref import WeakSet

import httpx

from hebbtrack.client.arguments import (
    CameraChange,
    CameraFields,
    CountFilter,
    ExportFilter,
    HeatFilter,
    IdentityFilter,
    Login,
    Names,
    TrackFilter,
)
from hebbtrack.client.binding import Downloaded, Followed, Paged, Single
from hebbtrack.client.calls import Call, Request, content, record, segment
from hebbtrack.client.endpoint import Authority, Endpoint
from hebbtrack.client.following import Follower
from hebbtrack.client.paging import Pager
from hebbtrack.client.patience import Patience
from hebbtrack.client.reading import parse, read
from hebbtrack.schemas.cameras import Camera, Preview
from hebbtrack.schemas.counts import LineCount, ZoneCount
from hebbtrack.schemas.events import Event
from hebbtrack.schemas.identities import Identity, IdentityInFull
from hebbtrack.schemas.probe import ProbeResult
from hebbtrack.schemas.stream import Frame
from hebbtrack.schemas.tracks import PathPoint, Track

Http = TypeVar("Http", httpx.Client, httpx.AsyncClient)
Open = TypeVar("Open")

# One frame a day. Asking for every type but frames would leave out the types that only a newer service knows.
HARDLY_ANY_FPS = 1 / 86_400


class Routes(Generic[Http, Open]):
    _http_type: type[Http]

    def __init__(
        self, url: str, token: str, *, ca: Authority = None, timeout_s: float = 30.0, patience_s: float = 10.0
    ) -> None:
        """`ca` is the PEM file of a private certificate authority, or an `SSLContext`.

        `timeout_s` is the longest wait for an answer. While the service is away or busy, a read and a stream's first
        connection are tried again for `patience_s`.
        """
        self._endpoint = Endpoint(url, token, ca, timeout_s)
        self._patience_s = patience_s
        self._http: Http = self._http_type(**self._endpoint.http_options())
        self._streams: WeakSet[Open] = WeakSet()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self._endpoint.url)!r})"

    def _patience(self, request: Request) -> Patience:
        """A change is sent once: it may have been made though its answer was lost."""
        return Patience(self._endpoint.url, self._patience_s if request.method == "GET" else 0)

    @Followed
    def events(
        self, *, since: int | None = None, log_id: str | None = None, camera: Names = None, type: Names = None
    ) -> Follower[Event]:
        """The events after `since`, or from now on, with no gap or repeat across outages. Raises `LogError`."""
        query = {"camera": camera, "type": type, "max_fps": HARDLY_ANY_FPS}
        return Follower(self._endpoint, self._patience_s, (Event,), query, since, log_id)

    @Followed
    def frames(self, *, camera: Names = None, max_fps: float | None = None) -> Follower[Frame]:
        """The tracks of each analysed picture, live. Those of an outage are not replayed."""
        query = {"camera": camera, "type": "frame", "max_fps": max_fps}
        return Follower(self._endpoint, self._patience_s, (Frame,), query)

    @Followed
    def messages(
        self,
        *,
        since: int | None = None,
        log_id: str | None = None,
        camera: Names = None,
        type: Names = None,
        max_fps: float | None = None,
    ) -> Follower[Event | Frame]:
        """`events` and `frames` on one connection, in order. A `type` filter keeps frames if it lists `frame`."""
        query = {"camera": camera, "type": type, "max_fps": max_fps}
        return Follower(self._endpoint, self._patience_s, (Event, Frame), query, since, log_id)

    @Paged
    def log(
        self, *, since: int | None = None, camera: Names = None, type: Names = None, limit: int | None = None
    ) -> Pager[Event]:
        """The stored events after `since`, or all that are kept, oldest first. Unlike `events`, it ends."""
        return Pager("v1/events", {"since": since, "camera": camera, "type": type}, partial(read, Event), limit)

    @Paged
    def cameras(self) -> Pager[Camera]:
        return Pager("v1/cameras", {}, partial(read, Camera))

    @Single
    def camera(self, id: str) -> Call[Camera]:
        return Call(Request(f"v1/cameras/{segment(id)}"), record(Camera))

    @Single
    def add_camera(self, id: str, url: str, **fields: Unpack[CameraFields]) -> Call[Camera]:
        """Succeeds even if the camera is down: its `state` and `error` tell how connecting goes."""
        return Call(Request("v1/cameras", method="POST", body={"id": id, "url": url, **fields}), record(Camera))

    @Single
    def change_camera(self, id: str, **fields: Unpack[CameraChange]) -> Call[Camera]:
        """A field that is left out stays as it is, and None clears it."""
        return Call(Request(f"v1/cameras/{segment(id)}", method="PATCH", body=fields), record(Camera))

    @Single
    def remove_camera(self, id: str) -> Call[None]:
        """Its tracks and events stay."""
        return Call(Request(f"v1/cameras/{segment(id)}", method="DELETE"), _nothing)

    @Single
    def probe(self, url: str | None = None, *, camera: str | None = None, **login: Unpack[Login]) -> Call[ProbeResult]:
        """Has the service try a URL, or one of its cameras. If that does not work, the result's `error` says why."""
        given = {key: value for key, value in {"url": url, "camera": camera}.items() if value is not None}
        return Call(Request("v1/probe", method="POST", body={**given, **login}), record(ProbeResult))

    @Single
    def snapshot(self, camera: str, *, width: int | None = None, foreground: bool = False) -> Call[bytes]:
        """The newest analysed picture, as a JPEG."""
        query = {"width": width, "foreground": foreground}
        return Call(Request(f"v1/cameras/{segment(camera)}/snapshot.jpg", query), content)

    @Single
    def preview(self, camera: str, *, width: int | None = None, foreground: bool = False) -> Call[Preview]:
        """A snapshot, with the tracks of that very picture."""
        query = {"width": width, "foreground": foreground}
        return Call(Request(f"v1/cameras/{segment(camera)}/preview", query), record(Preview))

    @Paged
    def tracks(self, *, limit: int | None = None, **filters: Unpack[TrackFilter]) -> Pager[Track]:
        """Newest start first."""
        return Pager("v1/tracks", filters, partial(read, Track), limit)

    @Single
    def track(self, id: str) -> Call[Track]:
        return Call(Request(f"v1/tracks/{segment(id)}"), record(Track))

    @Paged
    def path(self, track: str) -> Pager[PathPoint]:
        """Oldest point first."""
        return Pager(f"v1/tracks/{segment(track)}/path", {}, partial(read, PathPoint))

    @Single
    def thumbnail(self, track: str) -> Call[bytes]:
        """The best view of the target so far, as a JPEG."""
        return Call(Request(f"v1/tracks/{segment(track)}/thumbnail.jpg"), content)

    @Paged
    def identities(self, *, limit: int | None = None, **filters: Unpack[IdentityFilter]) -> Pager[Identity]:
        """Those with a visit that passes the filters, newest first."""
        return Pager("v1/identities", filters, partial(read, Identity), limit)

    @Single
    def identity(self, id: str) -> Call[IdentityInFull]:
        return Call(Request(f"v1/identities/{segment(id)}"), record(IdentityInFull))

    @Single
    def erase(self, identity: str) -> Call[bool]:
        """Erases that person. False means that their bytes stay in the files until a running backup is over."""
        return Call(Request(f"v1/identities/{segment(identity)}", method="DELETE"), _is_done)

    @Paged
    def counts(self, **filters: Unpack[CountFilter]) -> Pager[LineCount | ZoneCount]:
        """One for each line or zone in each bucket of time, oldest first."""
        return Pager("v1/counts", filters, _count)

    @Single
    def heatmap(
        self, camera: str | None = None, *, width: int | None = None, **filters: Unpack[HeatFilter]
    ) -> Call[bytes]:
        """A PNG to lay over the camera's picture. `camera` may be left out if there is only one."""
        return Call(Request("v1/heatmap.png", {"camera": camera, "width": width, **filters}), content)

    @Downloaded
    def export(
        self,
        what: Literal["tracks", "paths", "events", "counts"] = "tracks",
        format: Literal["csv", "jsonl", "mot"] = "csv",
        **filters: Unpack[ExportFilter],
    ) -> Request:
        """The bytes of a file, in pieces as they come. One that breaks off raises `UnreachableError`."""
        return Request("v1/export", {"what": what, "format": format, **filters})

    @Single
    def is_read_only(self) -> Call[bool]:
        """Whether the token is the one that can change nothing."""
        return Call(Request("v1/token"), lambda response: bool(parse(content(response))["read_only"]))

    @Single
    def is_ready(self) -> Call[bool]:
        """Whether the kernels are compiled and the store takes writes. Any token will do."""
        return Call(Request("readyz"), _is_ready)

    @Single
    def metrics(self) -> Call[str]:
        """In the text format of Prometheus."""
        return Call(Request("metrics"), lambda response: content(response).decode())


def _count(fields: dict[str, Any]) -> LineCount | ZoneCount:
    return read(LineCount, fields) if "line" in fields else read(ZoneCount, fields)


def _nothing(response: httpx.Response) -> None:
    content(response)


def _is_done(response: httpx.Response) -> bool:
    content(response)
    return response.status_code != HTTPStatus.ACCEPTED


def _is_ready(response: httpx.Response) -> bool:
    return response.status_code != HTTPStatus.SERVICE_UNAVAILABLE and _is_done(response)
