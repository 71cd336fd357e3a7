"""The tables with which a run ends. Names are `Text`, or Rich would read brackets and colons in them as markup."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import TypeVar

from rich import box
from rich.table import Column, Table
from rich.text import Text

from hebbtrack.recording.totals import Totals, word_for
from hebbtrack_workers.counting.layout import Line, Zone
from hebbtrack_workers.results import Direction, EventType

ZONE_COLUMNS = ("Entered", "Most at once", "Mean stay", "Longest", "Loitered", "Mean speed")
NO_LABEL = "(no label)"

Shape = TypeVar("Shape", Line, Zone)


def summary_tables(totals: Totals) -> Iterator[Table]:
    parts = {label or NO_LABEL: part for label, part in totals.by_label().items()}
    if parts:
        yield _table("Label", ("Tracks",), [(label, str(len(part.labels))) for label, part in parts.items()])
    if lines := totals.layout.lines:
        yield _table("Line", ("In", "Out"), [row for line in lines for row in _rows(_line_cells, line, totals, parts)])
    if zones := totals.layout.zones:
        yield _table("Zone", ZONE_COLUMNS, [row for zone in zones for row in _rows(_zone_cells, zone, totals, parts)])


def _rows(
    cells: Callable[[Totals, Shape], list[str]], shape: Shape, totals: Totals, parts: Mapping[str, Totals]
) -> Iterator[list[str]]:
    """That of all tracks, and one for each label that has anything on `shape`."""
    yield [shape.name, *cells(totals, shape)]
    nothing = cells(Totals(totals.layout), shape)
    for label, part in parts.items():
        own: list[str] = cells(part, shape)
        if own != nothing:
            yield [f"  {label}", *own]


def _line_cells(totals: Totals, line: Line) -> list[str]:
    row = []
    for direction in Direction:
        count, word = len(totals.crossings(line, direction)), word_for(line, direction)
        row.append(str(count) if word == direction else f"{word}: {count}")
    return row


def _zone_cells(totals: Totals, zone: Zone) -> list[str]:
    exits = totals.of_zone(zone, EventType.ZONE_EXITED)
    dwells_s = [event.dwell_s for event in exits if event.dwell_s is not None]
    speeds = [event.speed for event in exits if event.speed is not None]
    return [
        str(len(totals.of_zone(zone, EventType.ZONE_ENTERED))),
        str(totals.peak_occupancy(zone)),
        f"{fmean(dwells_s):.1f} s" if dwells_s else "",
        f"{max(dwells_s):.1f} s" if dwells_s else "",
        str(len(totals.of_zone(zone, EventType.ZONE_LOITERING))) if zone.loitering_s else "",
        f"{fmean(speeds):.2f} m/s" if speeds else "",
    ]


def _table(kind: str, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> Table:
    """A column with nothing in it is left out."""
    columns = [Column(kind, overflow="fold"), *(Column(one, justify="right", overflow="fold") for one in headings)]
    used = [place for place in range(len(columns)) if any(row[place] for row in rows)]
    table = Table(*(columns[place] for place in used), box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(row[place]) for place in used))
    return table
