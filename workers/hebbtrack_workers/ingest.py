"""The ingest worker: from a picture to windows and their patches."""

import numpy as np

from hebbtrack_models import fitting, newcomers, outlines
from hebbtrack_models.arrays import Bytes
from hebbtrack_models.background import Background
from hebbtrack_models.motion import CLEAR_OVERLAP
from hebbtrack_models.perspective import Perspective
from hebbtrack_models.windows import cover, detect_occlusion
from hebbtrack_workers.messages import Lesson, Moment, Predictions, Sightings

MAX_TARGETS = 250  # a pixel's owner is one byte
LEAST_SUPPORT = 0.2
HOLD_MARGIN = 1.15
TEMPLATE_MEMORY_S = 1.0
REFIT_S = 0.5


class Ingest:
    def __init__(self, background: Background, perspective: Perspective) -> None:
        self.background = background
        self.perspective = perspective
        self._templates = np.zeros((MAX_TARGETS, 4, fitting.ROWS, fitting.COLUMNS), np.float32)
        self._template_s = np.zeros(MAX_TARGETS)
        self._refit_in_s = 0.0

    def observe(self, planes: Bytes, moment: Moment, predictions: Predictions) -> Sightings:
        priors = predictions.priors[predictions.confirmed]
        held = cover(priors[priors["support"] > 0], *planes.shape[1:], HOLD_MARGIN)
        foreground = self.background.subtract(planes, held, moment.elapsed_s)
        contrast = self.background.brightness
        fitted = fitting.fit(planes, foreground, self._templates, priors, contrast)
        shown = fitted["support"] >= LEAST_SUPPORT
        owners = fitting.share_out(planes, foreground, self._templates, fitted[shown], contrast)
        room = MAX_TARGETS - len(predictions.priors)
        windows = newcomers.find(foreground, owners, fitted[shown], self.perspective.plane, room)
        detect_occlusion(windows)
        outlines.measure(foreground, owners, windows)
        liveness = np.array(
            [
                outlines.liveness(planes[0], self.background.colour[0], foreground, *box)
                for box in windows[["x", "y", "width", "height"]].tolist()
            ]
        )
        self._seen = planes, foreground, owners, windows
        patches, masks = outlines.cut_patches(planes, foreground, owners, windows)
        return Sightings(windows, patches, masks, liveness, fitted[~shown], self.perspective.plane)

    def learn(self, moment: Moment, lesson: Lesson) -> None:
        planes, foreground, owners, windows = self._seen
        rows, columns = foreground.shape
        self._refit_in_s -= moment.elapsed_s
        for target, index, walking in zip(lesson.targets, lesson.windows, lesson.walking, strict=True):
            if index < 0:
                continue
            window, slot = windows[index], target["slot"]
            if not target["confirmed"]:
                self._template_s[slot] = 0
            weight = moment.elapsed_s * window["support"] ** 2 * (1 - window["overlap"]) ** 3
            self._template_s[slot] = min(
                self._template_s[slot] + weight, TEMPLATE_MEMORY_S if target["upright"] else 0.3
            )
            rate = min(weight / (self._template_s[slot] + 1e-9), 1.0)
            fitting.imprint(planes, foreground, owners, self._templates[slot], target, index + 1, rate)
            if walking and window["overlap"] < CLEAR_OVERLAP:
                self.perspective.observe(window["left"], window["top"], window["right"], window["bottom"])
        if self._refit_in_s <= 0:
            self._refit_in_s = REFIT_S
            self.perspective.refit()
