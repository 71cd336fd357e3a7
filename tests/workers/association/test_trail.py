import numpy as np
import pytest
from numpy.testing import assert_allclose

from hebbtrack_models import smoothing
from hebbtrack_workers.association.trail import MAX_TRIM_S, REVISABLE_S, Step, Trail

FPS = 10


def step(number, x=None, weight=1.0, inside=True):
    x = 3.0 * number if x is None else x
    return Step(number / FPS, 1000 + number / FPS, number, x, 50.0, 18.0, 50.0, weight, True, inside)


class Reader:
    """Keeps a path as a subscriber does: each piece replaces all from its start on."""

    def __init__(self, steps=()):
        self.trail, self.points = Trail(), []
        for each in steps:
            self.trail.add(each)
            if each.number % FPS == FPS - 1:
                self.read()

    def read(self):
        if change := self.trail.take_change():
            self.points = [point for point in self.points if point[0].time < change.start]
            self.points += zip(change.steps, change.boxes, strict=True)
        return change

    def assert_path(self, steps):
        self.read()
        assert [point[0] for point in self.points] == steps
        offsets_s, _, _, *box, weights, upright, _ = map(np.array, zip(*steps, strict=True))
        whole = smoothing.smooth(offsets_s, np.stack(box, axis=1), weights, upright)
        assert_allclose([point[1] for point in self.points], whole, atol=0.5)


def test_pieces_applied_in_order_are_the_whole_path_smoothed_at_once():
    random = np.random.default_rng(0)
    steps = [step(number, 40 * np.sin(number / 15) + random.normal(0, 2)) for number in range(round(50 * REVISABLE_S))]
    Reader(steps).assert_path(steps)


@pytest.mark.parametrize("hidden", [10, 40])
def test_a_filled_gap_stays_filled(hidden):
    """While it was hidden it was predicted to stand still, and in truth it walked on."""
    steps = [step(n, 90.0, weight=0.0) if 30 <= n < 30 + hidden else step(n) for n in range(120)]
    Reader(steps).assert_path(steps)


def test_a_gap_is_filled_by_the_speed_that_shows_after_it_whenever_pieces_are_taken():
    steps = [step(n, 90.0, weight=0.0) if 30 <= n < 69 else step(n) for n in range(120)]
    Reader(steps).assert_path(steps)


def test_a_replaced_end_is_sent_again():
    steps, other = [step(number) for number in range(80)], [step(number, 120.0) for number in range(40, 80)]
    reader = Reader(steps)
    reader.trail.replace(other[0].offset_s, other)
    reader.assert_path(steps[:40] + other)


def test_the_end_is_cut_back_to_the_last_whole_sighting():
    steps = [step(number, weight=float(number < 45), inside=number < 40) for number in range(80)]
    reader = Reader(steps)
    reader.trail.trim_end()
    reader.assert_path(steps[:40])


def test_a_path_starts_once_its_target_has_come_in_though_a_sliver_lay_inside_before():
    trail = Reader(step(number, inside=number not in (1, 2)) for number in range(8)).trail
    trail.trim_start()
    assert trail.first.number == 3


def test_a_path_does_not_start_with_the_scraps_of_someone_who_comes_out_from_behind_a_post():
    trail = Reader(step(number)._replace(height=min(10.0 * number, 50)) for number in range(1, 9)).trail
    assert trail.arrival().height == 40


def test_someone_who_lingers_at_the_edge_is_not_trimmed_away():
    trail = Reader(step(number, inside=50 <= number < 60) for number in range(120)).trail
    trail.trim_start()
    trail.trim_end()
    assert trail.first.offset_s == pytest.approx(MAX_TRIM_S, abs=1 / FPS)
    assert trail.steps[-1].number == 119


def test_no_piece_is_taken_twice():
    reader = Reader([step(0)])
    assert reader.read().steps == [step(0)]
    assert reader.read() is None


def test_old_steps_are_let_go_but_the_first_is_known():
    trail = Reader(step(number) for number in range(round(10 * REVISABLE_S * FPS))).trail
    assert REVISABLE_S <= trail.steps[-1].offset_s - trail.steps[0].offset_s <= 2 * REVISABLE_S
    assert trail.first == step(0)


def test_a_return_after_a_long_absence_does_not_rewrite_what_is_settled():
    back = round((2 + 1.5 * REVISABLE_S) * FPS)
    reader = Reader(step(number, weight=float(number < 2 * FPS)) for number in range(back))
    reader.trail.add(step(back))
    assert reader.read().start >= step(back).time - REVISABLE_S - 1e-6


def test_the_end_of_a_track_that_was_long_hidden_does_not_rewrite_what_is_settled():
    steps = [step(number, weight=float(number < 50)) for number in range(50 + round(0.95 * REVISABLE_S * FPS))]
    reader = Reader(steps)
    reader.trail.trim_end()
    assert reader.read().start >= steps[-1].time - REVISABLE_S - 1e-6


def test_growth_is_the_recent_change_of_height():
    trail = Trail()
    for number in range(50):
        trail.add(Step(number / 10, number / 10, number, 100.0, 100.0, 20.0, 50.0 + 0.3 * number, 1.0, True, True))
    assert trail.growth() == pytest.approx(3)
