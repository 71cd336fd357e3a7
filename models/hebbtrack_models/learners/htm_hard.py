"""The classifier `htm-hard`, Fallas Moya's Algorithm 1: encoders, Spatial Pooler, Temporal Memory, SDR classifier.

Labels arrive interleaved, so a sequence is a pair: a label's last patch, then its new one. A patch that is being scored
has no label and so no past. It starts a sequence, and all the cells of its columns fire, as in the thesis's
"non temporal classification".

Unlike the thesis's, the classifier also rehearses earlier patches, as labels come and go.
"""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hebbtrack_models.arrays import Bytes, Singles
from hebbtrack_models.htm.encoder import EncoderSettings
from hebbtrack_models.htm.memory import MemorySettings
from hebbtrack_models.htm.parts import library
from hebbtrack_models.htm.pooler import PoolerSettings
from hebbtrack_models.htm.sdr import Sdr
from hebbtrack_models.learners import dense_sift
from hebbtrack_models.learners.interface import NO_OPINION

SEGMENTS_PER_CELL = 4  # the least used gives way, which bounds memory and time
SYNAPSES_PER_SEGMENT = 32
KEPT_PATCHES = 64  # of each label, to rehearse; under 1 kB each
REHEARSALS = 3  # for each patch that is learned
LOGIT_STEP = 5.0  # how far one wholly wrong answer moves a class's sum, whatever the number of cells that fire


class Size(NamedTuple):
    bits: int
    """Of each value's encoder."""
    active_bits: int
    columns: int
    pool_share: float
    active_share: float
    cells_per_column: int


FULL = Size(bits=121, active_bits=21, columns=2048, pool_share=0.5, active_share=0.02, cells_per_column=32)
"""The thesis gives only the 121 bits. The rest are customary in HTM."""
LIVE = Size(bits=24, active_bits=4, columns=1024, pool_share=0.025, active_share=0.1, cells_per_column=4)
"""Runs cover the same share of the range in coarser steps, and more winners make up for the small pools."""


class _Class(NamedTuple):
    number: int
    recent: deque[Sdr]
    """The columns of its newest patches."""


class HtmHard:
    def __init__(self, *, full_size: bool = False, htm_core: bool = False, seed: int = 0) -> None:
        parts, size = library(htm_core), FULL if full_size else LIVE
        pooling = PoolerSettings(dense_sift.VALUES * size.bits, size.columns, size.pool_share, size.active_share)
        cells = size.cells_per_column
        self._encoder = parts.encoder(EncoderSettings(0.0, 255.0, size.bits, size.active_bits))
        self._pooler = parts.steady_pooler(pooling, seed)
        self._memory = parts.memory(MemorySettings(size.columns, cells, SEGMENTS_PER_CELL, SYNAPSES_PER_SEGMENT), seed)
        self._classifier = parts.classifier(size.columns * cells, LOGIT_STEP / (pooling.winners * cells))
        self._classes: dict[int, _Class] = {}
        self._rng = np.random.default_rng(seed)

    def encode(self, patches: Bytes, masks: Bytes) -> Singles:
        return dense_sift.encode(patches, masks)

    def learn(self, codes: Singles, labels: Sequence[int]) -> None:
        for code, label in zip(codes, labels, strict=True):
            columns = self._columns(code, learn=True)
            number, recent = self._classes.setdefault(label, _Class(len(self._classes), deque(maxlen=KEPT_PATCHES)))
            self._memory.reset()
            if recent:
                self._memory.compute(recent[-1], learn=False)
            self._classifier.learn(self._memory.compute(columns, learn=True), [number])
            recent.append(columns)
            self._rehearse()

    def scores(self, codes: Singles, labels: Sequence[int]) -> Singles:
        """Each label's probability among all that are known, so a label that has no rival scores 1."""
        result = np.full((len(codes), len(labels)), NO_OPINION, np.float32)
        if known := [n for n, label in enumerate(labels) if label in self._classes]:
            numbers = [self._classes[labels[n]].number for n in known]
            for row, code in zip(result, codes, strict=True):
                row[known] = self._classifier.infer(self._first_cells(self._columns(code, learn=False)))[numbers]
        return result

    def forget(self, label: int) -> None:
        if gone := self._classes.pop(label, None):
            self._classifier.remove(gone.number)
            for other, kept in self._classes.items():
                if kept.number == len(self._classes):
                    self._classes[other] = kept._replace(number=gone.number)

    def _columns(self, code: Singles, learn: bool) -> Sdr:
        return self._pooler.compute(self._encoder.encode(code.astype(np.float64)), learn)

    def _first_cells(self, columns: Sdr) -> Sdr:
        self._memory.reset()
        return self._memory.compute(columns, learn=False)

    def _rehearse(self) -> None:
        """A softmax that is shown only the labels in view comes to answer with them for everyone."""
        classes = list(self._classes.values())
        for which, when in self._rng.random((REHEARSALS, 2)):
            number, recent = classes[int(which * len(classes))]
            self._classifier.learn(self._first_cells(recent[int(when * len(recent))]), [number])
