"""What happens to a frame after it is painted: in the light, the lens or the sensor."""

from collections.abc import Iterable
from typing import Protocol

import cv2
import numpy as np
from numpy.typing import NDArray


class Effect(Protocol):
    def __call__(self, rgb: NDArray[np.uint8], time_s: float, chance: np.random.Generator) -> NDArray[np.uint8]:
        """The changed frame; it may be `rgb` itself. All randomness must come from `chance`."""
        ...


def apply_effects(
    effects: Iterable[Effect], rgb: NDArray[np.uint8], time_s: float, chance: np.random.Generator
) -> NDArray[np.uint8]:
    for effect in effects:
        rgb = effect(rgb, time_s, chance)
    return rgb


class SensorNoise:
    """Gaussian noise of `sigma` levels in each colour."""

    def __init__(self, sigma: float = 2.0) -> None:
        self._sigma = sigma
        self._bank = np.empty(0, np.int8)

    def __call__(self, rgb: NDArray[np.uint8], time_s: float, chance: np.random.Generator) -> NDArray[np.uint8]:
        # Fresh noise would cost more than all the rest of a frame, so each takes a random stretch of one long run.
        if self._bank.size != 2 * rgb.size:
            run = self._sigma * np.random.default_rng(0).standard_normal(2 * rgb.size, np.float32)
            self._bank = np.clip(np.rint(run), -127, 127).astype(np.int8)
        start = chance.integers(rgb.size)
        noise = self._bank[start : start + rgb.size].reshape(rgb.shape)
        return np.asarray(cv2.add(rgb, noise, dtype=cv2.CV_8U), np.uint8)
