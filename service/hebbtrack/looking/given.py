"""The detections that a caller hands to `Tracker.update`."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hebbtrack.looking.scores import ROUNDING, SURE
from hebbtrack.schemas.labels import checked_label
from hebbtrack_workers.detections import MAX_DETECTIONS, Detections
from hebbtrack_workers.errors import SettingError
from hebbtrack_workers.picture import Picture

FRACTIONS_PX = 1.5  # boxes that are all within this are in fractions of the frame
FORM = "detections must be rows of x1, y1, x2, y2 in pixels, a score and, if you like, a label"


class Boxes(Protocol):
    """Such as supervision's `Detections`. Its `data["class_name"]`, or else its `class_id`, gives the labels."""

    @property
    def confidence(self) -> Any: ...

    @property
    def xyxy(self) -> Any: ...


GivenDetections: TypeAlias = ArrayLike | Sequence[Sequence[float | str | None]] | Boxes


def from_caller(given: GivenDetections, picture: Picture) -> Detections:
    """Raises `SettingError`."""
    try:
        corners, scores, labels = _of_boxes(given) if hasattr(given, "xyxy") else _of_rows(given)
    except (AttributeError, TypeError, ValueError, OverflowError):
        raise SettingError(FORM) from None
    for is_wrong, rule in (
        (~np.isfinite(corners).all(axis=1), "be finite"),
        ((corners[:, 2:] < corners[:, :2]).any(axis=1), "have x2 and y2 beyond x1 and y1, not a width and a height"),
        (~((scores >= 0) & (scores <= 1 + ROUNDING)), "have a score from 0 to 1"),
    ):
        if is_wrong.any():
            raise SettingError(f"detections[{is_wrong.argmax()}] must {rule}")
    if (corners[:, 2:] > corners[:, :2]).any() and abs(corners).max() <= FRACTIONS_PX:
        raise SettingError("detections must be in pixels, not in fractions of the frame")
    fractions = corners / (2 * (picture.width, picture.height))
    return Detections(picture.offset_s, fractions, np.minimum(scores, 1), tuple(map(_named, labels)))


_Parts: TypeAlias = tuple[NDArray[np.float64], NDArray[np.float64], list[object]]


def _of_boxes(boxes: Any) -> _Parts:
    data, numbers = getattr(boxes, "data", None), getattr(boxes, "class_id", None)
    labels = data.get("class_name", numbers) if isinstance(data, Mapping) else numbers
    return _parts(_table(boxes.xyxy, (4,)), boxes.confidence, labels)


def _of_rows(rows: Any) -> _Parts:
    table = _table(rows, (4, 5, 6))
    return _parts(table[:, :4], *(table[:, column] if column < table.shape[1] else None for column in (4, 5)))


def _table(rows: Any, widths: Sequence[int]) -> NDArray[Any]:
    if len(rows) > MAX_DETECTIONS:
        raise SettingError(f"there are {len(rows)} detections, over the limit of {MAX_DETECTIONS} in one frame")
    table = np.asarray(rows, object if isinstance(rows, list | tuple) else None)
    if not len(table):
        return np.empty((0, 4))
    if table.ndim != 2 or table.shape[1] not in widths:
        raise SettingError(f"{FORM}, but their shape is {table.shape}")
    return table


def _parts(corners: NDArray[Any], scores: Any, labels: Any) -> _Parts:
    count = len(corners)
    numbers = np.full(count, SURE) if scores is None else np.asarray(scores).astype(np.float64).reshape(count)
    names = [None] * count if labels is None else np.asarray(labels, object).reshape(count).tolist()
    return corners.astype(np.float64), numbers, names


def _named(label: object) -> str | None:
    """A class's number is its label, as text."""
    if isinstance(label, Real) and float(label).is_integer():
        return str(int(float(label)))
    if label is None or isinstance(label, str):
        return checked_label(label) if label else None
    raise SettingError("a detection's label must be text, or the whole number of a class")
