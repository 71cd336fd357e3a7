"""Find again what a detector saw in an earlier picture, where no track has been following it."""

import cv2
import numpy as np

from hebbtrack_models.arrays import Bytes, Integers, Records
from hebbtrack_models.pairing import STARTING_SURENESS

SPEED, MAX_REACH = (1.1, 0.3), (1.5, 0.5)  # across and down, in heights a second and in heights
CORE = (0.3, 0.4)  # half of the part of a box that is sought: its flanks hold the background
SOUGHT_PX = 24  # the height at which it is sought
CLEAR_GAIN = 0.8  # a move must bring the mismatch down to this share
# How unlike itself a target may look where it has moved to, and where it was. Else it has gone, and starts no track.
MOVED_LEVELS, STAYED_LEVELS = 18.0, 8.0
MAX_SOUGHT = 32


def follow(before: Bytes, now: Bytes, boxes: Records, rows: Integers, elapsed_s: float) -> None:
    """Move those `rows` of the `boxes` from their places in the planes `before` to the most alike `now`."""
    for row in rows[boxes["sureness"][rows] >= STARTING_SURENESS][:MAX_SOUGHT]:
        box, limit = boxes[row], np.array(now.shape[:0:-1])
        step = max(int(box["height"] / SOUGHT_PX), 1)
        centre, half = np.array([box["x"], box["y"]]), np.multiply(CORE, (box["width"], box["height"]))
        low, high = np.clip([centre - half, centre + half], 0, limit).astype(int)
        reach = (np.minimum(np.multiply(SPEED, elapsed_s), MAX_REACH) * box["height"]).astype(int) // step
        back, on = np.minimum(reach, low // step), np.minimum(reach, (limit - high) // step)
        if (high > low).all():
            sought, area = _sample(before, low, high, step), _sample(now, low - step * back, high + step * on, step)
            mismatch = cv2.matchTemplate(area, sought, cv2.TM_SQDIFF)
            least, _, place, _ = cv2.minMaxLoc(mismatch)
            staying = mismatch[back[1], back[0]]
            if least < min(CLEAR_GAIN * staying, MOVED_LEVELS**2 * sought.size):
                box["x"], box["y"] = centre + step * (place - back)
            elif staying > STAYED_LEVELS**2 * sought.size:
                box["sureness"] = 0.0


def _sample(planes: Bytes, low: Integers, high: Integers, step: int) -> Bytes:
    return np.ascontiguousarray(np.moveaxis(planes[:, low[1] : high[1] : step, low[0] : high[0] : step], 0, 2))
