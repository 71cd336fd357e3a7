"""The ingest worker: from a picture to windows and their patches."""

import cv2
import numpy as np

from hebbtrack_models import blobs, fitting, labelling, liveness, newcomers, outlines, patches, templates
from hebbtrack_models.arrays import Bytes, Records, Singles
from hebbtrack_models.windows import cover, detect_occlusion, extended
from hebbtrack_workers.messages import Lesson, Moment, Predictions, Sightings
from hebbtrack_workers.scene import Scene
from hebbtrack_workers.setup import Setup

MAX_TARGETS = 250  # a pixel's owner is one byte
LEAST_SUPPORT, RETURN_SUPPORT = 0.2, 0.3  # a hidden track searches widely, and so finds more that is not its own
HOLD_MARGIN = 1.15
PERSON_IN_WINDOW = 1.75 / 1.85  # the calibrated window has room above the head
SAMPLE_S = 0.2
REFIT_S = 0.5
OUTLINE = ("left", "top", "right", "bottom", "girth", "figure")


class Ingest:
    def __init__(self, scene: Scene, setup: Setup) -> None:
        self.scene = scene
        window_heights = setup.calibration.window_heights(*scene.shape) if setup.calibration else None
        self._calibrated = None if window_heights is None else window_heights * np.float32(PERSON_IN_WINDOW)
        self._nobody = np.zeros(scene.shape, np.uint8)
        self._masked = np.zeros(scene.shape, np.uint8)
        for mask in setup.masks:
            cv2.fillPoly(self._masked, [np.rint(np.array(mask) * scene.shape[::-1] - 0.5).astype(np.int32)], (1,))
        self._watched = 255 * (1 - self._masked)
        self._fit = setup.fit_windows
        self._templates = np.zeros((MAX_TARGETS, 4, templates.ROWS, templates.COLUMNS), np.float32)
        self._template_s = np.zeros(MAX_TARGETS)
        self._refit_in_s = self._sample_in_s = 0.0

    @property
    def heights(self) -> Singles:
        return self.scene.perspective.heights if self._calibrated is None else self._calibrated

    def observe(self, planes: Bytes, moment: Moment, predictions: Predictions) -> Sightings:
        scene, priors = self.scene, predictions.priors.compress(predictions.confirmed)
        planes, foreground = scene.subtract(planes, cover(self._masked, priors, HOLD_MARGIN), moment.elapsed_s)
        foreground &= self._watched
        self.foreground = foreground
        if scene.just_relearned:
            self._template_s[:] = 0
        brightness, boxy_girth = scene.background.brightness, scene.perspective.boxy_girth
        priors = priors if self._fit else priors[:0]
        fitted = fitting.fit(planes, foreground, scene.shelter, self._templates, priors, brightness)
        shown = fitted["support"] >= np.where(priors["support"] > 0, LEAST_SUPPORT, RETURN_SUPPORT)
        windows = fitted.compress(shown)
        owners = templates.share_out(planes, foreground, self._templates, windows, brightness)
        if not scene.unsettled:
            labels = labelling.label(foreground, self._nobody)
            blobs.relate(foreground, owners, self._nobody, labels, windows, self.heights, boxy_girth)
            windows = self._with_newcomers(foreground, owners, windows, MAX_TARGETS - len(predictions.priors))
        detect_occlusion(windows)
        outlines.measure(foreground, owners, scene.shelter, windows)
        liveness.assess(planes, scene.background.colour, foreground, owners, windows, brightness)
        self._seen = planes, foreground, owners, scene.shelter
        return Sightings(
            windows,
            *patches.cut(planes, foreground, owners, windows),
            fitted.compress(~shown),
            self.heights,
            boxy_girth,
        )

    def _with_newcomers(self, foreground: Bytes, owners: Bytes, known: Records, room: int) -> Records:
        labels, boxy_girth = labelling.label(foreground, owners), self.scene.perspective.boxy_girth
        windows = extended(known, min(room, newcomers.MAX_WINDOWS))
        count = newcomers.explain(foreground, owners, labels, self.heights, boxy_girth, self._fit, windows, len(known))
        return windows[:count]

    def learn(self, moment: Moment, sightings: Sightings, lesson: Lesson) -> None:
        windows, perspective = sightings.windows, self.scene.perspective
        templates.learn(
            *self._seen, self._templates, self._template_s, lesson.targets, windows, lesson.matched, moment.elapsed_s
        )
        self._refit_in_s -= moment.elapsed_s
        self._sample_in_s -= moment.elapsed_s
        if self._sample_in_s <= 0:
            if perspective.mostly_vehicles:
                self.scene.shadows.observe(windows, SAMPLE_S - self._sample_in_s)
            self._sample_in_s = SAMPLE_S
            for window in windows.take(lesson.walking):
                if window["alone"] and window["girth"]:
                    perspective.observe(*[window[name].item() for name in OUTLINE])
        if self._refit_in_s <= 0:
            self._refit_in_s = REFIT_S
            perspective.refit()
