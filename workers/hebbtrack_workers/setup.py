"""What a user can tell a camera's pipeline. None of it is needed. This module loads no kernels."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from hebbtrack_workers.classifiers import DEFAULT_CLASSIFIER
from hebbtrack_workers.counting.layout import Layout, Polygon

if TYPE_CHECKING:
    from hebbtrack_models.calibration import Calibration

DEFAULT_REMEMBER_S = 600.0


@dataclass(frozen=True, slots=True)
class Setup:
    classifier: str = DEFAULT_CLASSIFIER
    htm_core: bool = False
    """The two HTM classifiers run on that library, and not on our own kernels."""
    masks: tuple[Polygon, ...] = ()
    """Areas in which all change is ignored."""
    calibration: "Calibration | None" = None
    remember_s: float = DEFAULT_REMEMBER_S
    """For how long someone who left is recognised on return. 0 gives every track an identity of its own."""
    labels: frozenset[str] | None = None
    """Report only the tracks that a detector gives one of these, in lower case."""
    layout: Layout = field(default=Layout(), compare=False)
    """It can be redrawn while tracks go on, so two setups are equal whatever their layouts."""
    relink: bool = True
    fit_windows: bool = True
    """For ablations. Without `relink` there is no tracklet flow, and without `fit_windows` each blob is a window."""
