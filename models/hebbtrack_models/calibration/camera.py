"""A camera whose lens and pose are known, which gives heights as well as places."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hebbtrack_models.calibration.ground import FARTHEST_M, Matrix, Points, as_matrix, as_points, transform
from hebbtrack_models.calibration.lenses import Lens

WINDOW_HEIGHT_M = 1.85  # Zeng and Chen's window is 0.8 m wide and this tall
# Seen more steeply, a person's outline owes more to shoulders and stride than to height.
STEEPEST_RAD = math.radians(60)
# Leaning further in the picture, a person is wider than the window.
MOST_LEAN_RAD = math.radians(25)
LOWEST_M = 0.1  # from lower down, all the ground is a few rows of pixels
ROTATION_TOLERANCE = 0.01  # admits a matrix that was typed with three decimals
CENTRING_ROUNDS = 4  # each leaves under a tenth of the error


@dataclass(frozen=True, slots=True)
class PosedCamera:
    lens: Lens
    homography: Matrix
    """From the lens's rays to the ground."""
    up: tuple[float, ...]
    """The unit vector, in the camera's axes: right, down, ahead."""
    height_m: float

    @classmethod
    def of(cls, lens: Lens, rotation: ArrayLike, translation_m: ArrayLike) -> Self:
        """A point X of the world is at `rotation` X + `translation_m` in the camera's axes.

        The ground is z = 0, and up is the side that the camera is on, so z may point either way.
        """
        rotation = np.asarray(rotation, np.float64)
        if not np.allclose(rotation @ rotation.T, np.eye(3), rtol=0, atol=ROTATION_TOLERANCE):
            raise ValueError("the rotation matrix is not a rotation: its rows must be unit vectors at right angles")
        x_m, y_m, z_m = np.linalg.solve(rotation, -np.asarray(translation_m, np.float64)).tolist()
        if abs(z_m) < LOWEST_M:
            raise ValueError(f"the camera would be {abs(z_m):.2f} m above the ground, which must be the plane z = 0")
        if max(abs(x_m), abs(y_m), abs(z_m)) > FARTHEST_M:
            raise ValueError(f"the camera is over {FARTHEST_M / 1000:g} km from the origin: choose one on the site")
        up = math.copysign(1, z_m) * rotation[:, 2]
        # A ray d meets the ground at the camera's position plus d height / -(up . d).
        homography = np.outer((x_m, y_m, 1), -up) + np.diag((abs(z_m), abs(z_m), 0)) @ rotation.T
        camera = cls(lens, as_matrix(homography), tuple(up.tolist()), abs(z_m))
        if np.isnan(camera.to_ground(_pixel_centres(8, 8))).all():
            raise ValueError("the camera would see no ground: the pose must take the world's axes to the camera's")
        return camera

    def to_ground(self, feet: ArrayLike) -> Points:
        return transform(self.homography, self.lens.rays(as_points(feet)))

    def window_heights(self, rows: int, columns: int) -> NDArray[np.float32]:
        rays = self.lens.rays(_pixel_centres(rows, columns)).reshape(rows, columns, 2)
        x_by_row, x_by_column = np.gradient(rays[..., 0])
        y_by_row, y_by_column = np.gradient(rays[..., 1])
        with np.errstate(divide="ignore", invalid="ignore"):
            x, y = np.moveaxis(self._head_to_foot(rays), -1, 0)
            # Into pixels by the lens's scale at the box's centre: beyond the frame, where feet may be, it is unknown.
            determinant = x_by_column * y_by_row - x_by_row * y_by_column
            across = (x * y_by_row - y * x_by_row) / determinant
            down = (y * x_by_column - x * y_by_column) / determinant
        upright = np.abs(across) < math.tan(MOST_LEAN_RAD) * down
        return np.where(upright, down, 0).astype(np.float32)

    def _head_to_foot(self, rays: NDArray[np.float64]) -> NDArray[np.float64]:
        """The step from the top of a window to its bottom, among the rays, when each ray is midway between the two."""
        up_sideways, up_ahead = np.array(self.up[:2]), self.up[2]
        rise = rays @ up_sideways + up_ahead
        # The nearer end of a window looks larger, so the ray meets it a little off its middle.
        met_at_m = np.full_like(rise, WINDOW_HEIGHT_M / 2)
        for _ in range(CENTRING_ROUNDS):
            depth_m = (met_at_m - self.height_m) / rise
            foot_depth_m = depth_m - met_at_m * up_ahead
            head_depth_m = foot_depth_m + WINDOW_HEIGHT_M * up_ahead
            met_at_m = WINDOW_HEIGHT_M * foot_depth_m / (foot_depth_m + head_depth_m)
        in_front = np.minimum(foot_depth_m, head_depth_m) > 0
        side_on = np.abs(rise) < math.sin(STEEPEST_RAD) * np.sqrt(1 + (rays**2).sum(axis=-1))
        scale = np.where(in_front & side_on, WINDOW_HEIGHT_M * depth_m / (foot_depth_m * head_depth_m), np.nan)
        return np.asarray((rays * up_ahead - up_sideways) * scale[..., None], np.float64)


def tsai_rotation(x_rad: float, y_rad: float, z_rad: float) -> NDArray[np.float64]:
    """About x, then y, then z."""
    (sin_x, sin_y, sin_z), (cos_x, cos_y, cos_z) = np.sin((x_rad, y_rad, z_rad)), np.cos((x_rad, y_rad, z_rad))
    about_x = np.array([[1, 0, 0], [0, cos_x, -sin_x], [0, sin_x, cos_x]], np.float64)
    about_y = np.array([[cos_y, 0, sin_y], [0, 1, 0], [-sin_y, 0, cos_y]], np.float64)
    about_z = np.array([[cos_z, -sin_z, 0], [sin_z, cos_z, 0], [0, 0, 1]], np.float64)
    return about_z @ about_y @ about_x


def _pixel_centres(rows: int, columns: int) -> Points:
    """Row by row, in fractions of the frame."""
    return as_points(np.dstack(np.meshgrid((np.arange(columns) + 0.5) / columns, (np.arange(rows) + 0.5) / rows)))
