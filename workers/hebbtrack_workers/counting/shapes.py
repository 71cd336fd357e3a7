"""A layout in the form that the rule takes."""

from hebbtrack_models.crossings import Shapes
from hebbtrack_workers.counting.layout import Layout


def shapes_of(layout: Layout) -> Shapes:
    """An event's `shape` is a place in `layout.shapes`: the lines, and then the zones."""
    outlines = [(line.start, line.end) for line in layout.lines] + [zone.polygon for zone in layout.zones]
    return Shapes.of(outlines, [None] * len(layout.lines) + [zone.loitering_s for zone in layout.zones])
