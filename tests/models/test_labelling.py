import cv2
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from hebbtrack_models import labelling
from tests.models.drawing import blank, box, everywhere


@pytest.mark.parametrize("density", [0.0, 0.1, 0.4, 0.55, 0.7, 1.0])
def test_components_and_their_bounds_agree_with_opencv(density):
    cells = (np.random.default_rng(0).random((23, 31)) < density).astype(np.uint8)
    image, bounds = labelling.components(cells)
    count, theirs, statistics, _ = cv2.connectedComponentsWithStats(cells, connectivity=8)
    assert len(bounds) == count
    assert_array_equal(image > 0, cells)
    for index in range(1, count):
        [their_index] = np.unique(theirs[image == index])
        assert_array_equal(bounds[index], statistics[their_index])


def test_there_is_room_for_as_many_components_as_can_be():
    cells = np.zeros((7, 9), np.uint8)
    cells[::2, ::2] = 1
    assert len(labelling.components(cells)[1]) == 1 + cells.sum()


def test_cells_are_mostly_unowned_foreground_closed_over_two_rows():
    random = np.random.default_rng(0)
    foreground, owners = random.integers(0, 256, (40, 30), np.uint8), (random.random((40, 30)) < 0.1).astype(np.uint8)
    cells = (foreground * (owners == 0)).reshape(20, 2, 15, 2).mean(axis=(1, 3)) > 255 / 2
    closed = cv2.morphologyEx(np.pad(cells, 2).astype(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 1), np.uint8))
    assert_array_equal(labelling.unowned(foreground, owners, everywhere(40, 30)), closed[2:-2, 2:-2])


def test_a_belt_does_not_cut_a_body_in_two():
    labels = labelling.label(box(50, 50, 20, 60) & ~box(50, 50, 20, 4), blank(), everywhere())
    assert labels.bounds[1:].tolist() == [[20, 10, 10, 30, 300]]


def test_foreground_is_sought_only_in_the_given_areas():
    foreground = box(20, 20, 8, 8) | box(100, 20, 8, 8)
    assert labelling.label(foreground, blank(), np.array([[16, 24, 96, 112]])).bounds[1:].tolist() == [
        [48, 8, 4, 4, 16]
    ]
