"""Fallas Moya's features (section 3.1.3): SIFT descriptors at 12 fixed, upright points of a 50 x 50 grey image."""

import cv2
import numpy as np

from hebbtrack_models.arrays import Bytes, Singles

SIDE_PX = 50
GRID_ROWS, GRID_COLUMNS = 4, 3
VALUES = GRID_ROWS * GRID_COLUMNS * 128
LENGTH = 512 * (GRID_ROWS * GRID_COLUMNS) ** 0.5  # of a code: OpenCV scales each descriptor to 512, if it has any edge
POINT_SIZE_PX = 4.0  # OpenCV describes a square of six times this, so each point overlaps its neighbours
GROUND_LEVEL = 128  # what is off the mask; on black, the outline of someone in a dark coat would be lost


def describe(images: Bytes) -> Singles:
    """One row of `VALUES` whole numbers from 0 to 255 for each image (n x 50 x 50), from the top left point on."""
    points = [
        cv2.KeyPoint(_centre_px(column, GRID_COLUMNS), _centre_px(row, GRID_ROWS), POINT_SIZE_PX, angle=0)
        for row in range(GRID_ROWS)
        for column in range(GRID_COLUMNS)
    ]
    sift = cv2.SIFT.create()
    return np.array([sift.compute(image, points)[1] for image in images], np.float32).reshape(len(images), VALUES)


def encode(patches: Bytes, masks: Bytes) -> Singles:
    """Describe the luma of each Y'CbCr patch, stretched to a square, with plain grey in place of the background."""
    share = masks / np.float32(255)
    lumas = np.rint(share * patches[..., 0] + (1 - share) * GROUND_LEVEL).astype(np.uint8)
    return describe(np.array([cv2.resize(luma, (SIDE_PX, SIDE_PX)) for luma in lumas], np.uint8))


def _centre_px(cell: int, cells: int) -> float:
    return (cell + 0.5) * SIDE_PX / cells - 0.5
