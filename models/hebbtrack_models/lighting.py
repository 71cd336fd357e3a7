"""Take changes of light out of the picture, before it is compared with the background.

Light changes smoothly from place to place, and things have edges. So the picture's ratio to the background is sampled,
and cut into regions wherever it jumps. The large regions are scenery, and give a field of light: 3 x rows x columns of
tiles, with the logarithm of the gain and the casts of Cb and Cr.
"""

import numpy as np

from hebbtrack_models.arrays import Areas, Bytes, Flags, Real, Singles, kernel, pixel_kernel, upto

BLACK, GREY = 16.0, 128.0
BURNT_OUT = 232  # nothing brighter can be told from what was there before
SAMPLE_STEP_PX, SAMPLE_PX = 8, 4
TILE_SAMPLES = 3
DIM = 3.0  # levels added to both sides of a ratio, so that it is not wild in the dark
JUMP = 0.1  # of the logarithm of the gain, between neighbouring samples
CAST_WEIGHT = 0.012  # a level of chroma, in those units
LEAST_REGION = 0.03  # of the picture
MAX_GAIN = 8.0


def even_field(rows: int, columns: int) -> Singles:
    tile_px = SAMPLE_STEP_PX * TILE_SAMPLES
    return np.zeros((3, -(-rows // tile_px), -(-columns // tile_px)), np.float32)


@pixel_kernel
def _sample(planes: Bytes, model: Singles) -> Singles:
    rows, columns = planes.shape[1] // SAMPLE_STEP_PX, planes.shape[2] // SAMPLE_STEP_PX
    samples = np.empty((rows, columns, 3), np.float32)
    now, before = np.empty((3, planes.shape[2]), np.float32), np.empty((3, planes.shape[2]), np.float32)
    for row in range(rows):
        now[:], before[:] = 0, 0
        for plane in range(3):
            for y in range(row * SAMPLE_STEP_PX + 2, row * SAMPLE_STEP_PX + 2 + SAMPLE_PX):
                pixels, scenery, a, b = planes[plane, y], model[plane, y], now[plane], before[plane]
                for x in range(len(pixels)):
                    a[x] += np.float32(pixels[x])
                    b[x] += scenery[x]
        for column in range(columns):
            gain = max(_mean(now, 0, column) - BLACK + DIM, 1.0) / max(_mean(before, 0, column) - BLACK + DIM, 1.0)
            samples[row, column, 0] = np.log(np.float32(min(max(gain, 1 / MAX_GAIN), MAX_GAIN)))
            for plane in (1, 2):
                samples[row, column, plane] = (
                    (_mean(now, plane, column) - GREY) / gain + GREY - _mean(before, plane, column)
                )
    return samples


@kernel
def _mean(sums: Singles, plane: int, column: int) -> float:
    total = np.float32(0)
    for x in range(SAMPLE_PX):
        total += sums[plane, column * SAMPLE_STEP_PX + 2 + x]
    return float(total / SAMPLE_PX**2)


@kernel
def _scenery(samples: Singles, held: Bytes, field: Singles) -> Flags:
    """The samples in the largest smooth region, and in any other large one that `field` still describes."""
    rows, columns = samples.shape[:2]
    regions = np.zeros((rows, columns), np.int32)
    for r in range(rows):
        for c in range(columns):
            regions[r, c] = -np.int32(held[r * SAMPLE_STEP_PX + SAMPLE_PX, c * SAMPLE_STEP_PX + SAMPLE_PX])
    sizes, familiar = np.zeros(regions.size + 1), np.zeros(regions.size + 1)
    queue = np.empty((regions.size, 2), np.int64)
    for seed in range(regions.size):
        if regions[seed // columns, seed % columns]:
            continue
        region, done, queued = seed + 1, 0, 1
        queue[0, 0], queue[0, 1] = seed // columns, seed % columns
        regions[seed // columns, seed % columns] = region
        while done < queued:
            r, c = queue[done, 0], queue[done, 1]
            done += 1
            familiar[region] += abs(samples[r, c, 0] - field[0, r // TILE_SAMPLES, c // TILE_SAMPLES]) < JUMP
            for r2, c2 in ((r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)):
                if 0 <= r2 < rows and 0 <= c2 < columns and regions[r2, c2] == 0:
                    cast = abs(samples[r, c, 1] - samples[r2, c2, 1]) + abs(samples[r, c, 2] - samples[r2, c2, 2])
                    if abs(samples[r, c, 0] - samples[r2, c2, 0]) + CAST_WEIGHT * cast < JUMP:
                        regions[r2, c2] = region
                        queue[queued, 0], queue[queued, 1] = r2, c2
                        queued += 1
        sizes[region] = queued
    largest = np.argmax(sizes)
    result = np.zeros((rows, columns), np.bool_)
    for r in range(rows):
        for c in range(columns):
            n = max(regions[r, c], 0)
            if sizes[n] > LEAST_REGION * regions.size:
                result[r, c] = n == largest or familiar[n] > sizes[n] / 2
    return result


@kernel
def estimate(planes: Bytes, model: Singles, held: Bytes, previous: Singles) -> Singles:
    """The field that turns `model` into `planes`. Tiles that show no scenery take after their neighbours."""
    samples = _sample(planes, model)
    scenery = _scenery(samples, held, previous)
    if not scenery.any():  # too noisy for any region to be smooth
        scenery[:] = True
    field, counts = np.zeros_like(previous), np.zeros(previous.shape[1:], np.float32)
    for r in range(samples.shape[0]):
        for c in range(samples.shape[1]):
            if scenery[r, c]:
                counts[r // TILE_SAMPLES, c // TILE_SAMPLES] += 1
                for plane in range(3):
                    field[plane, r // TILE_SAMPLES, c // TILE_SAMPLES] += samples[r, c, plane]
    _spread(field, counts)
    return field


@kernel
def _spread(sums: Singles, counts: Singles) -> None:
    """Turn sums into means, growing outwards from the tiles that have samples."""
    rows, columns = counts.shape
    known = counts > 0
    for r in range(rows):
        for c in range(columns):
            for plane in range(3):
                sums[plane, r, c] /= max(counts[r, c], 1.0)
    while not known.all():
        before = known.copy()
        for r in range(rows):
            for c in range(columns):
                if before[r, c]:
                    continue
                count = 0
                for r2 in range(max(r - 1, 0), min(r + 2, rows)):
                    for c2 in range(max(c - 1, 0), min(c + 2, columns)):
                        if before[r2, c2]:
                            count += 1
                            for plane in range(3):
                                sums[plane, r, c] += (sums[plane, r2, c2] - sums[plane, r, c]) / count
                known[r, c] = count > 0


@kernel
def tiles_around(position: int, step_px: int, tiles: int) -> tuple[int, int, Real]:
    """The two tiles whose centres a place lies between, and how far it is towards the second."""
    place = min(max((position + 0.5) * step_px / (SAMPLE_STEP_PX * TILE_SAMPLES) - 0.5, 0.0), tiles - 1.0)
    return int(place), min(int(place) + 1, tiles - 1), np.float32(place - int(place))


@pixel_kernel
def ramps_of(field: Singles, power: float, columns: int, step_px: int) -> Singles:
    """For each row of tiles, at `columns` places `step_px` apart: the gain to `power`, and the casts times it."""
    ramps = np.empty((3, field.shape[1], columns), np.float32)
    values = field * np.float32(power)
    values[0] = np.exp(values[0])
    for x in range(columns):
        left, right, share = tiles_around(x, step_px, field.shape[2])
        for plane in range(3):
            for r in range(field.shape[1]):
                ramps[plane, r, x] = values[plane, r, left] + share * (values[plane, r, right] - values[plane, r, left])
    return ramps


@kernel
def light_at(ramps: Singles, between: tuple[int, int, Real], x: Real) -> tuple[Real, Real, Real]:
    """The gain and the two casts at one place."""
    a, b, share = between
    gain = ramps[0, a, x] + share * (ramps[0, b, x] - ramps[0, a, x])
    cast_u = ramps[1, a, x] + share * (ramps[1, b, x] - ramps[1, a, x])
    return gain, cast_u, ramps[2, a, x] + share * (ramps[2, b, x] - ramps[2, a, x])


@kernel
def lit(model: Singles, y: Real, x: Real, light: tuple[Real, Real, Real]) -> tuple[Real, Real, Real]:
    """The colour at one place of `model`, in a light of power 1."""
    (gain, cast_u, cast_v), black, grey = light, np.float32(BLACK - DIM), np.float32(GREY)
    u, v = (model[1, y, x] - grey + cast_u) * gain + grey, (model[2, y, x] - grey + cast_v) * gain + grey
    return (model[0, y, x] - black) * gain + black, u, v


@pixel_kernel
def remove(planes: Bytes, ramps: Singles, model: Singles, areas: Areas, result: Bytes) -> None:
    """The picture's `areas` in the background's light: (value - zero) / gain + zero - cast. The power is -1."""
    f = np.float32
    for area in range(len(areas)):
        for y in range(areas[area, 0], areas[area, 1]):
            between = tiles_around(y, 1, ramps.shape[1])
            for x in upto(areas[area, 2], areas[area, 3]):
                gain, cast_u, cast_v = light_at(ramps, between, x)
                luma = (f(planes[0, y, x]) - f(BLACK - DIM)) * gain + f(BLACK - DIM)
                result[0, y, x] = _level(max(luma, model[0, y, x] * f(planes[0, y, x] >= BURNT_OUT)))
                result[1, y, x] = _level((f(planes[1, y, x]) - f(GREY)) * gain + f(GREY) + cast_u)
                result[2, y, x] = _level((f(planes[2, y, x]) - f(GREY)) * gain + f(GREY) + cast_v)


@kernel
def _level(value: Real) -> Real:
    return np.uint8(np.int32(min(max(value + np.float32(0.5), np.float32(0)), np.float32(255))))


@pixel_kernel
def apply(model: Singles, ramps: Singles) -> None:
    """With a power of 1, this is the inverse of `remove`."""
    for y in range(model.shape[1]):
        between = tiles_around(y, 1, ramps.shape[1])
        for x in upto(0, model.shape[2]):
            model[0, y, x], model[1, y, x], model[2, y, x] = lit(model, y, x, light_at(ramps, between, x))
