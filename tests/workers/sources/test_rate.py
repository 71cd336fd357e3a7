from dataclasses import replace

import pytest

from hebbtrack_workers.sources.rate import measure_fps
from tests.support.video import colour_card


def test_a_file_is_measured_on_its_own_timeline():
    assert measure_fps(colour_card(50, fps=7), 3, by_arrival=False) == pytest.approx(7)


def test_a_camera_is_measured_by_arrival_without_its_opening_burst():
    pictures = [replace(picture, time=max(picture.number / 5, 2)) for picture in colour_card(50, fps=25)]
    assert measure_fps(pictures, 3, by_arrival=True) == pytest.approx(5)


def test_one_frame_has_no_rate():
    assert measure_fps(colour_card(1), 3, by_arrival=False) is None
