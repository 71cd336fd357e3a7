"""Work out the empty scene from pictures that all have people in them.

The median fails wherever someone lingers. So the picture is built block by block, outwards from the blocks that never
change, each time taking the moment that goes on most smoothly from what is already known.
"""

import numpy as np

from hebbtrack_models.arrays import Bytes, Flags, Singles, kernel

BLOCK_PX = 8
SAME = 3.0  # mean difference of two views of a block, in levels, below which they show the same thing
CERTAIN_SHARE = 0.8
LEAST_VIEWS = 3  # what is seen for less is passing through
RARITY_COST = 2.0  # levels of seam that a view must save for being e times rarer


def estimate(samples: list[Bytes]) -> tuple[Bytes, Singles]:
    """The colour (3 x rows x columns) and noise of the scene behind `samples`, which are in order of time."""
    stack = np.stack(samples)
    changes = np.abs(np.diff(stack[:, 0].astype(np.int16), axis=0))
    noise = np.percentile(changes, 30, axis=0) if len(changes) else np.zeros(stack.shape[2:])
    return _assemble(stack, SAME + float(np.median(noise))), noise.astype(np.float32)


@kernel
def _agreement(block: Bytes, same: float) -> Flags:
    """Which of a block's views show the same thing, as samples x samples."""
    views = np.ascontiguousarray(block).reshape(len(block), -1)
    agree = np.eye(len(views), dtype=np.bool_)
    for i in range(len(views)):
        for j in range(i):
            total = np.int32(0)
            for k in range(views.shape[1]):
                total += abs(np.int32(views[i, k]) - np.int32(views[j, k]))
            agree[i, j] = agree[j, i] = total < same * views.shape[1]
    return agree


@kernel
def _seam(view: Bytes, scene: Bytes, known: Flags, row: int, column: int) -> float:
    """The mean step from the block in `view` to the known blocks beside it."""
    top, left = row * BLOCK_PX, column * BLOCK_PX
    bottom, right = min(top + BLOCK_PX, view.shape[1]) - 1, min(left + BLOCK_PX, view.shape[2]) - 1
    total, count = 0.0, 0
    for y in range(top, bottom + 1):
        for x in range(left, right + 1):
            for y2, x2 in ((y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)):
                if 0 <= y2 < view.shape[1] and 0 <= x2 < view.shape[2] and known[y2 // BLOCK_PX, x2 // BLOCK_PX]:
                    count += 1
                    for plane in range(3):
                        total += abs(float(view[plane, y, x]) - float(scene[plane, y2, x2]))
    return total / max(count, 1)


@kernel
def _assemble(stack: Bytes, same: float) -> Bytes:
    count = len(stack)
    rows, columns = -(-stack.shape[2] // BLOCK_PX), -(-stack.shape[3] // BLOCK_PX)
    agree = np.empty((rows, columns, count, count), np.bool_)
    views = np.empty((rows, columns, count))
    lead = np.full((rows, columns), -1.0)
    choice = np.zeros((rows, columns), np.int64)
    for r in range(rows):
        for c in range(columns):
            agree[r, c] = _agreement(
                stack[:, :, r * BLOCK_PX : (r + 1) * BLOCK_PX, c * BLOCK_PX : (c + 1) * BLOCK_PX], same
            )
            views[r, c] = agree[r, c].sum(axis=1)
            choice[r, c] = np.argmax(views[r, c])
            share = views[r, c, choice[r, c]] / count
            lead[r, c] = 1e6 + share if share >= CERTAIN_SHARE else share - 1
    scene: Bytes = np.zeros(stack.shape[1:], np.uint8)
    known = np.zeros((rows, columns), np.bool_)
    for _ in range(rows * columns):
        row, column = divmod(np.argmax(lead), columns)
        chosen = np.nonzero(agree[row, column, choice[row, column]])[0]
        for plane in range(3):
            for y in range(row * BLOCK_PX, min((row + 1) * BLOCK_PX, scene.shape[1])):
                for x in range(column * BLOCK_PX, min((column + 1) * BLOCK_PX, scene.shape[2])):
                    scene[plane, y, x] = np.median(stack[:, plane, y, x][chosen])
        known[row, column], lead[row, column] = True, -np.inf
        for r, c in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
            if 0 <= r < rows and 0 <= c < columns and not known[r, c] and lead[r, c] < 1e6:
                costs = np.empty(count)
                for t in range(count):
                    rarity = np.log(count / views[r, c, t]) + 10 * (views[r, c, t] < LEAST_VIEWS)
                    costs[t] = _seam(stack[t], scene, known, r, c) + RARITY_COST * rarity
                best = choice[r, c] = np.argmin(costs)
                rival = costs[best] + 50
                for t in range(count):
                    if not agree[r, c, best, t]:
                        rival = min(rival, costs[t])
                lead[r, c] = (rival - costs[best]) / (costs[best] + 5)
    return scene
