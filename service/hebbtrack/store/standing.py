"""The line and zone events of a track that have not been retracted."""

import json
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from hebbtrack.schemas.times import parse_time, to_ms
from hebbtrack.store import mentions
from hebbtrack_workers.results import Box, Direction, Event, EventType

_ZONE_TYPES = (EventType.ZONE_ENTERED, EventType.ZONE_LOITERING, EventType.ZONE_EXITED)
_KEYED = frozenset({EventType.LINE_CROSSED, EventType.EVENT_RETRACTED, *_ZONE_TYPES})
_REPEATED = ("key", "line", "direction_name", "zone", "dwell_s", "speed")

Logged = dict[str, Any]


def target_of(connection: sa.Connection, retraction: Event) -> int | None:
    """The `seq` of the event that it undoes, unless that was lost in a gap of the log, or has expired."""
    for entry in sorted(mentions.entries_naming(connection, [retraction.track or ""]), reverse=True):
        if entry.type == retraction.undoes and json.loads(entry.json)["key"] == retraction.key:
            return entry.seq
    return None


def of_track(connection: sa.Connection, track: str, newest: int = -1) -> list[Logged]:
    """Oldest first. With `newest`, only so many of the track's events are looked at."""
    standing: dict[str, Logged] = {}
    for entry in sorted(mentions.entries_naming(connection, [track], newest)):
        if entry.type not in _KEYED or (event := json.loads(entry.json))["track"] != track:
            continue
        if entry.type == EventType.EVENT_RETRACTED:
            standing.pop(event["key"], None)
        else:
            standing[event["key"]] = event
    return list(standing.values())


def closing(told: list[Logged], identity: str, last_ms: int) -> Iterator[Event]:
    """What a track's camera would have said, had it seen the path end at `last_ms`.

    Events are told from live boxes, which run ahead of the path. What the path never came to is taken back, and then
    the track leaves the zones that it is in.
    """
    kept = [event for event in told if to_ms(parse_time(event["time"])) <= last_ms]
    for event in reversed(told):
        if event not in kept:
            yield _retraction(event, identity)
    entries: dict[str, Logged] = {}
    for event in kept:
        if event["type"] == EventType.ZONE_ENTERED:
            entries[event["zone"]] = event
        elif event["type"] == EventType.ZONE_EXITED:
            entries.pop(event["zone"], None)
    for zone, entry in entries.items():
        ids, dwell_s = (entry["camera"], entry["track"], identity), last_ms / 1000 - parse_time(entry["time"])
        yield Event(EventType.ZONE_EXITED, last_ms / 1000, *ids, zone=zone, dwell_s=dwell_s, key=f"{entry['key']}-end")


def _retraction(event: Logged, identity: str) -> Event:
    return Event(
        EventType.EVENT_RETRACTED,
        parse_time(event["time"]),
        event["camera"],
        event["track"],
        identity,
        Box(**event["box"]) if "box" in event else None,
        direction=Direction(event["direction"]) if "direction" in event else None,
        undoes=EventType(event["type"]),
        target=event["seq"],
        **{field: event.get(field) for field in _REPEATED},
    )
