"""Learn a scene from a whole recording, to start out knowing what a long-running camera would."""

from collections.abc import Iterable

import cv2
import numpy as np

from hebbtrack_models import outlines
from hebbtrack_models.arrays import Bytes
from hebbtrack_models.background import Background
from hebbtrack_models.perspective import Perspective
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.planes import shrink, working_shape

MAX_SAMPLES = 96
GHOST_LIVENESS, REAL_LIVENESS = 0.4, 0.55
LEAST_BLOB_PX = 40


def study(pictures: Iterable[Picture]) -> tuple[Background, Perspective] | None:
    samples = _sample(pictures)
    if not samples:
        return None
    background = Background.typical(samples)
    perspective = Perspective(*samples[0].shape[1:])
    for planes in samples + samples[::-1]:
        for blob, bounds, liveness in _blobs(background, planes):
            if liveness < GHOST_LIVENESS:
                grown = cv2.dilate(blob.view(np.uint8), np.ones((3, 3), np.uint8)) > 0
                background.colour[:, grown] = planes[:, grown]
    for planes in samples:
        for blob, (left, top, width, height), liveness in _blobs(background, planes):
            if liveness > REAL_LIVENESS and blob.sum() > 0.35 * width * height:
                perspective.observe(left, top, left + width, top + height)
    perspective.refit()
    return background, perspective


def _sample(pictures: Iterable[Picture]) -> list[Bytes]:
    """Working planes, evenly spread over a recording of unknown length."""
    samples: list[Bytes] = []
    stride = 1
    for index, picture in enumerate(pictures):
        if index % stride == 0:
            shape = samples[0].shape[1:] if samples else working_shape(picture.width, picture.height)
            samples.append(shrink(picture, *shape))
        if len(samples) > MAX_SAMPLES:
            samples, stride = samples[::2], 2 * stride
    return samples


def _blobs(background: Background, planes: Bytes):
    foreground = background.compare(planes)
    solid = cv2.morphologyEx((foreground > 127).view(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
    _, labels, blobs, _ = cv2.connectedComponentsWithStats(
        cv2.morphologyEx(solid, cv2.MORPH_CLOSE, np.ones((5, 1), np.uint8))
    )
    for label, (left, top, width, height, area) in enumerate(blobs.tolist()):
        if label and area >= LEAST_BLOB_PX:
            blob = labels == label
            box = left + width / 2, top + height / 2, width + 4.0, height + 2.0
            yield (
                blob,
                (left, top, width, height),
                outlines.liveness(planes[0], background.colour[0], blob * np.uint8(255), *box),
            )
