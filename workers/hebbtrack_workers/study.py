"""Learn a scene from a whole recording, to start out knowing what a long-running camera would."""

from collections.abc import Iterable

import numpy as np

from hebbtrack_models import blobs, empty_scene, labelling, liveness, newcomers
from hebbtrack_models.arrays import Bytes
from hebbtrack_models.background import Background
from hebbtrack_models.perspective import Perspective
from hebbtrack_models.windows import WINDOW
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.planes import shrink, working_shape
from hebbtrack_workers.scene import Scene

MAX_SAMPLES = 96


def study(pictures: Iterable[Picture]) -> Scene | None:
    samples = _sample(pictures)
    if not samples:
        return None
    background = Background(*empty_scene.estimate(samples))
    perspective = Perspective(samples[0].shape[1], samples[0].shape[2])
    for planes in samples:
        _observe(background, perspective, planes)
    perspective.refit()
    return Scene(background, perspective)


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


def _observe(background: Background, perspective: Perspective, planes: Bytes) -> None:
    """Show the perspective every blob that is a real thing."""
    nobody = np.zeros(planes.shape[1:], np.uint8)
    planes, foreground = background.subtract(planes, nobody, 0.0)
    labels = labelling.label(foreground, nobody)
    window = np.zeros(1, WINDOW)
    for index in np.flatnonzero(4 * labels.bounds[1:, 4] >= 2 * newcomers.LEAST_AREA_PX)[: newcomers.MAX_BLOBS] + 1:
        x, y, width, height, area, girth, figure = blobs.describe(
            foreground, nobody, labels, index, perspective.boxy_girth
        )
        window[["x", "y", "width", "height", "upright"]] = x, y, width, height, girth < perspective.boxy_girth
        liveness.assess(planes, background.colour, foreground, nobody + 1, window, background.brightness)
        if min(window["rim"][0], window["substance"][0]) > 0.55 and area > 0.35 * width * height:
            perspective.observe(x - width / 2, y - height / 2, x + width / 2, y + height / 2, girth, figure)
