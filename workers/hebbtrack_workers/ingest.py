"""The ingest worker: from a picture to windows and their patches."""

import cv2
import numpy as np

from hebbtrack_models import patches, sighting, templates
from hebbtrack_models.arrays import Bytes, Singles
from hebbtrack_models.sighting import MAX_TARGETS, Knowledge
from hebbtrack_models.windows import WINDOW, cover
from hebbtrack_workers.classifiers import CLASSIFIERS
from hebbtrack_workers.messages import Attended, Lesson, Moment, Patches, Predictions, Sightings
from hebbtrack_workers.scene import Scene
from hebbtrack_workers.setup import Setup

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
        self._fit = setup.fit_windows
        self._templates = np.zeros((MAX_TARGETS, 4, templates.ROWS, templates.COLUMNS), np.float32)
        self._template_s = np.zeros(MAX_TARGETS)
        self._refit_in_s = self._sample_in_s = 0.0

    @property
    def heights(self) -> Singles:
        return self.scene.perspective.heights if self._calibrated is None else self._calibrated

    def observe(self, planes: Bytes, moment: Moment, predictions: Predictions) -> Sightings | None:
        """None if there is neither a track nor a window."""
        scene, priors = self.scene, predictions.priors
        self._held_areas = cover(self._held, self._masked, self._held_areas, priors, HOLD_MARGIN)
        difference = scene.subtract(planes, self._held, moment.elapsed_s)
        self.foreground = difference.foreground
        if self._watched is not None:
            self.foreground &= self._watched
        if scene.just_relearned:
            self._template_s[:] = 0
        if not len(priors) and not len(difference.areas):
            return None
        heights, boxy_girth, background = self.heights, scene.perspective.boxy_girth, scene.background
        known = Knowledge(
            background.colour, scene.shelter, heights, self._templates, self._nobody, background.brightness, boxy_girth
        )
        found, settled = np.empty(MAX_TARGETS, WINDOW), not scene.unsettled
        count, hiding = sighting.find(difference, known, priors, self._fit, settled, self._owners, self._owned, found)
        self._seen, self._owned = (difference.planes, difference.foreground, self._owners), difference.areas
        return (
            Sightings(found[:count], found[count : count + hiding], heights, boxy_girth)
            if count or len(priors)
            else None
        )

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
