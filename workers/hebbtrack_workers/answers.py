"""From a detector's answer to a look at the present picture."""

import math

import numpy as np

from hebbtrack_models import catching_up
from hebbtrack_models.arrays import Bytes
from hebbtrack_models.boxes import Gauge
from hebbtrack_workers.association import hindsight
from hebbtrack_workers.association.roster import Table
from hebbtrack_workers.detections import Detections
from hebbtrack_workers.messages import Look, Moment
from hebbtrack_workers.planes import shrink

MAX_LATENESS_S = 8.0  # the tracks remember no further back
MAX_PERIOD_S = 1.0  # the longest that one look can speak for


class Answers:
    def __init__(self) -> None:
        self.last_s = -math.inf
        """Of the picture that was last answered for."""
        self._gauge = Gauge()
        self._clarity = np.zeros(2)

    def look(self, detections: Detections, moment: Moment, planes: Bytes, table: Table) -> Look | None:
        """None for an answer that is too late to be of use, or older than the last."""
        offset_s, shape = detections.offset_s, (planes.shape[1], planes.shape[2])
        if not max(self.last_s, moment.offset_s - MAX_LATENESS_S) < offset_s <= moment.offset_s:
            return None
        period_s, self.last_s = min(offset_s - self.last_s, MAX_PERIOD_S), offset_s
        boxes = self._gauge.boxes(detections.boxes, detections.scores, shape, period_s)
        if offset_s < moment.offset_s:
            unmoved = hindsight.bring_forward(table, boxes, offset_s)
            if detections.picture is not None and len(unmoved):
                before = shrink(detections.picture, *shape)
                catching_up.follow(before, planes, boxes, unmoved, moment.offset_s - offset_s)
        return Look(boxes, detections.labels, period_s, self._gauge.best, self._clarity, offset_s)
