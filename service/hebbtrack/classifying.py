"""The tracker's classifiers, for use on their own."""

import numpy as np

from hebbtrack_models.arrays import Bytes, Singles
from hebbtrack_models.learners.interface import Learner
from hebbtrack_models.patches import PATCH_COLUMNS, PATCH_ROWS
from hebbtrack_workers.classifiers import DEFAULT_CLASSIFIER, make_learner
from hebbtrack_workers.colour import to_ycbcr
from hebbtrack_workers.errors import SettingError

_SHAPE = (PATCH_ROWS, PATCH_COLUMNS)


class Classifier:
    """Learns online. A patch is 64 x 32 x 3 uint8 RGB; a mask is 64 x 32 uint8, 255 on the target."""

    def __init__(self, learner: Learner) -> None:
        self._learner = learner
        self._labels: dict[int, None] = {}

    def learn(self, patch: Bytes, label: int, mask: Bytes | None = None) -> None:
        self._learner.learn(self._encode(patch, mask), [label])
        self._labels[label] = None

    def scores(self, patch: Bytes, mask: Bytes | None = None) -> dict[int, float]:
        """From 0 to 1 for every known label; higher is likelier."""
        scores = self._learner.scores(self._encode(patch, mask), list(self._labels))[0]
        return dict(zip(self._labels, scores.tolist(), strict=True))

    def forget(self, label: int) -> None:
        self._learner.forget(label)
        self._labels.pop(label, None)

    def _encode(self, patch: Bytes, mask: Bytes | None) -> Singles:
        patch = np.asarray(patch)
        mask = np.full(_SHAPE, 255, np.uint8) if mask is None else np.array(mask, order="C")
        for name, array, shape in (("patch", patch, (*_SHAPE, 3)), ("mask", mask, _SHAPE)):
            if array.shape != shape or array.dtype != np.uint8:
                raise SettingError(f"a {name} must be uint8 of shape {shape}, not {array.dtype} of shape {array.shape}")
        return self._learner.encode(to_ycbcr(patch)[None], mask[None])


def make_classifier(name: str = DEFAULT_CLASSIFIER, *, htm_core: bool = False) -> Classifier:
    """With `htm_core`, the two HTM classifiers run on that library, which you have built."""
    return Classifier(make_learner(name, htm_core=htm_core))
