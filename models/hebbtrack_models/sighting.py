"""From a picture's foreground to its windows: the whole of the ingest worker's search, as one compiled pass."""

from typing import NamedTuple

import numpy as np

from hebbtrack_models import blobs, fitting, labelling, liveness, newcomers, outlines, templates
from hebbtrack_models.arrays import Areas, Bytes, Records, Singles, clear, kernel
from hebbtrack_models.background import Difference
from hebbtrack_models.windows import WINDOW, detect_occlusion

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
    difference: Difference,
    known: Knowledge,
    priors: Records,
    fit: bool,
    settled: bool,
    owners: Bytes,
    owned: Areas,
    found: Records,
) -> tuple[int, int]:
    """Fill `found` with the windows, and then the best places for the tracks that showed too little. Returns how many.

    No more targets are let in than `found` has rows. `owners` gets the index plus 1 of each pixel's window; so far it
    is 0 outside the areas `owned`. Without `fit`, tracks propose no windows. Newcomers wait until all is `settled`.
    """
    (planes, foreground, areas), (colour, shelter, heights, looks, nobody, brightness, boxy_girth) = difference, known
    proposing = priors[np.array([fit and prior.confirmed for prior in priors], np.bool_)]
    fitted = fitting.fit(planes, foreground, shelter, looks, proposing, brightness)
    windows, count, hiding = _part(proposing, fitted, min(len(found) - len(priors), newcomers.MAX_WINDOWS))
    clear(owners, owned)
    templates.share_out(planes, foreground, looks, windows[:count], brightness, owners)
    if settled and count:
        labels = labelling.label(foreground, nobody, areas)
        blobs.relate(foreground, owners, nobody, labels, windows[:count], heights, boxy_girth)
    if settled:
        labels = labelling.label(foreground, owners, areas)
        count = newcomers.explain(foreground, owners, labels, heights, boxy_girth, fit, windows, count)
    detect_occlusion(windows[:count])
    outlines.measure(foreground, owners, shelter, windows[:count])
    liveness.assess(planes, colour, foreground, owners, windows[:count], brightness)
    for i in range(count + hiding):
        found[i] = windows[i] if i < count else fitted[i - count]
    return count, hiding


@kernel
def _part(priors: Records, fitted: Records, room: int) -> tuple[Records, int, int]:
    """Those that showed enough, with `room` for newcomers, and how many did and did not. The latter lead `fitted`."""
    shown, count, hiding = np.zeros(len(fitted) + room, WINDOW), 0, 0
    for i, prior in enumerate(priors):
        if fitted[i].support >= (LEAST_SUPPORT if prior.support > 0 else RETURN_SUPPORT):
            shown[count], count = fitted[i], count + 1
        else:
            fitted[hiding], hiding = fitted[i], hiding + 1
    return shown[: count + room], count, hiding
