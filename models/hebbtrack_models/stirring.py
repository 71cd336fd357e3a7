"""Find where a picture stirs, so that the rest of it need not be looked at pixel by pixel.

The mean of each cell of 4 x 4 pixels is set against the background's. A mean has a quarter of a pixel's noise, so it
shows a change that is too faint, or too thin, to be foreground. Cells are woken in tiles, which suit vector units.
"""

import numpy as np

from hebbtrack_models import lighting
from hebbtrack_models.arrays import Areas, Bytes, Singles, kernel, pixel_kernel, upto
from hebbtrack_models.lighting import BLACK

CELL_PX = 4
TILE_CELLS = 4  # side by side
TILE_PX = CELL_PX * TILE_CELLS
STILL, JUST_CALMED, STIRRED = range(3)  # of a tile


def blank_cells(rows: int, columns: int) -> Singles:
    return np.zeros((3, rows // CELL_PX, columns // CELL_PX), np.float32)


def blank_tiles(rows: int, columns: int) -> Bytes:
    return np.zeros((rows // CELL_PX, -(-(columns // CELL_PX) // TILE_CELLS)), np.uint8)


@pixel_kernel
def means(planes: Bytes) -> Singles:
    """Of each cell. Four pixels are read as one word, and summed two at a time."""
    w = np.uint32
    rows, columns = planes.shape[1] // CELL_PX, planes.shape[2] // CELL_PX
    result, sums = np.empty((3, rows, columns), np.float32), np.empty(columns, w)
    for plane in range(3):
        for row in range(rows):
            sums[:] = 0
            for y in range(CELL_PX * row, CELL_PX * (row + 1)):
                words = planes[plane, y, : CELL_PX * columns].view(w)
                for x in upto(0, columns):
                    sums[x] += w(w(words[x] & w(0x00FF00FF)) + w(w(words[x] >> w(8)) & w(0x00FF00FF)))
            for x in upto(0, columns):
                total = np.int32(w(sums[x] & w(0xFFFF)) + w(sums[x] >> w(16)))
                result[plane, row, x] = np.float32(total) * np.float32(1 / CELL_PX**2)
    return result


@pixel_kernel
def pool(model: Singles, areas: Areas, cells: Singles) -> None:
    """Bring the means of the `model`'s cells up to date, within `areas`."""
    for area in range(len(areas)):
        for plane in range(3):
            for row in upto(areas[area, 0] // CELL_PX, areas[area, 1] // CELL_PX):
                for column in upto(areas[area, 2] // CELL_PX, areas[area, 3] // CELL_PX):
                    total = np.float32(0)
                    for y in range(CELL_PX):
                        for x in range(CELL_PX):
                            total += model[plane, np.uint64(CELL_PX * row + y), np.uint64(CELL_PX * column + x)]
                    cells[plane, row, column] = total * np.float32(1 / CELL_PX**2)


@pixel_kernel
def wake(
    planes: Bytes,
    held: Bytes,
    cells: Singles,
    ramps: Singles,
    least: float,
    light_share: float,
    chroma_weight: float,
    tiles: Bytes,
) -> float:
    """Mark the `tiles` with a cell that is further from its place in `cells`, lit by `ramps`, than `least` plus a share
    of its own light. Returns the share of the picture's cells that are so, and are not `held`."""
    f = np.float32
    seen, expected = means(planes), cells.copy()
    lighting.apply(expected, ramps, CELL_PX)
    rows, columns = cells.shape[1:]
    stirred, unheld = np.zeros(TILE_CELLS * tiles.shape[1], np.uint8), 0
    stirred_tiles = stirred.view(np.uint32)
    for row in range(rows):
        for x in upto(0, columns):
            dy, du = seen[0, row, x] - expected[0, row, x], seen[1, row, x] - expected[1, row, x]
            dv = seen[2, row, x] - expected[2, row, x]
            limit = f(least) + f(light_share) * abs(expected[0, row, x] - f(BLACK))
            stirred[x] = dy * dy + f(chroma_weight**2) * (du * du + dv * dv) > limit * limit
        for tile in range(tiles.shape[1]):
            tiles[row, tile] = STIRRED if stirred_tiles[tile] else tiles[row, tile] >> 1
            for x in range(TILE_CELLS * tile, TILE_CELLS * (tile + 1) if stirred_tiles[tile] else 0):
                unheld += stirred[x] and not held[CELL_PX * row + CELL_PX // 2, CELL_PX * x + CELL_PX // 2]
    return unheld / (rows * columns)


@kernel
def areas_of(tiles: Bytes, calmest: int, liveliest: int, rows: int, columns: int) -> Areas:
    """The runs of the tiles in a range of states. The last tiles take any pixels left over."""
    areas, count = np.empty((len(tiles) * (tiles.shape[1] // 2 + 1), 4), np.int64), 0
    for row in range(len(tiles)):
        bottom, running = CELL_PX * (row + 1) if row < len(tiles) - 1 else rows, False
        for tile in range(tiles.shape[1]):
            wanted = calmest <= tiles[row, tile] <= liveliest
            if wanted and not running:
                areas[count, 0], areas[count, 1], areas[count, 2] = CELL_PX * row, bottom, TILE_PX * tile
                count += 1
            if wanted:
                areas[count - 1, 3] = TILE_PX * (tile + 1) if tile < tiles.shape[1] - 1 else columns
            running = wanted
    return areas[:count]
