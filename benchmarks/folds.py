"""Cross-validation: who is learned and who is held out, and what came of it."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from time import process_time
from typing import NamedTuple, Protocol

import numpy as np

from hebbtrack_models.arrays import Doubles, Flags, Integers

FOLDS = 10
WARMING_CROPS = 150  # enough to reach every kernel, so that none is compiled or loaded on the clock


class Pupil(Protocol):
    """A new classifier, which is given crops by their numbers."""

    def learn(self, crops: Integers) -> None: ...

    def name(self, crops: Integers) -> Integers:
        """The likeliest person for each."""


class Split(NamedTuple):
    learned: Integers
    """In the order of learning."""
    held_out: Integers


class Results(NamedTuple):
    """`persons` and `named` have an entry for each crop that was held out; the rest have one for each split."""

    persons: Integers
    named: Integers
    right_percent: Doubles
    learn_ms: Doubles
    """CPU time a crop, as is `test_ms`."""
    test_ms: Doubles

    @property
    def overall_percent(self) -> float:
        return 100 * float(np.mean(self.named == self.persons))


def time_folds(persons: Sequence[int]) -> Integers:
    """Cuts each person's patches into runs. Random folds would test on the near twins of what was learned."""
    totals, seen = Counter(persons), Counter[int]()
    folds = []
    for person in persons:
        folds.append(FOLDS * seen[person] // totals[person])
        seen[person] += 1
    return np.array(folds)


def hold_out(chosen: Flags, stride: int = 1) -> Split:
    """Every `stride`th of the other crops is learned."""
    return Split(np.flatnonzero(~chosen)[::stride], np.flatnonzero(chosen))


def true_disjoint(persons: Sequence[int], stride: int = 1) -> list[Split]:
    """Zeng and Chen's test by folds in time order. The crops are learned in time order too, as a camera gives them."""
    folds = time_folds(persons)
    return [hold_out(folds == fold, stride) for fold in range(FOLDS)]


def shuffled(count: int, seed: int = 0) -> list[Split]:
    order = np.random.default_rng(seed).permutation(count)
    places = [hold_out(np.arange(count) % FOLDS == fold) for fold in range(FOLDS)]
    return [Split(order[learned], order[held_out]) for learned, held_out in places]


def examine(new_pupil: Callable[[], Pupil], persons: Sequence[int], splits: Iterable[Split]) -> Results:
    """A new pupil sits each split."""
    splits, truth = list(splits), np.array(persons)
    learned, held_out = splits[0]
    _sit(new_pupil(), Split(learned[:: max(len(learned) // WARMING_CROPS, 1)], held_out[:1]))
    named, learn_ms, test_ms = zip(*(_sit(new_pupil(), split) for split in splits), strict=True)
    wanted = [truth[split.held_out] for split in splits]
    right = [100 * np.mean(answers == answer_key) for answers, answer_key in zip(named, wanted, strict=True)]
    return Results(np.concatenate(wanted), np.concatenate(named), *map(np.array, (right, learn_ms, test_ms)))


def _sit(pupil: Pupil, split: Split) -> tuple[Integers, float, float]:
    started = process_time()
    pupil.learn(split.learned)
    taught = process_time()
    named = pupil.name(split.held_out)
    return named, 1e3 * (taught - started) / len(split.learned), 1e3 * (process_time() - taught) / len(named)
