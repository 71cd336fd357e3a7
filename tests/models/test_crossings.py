import numpy as np
import pytest

from hebbtrack_models import crossings
from hebbtrack_models.crossings import ENTERED, EXITED, IN, LOITERING, OUT, UNKNOWN, Shapes
from tests.support.paths import FPS, WIDTH, path_of, path_through, wander

DOOR = [(0.5, 0.4), (0.5, 0.7)]
ROOM = [(0.3, 0.4), (0.7, 0.4), (0.7, 0.8), (0.3, 0.8)]
BOTH = Shapes.of([DOOR, ROOM], [None, 2.0])


def events(outline, points, loitering_s=None):
    return crossings.find_events(points, np.array([0, len(points)]), Shapes.of([outline], [loitering_s]))


def kinds(outline, *waypoints):
    return events(outline, path_through(*waypoints))["kind"].tolist()


def test_rightwards_over_a_line_drawn_downwards_is_in_and_is_timed_between_two_points():
    there_and_back = path_through((0, 0.395, 0.5), (2, 0.595, 0.5), (4, 0.395, 0.5))
    assert events(DOOR, there_and_back)[["kind", "time"]].tolist() == [
        (IN, pytest.approx(1.05)),
        (OUT, pytest.approx(2.95)),
    ]
    assert events(DOOR[::-1], there_and_back)["kind"].tolist() == [OUT, IN]


def test_only_feet_between_the_ends_cross():
    assert kinds(DOOR, (0, 0.4, 0.72), (2, 0.6, 0.72)) == []  # the body passes over it
    assert kinds(DOOR, (0, 0.4, 0.8), (2, 0.6, 0.8), (3, 0.6, 0.6), (5, 0.4, 0.6)) == [OUT]
    assert kinds(DOOR, (0, 0.4, 0.6), (1, 0.51, 0.6), (2, 0.49, 0.6), (3, 0.49, 0.8), (4, 0.6, 0.8)) == []


@pytest.mark.parametrize("start", [0.3, 0.49, 0.51, 0.7])
@pytest.mark.parametrize("end", [0.3, 0.49, 0.51, 0.7])
def test_someone_who_sways_on_a_line_counts_at_most_once(start, end):
    sway = [(2 + n, 0.5 + 0.45 * WIDTH * (-1) ** n, 0.5) for n in range(60)]
    changes_side = (start < 0.5) != (end < 0.5) and max(abs(start - 0.5), abs(end - 0.5)) > WIDTH
    expected = [IN if end > 0.5 else OUT] * changes_side
    assert kinds(DOOR, (0, start, 0.5), *sway, (63, end, 0.5)) == expected


def test_the_dead_band_grows_with_the_target():
    step_over = path_through((0, 0.3, 0.5), (1, 0.53, 0.5), (2, 0.3, 0.5))
    assert len(events(DOOR, step_over)) == 2
    step_over["box"] += (-WIDTH / 2, 0, WIDTH, 0)
    assert len(events(DOOR, step_over)) == 0


@pytest.mark.parametrize(
    ("line", "edge"),
    [
        ([(0, 0), (0, 1)], (0.02, 0.5)),
        ([(0.995, 1), (0.995, 0)], (0.97, 0.5)),
        ([(0, 1), (1, 1)], (0.5, 1.02)),
        ([(1, 0.05), (0, 0.05)], (0.5, 0.18)),
    ],
)
def test_a_line_along_the_edge_counts_those_who_come_and_go_there(line, edge):
    assert kinds(line, (0, *edge), (2, 0.5, 0.5), (4, *edge)) == [IN, OUT]


def test_someone_who_is_first_and_last_seen_standing_by_the_edge_has_crossed_nothing():
    assert kinds([(0, 0.05), (1, 0.05)], (0, 0.5, 0.18), (9, 0.55, 0.18)) == []


def test_feet_below_the_frame_cross_a_line_and_enter_a_zone_that_reach_its_edge():
    walk = (0, 0.1, 1.05), (8, 0.9, 1.05)
    assert kinds([(0.5, 0.5), (0.5, 0.99)], *walk) == [IN]
    zone = [(0.3, 0.5), (0.7, 0.5), (0.7, 0.995), (0.3, 0.995)]
    assert events(zone, path_through(*walk))["time"] == pytest.approx([2, 6], abs=1e-3)


