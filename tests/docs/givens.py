"""Runs the Python file that it is given, with the names that the manual's fragments take for granted."""

import os
import sys
from importlib import import_module
from pathlib import Path

import numpy as np

CAMERA_MATRIX = np.array([[1000.0, 0, 960], [0, 1000, 540], [0, 0, 1]])
MARKS_M = np.array([[x, y, 0.0] for x in (-2, 0, 2) for y in (-2, 2)])


def _client():
    url = f"http://127.0.0.1:{os.environ['HEBBTRACK_PORT']}"
    return import_module("hebbtrack").Client(url, os.environ["TOKEN"])


def _pictures():
    import av

    with av.open("hall.mp4") as video:
        return [(frame.to_ndarray(format="rgb24"), frame.time) for frame in video.decode(video=0)][:30]


def _marks_px():
    return import_module("cv2").projectPoints(MARKS_M, (2.2, 0, 0), (0.0, 0, 8), CAMERA_MATRIX, None)[0]


GIVENS = {
    "hebbtrack": lambda: import_module("hebbtrack"),
    "cv2": lambda: import_module("cv2"),
    "client": _client,
    "pictures": _pictures,
    "patch": lambda: np.random.default_rng(0).integers(0, 256, (64, 32, 3), np.uint8),
    "camera_matrix": lambda: CAMERA_MATRIX,
    "distortion": lambda: np.zeros(5),
    "marks_m": lambda: MARKS_M,
    "marks_px": _marks_px,
}


class Names(dict):
    def __missing__(self, name):
        return self.setdefault(name, GIVENS[name]())


if __name__ == "__main__":
    exec(compile(Path(sys.argv[1]).read_text(), sys.argv[1], "exec"), Names(__name__="__main__"))
