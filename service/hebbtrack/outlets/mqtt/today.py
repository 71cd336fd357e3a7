"""Each line's crossings since midnight, from the store's own counts."""

import asyncio
import json
import time
from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from hebbtrack.schemas.times import format_time, to_ms
from hebbtrack.service import Service
from hebbtrack.store.counting import census, sums
from hebbtrack.store.counting.figures import HOUR_MS
from hebbtrack_workers.counting.layout import Line

# Counting again takes this much at a go, and then rests, so that it has a twentieth of a core however busy the site.
TURN_S, REST_FOR_WORK = 0.025, 19
# The first count loads kernels, which says nothing of the next.
LONGEST_REST_S = 5.0
# To the end of any day, even one on which the clocks go back.
SPAN_MS = 26 * HOUR_MS


class _Question(NamedTuple):
    camera: str
    lines: tuple[Line, ...]
    since_s: float


class _Answer(NamedTuple):
    commits: int
    """How many the store had made. While it makes no more, the answer stands."""
    payloads: dict[str, str]
    cpu_s: float


class Today:
    def __init__(self, service: Service, zone: ZoneInfo | None) -> None:
        self._service = service
        self._zone = zone
        self._answers: dict[_Question, _Answer] = {}
        self._rested_s = 0.0

    async def counts(self, lines: Mapping[str, tuple[Line, ...]]) -> dict[str, dict[str, str]]:
        """As JSON, by camera and by the line's name."""
        since_s, known = midnight_s(time.time(), self._zone), self._answers
        if time.monotonic() >= self._rested_s:
            await self._count_again()
        questions = [_Question(camera, drawn, since_s) for camera, drawn in lines.items() if drawn]
        self._answers = {asked: known.get(asked) or await asyncio.to_thread(self._count, asked) for asked in questions}
        return {camera: {} for camera in lines} | {asked.camera: self._answers[asked].payloads for asked in questions}

    async def _count_again(self) -> None:
        """The oldest answers first."""
        spent_s = 0.0
        for asked, old in sorted(self._answers.items(), key=lambda pair: pair[1].commits):
            if spent_s < TURN_S and old.commits < self._service.writer.commits:
                self._answers[asked] = await asyncio.to_thread(self._count, asked)
                spent_s += self._answers[asked].cpu_s
        self._rested_s = time.monotonic() + min(REST_FOR_WORK * spent_s, LONGEST_REST_S)

    def _count(self, asked: _Question) -> _Answer:
        began_s, commits = time.thread_time(), self._service.writer.commits
        payloads = {
            line.name: json.dumps({"in": inward, "out": outward, "since": format_time(asked.since_s)})
            for line, (inward, outward) in zip(asked.lines, self._crossings(asked), strict=True)
        }
        return _Answer(commits, payloads, time.thread_time() - began_s)

    def _crossings(self, asked: _Question) -> list[tuple[int | None, int | None]]:
        """None for a new line while the store is still going through the day's paths. The others do not wait."""
        span, now_ms = (to_ms(asked.since_s), to_ms(asked.since_s) + SPAN_MS), to_ms(time.time())
        try:
            with self._service.database.transaction() as connection:
                records = list(census.records(connection, asked.camera, asked.lines, span))
        except census.UnfinishedError:
            if len(asked.lines) == 1:
                return [(None, None)]
            return [pair for line in asked.lines for pair in self._crossings(asked._replace(lines=(line,)))]
        return [(day.inward, day.outward) for one in records for day in sums.in_buckets(one, np.array(span), now_ms)]


def midnight_s(now_s: float, zone: ZoneInfo | None) -> float:
    """When the day of `now_s` began in `zone`, or without one, on this machine."""
    return datetime.combine(datetime.fromtimestamp(now_s, zone).date(), datetime.min.time(), zone).timestamp()
