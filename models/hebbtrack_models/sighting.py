"""From a picture's foreground to its windows: the whole of the ingest worker's search, as one compiled pass."""

from typing import NamedTuple

import numpy as np

from hebbtrack_models import blobs, fitting, labelling, liveness, newcomers, outlines, templates
from hebbtrack_models.arrays import Bytes, Records, Singles, kernel
from hebbtrack_models.windows import detect_occlusion, extended

MAX_TARGETS = 250  # a pixel's owner is one byte
LEAST_SUPPORT, RETURN_SUPPORT = 0.2, 0.3  # a hidden track searches widely, and so finds more that is not its own


class Knowledge(NamedTuple):
    """What is known of the scene, and of the targets' looks."""

    colour: Singles
    shelter: Singles
    heights: Singles
    templates: Singles
    nobody: Bytes
    """A map of zeros."""
    brightness: float
    boxy_girth: float


@kernel
def find(
    planes: Bytes, foreground: Bytes, known: Knowledge, priors: Records, fit: bool, settled: bool
) -> tuple[Records, Records, Bytes]:
    """The windows, the best places for the tracks that showed too little, and the index plus 1 of each pixel's window.

    Without `fit`, tracks propose no windows. Until the scene is `settled`, only they do.
    """
    colour, shelter, heights, looks, nobody, brightness, boxy_girth = known
    fitting_ones = np.array([fit and prior.confirmed for prior in priors], np.bool_)
    fitted = fitting.fit(planes, foreground, shelter, looks, priors[fitting_ones], brightness)
    shown = np.empty(len(fitted), np.bool_)
    for i, prior in enumerate(priors[fitting_ones]):
        shown[i] = fitted[i].support >= (LEAST_SUPPORT if prior.support > 0 else RETURN_SUPPORT)
    windows = fitted[shown]
    owners = templates.share_out(planes, foreground, looks, windows, brightness)
    if settled:
        if len(windows):
            blobs.relate(foreground, owners, nobody, labelling.label(foreground, nobody), windows, heights, boxy_girth)
        labels, count = labelling.label(foreground, owners), len(windows)
        windows = extended(windows, min(MAX_TARGETS - len(priors), newcomers.MAX_WINDOWS))
        windows = windows[: newcomers.explain(foreground, owners, labels, heights, boxy_girth, fit, windows, count)]
    detect_occlusion(windows)
    outlines.measure(foreground, owners, shelter, windows)
    liveness.assess(planes, colour, foreground, owners, windows, brightness)
    return windows, fitted[~shown], owners
