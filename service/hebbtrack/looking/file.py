"""A file of MOTChallenge boxes, which stands in for a detector."""

import logging
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hebbtrack.looking.given import FRACTIONS_PX
from hebbtrack.looking.scores import on_our_scale
from hebbtrack.looking.table import read_rows
from hebbtrack_models.boxes import LEAST_SCORE
from hebbtrack_workers.detections import MAX_DETECTIONS, Detections
from hebbtrack_workers.errors import SettingError
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.sources.source import ASSUMED_FPS, SourceInfo

logger = logging.getLogger(__name__)

MAX_FRAME = 2**31  # beyond it, the column holds times
MAX_PX = 1e6
# So many frames with rows, and no two of them in a row: the detector was run on only some frames.
LEAST_SPARSE_FRAMES = 3
# Of boxes whose centres are outside the picture. Ground truth has a few, of people who are coming in.
ODD_OUTSIDE_SHARE, WRONG_OUTSIDE_SHARE = 0.03, 0.2
# So many boxes, and all within this much of the width and the height, were probably found in a smaller picture.
MANY_BOXES, CORNER_SHARE = 200, 0.55
LEAST_CORNER_ROWS = 10
# A box this far from every edge, and likelier than not, is of someone who is not about to walk out.
EDGE_SHARE, LIKELY = 0.05, 0.5
NOTABLE_S = 2.0  # of a difference between the file's length and the video's


class DetectionFile:
    """Call `fit` before `look`. Both it and reading raise `SettingError`. What is assumed is logged as a warning."""

    def __init__(self, path: Path, label: str | None = None) -> None:
        self.path, self.label = path, label
        try:
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                rows = read_rows(file)
            _check(rows)
            scores, assumed = on_our_scale(rows["score"], rows["line"])
        except OSError as error:
            raise SettingError(f"cannot read {path}: {error.strerror}") from None
        except ValueError as fault:
            raise SettingError(f"{path}: {fault}") from None
        order = np.argsort(rows["frame"], kind="stable")
        self._frames, self._boxes, self._scores = rows["frame"][order].astype(int), rows["box"][order], scores[order]
        if assumed:
            self._warn(assumed)
        if not len(rows):
            self._warn("it has no boxes, so the detector is taken to have seen nothing")
        elif scores.max() < LEAST_SCORE:
            raise SettingError(
                f"{path}: its best score is {scores.max():g}, and those under {LEAST_SCORE} are not used"
            )
        elif self._frames[0] == 0:
            self._warn("it has a frame 0, so its frames are taken to count from 0")
            self._frames += 1
        self._listed = np.unique(self._frames)
        self._stride = _stride(self._listed)
        self._last_frame = MAX_FRAME

    def fit(self, video: SourceInfo) -> None:
        """Check that the boxes can be of this video."""
        if not len(self._frames):
            return
        self._check_size(np.array([video.width, video.height]))
        last, notable = int(self._frames[-1]), NOTABLE_S * (video.fps or ASSUMED_FPS) + self._stride
        rest = (video.frame_count or np.inf) - last
        if rest < -notable:
            self._warn(f"it goes on to frame {last}, but the video has {video.frame_count}: is it of another video?")
        elif self._ends_in_mid_view(video):
            self._last_frame = last
            if rest > notable:
                self._warn(f"it ends at frame {last} with someone in view, so pixels alone are used from there on")

    def newest(self, number: int) -> int:
        """The last frame up to `number` that the detector looked at, or one below 1."""
        number = min(number, self._last_frame)
        if self._stride == 1:
            return number
        following = int(self._listed.searchsorted(number, "right"))
        listed = int(self._listed[max(following - 1, 0)])
        empty = number - (number - listed) % self._stride
        # With an uneven stride, the look that was due may be the next one listed.
        is_next = 0 < following < len(self._listed) and self._listed[following] - empty <= self._stride // 2
        return max(empty - self._stride, listed) if is_next else empty

    def look(self, number: int, offset_s: float, picture: Picture) -> Detections:
        """The boxes of the frame `number`, which is as large as `picture`."""
        rows = slice(*self._frames.searchsorted((number, number + 1)))
        boxes = self._boxes[rows] / (2 * (picture.width, picture.height))
        boxes[:, 2:] += boxes[:, :2]
        return Detections(offset_s, boxes, self._scores[rows], (self.label,) * len(boxes))

    def _check_size(self, size: NDArray[np.int64]) -> None:
        corners, sides = self._boxes[:, :2], self._boxes[:, 2:]
        reach, centres = (corners + sides).max(axis=0), corners + sides / 2
        sizes = f"its boxes reach to {reach[0]:.0f}x{reach[1]:.0f}, and the video is {size[0]}x{size[1]}"
        outside = ((centres < 0) | (centres > size)).any(axis=1).mean()
        if outside > WRONG_OUTSIDE_SHARE:
            raise SettingError(f"{self.path}: {sizes}: give them in the video's own pixels")
        if outside > ODD_OUTSIDE_SHARE or (len(sides) >= MANY_BOXES and (reach <= CORNER_SHARE * size).all()):
            self._warn(f"{sizes}: are they for another size?")

    def _ends_in_mid_view(self, video: SourceInfo) -> bool:
        """Then the file was cut short, and its silence from there on says nothing of who is there."""
        rows = slice(int(self._frames.searchsorted(self._frames[-1])), None)
        boxes = self._boxes[rows] / (2 * (video.width, video.height))
        is_clear = (boxes[:, :2] > EDGE_SHARE) & (boxes[:, :2] + boxes[:, 2:] < 1 - EDGE_SHARE)
        # Someone near the camera is cut off by its top or bottom, wherever they are going.
        is_staying = is_clear[:, 0] & (is_clear[:, 1] | (boxes[:, 3] > 0.5))
        return bool((is_staying & (self._scores[rows] >= LIKELY)).any())

    def _warn(self, remark: str) -> None:
        logger.warning("%s: %s", self.path, remark)


def _check(rows: NDArray[np.void]) -> None:
    frames, corners, sides = rows["frame"], rows["box"][:, :2], rows["box"][:, 2:]
    for is_wrong, rule in (
        (~((frames >= 0) & (frames < MAX_FRAME) & (frames == frames.round())), "start with a frame's number, from 1"),
        (~(abs(rows["box"]) < MAX_PX).all(axis=1) | np.isinf(rows["score"]), "have a finite box in pixels, and score"),
        ((sides < 0).any(axis=1), "have a box whose width and height are not negative"),
    ):
        if is_wrong.any():
            raise ValueError(f"line {rows['line'][is_wrong][0]:.0f} must {rule}")
    if not len(rows):
        return
    if sides.max(axis=0).min() <= FRACTIONS_PX:
        raise ValueError("its widths or heights are all about 1 or less: give left, top, width and height in pixels")
    beyond = sides - corners
    if len(rows) >= LEAST_CORNER_ROWS and (beyond > 0).all() and np.ptp(corners[:, 0]) > 2 * np.median(beyond[:, 0]):
        raise ValueError("its boxes seem to end in right and bottom: give width and height, or headings x1, y1, x2, y2")
    numbers, counts = np.unique(frames, return_counts=True)
    if counts.max() > MAX_DETECTIONS:
        raise ValueError(f"frame {numbers[counts.argmax()]:.0f} has over {MAX_DETECTIONS} boxes")


def _stride(listed: NDArray[np.int64]) -> int:
    """The frames from one look to the next."""
    return int(np.diff(listed).min()) if len(listed) >= LEAST_SPARSE_FRAMES else 1
