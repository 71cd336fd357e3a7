"""Records and small drawn pictures, in the types that the kernels are compiled for."""

import numpy as np

from hebbtrack_models import motion
from hebbtrack_models.windows import NOBODY, PERSON_ASPECT, WINDOW

ROWS, COLUMNS = 120, 160


def window(x, y, width, height, **fields):
    """An array of one window: a person in full view whom no track proposed, unless `fields` say otherwise."""
    result = np.zeros(1, WINDOW)
    usual = {"slot": NOBODY, "part_of": NOBODY, "upright": True, "support": 1.0}
    for name, value in ({"x": x, "y": y, "width": width, "height": height} | usual | fields).items():
        result[name] = value
    return result


def outlined(x, y, width, height, **fields):
    """A window whose outline is its own box."""
    top, bottom = y - height / 2, y + height / 2
    outline = {"left": x - width / 2, "right": x + width / 2, "top": top, "bottom": bottom}
    return window(x, y, width, height, **outline | {"highest": top, "lowest": bottom, "centroid_x": x} | fields)


def target(x, y, width, height, upright=True, slot=0, **fields):
    """An array of one confirmed target."""
    at = window(x, y, width, height, upright=upright)
    result = np.zeros(1, motion.TARGET)
    motion.begin(result, at, np.array([slot]))
    for name, value in ({"confirmed": True} | fields).items():
        result[name] = value
    return result


def join(*arrays):
    return np.concatenate(arrays, dtype=arrays[0].dtype)


def blank():
    return np.zeros((ROWS, COLUMNS), np.uint8)


def everywhere(rows=ROWS, columns=COLUMNS):
    return np.array([[0, rows, 0, columns]])


def heights(height=0.0):
    """A perspective in which people are equally tall everywhere. At 0 it is unknown."""
    return np.full((ROWS, COLUMNS), height, np.float32)


def box(x, y, width, height, value=255):
    mask = blank()
    mask[max(round(y - height / 2), 0) : round(y + height / 2), max(round(x - width / 2), 0) : round(x + width / 2)] = (
        value
    )
    return mask


def person(x, y, height):
    """A head, a trunk and two legs."""
    head = box(x, y - 0.42 * height, 0.13 * height, 0.16 * height)
    trunk = box(x, y - 0.13 * height, 0.27 * height, 0.44 * height)
    legs = [box(x + side * 0.085 * height, y + 0.28 * height, 0.1 * height, 0.44 * height) for side in (-1, 1)]
    return head | trunk | legs[0] | legs[1]


def around_person(x, y, height, **fields):
    return window(x, y, PERSON_ASPECT * height, height, **fields)


def paving(seed=0):
    """Grey planes with a fine texture."""
    planes = np.full((3, ROWS, COLUMNS), 128, np.uint8)
    planes[0] = np.random.default_rng(seed).integers(116, 125, (ROWS, COLUMNS))
    return planes


def painted(planes, mask, colour):
    return np.where(mask > 0, np.array(colour, np.uint8)[:, None, None], planes)


def edges(record):
    return [record[name].item() for name in ("left", "top", "right", "bottom")]