def test_a_stay_has_its_dwell_speed_and_loitering():
    walk = (0, 0.1, 0.6), (8, 0.9, 0.6)
    found = events(ROOM, path_through(*walk, metres=15), loitering_s=3)
    assert found["kind"].tolist() == [ENTERED, LOITERING, EXITED]
    assert found["time"] == pytest.approx([2, 5, 6], abs=1e-3)
    assert found["dwell_s"] == pytest.approx([0, 3, 4], abs=1e-3)
    assert found["speed"] == pytest.approx([UNKNOWN, UNKNOWN, 1.5], abs=1e-3)
    assert events(ROOM, path_through(*walk), 4.1)[["kind", "speed"]].tolist() == [(ENTERED, UNKNOWN), (EXITED, UNKNOWN)]


def test_a_path_that_starts_and_ends_in_a_zone_enters_and_exits_it():
    assert events(ROOM, path_through((3, 0.4, 0.6), (7, 0.6, 0.6)))["time"] == pytest.approx([3, 7])


def test_a_brush_with_a_zone_is_no_stay_but_standing_just_inside_and_swaying_is_one():
    assert kinds(ROOM, (0, 0.2, 0.6), (1, 0.31, 0.6), (2, 0.2, 0.6)) == []
    sway = [(2 + 2 * n, 0.3 + 0.45 * WIDTH * (-1) ** n, 0.6) for n in range(30)]
    assert kinds(ROOM, (0, 0.2, 0.6), *sway, (63, 0.2, 0.6)) == [ENTERED, EXITED]


def test_a_zone_narrower_than_the_target_is_entered_by_passing_through():
    strip = [(0.49, 0.3), (0.51, 0.3), (0.51, 0.9), (0.49, 0.9)]
    assert kinds(strip, (0, 0.4, 0.6), (2, 0.6, 0.6)) == [ENTERED, EXITED]


def wanderings(count=8):
    chance = np.random.default_rng(1)
    return [path_of(np.arange(600) / FPS, wander(chance, 600), metres=10) for _ in range(count)]


def plain(found):
    return found[["shape", "number", "kind", "time", "dwell_s", "speed"]].tolist()


def test_an_endless_line_is_crossed_whenever_the_last_clear_side_changes():
    total = 0
    for points in wanderings():
        offsets = points["box"][:, 0] + points["box"][:, 2] / 2 - 0.5
        sides = np.sign(offsets[np.r_[0, np.flatnonzero(np.abs(offsets) >= WIDTH / 2), -1]])
        expected = np.where(sides[1:] > 0, IN, OUT)[np.diff(sides) != 0]
        assert events([(0.5, 0), (0.5, 1)], points)["kind"].tolist() == expected.tolist()
        total += len(expected)
    assert total > 30


def test_many_paths_at_once_or_one_in_parts_give_what_each_gives_whole():
    paths = wanderings()
    together = crossings.find_events(np.concatenate(paths), np.arange(len(paths) + 1) * 600, BOTH)
    assert set(together["kind"]) == {IN, OUT, ENTERED, LOITERING, EXITED}
    for index, points in enumerate(paths):
        memory, found = crossings.blank_memory(1, BOTH), []
        for number, part in enumerate(np.split(points, [0, 1, 7, 300, 301, 599, 600])):
            before, memory = memory, np.empty_like(memory)
            found += plain(crossings.resume(part, before, memory, *BOTH, number == 7))
        assert sorted(found) == plain(together[together["path"] == index])


def test_rounding_a_path_for_storage_changes_no_event():
    for points in wanderings():
        points["time"] += 1.8e9 + 0.0004
        stored = points.copy()
        stored["time"], stored["box"] = np.rint(points["time"] * 1000) / 1000, np.rint(points["box"] * 10_000) / 10_000
        starts = np.array([0, len(points)])
        assert plain(crossings.find_events(stored, starts, BOTH)) == plain(crossings.find_events(points, starts, BOTH))
