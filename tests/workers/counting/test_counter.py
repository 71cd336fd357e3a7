import itertools
import pickle
from dataclasses import replace

import numpy as np
import pytest

from hebbtrack_models import crossings
from hebbtrack_workers.counting import tally
from hebbtrack_workers.counting.counter import Counter, warm_up
from hebbtrack_workers.counting.layout import Layout, Line, Zone
from hebbtrack_workers.results import Box, Event, EventType, Frame, PathPiece, Track, TrackState, Velocity
from hebbtrack_workers.setup import Setup
from tests.support.listening import Listener
from tests.support.paths import FPS, path_of, path_through, wander

STARTED, ENDED, MERGED = EventType.TRACK_STARTED, EventType.TRACK_ENDED, EventType.TRACK_MERGED
ENTERED, LOITERING, EXITED = "zone.entered", "zone.loitering", "zone.exited"
DOOR = Line("door", (0.5, 0.3), (0.5, 0.8), in_name="arriving")
ROOM = Zone("room", ((0.3, 0.4), (0.7, 0.4), (0.7, 0.8), (0.3, 0.8)), loitering_s=3)
LAYOUT = Layout((DOOR, Line("rim", (0, 0.98), (1, 0.98))), (ROOM, Zone("corner", ((0, 0), (0.8, 0), (0, 0.8)))))
ACROSS = path_through((0, 0.1, 0.6), (8, 0.9, 0.6))


def frame_at(time, tracks=(), events=(), paths=()):
    return Frame("camera", time, 1, None, 640, 480, tuple(tracks), tuple(events), tuple(paths))


def track_at(name, point):
    state, confidence = (TrackState.OCCLUDED, 0.0) if point["occluded"] else (TrackState.MOVING, 1.0)
    return Track(name, f"who-{name}", state, Box(*point["box"].tolist()), Velocity(0, 0), confidence)


def event(kind, name, time, **details):
    return Event(kind, time, "camera", name, f"who-{name}", **details)


def piece(name, path, first):
    return PathPiece(name, float(path["time"][max(first, 0)]), path[max(first, 0) :].copy())


def frames_of(live, revised=None, known_from=0):
    """One track, whose pieces show the `revised` path once the frame `known_from` is reached."""
    for n, point in enumerate(live):
        time, last = float(point["time"]), n == len(live) - 1
        path = (live if revised is None or n < known_from else revised)[: n + 1]
        reach = 90 if 0 <= n - known_from < FPS else 35
        events = [event(STARTED, "a", time)] * (n == 0) + [event(ENDED, "a", time)] * last
        pieces = [piece("a", path, n - reach)] if last or n % FPS == 0 else []
        yield frame_at(time, [track_at("a", point)] * (not last), events, pieces)


def listen(frames, layout=LAYOUT, redrawn=None):
    """`redrawn` has further layouts, by the number of the frame from which they hold."""
    counter, listener = Counter(Setup(layout=layout)), Listener()
    for number, frame in enumerate(frames):
        layout = (redrawn or {}).get(number, layout)
        listener.hear(counter.follow(frame, layout))
    return listener


def turmoil(seed, count=900):
    """Tracks that are revised, hidden, swapped, merged and cut short at random, far more than real ones are."""
    chance, names = np.random.default_rng(seed), map(str, itertools.count())
    times, paths, born = 1.8e9 + np.arange(count) / FPS, {}, {}
    for n, time in enumerate(times.tolist()):
        events, changed, cuts = [], {name: n - 35 for name in paths if (n - born[name]) % FPS == 0}, []
        back = max(n - int(chance.integers(1, 100)), 0)
        one, other = chance.permutation(list(paths))[:2].tolist() if len(paths) > 1 else (None, None)
        match chance.integers(150) if n < count - 1 else None:
            case 0 | 1 | 2 | 3 | 4 | 5 | 6 if len(paths) < 5:
                name = next(names)
                paths[name], born[name], changed[name] = path_of(times, wander(chance, count), 10), back, back
                events.append(event(STARTED, name, time))
            case 7 | 8 | 9 | 10 if one:
                paths[one]["box"][back : n + 1, :2] += chance.normal(0, 0.02, 2).astype(np.float32)
                paths[one]["occluded"][back : n + 1], changed[one] = False, back
            case 11 | 12 | 13 if one:
                paths[one]["occluded"][n : n + chance.integers(60)] = True
            case 14 | 15 if one:
                paths[one][back:], paths[other][back:] = paths[other][back:].copy(), paths[one][back:].copy()
                changed[one] = changed[other] = back
            case 16 | 17 if one:
                paths[other][back:], changed[other] = paths.pop(one)[back:], back
                events.append(event(MERGED, one, time, into=other))
            case 18 if one:
                cuts.append(PathPiece(one, float(times[back]), paths.pop(one)[:0]))
                events.append(event(ENDED, one, time))
            case None:
                events, changed = [event(ENDED, name, time) for name in paths], dict.fromkeys(paths, n - 35)
        pieces = [
            piece(name, paths[name][: n + 1], max(changed[name], born[name])) for name in paths if name in changed
        ]
        shaky = {name: path[n].copy() for name, path in paths.items()}
        for point in shaky.values():
            point["box"][:2] += chance.normal(0, 0.008, 2)
        yield frame_at(time, itertools.starmap(track_at, shaky.items()), events, pieces + cuts)


