import numpy as np
import pytest
from numpy.testing import assert_allclose

from hebbtrack_models import smoothing
from hebbtrack_workers.association import trail
from hebbtrack_workers.association.trail import MAX_TRIM_S, REVISABLE_S, STEP, TRAIL

FPS = 10


def step(number, x=None, weight=1.0, inside=True, height=50.0):
    x = 3.0 * number if x is None else x
    return number / FPS, 1000 + number / FPS, number, x, 50.0, 18.0, height, weight, True, inside


class Reader:
    """Keeps a path as a subscriber does: each piece replaces all from its start on."""

    def __init__(self, steps=(), beside=None):
        self._trails, self.points = np.array([trail.blank(int(beside is not None))], TRAIL), []
        self.trail = self._trails[0], beside.trail[1] if beside else np.zeros((2, 300), STEP)
        for each in steps:
            self.add(each)
            if each[2] % FPS == FPS - 1:
                self.read()

    @property
    def steps(self):
        return trail.steps_of(*self.trail)

    def add(self, each):
        head, shelves = self.trail
        shelves[head["shelf"], head["count"]] = each
        trail.advance(*self.trail)

    def read(self):
        """The time from which the path changed, or None."""
        if self.trail[0]["changed_s"] == np.inf:
            return None
        start, steps, boxes = trail.take_change(*self.trail)
        self.points = [point for point in self.points if point[0][1] < start]
        self.points += zip(steps.tolist(), boxes, strict=True)
        return start

    def trim_start(self):
        trail.start_at(*self.trail, trail.arrival(self.steps))

    def assert_path(self, steps):
        self.read()
        assert [point[0] for point in self.points] == steps
        offsets_s, _, _, *box, weights, upright, _ = map(np.array, zip(*steps, strict=True))
        whole = smoothing.smooth(offsets_s, np.stack(box, axis=1), weights, upright, 0)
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


def test_spliced_trails_exchange_their_ends_and_both_are_sent_again():
    mine, theirs = [step(number) for number in range(80)], [step(number, 120.0) for number in range(20, 80)]
    past = Reader(mine)
    body = Reader(theirs, beside=past)
    assert trail.splice(past.trail[0], *body.trail, 3.5, 4.0) == 1003.5
    past.assert_path(mine[:35] + [step(number, weight=0.0) for number in range(35, 40)] + theirs[20:])
    body.assert_path(theirs[:20] + mine[40:])


def test_the_end_is_cut_back_to_the_last_whole_sighting():
    steps = [step(number, weight=float(number < 45), inside=number < 40) for number in range(80)]
    reader = Reader(steps)
    trail.trim_end(*reader.trail)
    reader.assert_path(steps[:40])


def test_a_path_starts_once_its_target_has_come_in_though_a_sliver_lay_inside_before():
    reader = Reader(step(number, inside=number not in (1, 2)) for number in range(8))
    reader.trim_start()
    assert reader.steps["number"].tolist() == [3, 4, 5, 6, 7]


def test_a_path_does_not_start_with_the_scraps_of_someone_who_comes_out_from_behind_a_post():
    steps = Reader(step(number, height=min(10.0 * number, 50)) for number in range(1, 9)).steps
    assert steps["height"][trail.arrival(steps)] == 40


def test_someone_who_lingers_at_the_edge_is_not_trimmed_away():
    reader = Reader(step(number, inside=50 <= number < 60) for number in range(120))
    reader.trim_start()
    trail.trim_end(*reader.trail)
    assert reader.steps["offset_s"][0] == pytest.approx(MAX_TRIM_S, abs=1 / FPS)
    assert reader.steps["number"][-1] == 119


def test_no_piece_is_taken_twice():
    reader = Reader([step(0)])
    reader.assert_path([step(0)])
    assert reader.read() is None
    assert len(trail.take_change(*reader.trail)[1]) == 0


def test_old_steps_are_let_go_but_the_first_is_known():
    steps = Reader(step(number) for number in range(round(10 * REVISABLE_S * FPS))).steps
    assert REVISABLE_S <= np.ptp(steps["offset_s"][1:]) <= 2 * REVISABLE_S
    assert steps[0].tolist() == step(0)


def test_a_return_after_a_long_absence_does_not_rewrite_what_is_settled():
    back = round((2 + 1.5 * REVISABLE_S) * FPS)
    reader = Reader(step(number, weight=float(number < 2 * FPS)) for number in range(back))
    reader.add(step(back))
    assert reader.read() >= step(back)[1] - REVISABLE_S - 1e-6


def test_the_end_of_a_track_that_was_long_hidden_does_not_rewrite_what_is_settled():
    steps = [step(number, weight=float(number < 50)) for number in range(50 + round(0.95 * REVISABLE_S * FPS))]
    reader = Reader(steps)
    trail.trim_end(*reader.trail)
    assert reader.read() >= steps[-1][1] - REVISABLE_S - 1e-6


def test_growth_is_the_recent_change_of_height():
    assert trail.growth(Reader(step(number, height=50 + 0.3 * number) for number in range(50)).steps) == pytest.approx(
        3
    )
