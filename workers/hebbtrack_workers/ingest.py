"""The ingest worker: from a picture to windows and their patches."""

import cv2
import numpy as np

from hebbtrack_models import flow, pairing, patches, sighting, silhouettes, templates, vouching
from hebbtrack_models.arrays import Bytes, Records, Singles
from hebbtrack_models.background import Difference
from hebbtrack_models.newcomers import MAX_WINDOWS
from hebbtrack_models.sighting import MAX_TARGETS, Knowledge
from hebbtrack_models.windows import WINDOW, cover
from hebbtrack_workers.classifiers import CLASSIFIERS
from hebbtrack_workers.messages import Attended, Lesson, Look, Moment, Patches, Predictions, Sightings
from hebbtrack_workers.scene import Scene
from hebbtrack_workers.setup import Setup

HOLD_MARGIN = 1.15
PERSON_IN_WINDOW = 1.75 / 1.85  # the calibrated window has room above the head
DOUBTFUL_FOREGROUND = 191  # less than real foreground, so that a window is not drawn to the taint
CLEAR_ENOUGH = 0.75  # then the foreground places newcomers better than a box, which may hold two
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
        self._everywhere = np.array([[0, scene.shape[0], 0, scene.shape[1]]])
        self._has_looked = False
        self._tainted: Bytes | None = None
        self._fit = setup.fit_windows
        self._templates = np.zeros((MAX_TARGETS, 4, templates.ROWS, templates.COLUMNS), np.float32)
        self._template_s = np.zeros(MAX_TARGETS)
        self._refit_in_s = self._sample_in_s = 0.0

    @property
    def heights(self) -> Singles:
        return self.scene.perspective.heights if self._calibrated is None else self._calibrated

    def observe(
        self, planes: Bytes, moment: Moment, predictions: Predictions, look: Look | None
    ) -> Sightings | None:
        """None if there is neither a track nor a window."""
        priors, boxes = predictions.priors, None if look is None else self._unmasked(look.boxes)
        difference = self._subtract(planes, moment, priors)
        if not (len(priors) or len(difference.areas) or boxes is not None):
            return None
        scene, heights, room = self.scene, self.heights, MAX_TARGETS - len(priors)
        brightness, boxy_girth = scene.background.brightness, scene.perspective.boxy_girth
        known = Knowledge(
            scene.background.colour, scene.shelter, heights, self._templates, self._nobody, brightness, boxy_girth
        )
        most_new = min(room, MAX_WINDOWS + (0 if boxes is None else len(boxes)))
        proposed = np.zeros((2, len(priors) + most_new + 1), WINDOW)
        fitted = sighting.propose(self._given_the_doubt(difference), known, priors, self._fit, proposed)
        detected = 0
        if look is not None and boxes is not None:
            only_bare = vouching.clearness(look.clarity) > CLEAR_ENOUGH
            detected = self._add_boxes(difference, proposed[:, : fitted + most_new], fitted, boxes, only_bare)
        if self._has_looked and self._tainted is None:
            proposed["presumed"] = False
        if self._has_looked and boxes is None:
            pairing.conceal(proposed[0, :fitted], proposed[1, :fitted])
        if self._tainted is not None:
            difference = Difference(difference.planes, difference.foreground.copy(), self._everywhere)
            silhouettes.presume(difference.foreground, self._tainted, proposed[1, : fitted + detected])
        room = 0 if scene.unsettled else most_new - detected
        count, hiding = sighting.complete(
            difference, known, proposed, fitted, detected, room, self._fit, self._owners, self._owned
        )
        if boxes is not None:
            pairing.attach(proposed[1, :count], boxes)
        self._seen, self._owned = (difference.planes, difference.foreground, self._owners), difference.areas
        return (
            Sightings(proposed[1, :count], proposed[0, :hiding], heights, boxy_girth) if count or len(priors) else None
        )

    def _subtract(self, planes: Bytes, moment: Moment, priors: Records) -> Difference:
        self._held_areas = cover(self._held, self._masked, self._held_areas, priors, HOLD_MARGIN)
        difference = self.scene.subtract(planes, self._held, moment.elapsed_s)
        if self._tainted is not None and not self.scene.background.heal(self._tainted, self._held):
            self._tainted = None
        self.foreground = difference.foreground
        if self._watched is not None:
            self.foreground &= self._watched
        if self.scene.just_relearned:
            self._template_s[:] = 0
        return difference

    def _unmasked(self, boxes: Records) -> Records:
        places = np.clip([boxes["y"], boxes["x"]], 0, np.subtract(self.scene.shape, 1)[:, None]).astype(int)
        return boxes.compress(self._masked[tuple(places)] == 0)

    def _given_the_doubt(self, difference: Difference) -> Difference:
        """Where the background is tainted, anything may be a target, and only its colours can tell."""
        if self._tainted is None:
            return difference
        return difference._replace(foreground=difference.foreground | (self._tainted & DOUBTFUL_FOREGROUND))

    def _add_boxes(self, difference: Difference, proposed: Records, fitted: int, boxes: Records, only_bare: bool) -> int:
        """Give the boxes to the `fitted` windows, and make further windows of the rest. Returns how many."""
        (planes, foreground, _), priors, windows = difference, proposed[0, :fitted], proposed[1, :fitted]
        costs = pairing.arcs(planes, self._templates, priors, windows, boxes, self.scene.background.brightness)
        rows, columns = flow.assign(*costs)
        pairing.join(windows, boxes, rows, columns)
        pairing.conceal(priors, windows)
        detected = pairing.start(foreground, windows, boxes, only_bare, proposed[1, fitted:])
        tainted = np.zeros_like(foreground) if self._tainted is None else self._tainted
        silhouettes.taint(foreground, tainted, proposed[1, fitted : fitted + detected])
        self._has_looked, self._tainted = True, tainted if tainted.any() else None
        return detected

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
