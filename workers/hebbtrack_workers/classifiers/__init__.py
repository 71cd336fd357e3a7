"""The classifiers by name. Importing this loads none of them."""

import math
from collections.abc import Mapping
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from hebbtrack_workers.errors import SettingError

if TYPE_CHECKING:
    from hebbtrack_models.learners.interface import Learner


class Kind(NamedTuple):
    constructor: str
    """As `module:Class`, in `hebbtrack_models.learners`."""
    features: str | None = None
    """The function of `features` that gives its layer 1."""
    patches_per_s: float = 30
    """How many a camera shows it. At the few milliseconds that the slowest take, 30 are a fifth of a core."""
    max_visits: int = 20
    """How many departed visits a camera keeps in it. Each makes every answer dearer."""
    step_px: int = 1
    """It reads one in so many rows and columns of a patch, so no others are cut out for it."""


CLASSIFIERS: Mapping[str, Kind] = {
    "hebbian": Kind("hebbian:Hebbian", "shipped_table", patches_per_s=math.inf, max_visits=300, step_px=2),
    "hebbian-paper": Kind("hebbian_paper:HebbianPaper", "shipped_grey_features"),
    "knn": Kind("knn:Knn"),
    "isvm": Kind("isvm:Isvm"),
    "ihdr": Kind("ihdr:Ihdr"),
    "htm-hard": Kind("htm_hard:HtmHard"),
    "htm-soft": Kind("htm_soft:HtmSoft"),
    "svm": Kind("svm:Svm"),
    "ann": Kind("ann:Ann"),
    "none": Kind("indifferent:Indifferent", patches_per_s=math.inf),
}
DEFAULT_CLASSIFIER = "hebbian"
_OPTIONAL_LIBRARIES = {
    "sklearn": "scikit-learn: install it, or the extra `classifiers`",
    "htm": "htm.core when htm_core is set: build it from its repository (PyPI's `htm` is something else)",
}


def make_learner(name: str, *, htm_core: bool = False) -> "Learner":
    """With `htm_core`, the two HTM classifiers run on that library. It means nothing to the others."""
    if name not in CLASSIFIERS:
        raise SettingError(f"there is no classifier {name!r}; choose from {', '.join(CLASSIFIERS)}")
    kind = CLASSIFIERS[name]
    features = [resolve_name(f"{__name__}.features:{kind.features}")()] if kind.features else []
    options = {"htm_core": htm_core} if name.startswith("htm-") else {}
    try:
        learner: Learner = resolve_name(f"hebbtrack_models.learners.{kind.constructor}")(*features, **options)
    except ModuleNotFoundError as error:
        if library := _OPTIONAL_LIBRARIES.get((error.name or "").partition(".")[0]):
            raise SettingError(f"the classifier {name} needs {library}") from None
        raise
    return learner
