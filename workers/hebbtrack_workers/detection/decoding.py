"""From a model's outputs to boxes in the picture."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from hebbtrack_workers.detection.graph import Outputs
from hebbtrack_workers.detection.layouts import TRANSFORMERS, Layout
from hebbtrack_workers.detection.preparation import Prepared
from hebbtrack_workers.detections import MAX_DETECTIONS

Floats = NDArray[np.float32]

LEAST_SCORE = 0.25  # the tracker has no use for less
SAME_SHARE = 0.6  # of the union of two anchors' boxes of one class: they show one thing
MAX_CANDIDATES = 3 * MAX_DETECTIONS  # comparing them takes the square of their number
STRIDES_PX = 8, 16, 32
# Fractions of a picture stay below this, and so do offsets from a cell. Of a model's many boxes in pixels, some do not.
LEAST_PIXELS = 16.0


class Found(NamedTuple):
    corners: Floats
    scores: Floats
    classes: NDArray[np.intp]

    def rows(self, chosen: NDArray[np.intp] | slice) -> "Found":
        return Found(self.corners[chosen], self.scores[chosen], self.classes[chosen])


def decode(layout: Layout, outputs: Outputs, prepared: Prepared, is_kept: NDArray[np.bool_]) -> Found:
    """The surest first, with corners in fractions of the picture. `is_kept` has a place for each class."""
    with np.errstate(all="ignore"):  # whatever is not finite is dropped
        found = _read(layout, outputs, prepared)
        sound = np.isfinite(found.corners).all(axis=1) & (found.corners[:, 2:] > found.corners[:, :2]).all(axis=1)
        wanted = np.isin(found.classes, np.flatnonzero(is_kept)) & (found.scores >= LEAST_SCORE)
    found = found.rows(np.flatnonzero(sound & wanted & np.isfinite(found.scores)))
    found = found.rows(np.argsort(-found.scores, kind="stable")[:MAX_CANDIDATES])
    if layout not in (*TRANSFORMERS, Layout.END_TO_END):
        found = found.rows(_distinct(found))
    corners, scores, classes = found.rows(slice(MAX_DETECTIONS))
    if layout not in TRANSFORMERS:
        corners = (corners - 2 * prepared.origin) / (2 * prepared.size)
    return Found(corners, np.minimum(scores, 1), classes)


def is_in_pixels(values: Floats) -> bool:
    return bool((values > LEAST_PIXELS).any())


def cells(width: int, height: int) -> Floats:
    """Column, row and stride of each cell of a YOLO's three grids, in the order of its anchors."""
    grids = [(stride, *np.indices((height // stride, width // stride)).reshape(2, -1)) for stride in STRIDES_PX]
    return np.vstack([np.column_stack([x, y, np.full_like(x, stride)]) for stride, y, x in grids], dtype=np.float32)


def _read(layout: Layout, outputs: Outputs, prepared: Prepared) -> Found:
    first = next(iter(outputs.values()))[0]
    match layout:
        case Layout.DETR:
            odds = np.exp(outputs["logits"][0] - outputs["logits"][0].max(axis=1, keepdims=True))
            return _best(outputs["pred_boxes"][0], odds[:, :-1] / odds.sum(axis=1, keepdims=True))
        case Layout.RT_DETR:
            return _best(outputs["pred_boxes"][0], 1 / (1 + np.exp(-outputs["logits"][0])))
        case Layout.DECODED:
            return Found(outputs["boxes"][0], outputs["scores"][0], outputs["labels"][0].astype(np.intp))
        case Layout.YOLOV8:
            return _best(first[:4].T, first[4:].T)
        case Layout.YOLOX if not is_in_pixels(first[:, :2]):
            grid = cells(prepared.image.shape[3], prepared.image.shape[2])
            boxes = np.hstack([first[:, :2] + grid[:, :2], np.exp(first[:, 2:4])]) * grid[:, 2:]
            return _best(boxes, first[:, 4:5] * first[:, 5:])
        case Layout.YOLOV5 | Layout.YOLOX:
            return _best(first[:, :4], first[:, 4:5] * first[:, 5:])
        case Layout.END_TO_END:
            return Found(first[:, :4], first[:, 4], first[:, 5].astype(np.intp))


def _best(boxes: Floats, scores: Floats) -> Found:
    """Each of the `boxes` is a centre and a size, and has a score for each class."""
    centres, halves = boxes[:, :2], boxes[:, 2:] / 2
    return Found(np.hstack([centres - halves, centres + halves]), scores.max(axis=1), scores.argmax(axis=1))


def _distinct(found: Found) -> NDArray[np.intp]:
    boxes = np.hstack([found.corners[:, :2], found.corners[:, 2:] - found.corners[:, :2]])
    chosen = cv2.dnn.NMSBoxesBatched(boxes.tolist(), found.scores.tolist(), found.classes.tolist(), 0, SAME_SHARE)
    return np.sort(np.asarray(chosen, np.intp))
