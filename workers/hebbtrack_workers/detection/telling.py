"""Telling a model's layout from its outputs. What could be read in two ways is refused."""

from collections.abc import Sequence

import numpy as np

from hebbtrack_workers.detection.decoding import cells, is_in_pixels
from hebbtrack_workers.detection.graph import Outputs
from hebbtrack_workers.detection.layouts import Layout
from hebbtrack_workers.detection.text import one_line
from hebbtrack_workers.errors import SettingError

LOGITS = frozenset({"logits", "pred_boxes"})
DECODED = frozenset({"labels", "boxes", "scores"})
YOLOV5_ANCHORS_A_CELL = 3
MAX_END_TO_END_ROWS = 1000  # exporters keep 100 or 300


def family(output_names: Sequence[str]) -> Layout:
    """A layout for which pictures are prepared well enough to get a first answer."""
    return (
        Layout.DETR
        if LOGITS.issubset(output_names)
        else Layout.DECODED
        if DECODED.issubset(output_names)
        else Layout.YOLOV8
    )


def tell(outputs: Outputs, size: tuple[int, int], classes: int, wanted: Layout | None) -> Layout:
    """`outputs` are for an image of that width and height."""
    fitting = _fitting(outputs, size, classes)
    if wanted in fitting:
        return wanted
    shapes = one_line(", ".join(f"{name} {'x'.join(map(str, value.shape))}" for name, value in outputs.items()))
    if wanted or not fitting:
        what = f"the layout {wanted}" if wanted else "any known layout"
        raise SettingError(f"has outputs that do not fit {what} with {classes} class names: {shapes}")
    if len(sure := _narrowed(fitting, outputs, size)) != 1:
        raise SettingError(f"has outputs whose meaning is not sure ({shapes}): set `layout` to {' or '.join(fitting)}")
    return sure[0]


def _fitting(outputs: Outputs, size: tuple[int, int], classes: int) -> list[Layout]:
    if LOGITS.issubset(outputs):
        queries = outputs["pred_boxes"].shape[1:2]
        columns = {Layout.DETR: classes + 1, Layout.RT_DETR: classes}
        shapes = outputs["logits"].shape, outputs["pred_boxes"].shape
        return [layout for layout, count in columns.items() if shapes == ((1, *queries, count), (1, *queries, 4))]
    if DECODED.issubset(outputs):
        rows = (1, outputs["scores"].size)
        fits = (outputs["labels"].shape, outputs["scores"].shape, outputs["boxes"].shape) == (rows, rows, (*rows, 4))
        return [Layout.DECODED] if fits else []
    output, *others = outputs.values()
    if others or output.ndim != 3 or len(output) != 1:
        return []
    table = output[0]
    has_objectness = table.shape[1] == 5 + classes
    fits_of = {
        Layout.YOLOV8: len(table) == 4 + classes and is_in_pixels(table[:4]),
        Layout.YOLOV5: has_objectness and is_in_pixels(table[:, :2]),
        Layout.YOLOX: has_objectness and len(table) == len(cells(*size)),
        Layout.END_TO_END: table.shape[1] == 6
        and bool(np.isin(table[:, 5], np.arange(classes)).all())
        and (is_in_pixels(table[:, :4]) or not table[:, :4].any()),
    }
    return [layout for layout, fits in fits_of.items() if fits]


def _narrowed(fitting: list[Layout], outputs: Outputs, size: tuple[int, int]) -> list[Layout]:
    """Rows with objectness are told by their number, as models that want different pixels share the shape."""
    if Layout.YOLOV5 not in fitting:
        return fitting
    rows, count = next(iter(outputs.values())).shape[1], len(cells(*size))
    if rows == YOLOV5_ANCHORS_A_CELL * count:
        return [Layout.YOLOV5]
    return [Layout.END_TO_END] if Layout.END_TO_END in fitting and count != rows <= MAX_END_TO_END_ROWS else []
