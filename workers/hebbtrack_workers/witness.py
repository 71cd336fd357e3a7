"""The ingest worker's part in a detector's looks: boxes join the windows, and a tainted background heals."""

import numpy as np

from hebbtrack_models import flow, pairing, silhouettes, vouching
from hebbtrack_models.arrays import Bytes, Records
from hebbtrack_models.background import Background, Difference
from hebbtrack_models.sighting import Knowledge
from hebbtrack_workers.messages import Look

DOUBTFUL_FOREGROUND = 191  # less than real foreground, so that a window is not drawn to the taint
CLEAR_ENOUGH = 0.75  # then the foreground places newcomers better than a box, which may hold two


class Witness:
    def __init__(self, masked: Bytes) -> None:
        self._masked = masked
        self._tainted: Bytes | None = None
        self._everywhere = np.array([[0, masked.shape[0], 0, masked.shape[1]]])

    def unmasked(self, look: Look) -> Look:
        places = np.clip([look.boxes["y"], look.boxes["x"]], 0, np.subtract(self._masked.shape, 1)[:, None]).astype(int)
        return look._replace(boxes=look.boxes.compress(self._masked[tuple(places)] == 0))

    def heal(self, background: Background, held: Bytes) -> None:
        if self._tainted is not None and not background.heal(self._tainted, held):
            self._tainted = None

    def doubting(self, difference: Difference) -> Difference:
        """For the fit. Where the background is tainted anything may be a target, and only its colours can tell."""
        if self._tainted is None:
            return difference
        return difference._replace(
            foreground=np.maximum(difference.foreground, np.minimum(self._tainted, DOUBTFUL_FOREGROUND))
        )

    def testify(
        self, difference: Difference, known: Knowledge, proposed: Records, fitted: int, look: Look | None
    ) -> tuple[Difference, int]:
        """Give any boxes to the `fitted` windows, and make further windows of the rest.

        Returns the difference with the presumed silhouettes drawn in, and how many windows were made.
        """
        (planes, foreground, _), priors, windows, detected = difference, proposed[0, :fitted], proposed[1], 0
        if look is not None:
            costs = pairing.arcs(planes, known.templates, priors, windows[:fitted], look.boxes, known.brightness)
            pairing.join(windows, look.boxes, *flow.assign(*costs))
        pairing.conceal(priors, windows[:fitted])
        if look is not None:
            only_bare = vouching.clearness(look.clarity) > CLEAR_ENOUGH
            detected = pairing.start(foreground, windows[:fitted], look.boxes, only_bare, windows[fitted:])
        if detected:
            self._tainted = np.zeros_like(foreground) if self._tainted is None else self._tainted
            silhouettes.taint(foreground, self._tainted, windows[fitted : fitted + detected])
        if self._tainted is None:
            windows["presumed"] = False
            return difference, detected
        drawn = foreground.copy()
        silhouettes.presume(drawn, self._tainted, windows[: fitted + detected])
        return Difference(planes, drawn, self._everywhere), detected
