"""Which ray each place in the picture sees. The models count pixels from the centre of the top left one."""

from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

from hebbtrack_models.calibration.ground import Matrix, Points, as_points

# OpenCV's own five rounds leave the corners of a wide lens many pixels out. This goes on to a hundredth of one.
UNDISTORTION_ENDS = (cv2.TERM_CRITERIA_MAX_ITER | cv2.TERM_CRITERIA_EPS, 100, 0.01)
DISTORTION_COUNTS = (4, 5, 8, 12, 14)
FISHEYE_COUNT = 4


class Lens(Protocol):
    def rays(self, places: Points) -> Points:
        """From fractions of the frame to where their rays pass, rightwards and downwards, one unit ahead."""
        ...


@dataclass(frozen=True, slots=True)
class TsaiLens:
    """Tsai (1987): a point at radius r on the sensor would, but for the lens, be at r (1 + kappa r^2)."""

    size_px: tuple[int, int]
    centre_px: tuple[float, float]
    pixel_mm: tuple[float, float]
    focal_mm: float
    kappa_per_mm2: float

    def rays(self, places: Points) -> Points:
        sensor_mm = (_pixels(places, self.size_px) - self.centre_px) * self.pixel_mm
        stretch: Points = 1 + self.kappa_per_mm2 * (sensor_mm**2).sum(axis=1, keepdims=True)
        return sensor_mm * stretch / self.focal_mm


@dataclass(frozen=True, slots=True)
class OpenCvLens:
    """What `cv2.calibrateCamera` or `cv2.fisheye.calibrate` finds."""

    size_px: tuple[int, int]
    camera_matrix: Matrix
    distortion: tuple[float, ...]
    fisheye: bool = False

    def __post_init__(self) -> None:
        (focal_x, _, centre_x), (_, focal_y, centre_y), last_row = self.camera_matrix
        if last_row != (0, 0, 1) or min(focal_x, focal_y) <= 1:
            raise ValueError("camera_matrix must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], in pixels")
        if not (0 < centre_x < self.size_px[0] and 0 < centre_y < self.size_px[1]):
            raise ValueError("camera_matrix has its centre outside the picture: give the size that was calibrated")
        counts = (FISHEYE_COUNT,) if self.fisheye else DISTORTION_COUNTS
        if len(self.distortion) not in counts:
            raise ValueError(f"distortion has {len(self.distortion)} numbers, not {' or '.join(map(str, counts))}")

    def rays(self, places: Points) -> Points:
        if not len(places):
            return places
        matrix, distortion = np.array(self.camera_matrix, np.float64), np.array(self.distortion, np.float64)
        pixels = _pixels(places, self.size_px)[:, None]
        if self.fisheye:
            return as_points(cv2.fisheye.undistortPoints(pixels, matrix, distortion))
        straightened = cv2.undistortImagePoints(pixels, matrix, distortion, None, UNDISTORTION_ENDS).reshape(-1, 2)
        return as_points((straightened - matrix[:2, 2]) / matrix.diagonal()[:2])


def _pixels(places: Points, size_px: tuple[int, int]) -> Points:
    return places * size_px - 0.5
