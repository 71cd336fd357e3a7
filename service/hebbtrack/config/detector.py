"""The settings of the optional detector."""

from typing import TYPE_CHECKING, Annotated

from pydantic import BeforeValidator, Field

from hebbtrack.config.values import ANY_CASE, COMMAS
from hebbtrack.schemas.base import Input
from hebbtrack_workers.detection.layouts import MAX_SIZE_PX, MIN_SIZE_PX, Layout
from hebbtrack_workers.detection.options import ModelOptions

if TYPE_CHECKING:
    from hebbtrack_workers.detection.model import Model

MAX_THREADS = 64  # one picture gives no more of them anything to do
# A class's name may have spaces in it.
NAMES = BeforeValidator(lambda value: value.split(",") if isinstance(value, str) else value)


class DetectorSettings(Input):
    model: Annotated[str, Field(min_length=1, pattern=r"^[^\x00]*$")]
    """A file, a folder, or a Hugging Face name."""
    providers: Annotated[tuple[str, ...], COMMAS] = ()
    threads: Annotated[int, Field(ge=1, le=MAX_THREADS)] = 1
    layout: Annotated[Layout | None, ANY_CASE] = None
    classes: Annotated[tuple[str, ...], NAMES] = ()
    keep: Annotated[tuple[str, ...], NAMES] = ()
    size_px: Annotated[int, Field(ge=MIN_SIZE_PX, le=MAX_SIZE_PX)] | None = None
    every_s: Annotated[float, Field(ge=0, le=3600)] = 1.0
    """The least time from one look at a camera to the next."""
    cpu_share: Annotated[float, Field(ge=0.01, le=MAX_THREADS)] = 0.5
    """Of one core, for all cameras together."""
    timeout_s: Annotated[float, Field(ge=0.1, le=3600)] = 60.0
    """A look that takes longer has hung."""

    @property
    def options(self) -> ModelOptions:
        return ModelOptions(self.providers, self.threads, self.layout, self.classes, self.keep, self.size_px)

    def load(self) -> "Model":
        """In this process."""
        return self.options.load(self.model)
