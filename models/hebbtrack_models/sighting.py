"""From a picture's foreground to its windows: the whole of the ingest worker's search, in two compiled passes."""

from typing import NamedTuple

from hebbtrack_models import blobs, fitting, labelling, liveness, newcomers, outlines, silhouettes, templates
from hebbtrack_models.arrays import Areas, Bytes, Records, Singles, clear, kernel
from hebbtrack_models.background import Difference
from hebbtrack_models.windows import detect_occlusion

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
def propose(difference: Difference, known: Knowledge, priors: Records, fit: bool, proposed: Records) -> int:
    """Fit a window for each confirmed track. Those tracks' `priors` go to `proposed[0]`, and the windows to row 1.

    Returns how many they are: none, without `fit`.
    """
    count = 0
    for prior in priors:
        proposed[0, count] = prior
        count += fit and prior.confirmed
    planes, foreground, _ = difference
    fitted = fitting.fit(planes, foreground, known.shelter, known.templates, proposed[0, :count], known.brightness)
    for i, window in enumerate(fitted):
        proposed[1, i] = window
    return count


@kernel
def complete(
    difference: Difference,
    known: Knowledge,
    proposed: Records,
    fitted: int,
    detected: int,
    room: int,
    tile: bool,
    owners: Bytes,
    owned: Areas,
) -> tuple[int, int]:
    """Sort out the `fitted` windows and the `detected` ones after them, and add up to `room` for other newcomers.

    Row 1 of `proposed` gets the windows, and row 0 the best places for the tracks that showed too little. Returns how
    many of each. `owners` gets the index plus 1 of each pixel's window; so far, it is 0 outside the areas `owned`.
    """
    (planes, foreground, areas), (colour, shelter, heights, looks, nobody, brightness, boxy_girth) = difference, known
    windows, (tracked, hiding) = proposed[1], _part(proposed, fitted, detected)
    count = tracked + detected
    clear(owners, owned)
    templates.share_out(planes, foreground, looks, windows[:tracked], brightness, owners)
    for index in range(tracked, count):
        silhouettes.seize(foreground, owners, windows, index)
    if count:
        labels = labelling.label(foreground, nobody, areas)
        blobs.relate(foreground, owners, nobody, labels, windows[:count], heights, boxy_girth)
    if room:
        labels, more = labelling.label(foreground, owners, areas), windows[: count + min(room, newcomers.MAX_WINDOWS)]
        count = newcomers.explain(foreground, owners, labels, heights, boxy_girth, tile, more, count)
    detect_occlusion(windows[:count])
    outlines.measure(foreground, owners, shelter, windows[:count])
    liveness.assess(planes, colour, foreground, owners, windows[:count], brightness)
    return count, hiding


@kernel
def _part(proposed: Records, fitted: int, detected: int) -> tuple[int, int]:
    """Move the windows that showed too little to row 0, and close the ranks in row 1."""
    priors, windows, shown, hiding = proposed[0], proposed[1], 0, 0
    for i in range(fitted + detected):
        if i >= fitted or windows[i].support >= (LEAST_SUPPORT if priors[i].support > 0 else RETURN_SUPPORT):
            windows[shown], shown = windows[i], shown + 1
        else:
            priors[hiding], hiding = windows[i], hiding + 1
    for i in range(shown, fitted + detected):
        windows[i] = windows[-1]  # which is blank
    return shown - detected, hiding
