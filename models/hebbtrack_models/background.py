"""Background subtraction on Y'CbCr planes (3 x rows x columns), with a soft output."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from hebbtrack_models import lighting, pixels, silhouettes, stirring
from hebbtrack_models.arrays import Areas, Bytes, Singles, clear, kernel
from hebbtrack_models.lighting import GREY
from hebbtrack_models.pixels import SETTLE_S, Limits, Model, Pace
from hebbtrack_models.stirring import JUST_CALMED, STILL, STIRRED

GRAINY = 0.06  # of the brightness: above this, detail is given up for less noise
ADAPT_S = 1.0  # a cloud creeps up on a pixel and is followed; a target arrives at once and is not
NOISE_ADAPT_S = 5.0
LIGHT_MEMORY_S, LIGHT_STEP_S = 30.0, 2.0  # after this long a new light is the normal one; it gets there in steps

WAKING_SHARE = 0.4  # of a pixel's threshold, for the mean of a cell
LEARN_EVERY_S = 0.2  # where the picture stirs; a target takes longer than this to pass a pixel
WHOLE_EVERY_S = 4.0  # still areas need to be learned no more often than this
MAX_RATE = 0.25  # and one picture, which has its noise, counts for no more than this in them
# If more of the picture stirs outside all tracks, or so much more than just now, the light or the camera may be why.
WIDE_UNREST, NEW_UNREST = 0.1, 0.01
NO_PACE = Pace(0.0, 0.0, 0.0)


class Difference(NamedTuple):
    """The next picture overwrites its planes, and the one after that its foreground, which another thread may show."""

    planes: Bytes
    """The picture in the background's light, so that targets keep their colours when the light changes."""
    foreground: Bytes
    """How surely each pixel is foreground, from 0 to 255."""
    areas: Areas
    """There is no foreground outside them."""


class Background:
    """Each pixel's colour and noise.

    A pixel takes a new colour once that has been still for longer than the old one was seen. So the ghosts of people in
    the first frame, who stood there only for a moment, clear in a moment.
    """

    def __init__(self, planes: Bytes, noise: Singles | None = None) -> None:
        """From a first picture or, with its `noise`, from one that is known to show the empty scene."""
        shape = planes.shape[1:]
        self.colour: Singles = planes.astype(np.float32)
        self.noise: Singles = np.zeros(shape, np.float32) if noise is None else noise.astype(np.float32)
        self.light = lighting.even_field(*shape)
        """As last measured, relative to `colour`."""
        self.brightness = GREY
        self._age_s = 0.0 if noise is None else SETTLE_S
        times_s = np.full_like(self.noise, self._age_s), np.zeros_like(self.noise)
        self._model = Model(self.colour, self.noise, planes[0].copy(), *times_s, stirring.blank_cells(*shape))
        self._seen = Difference(planes.copy(), np.zeros(shape, np.uint8), np.zeros((0, 4), np.int64))
        self._spare = self._seen._replace(foreground=np.zeros(shape, np.uint8))
        self._tiles = stirring.blank_tiles(*shape)
        self._light_step_s = self._glanced_s = self._unlearned_s = self._unrest = 0.0
        self._may_glance = False

    def glance(self, planes: Bytes, held: Bytes, elapsed_s: float) -> Difference | None:
        """As the last `subtract`, but only where the picture stirs. None if it is time to look at all of it."""
        if not self._may_glance:
            return None
        # Even if all is to be looked at: still tiles are then credited with seconds, which no newcomer must get.
        unrest = _wake(planes, held, self._model.cells, self._cell_light, self._limits, self._tiles)
        if unrest > min(self._unrest + NEW_UNREST, WIDE_UNREST) or self._glanced_s + elapsed_s >= WHOLE_EVERY_S:
            return None
        self._unrest = min(self._unrest, unrest)
        self._glanced_s += elapsed_s
        self._unlearned_s += elapsed_s
        pace = self._take_pace() if self._unlearned_s >= LEARN_EVERY_S else NO_PACE
        areas = _glance(planes, held, self._tiles, self._removal, self._model, self._limits, pace, self._spare)
        self._seen, self._spare = Difference(self._spare.planes, self._spare.foreground, areas), self._seen
        return self._seen

    def subtract(self, planes: Bytes, held: Bytes, elapsed_s: float, shadow_depth: float = 0.0) -> Difference:
        """Compare, and learn from all but the targets where `held` is 1. With no time elapsed, nothing is learned."""
        glanced_s, self._glanced_s = self._glanced_s, 0.0
        self._unlearned_s += elapsed_s
        self._measure_light(planes, held, glanced_s + elapsed_s)
        (relit, foreground, _), self._spare = self._spare, self._seen
        self.brightness, grain = pixels.survey(relit, self.colour)
        if grainy := grain > GRAINY * self.brightness:
            relit[:] = list(map(_smoothed, relit, self.colour))
            grain = pixels.survey(relit, self.colour)[1]
        self._limits = Limits(grain, pixels.LEAST_CHANGE + pixels.SCENE_SHARE * self.brightness, shadow_depth)
        self._seen, pace = Difference(relit, foreground, self._areas(STILL, STIRRED)), self._take_pace()
        parts = [(self._seen.areas, pace)]
        if glanced_s:
            overdue = self._pace(glanced_s + elapsed_s, max(MAX_RATE, pace.rate))
            parts = [(self._areas(JUST_CALMED, STIRRED), pace), (self._areas(STILL, STILL), overdue)]
        for areas, pace in parts:
            pixels.step(relit, held, areas, self._model, self._limits, pace, foreground)
        self._may_glance = self._age_s >= SETTLE_S and not grainy
        if self._may_glance:
            self._cell_light = lighting.ramps_of(self.light, 1.0, self._model.cells.shape[2], stirring.CELL_PX)
            self._unrest = _wake(planes, held, self._model.cells, self._cell_light, self._limits, self._tiles)
        return self._seen

    def heal(self, tainted: Bytes, held: Bytes) -> bool:
        """See `silhouettes.heal`. It goes by the last picture."""
        return silhouettes.heal(self._seen.planes, held, self._model, tainted, self._seen.foreground)

    def as_lit(self) -> Bytes:
        """The empty scene in the last picture's light."""
        return _lit(self.colour.copy(), self.light)

    def relearned(self, planes: Bytes, held: Bytes) -> "Background":
        """A new start from `planes`. What lies behind the `held` targets is guessed from how other colours changed."""
        y, u, v = self.colour.reshape(3, -1) / 255
        terms = np.stack([np.ones_like(y), y, y * y, u, v], axis=1)
        sample = np.flatnonzero(held.ravel() == 0)[:: pixels.SURVEY_STEP_PX]
        mapping = np.linalg.lstsq(terms[sample], planes.reshape(3, -1)[:, sample].T, rcond=1e-4)[0]
        guess = np.ascontiguousarray((terms @ mapping).T, np.float32).reshape(planes.shape)
        return Background(np.where(held, _lit(guess, lighting.estimate(planes, guess, held, 0 * self.light)), planes))

    def _measure_light(self, planes: Bytes, held: Bytes, elapsed_s: float) -> None:
        self._light_step_s += elapsed_s
        if self._light_step_s >= LIGHT_STEP_S:
            _light(self.colour, self.light, self._light_step_s / LIGHT_MEMORY_S)
            self._light_step_s = 0.0
        self.light = lighting.estimate(planes, self.colour, held, self.light)
        self._removal = lighting.ramps_of(self.light, -1.0, held.shape[1], 1)
        lighting.remove(planes, self._removal, self.colour, self._areas(STILL, STIRRED), self._seen.planes)

    def _areas(self, calmest: int, liveliest: int) -> Areas:
        return stirring.areas_of(self._tiles, calmest, liveliest, *self.noise.shape)

    def _take_pace(self) -> Pace:
        elapsed_s, self._unlearned_s = self._unlearned_s, 0.0
        self._age_s += elapsed_s
        return self._pace(elapsed_s, 1.0)

    def _pace(self, elapsed_s: float, most: float) -> Pace:
        """A plain mean while the model is young, and a fading one after."""
        rate = 1 - math.exp(-elapsed_s / min(ADAPT_S, self._age_s + 0.1))
        noise_rate = 1 - math.exp(-elapsed_s / min(NOISE_ADAPT_S, self._age_s + 0.1))
        return Pace(elapsed_s, min(rate, most), min(noise_rate, most))


