"""The classifier `htm-hard`, Fallas Moya's Algorithm 1: encoders, Spatial Pooler, Temporal Memory, SDR classifier.

Labels arrive interleaved, so a sequence is a pair: a label's last patch, then its new one. A patch that is being scored
has no label and so no past. It starts a sequence, and all the cells of its columns fire, as in the thesis's
"non temporal classification".

Unlike the thesis's, the classifier also rehearses earlier patches, as labels come and go.
"""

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
from hebbtrack_models.learners.interface import no_opinions
from hebbtrack_models.learners.rehearsal import Rehearsal

SEGMENTS_PER_CELL = 4  # the least used gives way, which bounds memory and time
SYNAPSES_PER_SEGMENT = 32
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
    last_columns: Sdr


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
        self._rehearsal = Rehearsal(np.random.default_rng(seed))
        self._size = size

    def encode(self, patches: Bytes, masks: Bytes) -> Singles:
        return dense_sift.encode(patches, masks)

    def learn(self, codes: Singles, labels: Sequence[int]) -> None:
        for code, label in zip(codes, labels, strict=True):
            columns, known = self._columns(code, learn=True), self._classes.get(label)
            number = known.number if known else len(self._classes)
            self._memory.reset()
            if known:
                self._memory.compute(known.last_columns, learn=False)
            self._classifier.learn(self._memory.compute(columns, learn=True), [number])
            self._classes[label] = _Class(number, columns)
            self._rehearsal.add(np.bincount(columns, minlength=self._size.columns).astype(np.float32), label)
            self._rehearse()

    def scores(self, codes: Singles, labels: Sequence[int]) -> Singles:
        """Each label's probability among all that are known, so a label that has no rival scores 1."""
        result = no_opinions(codes, labels)
        if known := [n for n, label in enumerate(labels) if label in self._classes]:
            numbers = [self._classes[labels[n]].number for n in known]
            for row, code in zip(result, codes, strict=True):
                self._memory.reset()
                cells = self._memory.compute(self._columns(code, learn=False), learn=False)
                row[known] = self._classifier.infer(cells)[numbers]
        return result

    def forget(self, label: int) -> None:
        if gone := self._classes.pop(label, None):
            self._rehearsal.forget(label)
            self._classifier.remove(gone.number)
            for other, kept in self._classes.items():
                if kept.number == len(self._classes):
                    self._classes[other] = kept._replace(number=gone.number)

    def _columns(self, code: Singles, learn: bool) -> Sdr:
        return self._pooler.compute(self._encoder.encode(code.astype(np.float64)), learn)

    def _rehearse(self) -> None:
        """A softmax that is shown only the labels in view comes to answer with them for everyone."""
        for flags, label in zip(*self._rehearsal.draw(REHEARSALS), strict=True):
            every_cell = np.flatnonzero(flags.astype(np.bool_).repeat(self._size.cells_per_column))
            self._classifier.learn(every_cell, [self._classes[label].number])
