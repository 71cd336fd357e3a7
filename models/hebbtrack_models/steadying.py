"""Has the camera itself moved? A shake is measured and undone; anything larger means that the scene is another."""

import cv2
import numpy as np

from hebbtrack_models.arrays import Bytes, Doubles, Singles, kernel

REACH_PX = 10
LEAST_SHIFT_PX = 0.3
CLEAR_GAIN = 0.8  # a shift must bring the mismatch down to this share, or it is only targets moving
TILES = 6
SAME_EDGES, LEAST_SAME_TILES = 0.7, 4
UPSET_SHARE = 0.15  # of a tile


@kernel
def profiles(luma: Bytes) -> tuple[Doubles, Doubles]:
    """The slopes of the column sums and of the row sums, per unit of brightness. A shift of the picture shifts them."""
    across, down = np.zeros(luma.shape[1], np.uint32), np.zeros(luma.shape[0], np.uint32)
    for row in range(luma.shape[0]):
        pixels, total = luma[row], np.uint32(0)
        for column in range(len(pixels)):
            across[column] += pixels[column]
            total += pixels[column]
        down[row] = total
    scale = 1 / (across.sum() + 1.0)
    return np.diff(across * scale), np.diff(down * scale)


@kernel
def shift(profile: Doubles, reference: Doubles) -> float:
    """How far `profile` lies to the right of `reference`, by the least absolute difference; 0 unless that is clear."""
    reach = min(REACH_PX, len(profile) // 4)
    mismatch = np.zeros(2 * reach + 1)
    for step in range(len(mismatch)):
        moved, fixed = profile[step:], reference[reach:-reach]
        for i in range(len(fixed)):
            mismatch[step] += abs(moved[i] - fixed[i])
    best = int(np.argmin(mismatch))
    if not 0 < best < 2 * reach or mismatch[best] > CLEAR_GAIN * mismatch.mean():
        return 0.0
    if best != reach and mismatch[best] > CLEAR_GAIN * mismatch[reach] and abs(best - reach) > 1:
        return 0.0
    before, at, after = mismatch[best - 1], mismatch[best], mismatch[best + 1]
    found = best - reach + 0.5 * (before - after) / (max(before, after) - at + 1e-12)
    return float(found) if abs(found) >= LEAST_SHIFT_PX else 0.0


def moved_by(planes: Bytes, dx: float, dy: float, filler: Bytes) -> Bytes:
    """The planes, shifted. The strip that this leaves open is taken from `filler`."""
    result = filler.copy()
    matrix = np.array([[1, 0, dx], [0, 1, dy]])
    for plane, out in zip(planes, result, strict=True):
        cv2.warpAffine(plane, matrix, plane.shape[::-1], out, borderMode=cv2.BORDER_TRANSPARENT)
    return result


@kernel
def upset(foreground: Bytes, held: Bytes) -> float:
    """The share of the picture's tiles in which much has changed that no track explains."""
    changed, free = np.zeros((TILES, TILES)), np.ones((TILES, TILES))
    rows, columns = foreground.shape
    for row in range(2, rows, 5):
        for column in range(2, columns, 5):
            if not held[row, column]:
                tile = row * TILES // rows, column * TILES // columns
                changed[tile] += foreground[row, column] / 255
                free[tile] += 1
    return float((changed > UPSET_SHARE * free).mean())


def same_view(luma: Bytes, model: Singles) -> bool:
    """Whether some tiles have their edges where they were, as they do in any light and behind any crowd."""
    rows, columns = (side // TILES for side in luma.shape)
    tiles = []
    for plane in (luma, model):
        edges = np.abs(cv2.Laplacian(cv2.blur(plane.astype(np.float32), (3, 3)), -1))[: TILES * rows, : TILES * columns]
        edges = edges.reshape(TILES, rows, TILES, columns).swapaxes(1, 2).reshape(TILES**2, -1)
        tiles.append(edges - edges.mean(axis=1, keepdims=True))
    now, before = tiles
    agreement = (now * before).sum(axis=1) / (np.linalg.norm(now, axis=1) * np.linalg.norm(before, axis=1) + 1e-6)
    return bool((agreement > SAME_EDGES).sum() >= LEAST_SAME_TILES)
