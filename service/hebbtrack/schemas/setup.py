"""The settings that shape a camera's tracking, wherever they are given."""

from typing import Annotated

from pydantic import AfterValidator, Field

from hebbtrack.schemas.base import Input
from hebbtrack.schemas.calibration import InlineCalibration
from hebbtrack.schemas.labels import Labels
from hebbtrack.schemas.layout import Lines, Mask, Zones
from hebbtrack_workers.classifiers import CLASSIFIERS, DEFAULT_CLASSIFIER
from hebbtrack_workers.counting.layout import Layout
from hebbtrack_workers.setup import DEFAULT_REMEMBER_S, Setup

# Several times what anyone draws by hand; all of it together fits in a request.
MAX_MASKS = 32
# People change their clothes from one day to the next.
MAX_REMEMBER_S = 86_400


def _known_classifier(name: str) -> str:
    if name.lower() not in CLASSIFIERS:
        raise ValueError(f"must be one of {', '.join(CLASSIFIERS)}")
    return name.lower()


ClassifierName = Annotated[str, AfterValidator(_known_classifier)]


class SetupOptions(Input):
    classifier: ClassifierName | None = None
    """In place of the service's own."""
    htm_core: bool | None = None
    """Run `htm-hard` or `htm-soft` on htm.core, which you have built."""
    masks: Annotated[tuple[Mask, ...], Field(max_length=MAX_MASKS)] | None = None
    """Polygons in which all change is ignored. Each is a list of `[x, y]`, in fractions of the frame."""
    calibration: InlineCalibration | None = None
    """Gives tracks their places in metres."""
    remember_s: Annotated[float, Field(ge=0, le=MAX_REMEMBER_S)] | None = None
    """For how many seconds someone who left is recognised on return; by default 600."""
    labels: Labels | None = None
    """Report only the tracks to which the detector gives one of these, in any case. With none, all are reported."""
    lines: Lines | None = None
    """Lines on which crossings are counted. They and the zones can be redrawn without ending any track."""
    zones: Zones | None = None

    def to_setup(self, default_classifier: str = DEFAULT_CLASSIFIER) -> Setup:
        return Setup(
            classifier=self.classifier or default_classifier,
            htm_core=bool(self.htm_core),
            masks=self.masks or (),
            calibration=self.calibration.build() if self.calibration else None,
            remember_s=DEFAULT_REMEMBER_S if self.remember_s is None else self.remember_s,
            labels=frozenset(self.labels) if self.labels else None,
            layout=self.to_layout(),
        )

    def to_layout(self) -> Layout:
        return Layout(
            tuple(line.build() for line in self.lines or ()), tuple(zone.build() for zone in self.zones or ())
        )
