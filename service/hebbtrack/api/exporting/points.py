"""Paths as text. A month has tens of millions of points, so each line is one `%` over columns that numpy prepared."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hebbtrack.api.exporting.cells import csv_lines
from hebbtrack.api.exporting.lists import track_pages
from hebbtrack.recording import mot
from hebbtrack.store import paths, runs
from hebbtrack.store.counting.figures import FOREVER_MS
from hebbtrack.store.database import Database
from hebbtrack.store.filters import TrackFilter
from hebbtrack.store.packing import BOX, BOX_SCALE, FRAME, NOWHERE_MM, OCCLUDED, TIME_MS, WORLD_MM, Rows
from hebbtrack.store.tracks import StoredTrack
from hebbtrack_workers.errors import SettingError

POINT_COLUMNS = (
    "track",
    "camera",
    "label",
    "time",
    "frame",
    "x",
    "y",
    "width",
    "height",
    "occluded",
    "world_x",
    "world_y",
)
# They are read in one snapshot, and sent as one piece of some hundreds of kilobytes.
PAGE_POINTS = 4096


class Part(NamedTuple):
    """Of a path."""

    track: StoredTrack
    rows: Rows


class _Style(NamedTuple):
    point: str
    world: str
    no_world: str


_CSV = _Style("%sZ,%d,%.4f,%.4f,%.4f,%.4f,%s%s\r\n", ",%.3f,%.3f", ",,")
_JSON = _Style(
    '"time":"%sZ","frame":%d,"box":{"x":%.4f,"y":%.4f,"width":%.4f,"height":%.4f},"occluded":%s%s}\n',
    ',"world":{"x":%.3f,"y":%.3f}',
    "",
)


def part_pages(database: Database, pages: Iterable[Sequence[StoredTrack]]) -> Iterator[list[Part]]:
    """The paths of those tracks, in their order. That of one who is erased meanwhile stops there."""
    for page in pages:
        waiting, after_ms = list(reversed(page)), -1
        while waiting:
            parts, points = [], 0
            with database.transaction() as connection:
                while waiting and points < PAGE_POINTS:
                    rows, is_last = paths.stretch_after(connection, waiting[-1].number, after_ms, PAGE_POINTS)
                    parts.append(Part(waiting.pop() if is_last else waiting[-1], rows))
                    points, after_ms = points + len(rows), -1 if is_last else int(rows[-1, TIME_MS])
            yield parts


def point_text(parts: Sequence[Part], *, as_csv: bool) -> str:
    return "".join(_points(part, as_csv=as_csv) for part in parts)


def mot_of_track(database: Database, track: StoredTrack) -> Iterator[str]:
    with database.transaction() as connection:
        run = _known(runs.at(connection, track.camera, track.started_ms))
    return ("".join(_mot(part, run, 0) for part in parts) for parts in part_pages(database, [[track]]))


def mot_of_camera(database: Database, camera: str, wanted: TrackFilter) -> Iterator[str]:
    """Run by run, since each has its own size of picture, and may number its frames from 1 again."""
    with database.transaction() as connection:
        run = runs.at(connection, camera, wanted.after_ms or 0)
    last_frame, first_ms, before_ms = 0, 0, FOREVER_MS if wanted.before_ms is None else wanted.before_ms
    while first_ms <= before_ms:
        with database.transaction() as connection:
            following = run and runs.after(connection, camera, run)
        last_ms = min(following.since_ms - 1 if following else FOREVER_MS, before_ms)
        its = replace(wanted, cameras=(camera,), after_ms=max(wanted.after_ms or 0, first_ms), before_ms=last_ms)
        pages = ([one for one in page if one.started_ms >= first_ms] for page in track_pages(database, its))
        offset = last_frame
        for parts in part_pages(database, pages):
            last_frame = max(last_frame, *(offset + int(part.rows[:, FRAME].max(initial=0)) for part in parts))
            yield "".join(_mot(part, _known(run), offset) for part in parts)
        if following is None:
            return
        run, first_ms = following, following.since_ms


def _points(part: Part, *, as_csv: bool) -> str:
    track, rows = part
    if as_csv:
        style, whose = _CSV, csv_lines([(track.id, track.camera, track.label)]).removesuffix("\r\n") + ","
    else:
        shared = {"track": track.id, "camera": track.camera, "label": track.label}
        style, whose = _JSON, json.dumps(shared, separators=(",", ":")).removesuffix("}") + ","
    times = np.datetime_as_string(rows[:, TIME_MS].astype("datetime64[ms]")).tolist()
    hidden = ["true" if flag else "false" for flag in rows[:, OCCLUDED].tolist()]
    worlds = [
        style.no_world if NOWHERE_MM in (x_mm, y_mm) else style.world % (x_mm / 1000, y_mm / 1000)
        for x_mm, y_mm in rows[:, WORLD_MM].tolist()
    ]
    columns = times, rows[:, FRAME].tolist(), *(rows[:, BOX].T / BOX_SCALE).tolist(), hidden, worlds
    return "".join([whose + style.point % point for point in zip(*columns, strict=True)])


def _mot(part: Part, run: runs.Run, offset: int) -> str:
    pixels = part.rows[:, BOX] / BOX_SCALE * (run.width, run.height, run.width, run.height)
    table = np.column_stack([part.rows[:, FRAME] + offset, np.full(len(pixels), part.track.number), pixels])
    return mot.FORMAT * len(table) % tuple(table.ravel().tolist())


def _known(run: runs.Run | None) -> runs.Run:
    if run is None:
        raise SettingError(
            "the size of this camera's pictures was never stored, so its boxes cannot be given in pixels"
        )
    return run