@pytest.mark.parametrize("seed", range(8))
def test_events_less_retractions_are_what_the_final_paths_give(seed):
    listener = listen(turmoil(seed))
    listener.assert_agrees_with_the_final_paths(LAYOUT)
    assert len(listener.standing) > 10
    assert listener.retracted


@pytest.mark.parametrize("seed", range(4))
def test_redrawing_at_random_keeps_occupancy_true_and_leaves_an_untouched_shape_alone(seed):
    chance = np.random.default_rng(seed)
    others = [Zone(name, ((0, 0), (1, 0), (x, 1)), x + 1) for name in "yz" for x in (0.1, 0.9)]
    redrawn = {
        int(number): Layout(
            (*[Line("x", (chance.uniform(), 0), (0.5, 1))] * chance.integers(2), DOOR),
            (*[others[chance.integers(2)]] * chance.integers(2), ROOM, others[chance.integers(2, 4)]),
        )
        for number in chance.integers(900, size=40)
    }
    listener = listen(turmoil(seed), redrawn=redrawn)
    assert listener.story("z")
    listener.standing = {
        key: one for key, one in listener.standing.items() if (one.line or one.zone) in ("door", "room")
    }
    listener.assert_agrees_with_the_final_paths(Layout((DOOR,), (ROOM,)))


def test_a_crossing_is_told_as_soon_as_the_body_is_over_with_the_users_word():
    listener = listen(frames_of(ACROSS), Layout((DOOR,)))
    [crossed] = listener.standing.values()
    assert (crossed.direction, crossed.direction_name, crossed.identity, crossed.state) == (
        "in",
        "arriving",
        "who-a",
        None,
    )
    assert crossed.time == pytest.approx(4, abs=1e-3)
    assert listener.told_at[crossed.key] <= 4.3


@pytest.mark.parametrize(("shift", "retractions"), [(0.04, 0), (0.15, 1)])
def test_only_a_large_shift_in_time_is_retracted(shift, retractions):
    ahead = ACROSS.copy()
    ahead["box"][:, 0] += shift
    listener = listen(frames_of(ACROSS, ahead, known_from=60), Layout((DOOR,)))
    assert (listener.story("door"), len(listener.retracted)) == (["in"], retractions)


def test_a_crossing_that_a_revision_undoes_is_retracted_while_the_track_goes_on():
    live = path_through((0, 0.4, 0.6), (2, 0.6, 0.6), (20, 0.6, 0.6))
    round_the_end = path_through((0, 0.4, 0.9), (2, 0.6, 0.9), (3, 0.6, 0.6), (20, 0.6, 0.6))
    listener = listen(itertools.islice(frames_of(live, round_the_end, known_from=40), 41), Layout((DOOR,)))
    assert (listener.story("door"), len(listener.retracted)) == ([], 1)


def test_a_shaky_box_at_the_rim_of_the_dead_band_is_not_told_again_and_again():
    steady = path_through((0, 0.4, 0.6), (1, 0.515, 0.6), (30, 0.515, 0.6), (31, 0.6, 0.6))
    shaky = steady.copy()
    shaky["box"][::7, 0] += 0.01
    listener = listen(frames_of(shaky, steady), Layout((DOOR,)))
    assert (listener.story("door"), listener.retracted) == (["in"], [])


