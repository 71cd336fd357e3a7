"""The simulator's camera, described as a user's calibration would."""

import math

import cv2
import numpy as np

from hebbtrack_workers.simulation.camera import Camera

MARKS = [(0.1, 0.9), (0.85, 0.95), (0.8, 0.4), (0.25, 0.35), (0.5, 0.6), (0.65, 0.75)]


def camera_matrix(camera: Camera) -> np.ndarray:
    centre_x, centre_y = camera.width_px / 2 - 0.5, camera.height_px / 2 - 0.5
    return np.array([[camera.focal_px, 0, centre_x], [0, camera.focal_px, centre_y], [0, 0, 1]])


def pose(camera: Camera) -> tuple[np.ndarray, np.ndarray]:
    """The rotation matrix, and the translation in metres."""
    rotation = cv2.Rodrigues(np.array([math.radians(90 + camera.tilt_deg), 0, 0]))[0]
    return rotation, rotation @ (0, 0, -camera.height_m)


def pairs(camera: Camera) -> list[dict[str, list[float]]]:
    return [{"image": list(mark), "ground": [round(side, 3) for side in camera.ground_at(*mark)]} for mark in MARKS]
