"""The adapter for htm.core, which its users build from its own repository. PyPI's `htm` is something else."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from htm.bindings import algorithms, encoders
from htm.bindings.sdr import SDR

from hebbtrack_models.arrays import Doubles
from hebbtrack_models.htm.encoder import EncoderSettings
from hebbtrack_models.htm.memory import MemorySettings
from hebbtrack_models.htm.pooler import PoolerSettings
from hebbtrack_models.htm.sdr import Sdr

LARGEST_POOL = 2000  # htm.core builds a pool in quadratic time: half a minute for 2,048 of these, hours at full size
SEED_OFFSET = 1  # it takes seed 0 to mean a random one


def _theirs(active: Sdr, bits: int) -> Any:
    sdr = SDR([bits])
    sdr.sparse = active.tolist()
    return sdr


def _ours(sdr: Any) -> Sdr:
    return np.sort(np.array(sdr.sparse, np.int64))


class Encoder:
    def __init__(self, settings: EncoderSettings) -> None:
        given = encoders.ScalarEncoderParameters()
        given.minimum, given.maximum, given.clipInput = settings.minimum, settings.maximum, True
        given.size, given.activeBits = settings.bits, settings.active_bits
        self._encoder, self._bits = encoders.ScalarEncoder(given), settings.bits

    def encode(self, values: Doubles) -> Sdr:
        runs = [_ours(self._encoder.encode(value)) + n * self._bits for n, value in enumerate(values.tolist())]
        return np.concatenate(runs)


class Pooler:
    def __init__(self, settings: PoolerSettings, seed: int) -> None:
        self._settings = settings
        self._pooler = algorithms.SpatialPooler(
            inputDimensions=[settings.inputs],
            columnDimensions=[settings.columns],
            potentialRadius=settings.inputs,
            potentialPct=min(settings.pool_share, LARGEST_POOL / settings.inputs),
            globalInhibition=True,
            localAreaDensity=settings.active_share,
            stimulusThreshold=settings.stimulus_threshold,
            synPermInactiveDec=settings.decrement,
            synPermActiveInc=settings.increment,
            synPermConnected=settings.connected_permanence,
            minPctOverlapDutyCycle=settings.least_duty_share,
            dutyCyclePeriod=settings.duty_period_steps,
            boostStrength=settings.boost_strength,
            seed=seed + SEED_OFFSET,
        )

    def compute(self, active: Sdr, learn: bool) -> Sdr:
        winners = SDR([self._settings.columns])
        self._pooler.compute(_theirs(active, self._settings.inputs), learn, winners)
        return _ours(winners)


class Memory:
    def __init__(self, settings: MemorySettings, seed: int) -> None:
        self._columns = settings.columns
        self._memory = algorithms.TemporalMemory(
            columnDimensions=[settings.columns],
            cellsPerColumn=settings.cells_per_column,
            activationThreshold=settings.activation_threshold,
            initialPermanence=settings.initial_permanence,
            connectedPermanence=settings.connected_permanence,
            minThreshold=settings.matching_threshold,
            maxNewSynapseCount=settings.new_synapses,
            permanenceIncrement=settings.increment,
            permanenceDecrement=settings.decrement,
            predictedSegmentDecrement=settings.punishment,
            maxSegmentsPerCell=settings.segments_per_cell,
            maxSynapsesPerSegment=settings.synapses_per_segment,
            seed=seed + SEED_OFFSET,
        )

    def compute(self, columns: Sdr, learn: bool) -> Sdr:
        self._memory.compute(_theirs(columns, self._columns), learn=learn)
        return _ours(self._memory.getActiveCells())

    def reset(self) -> None:
        self._memory.reset()


class Classifier:
    def __init__(self, bits: int, rate: float) -> None:
        self._classifier, self._bits = algorithms.Classifier(alpha=rate), bits

    def infer(self, pattern: Sdr) -> Doubles:
        return np.array(self._classifier.infer(_theirs(pattern, self._bits)))

    def learn(self, pattern: Sdr, classes: Sequence[int]) -> None:
        (index,) = classes
        self._classifier.learn(_theirs(pattern, self._bits), index)
