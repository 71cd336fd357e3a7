"""Learn a scene from a whole recording, to start out knowing what a long-running camera would."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from hebbtrack_models import blobs, empty_scene, labelling, liveness, newcomers
from hebbtrack_models.arrays import Bytes
from hebbtrack_models.background import Background
from hebbtrack_models.blobs import Blob
from hebbtrack_models.perspective import Perspective
from hebbtrack_models.windows import WINDOW
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.planes import shrink, working_shape
from hebbtrack_workers.scene import Scene

MAX_SAMPLES = 96
LEAST_LIVENESS = 0.55  # with no motion to go by, a blob must be plainly real
LEAST_SINGLE_SHARE = 0.2  # of all that moved: if people are seldom alone, the heights within groups must tell too


class _Thing(NamedTuple):
    blob: Blob
    members: list[Blob]
    """The people that it seems to hold, if it is a group."""


def study(pictures: Iterable[Picture]) -> Scene | None:
    samples = _sample(pictures)
    if not samples:
        return None
    background = Background(*empty_scene.estimate(samples))
    perspective = Perspective(samples[0].shape[1], samples[0].shape[2])
    things = [thing for planes in samples for thing in _things(background, perspective.boxy_girth, planes)]
    seen = [thing.blob for thing in things]
    if sum(blob.area for blob in seen if blob.figure) < LEAST_SINGLE_SHARE * sum(blob.area for blob in seen):
        seen += [member for thing in things for member in thing.members]
    for x, y, width, height, _, girth, figure, _ in seen:
        perspective.observe(x - width / 2, y - height / 2, x + width / 2, y + height / 2, girth, figure)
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


def _things(background: Background, boxy_girth: float, planes: Bytes) -> Iterator[_Thing]:
    """The blobs of one picture that are no tricks of the light."""
    nobody = np.zeros(planes.shape[1:], np.uint8)
    planes, foreground, areas = background.subtract(planes, nobody, 0.0)
    labels = labelling.label(foreground, nobody, areas)
    window, everywhere = np.zeros(1, WINDOW), nobody + 1
    for index in np.flatnonzero(4 * labels.bounds[:, 4] >= 2 * newcomers.LEAST_AREA_PX)[: newcomers.MAX_BLOBS]:
        blob = blobs.describe(foreground, nobody, labels, index, boxy_girth)
        upright = blob.girth < boxy_girth
        window[["x", "y", "width", "height", "upright"]] = blob.x, blob.y, blob.width, blob.height, upright
        liveness.assess(planes, background.colour, foreground, everywhere, window, background.brightness)
        if min(window["rim"][0], window["substance"][0]) > LEAST_LIVENESS:
            yield _Thing(blob, blobs.members(foreground, blob) if upright and not blob.figure else [])
