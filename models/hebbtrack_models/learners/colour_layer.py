"""Layer 1 of the default network: colour features, developed from photographs and pooled over stripes of the patch.

A neuron's field is one pixel, so the layer's response to every colour is worked out once, into a table.
"""

from typing import TypeAlias

import numpy as np

from hebbtrack_models.arrays import Bytes, Real, Singles, kernel, pixel_kernel
from hebbtrack_models.learners import inplace
from hebbtrack_models.patches import PATCH_ROWS

FEATURES = 48  # 32 to 128 recognise people equally well
TOP_K = 3  # a colour between features excites them all, so a small change of light is a small change of code
STEP_PX = 2  # between the pixels that are read
STRIPES = 8  # clothes change from head to foot, but little as a person turns
CENTRE_SPREAD = 0.25  # of the patch's width: the flanks hold arms, bags and passers-by
CHROMA_GAIN = 2.0  # clothes are seldom vivid, so faint hues must count
EMPTY_STRIPE_PIXELS = 10.0  # a stripe with about this few pixels in the mask is weak, not scaled up to full strength

LUMA_STEP, CHROMA_STEP = 4, 2  # of the table; both are below a camera's noise on clothes
CHROMA_REACH = 48  # beyond this distance from grey, colours are no longer told apart by saturation

ColourTable: TypeAlias = Bytes
"""For each quantised Y', Cb, Cr: the `TOP_K` winning features, and beside them their responses, which add up to 255."""


def fields(colours: Singles) -> Singles:
    """The input of a neuron for each Y'CbCr colour (... x 3): lightness, two hues and a constant.

    The constant lets the cosine of equation 4 tell dark from light.
    """
    lightness = np.sqrt(np.clip(colours[..., :1] - 16, 0, None) / 219)
    hues = (colours[..., 1:] - 128) / 128 * CHROMA_GAIN / (lightness + 0.3)
    return np.concatenate([lightness - 0.55, hues, np.ones_like(lightness)], axis=-1).astype(np.float32)


def develop(colours: Singles) -> Singles:
    """Grow the layer's weights from a stream of Y'CbCr colours (n x 3)."""
    return inplace.develop(fields(colours), FEATURES, FEATURES, 0.0)


def tabulate(weights: Singles) -> ColourTable:
    luma = np.arange(0, 256, LUMA_STEP) + LUMA_STEP / 2
    chroma = np.arange(128 - CHROMA_REACH, 128 + CHROMA_REACH + 1, CHROMA_STEP)
    colours = np.stack(np.meshgrid(luma, chroma, chroma, indexing="ij"), axis=-1).astype(np.float32)
    return np.stack(_respond(weights, fields(colours).reshape(-1, 4)), axis=1).reshape(*colours.shape[:3], 2, TOP_K)


@kernel
def _respond(weights: Singles, inputs: Singles) -> tuple[Bytes, Bytes]:
    """Each winner responds by its lead over the best of the inhibited neurons."""
    winners = np.empty((len(inputs), TOP_K), np.uint8)
    responses = np.empty((len(inputs), TOP_K), np.uint8)
    for row in range(len(inputs)):
        similar = inplace.cosines(weights, inputs[row])
        best = inplace.winners(similar, TOP_K + 1)
        total = 1e-9
        for rank in range(TOP_K):
            total += similar[best[rank]] - similar[best[TOP_K]]
        for rank in range(TOP_K):
            winners[row, rank] = best[rank]
            responses[row, rank] = round(255 * (similar[best[rank]] - similar[best[TOP_K]]) / total)
    return winners, responses


@pixel_kernel
def encode(patches: Bytes, masks: Bytes, table: ColourTable) -> Singles:
    """(Each feature's share of each stripe)^(3/8), from every second pixel, weighted by mask and centrality.

    The low power lets a collar or a logo speak beside the coat.
    """
    count, rows, columns = masks.shape
    codes = np.zeros((count, STRIPES, FEATURES), np.float32)
    centred = np.exp(-0.5 * (((np.arange(columns) + 1) / columns - 0.5) / CENTRE_SPREAD) ** 2) / 255**2
    for n in range(count):
        # Going down, few pixels in turn add to one stripe, so they need not wait for each other.
        for column in range(0, columns, STEP_PX):
            for row in range(0, rows, STEP_PX):
                if masks[n, row, column] == 0:
                    continue
                weight = np.float32(masks[n, row, column] * centred[column])
                y, stripe_index = patches[n, row, column, 0] // LUMA_STEP, np.uint64(row * STRIPES // PATCH_ROWS)
                u, v = _chroma_index(patches[n, row, column, 1]), _chroma_index(patches[n, row, column, 2])
                for rank in range(TOP_K):
                    codes[n, stripe_index, table[y, u, v, 0, rank]] += weight * np.float32(table[y, u, v, 1, rank])
        for stripe in codes[n]:
            total = np.float32(stripe.sum() + EMPTY_STRIPE_PIXELS)
            for feature in range(FEATURES):
                fourth_root = np.sqrt(np.sqrt(stripe[feature] / total))
                stripe[feature] = fourth_root * np.sqrt(fourth_root)
    return codes.reshape(count, STRIPES * FEATURES)


@kernel
def _chroma_index(value: int) -> Real:
    return np.uint64((min(max(int(value) - 128, -CHROMA_REACH), CHROMA_REACH) + CHROMA_REACH) // CHROMA_STEP)
