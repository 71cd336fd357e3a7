"""A grid of heat as a PNG. It is drawn with numpy alone, so that the service need not load OpenCV."""

import struct
import zlib

import numpy as np
from numpy.typing import NDArray

from hebbtrack.store.counting.tallies import GRID, Grid

# Of the picture's longer side: wide enough to hide the grid's cells.
BLUR = 0.009
# The warmest hundredth of the trodden ground has the last colour, so that one parked car does not fade all the rest.
TOP_PERCENTILE = 99
# From cold to hot they get lighter, so the order holds without colour vision too. Cold is clear.
STOPS = (0, 0.12, 0.35, 0.6, 0.82, 1)
COLOURS = (
    (40, 20, 140, 0),
    (60, 30, 170, 120),
    (160, 40, 150, 170),
    (235, 80, 70, 200),
    (255, 170, 30, 215),
    (255, 250, 150, 230),
)
SHADES = 256


def heat_png(grid: Grid, width_px: int, height_px: int) -> bytes:
    cells, blur_px = grid.reshape(GRID, GRID).astype(np.float32), BLUR * max(width_px, height_px)
    shades = np.zeros((height_px, width_px), np.uint8)
    if cells.any():
        at_cells = _blur(GRID, blur_px / height_px) @ cells @ _blur(GRID, blur_px / width_px).T
        cells /= np.percentile(at_cells[cells > 0], TOP_PERCENTILE)
        heat = _blur(height_px, blur_px / height_px) @ cells @ _blur(width_px, blur_px / width_px).T
        shades = (np.sqrt(heat.clip(0, 1)) * (SHADES - 1)).astype(np.uint8)  # the root shows the quiet paths too
    levels = np.linspace(0, 1, SHADES)
    palette = np.column_stack([np.interp(levels, STOPS, channel) for channel in zip(*COLOURS, strict=True)])
    return _png(palette.astype(np.uint8).view(np.uint32)[shades, 0].view(np.uint8), width_px)


def _blur(pixels: int, sigma: float) -> NDArray[np.float32]:
    """Pixels x cells, along one side. `sigma` is a fraction of that side."""
    distances = np.abs((np.arange(pixels)[:, None] + 0.5) / pixels - (np.arange(GRID) + 0.5) / GRID) / sigma
    weights = np.exp(-0.5 * distances.clip(max=8) ** 2)  # any less would be a denormal, which is slow
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


def _png(rows: NDArray[np.uint8], width_px: int) -> bytes:
    """Each row is its pixels' red, green, blue and alpha. See w3.org/TR/png."""
    eight_bit_rgba = struct.pack(">IIBBBBB", width_px, len(rows), 8, 6, 0, 0, 0)
    unfiltered = np.pad(rows, ((0, 0), (1, 0))).tobytes()
    chunks = (b"IHDR" + eight_bit_rgba, b"IDAT" + zlib.compress(unfiltered, 3), b"IEND")
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)
