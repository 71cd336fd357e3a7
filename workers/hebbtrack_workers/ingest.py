"""The ingest worker: from a picture to windows and their patches."""

import cv2
import numpy as np

from hebbtrack_models import pairing, patches, sighting, templates
from hebbtrack_models.arrays import Bytes, Records, Singles
from hebbtrack_models.background import Difference
from hebbtrack_models.newcomers import MAX_WINDOWS
from hebbtrack_models.sighting import MAX_TARGETS, Knowledge
from hebbtrack_models.windows import WINDOW, cover
from hebbtrack_workers.classifiers import CLASSIFIERS
from hebbtrack_workers.messages import Attended, Lesson, Look, Moment, Patches, Predictions, Sightings
from hebbtrack_workers.scene import Scene
from hebbtrack_workers.setup import Setup
from hebbtrack_workers.witness import Witness

HOLD_MARGIN = 1.15
PERSON_IN_WINDOW = 1.75 / 1.85  # the calibrated window has room above the head
SAMPLE_S = 0.2
REFIT_S = 0.5


class Ingest:
    def __init__(self, scene: Scene, setup: Setup) -> None:
        self.scene = scene
        window_heights = setup.calibration.window_heights(*scene.shape) if setup.calibration else None
        self._calibrated = None if window_heights is None else window_heights * np.float32(PERSON_IN_WINDOW)
        self._nobody = np.zeros(scene.shape, np.uint8)
        self._masked = np.zeros(scene.shape, np.uint8)
        for mask in setup.masks:
            cv2.fillPoly(self._masked, [np.rint(np.array(mask) * scene.shape[::-1] - 0.5).astype(np.int32)], (1,))
        self._watched = 255 * (1 - self._masked) if setup.masks else None
        self._held, self._owners = self._masked.copy(), np.zeros(scene.shape, np.uint8)
        self._held_areas = self._owned = np.zeros((0, 4), np.int64)
        self._step_px = CLASSIFIERS[setup.classifier].step_px
        self._witness: Witness | None = None
        self._fit = setup.fit_windows
        self._templates = np.zeros((MAX_TARGETS, 4, templates.ROWS, templates.COLUMNS), np.float32)
        self._template_s = np.zeros(MAX_TARGETS)
        self._refit_in_s = self._sample_in_s = 0.0

    @property
    def heights(self) -> Singles:
        return self.scene.perspective.heights if self._calibrated is None else self._calibrated

    def observe(self, planes: Bytes, moment: Moment, predictions: Predictions, look: Look | None) -> Sightings | None:
        """None if there is no look, no track and no window."""
        priors = predictions.priors
        difference = self._subtract(planes, moment, priors)
        if look is not None:
            look = self._receive(look, priors)
        elif not len(priors) and not len(difference.areas):
            return None
        known, witness, detected = self._knowledge(), self._witness, 0
        room = min(MAX_TARGETS - len(priors), MAX_WINDOWS + (len(look.boxes) if look else 0))
        proposed = np.zeros((2, len(priors) + room + 1), WINDOW)
        fitted = sighting.propose(
            witness.doubting(difference) if witness else difference, known, priors, self._fit, proposed
        )
        if witness:
            difference, detected = witness.testify(difference, known, proposed[:, : fitted + room], fitted, look)
        room = 0 if self.scene.unsettled else room - detected
        count, hiding = sighting.complete(
            difference, known, proposed, fitted, detected, room, self._fit, self._owners, self._owned
        )
        self._seen, self._owned = (difference.planes, difference.foreground, self._owners), difference.areas
        if look is not None:
            pairing.attach(proposed[1, :count], look.boxes)
        elif not len(priors) and not count:
            return None
        return Sightings(proposed[1, :count], proposed[0, :hiding], known.heights, known.boxy_girth)

    def _receive(self, look: Look, priors: Records) -> Look:
        # A track that a box confirms at once must not take over the last template in its slot.
        in_use = self._template_s[priors["slot"]]
        self._template_s[:], self._template_s[priors["slot"]] = 0, in_use
        self._witness = self._witness or Witness(self._masked)
        return look if self._watched is None else self._witness.unmasked(look)

    def _knowledge(self) -> Knowledge:
        scene, maps = self.scene, (self.heights, self._templates, self._nobody)
        return Knowledge(
            scene.background.colour, scene.shelter, *maps, scene.background.brightness, scene.perspective.boxy_girth
        )

    def _subtract(self, planes: Bytes, moment: Moment, priors: Records) -> Difference:
        self._held_areas = cover(self._held, self._masked, self._held_areas, priors, HOLD_MARGIN)
        difference = self.scene.subtract(planes, self._held, moment.elapsed_s)
        if self._witness:
            self._witness.heal(self.scene.background, self._held)
        self.foreground = difference.foreground
        if self._watched is not None:
            self.foreground &= self._watched
        if self.scene.just_relearned:
            self._template_s[:] = 0
        return difference

    def crop(self, sightings: Sightings, attended: Attended) -> Patches:
        return Patches(*patches.cut(*self._seen, sightings.windows, attended.chosen, self._step_px))

    def learn(self, moment: Moment, sightings: Sightings, lesson: Lesson) -> None:
        windows, perspective = sightings.windows, self.scene.perspective
        looks = self.scene.shelter, self._templates, self._template_s
        templates.learn(*self._seen, *looks, lesson.targets, windows, lesson.matched, moment.elapsed_s)
        self._refit_in_s -= moment.elapsed_s
        self._sample_in_s -= moment.elapsed_s
        if self._sample_in_s <= 0:
            if perspective.mostly_vehicles:
                self.scene.shadows.observe(windows, SAMPLE_S - self._sample_in_s)
            self._sample_in_s = SAMPLE_S
            perspective.observe_windows(windows, lesson.walking)
        if self._refit_in_s <= 0:
            self._refit_in_s = REFIT_S
            perspective.refit()