@kernel
def _wake(planes: Bytes, held: Bytes, cells: Singles, light: Singles, limits: Limits, tiles: Bytes) -> float:
    least, light_share = max(limits.least, pixels.GRAIN_MARGIN * limits.grain), pixels.BRIGHTER_SHARE
    return stirring.wake(
        planes, held, cells, light, WAKING_SHARE * least, WAKING_SHARE * light_share, pixels.CHROMA_WEIGHT, tiles
    )


@kernel
def _glance(
    planes: Bytes,
    held: Bytes,
    tiles: Bytes,
    removal: Singles,
    model: Model,
    limits: Limits,
    pace: Pace,
    old: Difference,
) -> Areas:
    """Bring an old difference up to date. Tiles that have just calmed get their background back."""
    (rows, columns), (relit, foreground, areas) = held.shape, old
    clear(foreground, areas)
    # What covered them has gone. Else the times of all who pass would add up, as if one of them had stayed.
    clear(model.still_s, stirring.areas_of(tiles, JUST_CALMED, JUST_CALMED, rows, columns))
    lighting.remove(planes, removal, model.colour, stirring.areas_of(tiles, JUST_CALMED, STIRRED, rows, columns), relit)
    areas = stirring.areas_of(tiles, STIRRED, STIRRED, rows, columns)
    pixels.step(relit, held, areas, model, limits, pace, foreground)
    return areas


def _smoothed(plane: Bytes, model: Singles) -> Bytes:
    """Only the difference is blurred, so that the scene's own edges stay as sharp as the model's."""
    return np.asarray(cv2.add(cv2.blur(plane - model, (3, 3)), model, dtype=cv2.CV_8U), np.uint8)


def _light(colour: Singles, light: Singles, share: float) -> None:
    lighting.apply(colour, lighting.ramps_of(light, share, colour.shape[2], 1))


def _lit(colour: Singles, light: Singles) -> Bytes:
    _light(colour, light, 1.0)
    return np.asarray(np.clip(colour + 0.5, 0, 255), np.uint8)
