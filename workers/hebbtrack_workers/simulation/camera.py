"""A pinhole camera that looks along y, tilted down."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

NEAREST_M = 0.3  # what is nearer to the lens, or behind it, is not drawn


@dataclass(frozen=True, slots=True)
class Camera:
    width_px: int = 960
    height_px: int = 540
    height_m: float = 6.5
    tilt_deg: float = 22.0
    """0 looks at the horizon, and 90 straight down."""
    field_of_view_deg: float = 36.0
    """From the top of the frame to the bottom."""

    @property
    def focal_px(self) -> float:
        return self.height_px / 2 / math.tan(math.radians(self.field_of_view_deg) / 2)

    def project(self, points_m: ArrayLike) -> NDArray[np.float64]:
        """From (..., 3) x, y, z to (..., 3) column, row and depth in metres. The frame's corner is at (0, 0)."""
        sin, cos = math.sin(math.radians(self.tilt_deg)), math.cos(math.radians(self.tilt_deg))
        right_down_ahead = np.array([[1.0, 0.0, 0.0], [0.0, -sin, cos], [0.0, -cos, -sin]])
        seen: NDArray[np.float64] = np.subtract(points_m, (0.0, 0.0, self.height_m)) @ right_down_ahead
        seen[..., :2] *= self.focal_px / np.maximum(seen[..., 2:], NEAREST_M)
        seen[..., :2] += (self.width_px / 2, self.height_px / 2)
        return seen

    def ground_at(self, x: float, y: float) -> tuple[float, float]:
        """The place on the ground that is seen at these fractions of the frame, which may lie outside 0 to 1."""
        right, down = (x - 0.5) * self.width_px / self.focal_px, (y - 0.5) * self.height_px / self.focal_px
        sin, cos = math.sin(math.radians(self.tilt_deg)), math.cos(math.radians(self.tilt_deg))
        fall = sin + down * cos
        if fall <= 0:
            raise ValueError(f"row {y} of the frame is above the horizon")
        depth_m = self.height_m / fall
        return right * depth_m, (cos - down * sin) * depth_m
