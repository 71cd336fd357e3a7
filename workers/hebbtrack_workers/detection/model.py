"""A detector, loaded and ready to look at pictures."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hebbtrack_workers.detection.classes import given_names, kept_names, own_names
from hebbtrack_workers.detection.decoding import decode
from hebbtrack_workers.detection.files import PREPROCESSOR, find_files
from hebbtrack_workers.detection.graph import TARGET_SIZE, Graph
from hebbtrack_workers.detection.layouts import Layout
from hebbtrack_workers.detection.preparation import Preparation, preparation_for
from hebbtrack_workers.detection.telling import family, tell
from hebbtrack_workers.detection.text import one_line
from hebbtrack_workers.detections import Detections
from hebbtrack_workers.errors import SettingError
from hebbtrack_workers.picture import Picture


@dataclass(frozen=True, slots=True)
class Model:
    path: Path
    graph: Graph
    layout: Layout
    preparation: Preparation
    names: tuple[str, ...]
    """Of all its classes, by number."""
    labels: frozenset[str]
    """Those that it reports."""

    def detect(self, picture: Picture) -> Detections:
        prepared = self.preparation.prepare(picture)
        with _blaming(str(self.path)):
            outputs = self.graph.run(prepared.image)
        is_kept = np.array([name in self.labels for name in self.names])
        corners, scores, classes = decode(self.layout, outputs, prepared, is_kept)
        labels = tuple(self.names[number] for number in classes)
        return Detections(picture.offset_s, corners.astype(np.float64), scores.astype(np.float64), labels)


def load_model(
    source: str,
    *,
    providers: Sequence[str] | None = None,
    threads: int = 1,
    layout: Layout | None = None,
    classes: Sequence[str] | None = None,
    keep: Collection[str] | None = None,
    size_px: int | None = None,
) -> Model:
    """`source` is a file, a folder or a Hugging Face name. The model is run once, so that a fault shows now."""
    with _blaming(source):
        files = find_files(source)
        graph = Graph(files.onnx, providers or ["cpu"], threads)
        if (task := graph.metadata.get("task", "detect")) != "detect":
            raise SettingError(f"is for the task {one_line(task)!r}, not for detection")
        names = given_names(classes) if classes else own_names(files.config, graph.metadata)
        if names is None:
            raise SettingError("does not name its classes: set `classes` to their names in order, or to coco")
        likely = layout or family(graph.output_names)
        if likely is Layout.DECODED and not graph.takes_target_size:
            raise SettingError(f"has no input {TARGET_SIZE}, so the unit of its boxes is not known")
        if layout is None and likely is Layout.DETR and (classes or not files.preprocessor):
            lack = "names of its own" if classes else PREPROCESSOR
            raise SettingError(f"could be of two kinds without {lack}: set `layout` to detr or rt-detr")
        image = preparation_for(likely, files.preprocessor, graph.size, size_px).prepare(_grey_picture()).image
        layout = tell(graph.run(image), (image.shape[3], image.shape[2]), len(names), layout)
        preparation = preparation_for(layout, files.preprocessor, graph.size, size_px)
        return Model(files.onnx, graph, layout, preparation, names, kept_names(names, keep))


def _grey_picture() -> Picture:
    chroma = np.full((180, 320), 128, np.uint8)
    return Picture(np.full((360, 640), 128, np.uint8), chroma, chroma, 1, 0.0, 0.0)


@contextmanager
def _blaming(source: str) -> Iterator[None]:
    """The modules below say what is wrong with a model, and this says which."""
    try:
        yield
    except SettingError as fault:
        raise SettingError(f"the detector {one_line(source)!r} {fault}") from None
