"""A camera's memory of its scene."""

import io

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hebbtrack_workers.scene import Scene

SHAPE = 48, 64


@pytest.fixture(scope="module")
def scene():
    random = np.random.default_rng(0)
    scene = Scene.starting_from(random.integers(16, 236, (3, *SHAPE), np.uint8))
    scene.background.noise[:], scene.shelter[:] = random.random(SHAPE), random.random(scene.shelter.shape)
    for x, y in random.uniform(15, 35, (20, 2)):
        scene.perspective.observe(x - 3, y - 10, x + 3, y + 10, 0.15, True)
    scene.perspective.refit()
    return scene


def test_a_scene_comes_back_as_it_was_saved(scene):
    restored = Scene.from_bytes(scene.to_bytes(), SHAPE)
    assert_array_equal(restored.background.colour, scene.background.colour)
    assert_allclose(restored.background.noise, scene.background.noise, atol=1e-3)
    assert_allclose(restored.shelter, scene.shelter, atol=1e-3)
    assert scene.perspective.heights.all()
    assert_allclose(restored.perspective.heights, scene.perspective.heights)
    assert restored.perspective.boxy_girth == scene.perspective.boxy_girth


def test_the_memory_of_another_shape_is_not_used(scene):
    assert Scene.from_bytes(scene.to_bytes(), SHAPE[::-1]) is None


def test_bytes_that_are_no_memory_are_not_used(scene):
    data, array, archive = scene.to_bytes(), io.BytesIO(), io.BytesIO()
    np.save(array, np.zeros(3))
    np.savez(archive, colour=np.zeros((3, *SHAPE), np.uint8))
    for other in (b"", b"text", data[:3], data[: len(data) // 2], data[:-1], array.getvalue(), archive.getvalue()):
        assert Scene.from_bytes(other, SHAPE) is None


@pytest.mark.parametrize(
    ("marker", "length"), [(b"PK\x01\x02", 46), (b"PK\x05\x06", 22), (b"\x93NUMPY", 200)], ids=["index", "end", "array"]
)
def test_a_flipped_bit_is_harmless_or_the_memory_is_not_used(scene, marker, length):
    data = scene.to_bytes()
    start = data.index(marker)
    for place in range(start, start + length):
        for bit in (1, 8):
            damaged = bytearray(data)
            damaged[place] ^= bit
            restored = Scene.from_bytes(bytes(damaged), SHAPE)
            assert restored is None or np.array_equal(restored.background.colour, scene.background.colour)
