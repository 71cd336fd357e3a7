"""How a model is to be run. This module loads no library until a model is asked for."""

from typing import TYPE_CHECKING, NamedTuple

from hebbtrack_workers.detection.layouts import Layout

if TYPE_CHECKING:
    from hebbtrack_workers.detection.model import Model


class ModelOptions(NamedTuple):
    """The keywords of `load_model`."""

    providers: tuple[str, ...] = ()
    threads: int = 1
    layout: Layout | None = None
    classes: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    size_px: int | None = None

    def load(self, source: str) -> "Model":
        from hebbtrack_workers.detection.model import load_model

        return load_model(source, **self._asdict())
