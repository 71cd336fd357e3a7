"""Fallas Moya's linear support vector machine (section 3.4), made to learn online.

Each label has a plane that parts its codes from all others. Only support vectors shape a plane, so when a new code
falls well inside a margin, LibSVM solves for that plane again from the label's kept codes and the hardest of the rest.
The rivals that supported the last plane join them as one weighted mean, so that a new plane never undoes the old.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.svm import SVC

from hebbtrack_models.arrays import Bytes, Singles, kernel
from hebbtrack_models.learners import dense_sift
from hebbtrack_models.learners.interface import no_opinions
from hebbtrack_models.learners.rehearsal import Rehearsal

PENALTY = 10.0  # C, for codes of unit length: nearly a hard margin, as LibSVM's default is on raw SIFT values
LEAST_MARGIN = 0.5  # solving again for every code inside the full margin of 1 costs half as much again, for no gain
HARDEST_RIVALS = 48  # codes; this bounds the size of each problem, however many labels there are
STEEPNESS = 4.0  # of the logistic curve from f(x) to a score: 0.02 on one margin, 0.98 on the other


class Plane(NamedTuple):
    """Equation 3.1: f(x) = w . x - b."""

    normal: Singles
    offset: float
    rival: Singles
    """The mean of the support vectors on the far side, weighted by alpha."""


@kernel
def projections(codes: Bytes, normal: Singles) -> Singles:
    """w . x for each code, without first making floats of them all."""
    result = np.empty(len(codes), np.float32)
    for n, code in enumerate(codes):
        total = np.float32(0)
        for i in range(len(normal)):
            total += np.float32(code[i]) * normal[i]
        result[n] = total
    return result


def separate(own: Sequence[Bytes], others: Sequence[Bytes], past_rival: Singles) -> Plane:
    """The plane of widest margin. Equation 3.2: w is the sum of alpha y x over the support vectors."""
    codes = np.array([*own, *others, past_rival], np.float32)
    weights = np.append(np.ones(len(codes) - 1), HARDEST_RIVALS)  # the past rival stands for many
    machine = SVC(C=PENALTY, kernel="precomputed", random_state=0)
    # One matrix product gives the linear kernel far sooner than LibSVM's own loops.
    machine.fit(codes @ codes.T / dense_sift.LENGTH**2, np.arange(len(codes)) < len(own), weights)
    signed_alphas, supports = machine.dual_coef_[0].astype(np.float32), codes[machine.support_]
    far = np.minimum(signed_alphas, 0)
    normal = signed_alphas @ supports / dense_sift.LENGTH**2
    return Plane(normal, -float(machine.intercept_[0]), far @ supports / far.sum())


class Svm:
    def __init__(self, *, seed: int = 0) -> None:
        self._rehearsal = Rehearsal(np.random.default_rng(seed))
        self._planes: dict[int, Plane] = {}

    def encode(self, patches: Bytes, masks: Bytes) -> Singles:
        return dense_sift.encode(patches, masks)

    def learn(self, codes: Singles, labels: Sequence[int]) -> None:
        """A code moves at most two planes: its own label's, and that of the rival with most claim to it."""
        for code, label in zip(codes, labels, strict=True):
            self._rehearsal.add(code, label)
            claims = {known: float(code @ plane.normal) - plane.offset for known, plane in self._planes.items()}
            if claims.pop(label, -np.inf) < LEAST_MARGIN:
                self._solve(label, code, is_own=True)
            if claims and max(claims.values()) > -LEAST_MARGIN:
                self._solve(max(claims, key=claims.__getitem__), code, is_own=False)

    def scores(self, codes: Singles, labels: Sequence[int]) -> Singles:
        result = no_opinions(codes, labels)
        columns = [column for column, label in enumerate(labels) if label in self._planes]
        if columns:
            normals, offsets, _ = zip(*(self._planes[labels[column]] for column in columns), strict=True)
            result[:, columns] = (1 + np.tanh(STEEPNESS / 2 * (codes @ np.array(normals).T - offsets))) / 2
        return result

    def forget(self, label: int) -> None:
        """The label may be part of any plane's past rival, where it would live on for ever; so those go too."""
        self._rehearsal.forget(label)
        if self._planes.pop(label, None):
            blank = np.zeros(dense_sift.VALUES, np.float32)
            self._planes = {known: plane._replace(rival=blank) for known, plane in self._planes.items()}

    def _solve(self, label: int, code: Singles, *, is_own: bool) -> None:
        """`code` takes part even if it was not kept. A first plane has a blank for its rival, so it may be alone."""
        past = self._planes.get(label, Plane(code, 0.0, np.zeros_like(code)))
        own, others = list(self._rehearsal.codes[label]), self._hardest_rivals(label, past.normal)
        (own if is_own else others).append(code.astype(np.uint8))
        self._planes[label] = separate(own, others, past.rival)

    def _hardest_rivals(self, label: int, normal: Singles) -> list[Bytes]:
        """The kept codes of other labels that lie furthest along `normal`."""
        rivals = [codes for other, codes in self._rehearsal.codes.items() if other != label]
        if not rivals:
            return []
        hardest = np.argsort(np.concatenate([projections(codes, normal) for codes in rivals]))[-HARDEST_RIVALS:]
        starts = np.cumsum([0, *map(len, rivals)])
        owners = np.searchsorted(starts, hardest, side="right") - 1
        return [rivals[owner][row] for owner, row in zip(owners, hardest - starts[owners], strict=True)]
