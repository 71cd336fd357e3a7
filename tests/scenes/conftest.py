from collections.abc import Callable
from functools import cache

import pytest

from benchmarks.scenes import SCENES
from tests.support.watching import Watched, watch_scene


@pytest.fixture(scope="session")
def watch() -> Callable[..., Watched]:
    """Tracks a scene of the catalogue at the default settings, once however many tests ask."""
    return cache(lambda name, seed=0: watch_scene(SCENES[name](seed)))
