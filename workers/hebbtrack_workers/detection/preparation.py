"""Giving a model a picture in the form that it was trained on."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hebbtrack_workers.colour import to_bgr
from hebbtrack_workers.detection.fit import Fit, resize
from hebbtrack_workers.detection.layouts import MAX_SIZE_PX, MIN_SIZE_PX, TRANSFORMERS, Layout
from hebbtrack_workers.errors import SettingError
from hebbtrack_workers.picture import Picture

# What each family was trained with.
IMAGENET_MEAN, IMAGENET_DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
DETR_SIZE = {"shortest_edge": 800, "longest_edge": 1333}
SQUARE_PX = 640
YOLO_GREY = 114
YOLO_STRIDE_PX = 32


class Prepared(NamedTuple):
    image: NDArray[np.float32]
    """1 x 3 x height x width."""
    origin: tuple[int, int]
    size: tuple[int, int]
    """Of the picture within `image`, across and down."""


@dataclass(frozen=True, slots=True)
class Preparation:
    fit: Fit
    multiples: tuple[int, int] = (1, 1)
    """The picture is padded to whole numbers of these, across and down."""
    is_centred: bool = True
    is_bgr: bool = False
    scale: float = 1 / 255
    mean: tuple[float, ...] = (0.0, 0.0, 0.0)
    deviation: tuple[float, ...] = (1.0, 1.0, 1.0)

    def prepare(self, picture: Picture) -> Prepared:
        width, height = self.fit.size(picture.width, picture.height)
        bgr = resize(to_bgr(self.fit.reduce(picture)), width, height)
        spare_x, spare_y = -width % self.multiples[0], -height % self.multiples[1]
        left, top = (spare_x // 2, spare_y // 2) if self.is_centred else (0, 0)
        image = np.full((3, height + spare_y, width + spare_x), YOLO_GREY, np.float32)
        image[:, top : top + height, left : left + width] = (bgr if self.is_bgr else bgr[..., ::-1]).transpose(2, 0, 1)
        for plane, mean, deviation in zip(image, self.mean, self.deviation, strict=True):
            plane *= self.scale / deviation
            plane -= mean / deviation
        return Prepared(image[None], (left, top), (width, height))


def preparation_for(
    layout: Layout, preprocessor: Mapping[str, Any], fixed: tuple[int, int] | None, size_px: int | None
) -> Preparation:
    """`fixed` is the only size that the graph takes, if so. `size_px` is the longer side that the user wants."""
    if fixed and size_px not in (None, max(fixed)):
        raise SettingError(f"takes only {fixed[0]}x{fixed[1]} pixels, so `size_px` cannot be set")
    try:
        made = _transformer(layout, preprocessor, fixed, size_px) if layout in TRANSFORMERS else _yolo(fixed, size_px)
    except (ValueError, TypeError, KeyError, OverflowError):
        raise SettingError("has a preprocessor_config.json whose size, mean or deviation is not understood") from None
    sides = made.fit.width_px, made.fit.height_px, min(made.fit.shorter_px, MAX_SIZE_PX)
    if not all(MIN_SIZE_PX <= side <= MAX_SIZE_PX for side in sides):
        raise SettingError(f"must take pictures of {MIN_SIZE_PX} to {MAX_SIZE_PX} pixels each way")
    return replace(made, is_centred=False, is_bgr=True, scale=1.0) if layout is Layout.YOLOX else made


def _yolo(fixed: tuple[int, int] | None, size_px: int | None) -> Preparation:
    side_px = size_px or SQUARE_PX
    return Preparation(Fit(*fixed or (side_px, side_px), keeps_shape=True), fixed or (YOLO_STRIDE_PX, YOLO_STRIDE_PX))


def _transformer(
    layout: Layout, stated: Mapping[str, Any], fixed: tuple[int, int] | None, size_px: int | None
) -> Preparation:
    """Nothing is padded, so the boxes are in fractions of the picture itself."""
    is_detr = layout is Layout.DETR
    size = stated.get("size", DETR_SIZE if is_detr else {"width": SQUARE_PX, "height": SQUARE_PX})
    fit = Fit(*fixed, keeps_shape=False) if fixed else _stated_fit(size, stated.get("max_size"), size_px)
    scale = float(stated.get("rescale_factor", 1 / 255)) if stated.get("do_rescale", True) else 1.0
    if not stated.get("do_normalize", is_detr):
        return Preparation(fit, scale=scale)
    mean = tuple(map(float, stated.get("image_mean", IMAGENET_MEAN)))
    deviation = tuple(map(float, stated.get("image_std", IMAGENET_DEVIATION)))
    if not len(mean) == len(deviation) == 3 or not all(each > 0 for each in deviation):
        raise ValueError
    return Preparation(fit, scale=scale, mean=mean, deviation=deviation)


def _stated_fit(size: Any, longer_px: int | None, size_px: int | None) -> Fit:
    if isinstance(size, int):  # as older files have it
        size = {"shortest_edge": size, "longest_edge": longer_px}
    if "shortest_edge" in size:
        side_px = size_px or int(size["longest_edge"] or DETR_SIZE["longest_edge"])
        return Fit(side_px, side_px, keeps_shape=True, shorter_px=math.inf if size_px else int(size["shortest_edge"]))
    return Fit(size_px or int(size["width"]), size_px or int(size["height"]), keeps_shape=False)
