"""Made-up targets for the grey learners: each look is its own pattern of blocks, seen through noise."""

import numpy as np

from hebbtrack_models.learners import grey


def patches_of(looks, seed=0, noise=4):
    blocks = np.array([np.random.default_rng(look).uniform(40, 215, (16, 8)) for look in looks]).reshape(-1, 16, 8)
    luma = np.random.default_rng([seed, 1]).normal(blocks.repeat(4, axis=1).repeat(4, axis=2), noise)
    return luma.clip(0, 255).astype(np.uint8)[..., None].repeat(3, axis=3)


def windows_of(looks, seed=0, noise=4):
    return grey.windows(patches_of(looks, seed, noise))