def test_nothing_is_told_of_a_predicted_box():
    predicted, stayed = ACROSS.copy(), path_through((0, 0.1, 0.6), (1, 0.2, 0.6), (8, 0.2, 0.6))
    predicted["occluded"][10:] = True
    assert listen(frames_of(predicted, stayed, known_from=80), Layout((DOOR,), (ROOM,))).told_at == {}


def test_a_new_shape_counts_from_when_it_is_drawn():
    listener = listen(frames_of(ACROSS), Layout(), {50: Layout((DOOR,), (ROOM,))})
    assert [(one.type, one.time) for one in listener.standing.values()] == [(ENTERED, 5), (EXITED, pytest.approx(6))]


def test_a_zone_that_is_removed_is_left_and_what_was_counted_stands():
    listener = listen(frames_of(ACROSS), Layout((DOOR,), (ROOM,)), {45: Layout()})
    assert (listener.story("door"), listener.story("room"), listener.retracted) == (["in"], [ENTERED, EXITED], [])


@pytest.mark.parametrize(("right", "dwell_s"), [(0.8, 5), (0.4, 2.5)])
def test_a_stay_goes_on_in_a_reshaped_zone_if_the_target_is_still_in_it(right, dwell_s):
    reshaped = Zone("room", ((0.3, 0.4), (right, 0.4), (right, 0.8), (0.3, 0.8)))
    listener = listen(frames_of(ACROSS), Layout(zones=(ROOM,)), {45: Layout(zones=(reshaped,))})
    assert [one.dwell_s for one in listener.standing.values()] == [None, pytest.approx(dwell_s, abs=0.1)]
    assert listener.retracted == []


def test_moving_a_line_past_someone_is_no_crossing():
    moved = Layout((replace(DOOR, start=(0.2, 0.3), end=(0.2, 0.8)),))
    assert listen(frames_of(ACROSS), Layout((DOOR,)), {30: moved}).told_at == {}


def test_an_erased_track_is_forgotten_with_no_event():
    counter = Counter(Setup(layout=LAYOUT))
    assert [counter.follow(frame, LAYOUT) for frame in list(frames_of(ACROSS))[:40]][-1].tracks[0].zones == ("room",)
    counter.erase({"who-a"})
    assert counter.follow(frame_at(4.0), Layout()).events == ()


def pacing(start_s, laps):
    return path_through(*((start_s + 4 * n, 0.2 + 0.6 * (n % 2), 0.6) for n in range(laps + 1)))


def test_counting_goes_on_after_the_clock_is_set_back():
    path = pacing(5000, 20)
    path["time"][400:] -= 3600
    frames = list(frames_of(path))[:400] + list(frames_of(path[400:]))[1:]
    assert listen(frames, Layout((DOOR,), (ROOM,))).story("door") == ["in", "out"] * 10


def test_a_track_that_stays_takes_no_more_memory_and_can_still_be_merged_away(monkeypatch):
    monkeypatch.setattr(tally, "MAX_TOLD", 8)
    counter, listener, sizes = Counter(Setup(layout=LAYOUT)), Listener(), []
    for number, frame in enumerate(list(frames_of(pacing(0, 100)))[:-20]):
        listener.hear(counter.follow(frame, LAYOUT))
        if number % 100 == 0:
            sizes.append(len(pickle.dumps(counter)))
    assert max(sizes[20:]) < 1.05 * max(sizes[:10])
    listener.hear(counter.follow(frame_at(400, events=[event(MERGED, "a", 400, into="b")]), LAYOUT))
    assert listener.retracted


def test_with_nothing_drawn_a_frame_is_passed_on_untouched():
    setup, frame = Setup(), next(frames_of(ACROSS))
    assert Counter(setup).follow(frame, setup.layout) is frame


def test_warming_up_leaves_nothing_to_compile():
    warm_up()
    compiled = [list(kernel.signatures) for kernel in (crossings.advance, crossings.resume)]
    listen(turmoil(0), redrawn={300: Layout(), 400: Layout((DOOR,)), 500: LAYOUT})
    assert [kernel.signatures for kernel in (crossings.advance, crossings.resume)] == compiled
