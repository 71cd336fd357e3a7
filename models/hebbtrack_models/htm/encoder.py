"""The scalar encoder: a value becomes a run of bits, so that near values share some."""

import math
from dataclasses import dataclass

import numpy as np

from hebbtrack_models.arrays import Doubles
from hebbtrack_models.htm.sdr import Sdr, exact_kernel


@dataclass(frozen=True, slots=True)
class EncoderSettings:
    minimum: float
    maximum: float
    bits: int
    active_bits: int

    @property
    def resolution(self) -> float:
        """The change of value that moves the run by one bit."""
        return (math.nextafter(self.maximum, math.inf) - self.minimum) / (self.bits - self.active_bits)


@exact_kernel
def _runs(positions: Doubles, bits: int, active_bits: int) -> Sdr:
    active = np.empty(len(positions) * active_bits, np.int64)
    count = 0
    for n, position in enumerate(positions):
        if math.isnan(position):
            continue
        whole = int(position)
        first = n * bits + min(whole + (position - whole >= 0.5), bits - active_bits)
        for offset in range(active_bits):
            active[count + offset] = first + offset
        count += active_bits
    return active[:count]


class ScalarEncoder:
    def __init__(self, settings: EncoderSettings) -> None:
        self._settings = settings

    def encode(self, values: Doubles) -> Sdr:
        """The values' bits, end to end. A value out of range counts as the nearer limit, and NaN has no bit on."""
        settings = self._settings
        positions = (np.clip(values, settings.minimum, settings.maximum) - settings.minimum) / settings.resolution
        return _runs(positions, settings.bits, settings.active_bits)
