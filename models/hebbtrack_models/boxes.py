"""A detector's boxes, made ready for the tracker: in working pixels, without doubles, and with comparable scores.

Detectors mean different things by a score: one gives real people 0.99 and phantoms 0.8, another gives real people 0.8.
So a box's *sureness* falls from 1 as its log-odds fall short of the best that this detector has lately shown.
"""

import math

import numpy as np

from hebbtrack_models.arrays import Doubles, Record, Records, kernel
from hebbtrack_models.perspective import LEAST_HEIGHT_PX
from hebbtrack_models.windows import PERSON_ASPECT, shared_area

LEAST_BEST, MOST_BEST = 2.2, 7.0  # log-odds: of 0.9, which any detector reaches, and of 0.999
MODESTY = 0.25  # a detector that is seldom sure is right at lower scores
BEST_MEMORY_S = 3600.0
LEAST_SCORE = 0.25
DOUBLE_SHARE = 0.65  # of two boxes' union: they are of one thing
INNER_SHARE, INNER_LEAD = 0.85, 0.3  # and so is a box that lies this much within one that is so much surer
UPRIGHT_ASPECT = 0.65
EDGE_PX = 2.0

BOX = np.dtype(
    [
        ("x", "f8"),
        ("y", "f8"),
        ("width", "f8"),
        ("height", "f8"),
        ("sureness", "f8"),  # at most 1
        ("index", "i8"),  # among those that the detector gave
        ("slot", "i8"),  # of the track that it is known to show, or NOBODY
    ],
    align=True,
)


class Gauge:
    def __init__(self) -> None:
        self.best = LEAST_BEST

    def boxes(self, corners: Doubles, scores: Doubles, shape: tuple[int, int], elapsed_s: float) -> Records:
        """`corners` are in fractions of the frame. The surest come first."""
        odds = np.log(np.maximum(scores, 1e-3) / np.maximum(1 - scores, 1e-6))
        faded = self.best * math.exp(-elapsed_s / BEST_MEMORY_S)
        self.best = min(float(odds.max(initial=max(faded, LEAST_BEST))), MOST_BEST)
        order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= LEAST_SCORE)]
        boxes, pixels = np.zeros(len(order), BOX), np.clip(corners[order], 0, 1) * (2 * shape[::-1])
        boxes["index"], boxes["sureness"], boxes["slot"] = (
            order,
            np.minimum(1 - (self.best - odds[order]) / _span(self.best), 1),
            -1,
        )
        return boxes[: _sift(pixels, boxes, shape[1])]


@kernel
def _span(best: float) -> float:
    """The log-odds between a sureness of 1 and one of 0. The latter is a score of a half for the boldest detector."""
    return best + (MOST_BEST - best) * MODESTY


@kernel
def odds_of(sureness: float, best: float) -> float:
    return best - (1 - sureness) * _span(best)


@kernel
def is_upright(box: Record) -> bool:
    return bool(box.width < UPRIGHT_ASPECT * box.height)


@kernel
def _sift(corners: Doubles, boxes: Records, columns: int) -> int:
    """Place the `boxes`, and move those that are worth keeping to the front. Returns how many they are."""
    count = 0
    for i, box in enumerate(boxes):
        left, top, right, bottom = corners[i, 0], corners[i, 1], corners[i, 2], corners[i, 3]
        if bottom - top < LEAST_HEIGHT_PX or right - left < 1:
            continue
        lacking = max(PERSON_ASPECT * (bottom - top) - (right - left), 0.0)  # of someone who is partly out of view
        left, right = left - lacking * (left < EDGE_PX), right + lacking * (right > columns - EDGE_PX)
        box.x, box.y, box.width, box.height = (left + right) / 2, (top + bottom) / 2, right - left, bottom - top
        if not _is_double(box, boxes[:count]):
            boxes[count] = box
            count += 1
    return count


@kernel
def _is_double(box: Record, surer: Records) -> bool:
    area = box.width * box.height
    for other in surer:
        shared = shared_area(box, other, 1.0)
        if shared > DOUBLE_SHARE * (area + other.width * other.height - shared):
            return True
        if shared > INNER_SHARE * area and other.sureness > box.sureness + INNER_LEAD:
            return True
    return False
