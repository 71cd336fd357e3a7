"""The classifiers by name. Importing this loads none of them."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from hebbtrack_workers.errors import SettingError

if TYPE_CHECKING:
    from hebbtrack_models.learners.interface import Learner


def _hebbian() -> "Learner":
    from hebbtrack_models.learners.hebbian import Hebbian
    from hebbtrack_workers.classifiers.features import shipped_table

    return Hebbian(shipped_table())


def _none() -> "Learner":
    from hebbtrack_models.learners.indifferent import Indifferent

    return Indifferent()


CLASSIFIERS: Mapping[str, Callable[[], "Learner"]] = {"hebbian": _hebbian, "none": _none}
DEFAULT_CLASSIFIER = "hebbian"


def make_learner(name: str) -> "Learner":
    if name not in CLASSIFIERS:
        raise SettingError(f"there is no classifier {name!r}; choose from {', '.join(CLASSIFIERS)}")
    return CLASSIFIERS[name]()
