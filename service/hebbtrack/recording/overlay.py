"""Lines and zones on the annotated video, with their counts so far."""

from collections.abc import Sequence

import cv2
import numpy as np

from hebbtrack.recording.totals import Totals, times_of, word_for
from hebbtrack_models.arrays import Bytes
from hebbtrack_workers.results import Direction, EventType

FONT = cv2.FONT_HERSHEY_SIMPLEX
LINE_BGR, ZONE_BGR = (60, 220, 255), (255, 220, 120)
ARROW_PX = 22


class Overlay:
    def __init__(self, totals: Totals) -> None:
        stays = EventType.ZONE_ENTERED, EventType.ZONE_EXITED
        lines, zones = totals.layout.lines, totals.layout.zones
        self._lines = [(line, [times_of(totals.crossings(line, way)) for way in Direction]) for line in lines]
        self._zones = [(zone, [times_of(totals.of_zone(zone, kind)) for kind in stays]) for zone in zones]

    def draw(self, image: Bytes, time: float) -> None:
        size, scale = image.shape[1::-1], scale_of(image)
        for zone, (entries, exits) in self._zones:
            corners = np.rint(np.multiply(zone.polygon, size)).astype(np.int32)
            cv2.polylines(image, [corners], True, ZONE_BGR, stroke_px(image), cv2.LINE_AA)
            left, base = corners[corners[:, 1].argmin()].tolist()
            inside = entries.searchsorted(time, side="right") - exits.searchsorted(time)
            draw_label(image, f"{zone.name}: {inside}", left, base, ZONE_BGR)
        for line, times in self._lines:
            ends = np.multiply((line.start, line.end), size)
            across, down = (ends[1] - ends[0]) / np.linalg.norm(ends[1] - ends[0])
            middle = ends.mean(axis=0)
            inwards = ARROW_PX * scale * np.array((down, -across))
            start, end, tail, tip = np.rint([*ends, middle, middle + inwards]).astype(int).tolist()
            cv2.line(image, start, end, LINE_BGR, stroke_px(image), cv2.LINE_AA)
            cv2.arrowedLine(image, tail, tip, LINE_BGR, stroke_px(image), cv2.LINE_AA, tipLength=0.4)
            counts = (one.searchsorted(time, side="right") for one in times)
            words = ", ".join(f"{word_for(line, way)} {count}" for way, count in zip(Direction, counts, strict=True))
            left, base = min(start, end, key=lambda point: point[1])
            draw_label(image, f"{line.name}: {words}", left, base, LINE_BGR)


def scale_of(image: Bytes) -> float:
    return float(max(image.shape[0] / 576, 0.6))


def stroke_px(image: Bytes) -> int:
    return max(round(2 * scale_of(image)), 1)


def draw_label(image: Bytes, text: str, left: int, base: int, colour: Sequence[float]) -> None:
    """Black on `colour`, moved as far as it takes to be inside the picture."""
    size, margin = 0.45 * scale_of(image), stroke_px(image)
    (width, height), _ = cv2.getTextSize(text, FONT, size, 1)
    left, base = max(min(left, image.shape[1] - width - 2 * margin), 0), max(base, height + 2 * margin)
    cv2.rectangle(image, (left, base - height - 2 * margin), (left + width + 2 * margin, base), colour, -1)
    cv2.putText(image, text, (left + margin, base - margin), FONT, size, (0, 0, 0), 1, cv2.LINE_AA)
