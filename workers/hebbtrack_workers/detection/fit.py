"""The size at which a model sees a picture."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from hebbtrack_workers.picture import Picture


@dataclass(frozen=True, slots=True)
class Fit:
    """A picture is scaled, up or down, until it just meets these bounds."""

    width_px: int
    height_px: int
    keeps_shape: bool
    shorter_px: float = math.inf

    def size(self, width: int, height: int) -> tuple[int, int]:
        if not self.keeps_shape:
            return self.width_px, self.height_px
        scale = min(self.width_px / width, self.height_px / height, self.shorter_px / min(width, height))
        return max(round(width * scale), 1), max(round(height * scale), 1)

    def reduce(self, picture: Picture) -> Picture:
        """Without the pixels that the model has no use for. Nothing is enlarged."""
        width, height = map(min, self.size(picture.width, picture.height), (picture.width, picture.height))
        u, v = (resize(plane, (width + 1) // 2, (height + 1) // 2) for plane in (picture.u, picture.v))
        return replace(picture, y=resize(picture.y, width, height), u=u, v=v)


def resize(image: NDArray[np.uint8], width: int, height: int) -> NDArray[np.uint8]:
    """It halves while it can, which is quick, and leaves too little for interpolation to alias."""
    while image.shape[0] >= 2 * height and image.shape[1] >= 2 * width:
        image = np.asarray(cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2)), np.uint8)
    return image if image.shape[:2] == (height, width) else np.asarray(cv2.resize(image, (width, height)), np.uint8)
