import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hebbtrack_models.windows import cover, detect_occlusion, shared_area, span
from tests.models.drawing import box, join, window


@pytest.mark.parametrize(
    ("centre", "pixels"), [(10, (7, 13)), (1, (0, 4)), (19, (16, 20)), (-9, (0, 0)), (99, (20, 20))]
)
def test_a_span_is_cut_to_the_frame(centre, pixels):
    assert span(float(centre), 6.0, 20) == pixels


def test_overlap_is_the_largest_share_of_a_window_that_another_has_too():
    boxes = np.random.default_rng(0).uniform((0, 0, 5, 5), (100, 100, 40, 40), (20, 4))
    low, high = boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, :2] + boxes[:, 2:] / 2
    shared = np.maximum(np.minimum(high[:, None], high) - np.maximum(low[:, None], low), 0).prod(axis=2)
    windows = join(*(window(*row, overlap=0.5) for row in boxes))
    detect_occlusion(windows)
    assert_allclose(windows["overlap"], (shared * (1 - np.eye(20))).max(axis=1) / shared.diagonal(), atol=1e-9)


def test_a_margin_scales_both_boxes():
    one, other = window(0, 0, 10, 10)[0], window(12, 0, 10, 20)[0]
    assert [shared_area(one, other, margin) for margin in (1.0, 2.0)] == [0, 8 * 20]


def test_only_confirmed_targets_in_view_are_covered_and_only_until_the_next_call():
    masked, seen = box(45, 45, 10, 10, 1), window(50, 50, 10, 20, spread_x=2, confirmed=True)
    held, windows = masked.copy(), join(seen, window(99, 50, 10, 20, support=0, confirmed=True), window(99, 90, 10, 20))
    areas = cover(held, masked, np.zeros((0, 4), int), windows, 2.0)
    assert_array_equal(held, masked | box(50, 50, 24, 40, 1))
    cover(held, masked, areas, windows[:0], 2.0)
    assert_array_equal(held, masked)
