"""Find where a picture stirs, so that the rest of it need not be looked at pixel by pixel.

The mean of each cell of 4 x 4 pixels is set against the background's. A mean has a quarter of a pixel's noise, so it
shows a change that is too faint, or too thin, to be foreground. Cells are woken in tiles, which suit vector units.
The planes must be a whole number of cells wide.
"""

import numpy as np
from numpy.typing import NDArray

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
def means(words: NDArray[np.uint32], row: int, result: Singles) -> None:
    """Of one row of cells, in each plane. Four pixels are read as one word, and summed two at a time."""
    w = np.uint32
    for plane in range(3):
        for x in upto(0, result.shape[1]):
            sums = w(0)
            for y in range(CELL_PX):
                word = words[plane, CELL_PX * row + y, x]
                sums = w(sums + w(word & w(0x00FF00FF)) + w(w(word >> w(8)) & w(0x00FF00FF)))
            result[plane, x] = np.float32(np.int32(w(sums & w(0xFFFF)) + w(sums >> w(16)))) * np.float32(1 / CELL_PX**2)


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
    """Mark the `tiles` that have a cell which is `held`, or far from its place in `cells` as lit by `ramps`.

    Far is `least` plus a share of the cell's own light. Returns the share of all cells that are far and not held.
    """
    f = np.float32
    (rows, columns), words = cells.shape[1:], planes.view(np.uint32)
    seen, stirred, unheld = np.empty((3, columns), f), np.zeros(TILE_CELLS * tiles.shape[1], np.uint8), np.int32(0)
    stirred_tiles, held_words = stirred.view(np.uint32), held.view(np.uint32)
    for row in range(rows):
        means(words, row, seen)
        between = lighting.tiles_around(row, CELL_PX, ramps.shape[1])
        for x in upto(0, columns):
            y, u, v = lighting.lit(cells, row, x, lighting.light_at(ramps, between, x))
            chroma = (seen[1, x] - u) * (seen[1, x] - u) + (seen[2, x] - v) * (seen[2, x] - v)
            limit = f(least) + f(light_share) * abs(y - f(BLACK))
            far = (seen[0, x] - y) * (seen[0, x] - y) + f(chroma_weight**2) * chroma > limit * limit
            taken = held_words[CELL_PX * row + CELL_PX // 2, x] != 0
            stirred[x], unheld = far | taken, np.int32(unheld + (far > taken))
        for tile in range(tiles.shape[1]):
            tiles[row, tile] = STIRRED if stirred_tiles[tile] else tiles[row, tile] >> 1
    return float(unheld / (rows * columns))


@kernel
def areas_of(tiles: Bytes, calmest: int, liveliest: int, rows: int, columns: int) -> Areas:
    """The runs of the tiles in a range of states. The last row of tiles takes any rows left over."""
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
