"""The rates of Fig. 5. The paper does not define them; these are the usual ones of each person against the rest."""

from typing import NamedTuple

import numpy as np

from benchmarks.folds import Results
from hebbtrack_models.arrays import Doubles, Integers


class Rates(NamedTuple):
    persons: Integers
    recognition_percent: Doubles
    """Of the person's crops, those that were named rightly."""
    false_positive_percent: Doubles
    """Of other people's crops, those that were given this person's name."""
    false_negative_percent: Doubles


def person_rates(results: Results) -> Rates:
    persons = np.unique(results.persons)
    own, claimed = results.persons == persons[:, None], results.named == persons[:, None]
    recognised = 100 * claimed.mean(axis=1, where=own)
    return Rates(persons, recognised, 100 * claimed.mean(axis=1, where=~own), 100 - recognised)
