"""The kinds of model that can be run. This module loads no library."""

from enum import StrEnum


class Layout(StrEnum):
    """How a model lays its answer out. It also decides how a picture is prepared, unless the model's files say."""

    DETR = "detr"
    """`logits` for a softmax whose last class is "no object", and `pred_boxes`."""
    RT_DETR = "rt-detr"
    """`logits` for a sigmoid each, and `pred_boxes`."""
    DECODED = "decoded"
    """`labels`, `boxes` and `scores`, as the authors of RT-DETR and D-FINE export them."""
    YOLOV8 = "yolov8"
    """A column for each anchor: centre, size, and a score for each class."""
    YOLOV5 = "yolov5"
    """A row for each anchor: centre, size, objectness, and a score for each class."""
    YOLOX = "yolox"
    """As `YOLOV5`, though a box may be relative to its cell."""
    END_TO_END = "end-to-end"
    """A row for each object: corners, score and class."""


TRANSFORMERS = Layout.DETR, Layout.RT_DETR, Layout.DECODED
# Of a model's picture, each way: from one cell of the coarsest grid to a whole 4K frame.
MIN_SIZE_PX, MAX_SIZE_PX = 32, 4096
