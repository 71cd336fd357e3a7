"""The tables with which a run ends. Names are `Text`, or Rich would read brackets and colons in them as markup."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from rich import box
from rich.table import Column, Table
from rich.text import Text

from hebbtrack.recording.totals import Totals, word_for
from hebbtrack_workers.counting.layout import Line, Zone
from hebbtrack_workers.results import Direction, EventType

ZONE_COLUMNS = ("Entered", "Most at once", "Mean stay", "Longest", "Loitered", "Mean speed")


def summary_tables(totals: Totals) -> Iterator[Table]:
    if lines := totals.layout.lines:
        yield _table("Line", ("In", "Out"), [_line_row(totals, line) for line in lines])
    if zones := totals.layout.zones:
        yield _table("Zone", ZONE_COLUMNS, [_zone_row(totals, zone) for zone in zones])


def _line_row(totals: Totals, line: Line) -> list[str]:
    row = [line.name]
    for direction in Direction:
        count, word = len(totals.crossings(line, direction)), word_for(line, direction)
        row.append(str(count) if word == direction else f"{word}: {count}")
    return row


def _zone_row(totals: Totals, zone: Zone) -> list[str]:
    exits = totals.of_zone(zone, EventType.ZONE_EXITED)
    dwells_s = [event.dwell_s for event in exits if event.dwell_s is not None]
    speeds = [event.speed for event in exits if event.speed is not None]
    return [
        zone.name,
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
