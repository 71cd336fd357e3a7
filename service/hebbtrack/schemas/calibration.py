"""A calibration, as it is written inline. Calibration files are read into this form too."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, FiniteFloat, model_validator

from hebbtrack.schemas.base import OMITTED_IF_NONE, Input, Point
from hebbtrack_models.calibration import Calibration
from hebbtrack_models.calibration.pairs import GroundPlane

# Far more than anyone measures, and still checked in a few hundredths of a second.
MAX_PAIRS = 100
METRES_IN = {"m": 1.0, "cm": 0.01, "mm": 0.001}
# A camera that seems to hang higher was more likely measured in centimetres or millimetres.
HIGHEST_WITHOUT_UNITS_M = 80.0

# The bound keeps products of these finite.
Number = Annotated[FiniteFloat, Field(gt=-1e12, lt=1e12)]
Positive = Annotated[Number, Field(gt=1e-9)]
Vector = tuple[Number, Number, Number]
Size = tuple[Annotated[int, Field(ge=16, le=65536)], Annotated[int, Field(ge=16, le=65536)]]


class Pair(Input):
    """A mark on the ground."""

    image: Point
    """In fractions of the frame; in pixels if the calibration has an `image_size`."""
    ground: Point
    """In metres."""


class OpenCvCamera(Input):
    """The results of `cv2.calibrateCamera` and `cv2.solvePnP`, in a world whose ground is z = 0."""

    camera_matrix: tuple[Vector, Vector, Vector]
    distortion: tuple[Number, ...] = Field(default=(0, 0, 0, 0), max_length=14)
    fisheye: bool = False
    """The distortion is that of `cv2.fisheye`."""
    rvec: Annotated[Vector | None, OMITTED_IF_NONE] = None
    rotation_matrix: Annotated[tuple[Vector, Vector, Vector] | None, OMITTED_IF_NONE] = None
    tvec: Vector
    units: Annotated[Literal["m", "cm", "mm"] | None, OMITTED_IF_NONE] = None
    """Those of `tvec`. Metres, if left out."""

    def build(self, size_px: Size) -> Calibration:
        import cv2  # only for these forms, so that the service starts without OpenCV

        from hebbtrack_models.calibration.camera import PosedCamera
        from hebbtrack_models.calibration.lenses import OpenCvLens

        if (self.rvec is None) == (self.rotation_matrix is None):
            raise ValueError("it needs either rvec or rotation_matrix")
        rotation = self.rotation_matrix or cv2.Rodrigues(np.array(self.rvec))[0]
        lens = OpenCvLens(size_px, self.camera_matrix, self.distortion, self.fisheye)
        camera = PosedCamera.of(lens, rotation, np.multiply(self.tvec, METRES_IN[self.units or "m"]))
        if self.units is None and camera.height_m > HIGHEST_WITHOUT_UNITS_M:
            raise ValueError(f"the camera would be {camera.height_m:.0f} m up: add the key units, with mm, cm or m")
        return camera


class TsaiCamera(Input):
    """Tsai's parameters, named as in the PETS files. Lengths are in millimetres and angles in radians."""

    dpx: Positive
    dpy: Positive
    focal: Positive
    kappa1: Number
    cx: Number
    cy: Number
    sx: Positive
    tx: Number
    ty: Number
    tz: Number
    rx: Number
    ry: Number
    rz: Number

    def build(self, size_px: Size) -> Calibration:
        from hebbtrack_models.calibration.camera import PosedCamera, tsai_rotation
        from hebbtrack_models.calibration.lenses import TsaiLens

        lens = TsaiLens(size_px, (self.cx, self.cy), (self.dpx / self.sx, self.dpy), self.focal, self.kappa1)
        translation_m = np.multiply((self.tx, self.ty, self.tz), METRES_IN["mm"])
        return PosedCamera.of(lens, tsai_rotation(self.rx, self.ry, self.rz), translation_m)


class CalibrationSettings(Input):
    """Has one of `points`, `opencv` and `tsai`."""

    image_size: Annotated[Size | None, OMITTED_IF_NONE] = None
    """The width and height of the picture whose pixels the other numbers count."""
    points: Annotated[Annotated[tuple[Pair, ...], Field(max_length=MAX_PAIRS)] | None, OMITTED_IF_NONE] = None
    opencv: Annotated[OpenCvCamera | None, OMITTED_IF_NONE] = None
    tsai: Annotated[TsaiCamera | None, OMITTED_IF_NONE] = None

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        try:
            self.build()
        except ValueError as error:
            raise ValueError(f"cannot be used: {error}") from None
        return self

    def build(self) -> Calibration:
        if sum(form is not None for form in (self.points, self.opencv, self.tsai)) != 1:
            raise ValueError("it needs one of points, opencv and tsai")
        camera = self.opencv or self.tsai
        if camera is None:
            pairs = self.points or ()
            return GroundPlane.fit(self._fractions(pairs), [pair.ground for pair in pairs])
        if self.image_size is None:
            raise ValueError("it needs image_size, the width and height of the picture that was calibrated")
        return camera.build(self.image_size)

    def _fractions(self, pairs: tuple[Pair, ...]) -> list[Point]:
        width, height = self.image_size or (1, 1)
        if self.image_size and pairs and all(max(pair.image) <= 1 for pair in pairs):
            raise ValueError("the image points are fractions of the frame already: leave out the image size")
        for number, (x, y) in enumerate((pair.image for pair in pairs), 1):
            if not (0 <= x <= width and 0 <= y <= height):
                advice = "" if self.image_size else ": give fractions from 0 to 1, or the image size with pixels"
                raise ValueError(f"pair {number} is outside the picture, at ({x:g}, {y:g}){advice}")
        return [(pair.image[0] / width, pair.image[1] / height) for pair in pairs]


def _spelled_out(value: object) -> object:
    if isinstance(value, str):
        raise ValueError("must be given inline; only the config file and the command line may name a file")
    return {"points": value} if isinstance(value, list | tuple) else value


InlineCalibration = Annotated[
    CalibrationSettings, BeforeValidator(_spelled_out, json_schema_input_type=CalibrationSettings | list[Pair])
]
"""A bare list stands for `points`."""
