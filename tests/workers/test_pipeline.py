"""Whatever a camera sends, the pipeline goes on and keeps its promises."""

import math

import numpy as np
import pytest

from hebbtrack_workers import ingest
from hebbtrack_workers.association.trail import REVISABLE_S
from hebbtrack_workers.classifiers import CLASSIFIERS, DEFAULT_CLASSIFIER
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.pipeline import MAX_ELAPSED_S, Pipeline
from hebbtrack_workers.results import EndReason, EventType
from hebbtrack_workers.setup import Setup

ROWS, COLUMNS = 288, 384
STEP_S = 0.1


class Subscriber:
    """Feeds a pipeline, and checks every frame that comes out."""

    def __init__(self, setup=None):
        self.pipeline = Pipeline("fuzz", setup or Setup())
        self.open, self.started, self.events = set(), set(), []
        self.most_lives = self.number = 0
        self.offset_s = 0.0

    def picture(self, planes, step_s=STEP_S):
        self.number += 1
        self.offset_s += step_s
        y, u, v = planes
        return Picture(y, u[::2, ::2], v[::2, ::2], self.number, self.offset_s, 1000 + self.offset_s)

    def watch(self, film, step_s=STEP_S):
        for planes in film:
            self.check(self.pipeline.step(self.picture(planes, step_s)))
            self.check_memory()
        return self

    def close(self):
        self.check(self.pipeline.close(EndReason.SHUTDOWN))
        self.check_memory()
        assert not self.open
        return self

    def check(self, frame):
        during = set(self.open)
        for event in frame.events:
            assert (self.events[-1].time if self.events else 0) <= event.time <= frame.time
            self.events.append(event)
            if event.track is not None:
                self.check_event(event)
                during.add(event.track)
        assert {track.id for track in frame.tracks} <= self.open
        assert len({track.identity for track in frame.tracks}) == len(frame.tracks)
        assert_in_frame([track.box for track in frame.tracks])
        assert all(0 <= track.confidence <= 1 and math.isfinite(sum(track.velocity)) for track in frame.tracks)
        for piece in frame.paths:
            assert piece.track in during
            assert_in_frame(piece.points["box"])
            assert (np.diff(piece.points["frame"]) == 1).all()
            assert (piece.points["time"] >= piece.start).all()

    def check_event(self, event):
        if event.type is EventType.TRACK_STARTED:
            assert event.track not in self.started
            self.started.add(event.track)
            self.open.add(event.track)
        assert event.track in self.open
        assert {event.into, event.swapped_with} - {None} <= self.open - {event.track}
        assert_in_frame([event.box])
        assert event.summary is None or event.summary.duration_s >= 0
        assert event.span is None or 0 <= event.span.end - event.span.start <= REVISABLE_S + 1e-6
        assert event.score is None or 0 <= event.score <= 1
        if event.type in (EventType.TRACK_ENDED, EventType.TRACK_MERGED):
            self.open.remove(event.track)

    def check_memory(self):
        pipeline = self.pipeline
        roster, identities = pipeline._roster, pipeline._identities
        labels = {name.label for name in roster.names}
        self.most_lives = max(self.most_lives, len(labels))
        assert (
            len(labels)
            == len(set(roster.table.targets["slot"].tolist()))
            == len(roster.table.targets)
            <= ingest.MAX_TARGETS
        )
        assert all(np.isfinite(roster.table.targets[name]).all() for name in roster.table.targets.dtype.names)
        assert all(is_recent(roster.steps(row)[1:]["offset_s"]) for row in range(len(labels)))
        assert len(identities._remembered) <= CLASSIFIERS[DEFAULT_CLASSIFIER].max_visits
        assert set(identities._candidates) <= labels
        assert set(pipeline._classifier._learner._rows) <= labels | {visit.label for visit in identities._remembered}


def is_recent(offsets_s):
    return len(offsets_s) <= 2 or np.ptp(offsets_s) <= 2 * REVISABLE_S


def assert_in_frame(boxes):
    boxes = np.reshape(boxes, (-1, 4))
    assert (boxes >= 0).all()
    assert (boxes[:, :2] + boxes[:, 2:] <= 1 + 1e-6).all()


def ground(rows=ROWS, columns=COLUMNS):
    planes = np.full((3, rows, columns), 128, np.uint8)
    planes[0] = np.random.default_rng(0).integers(110, 130, (rows, columns))
    return planes


def paint(planes, left, top, width, height, colour):
    left, top, right, bottom = (max(round(edge), 0) for edge in (left, top, left + width, top + height))
    planes[:, top:bottom, left:right] = np.reshape(colour, (3, 1, 1))


def blocks(seed, frames, rows=ROWS, columns=COLUMNS, count=6, largest=0.35):
    """Blocks of any shape that drift, swell, blink, cross, leave and come in again on the other side."""
    random, empty, frame_px = np.random.default_rng(seed), ground(rows, columns), np.array([columns, rows])
    places, speeds = random.random((count, 2)), random.normal(0, 0.015, (count, 2))
    sizes = largest * random.uniform(0.1, 1, (count, 2)) * (0.4, 1)
    colours = random.integers(0, 256, (count, 3))
    yield empty
    for _ in range(frames - 1):
        planes = empty.copy()
        places = (places + speeds + 0.2) % 1.4 - 0.2
        sizes = sizes * random.lognormal(0, 0.04, sizes.shape)
        for place, size, colour in zip(places, sizes, colours, strict=True):
            if random.random() > 0.05:
                paint(planes, *(place - size / 2) * frame_px, *size * frame_px, colour)
        yield planes


def walker(frames, colour=(60, 100, 200)):
    empty = ground()
    for number in range(frames):
        planes = empty.copy()
        paint(planes, 6 * number - 24, 100, 24, 70, colour)
        yield planes


def swarm(waves, each):
    """Small blocks on a grid that goes round in circles. They come in waves, or they would be taken for snow."""
    random, empty = np.random.default_rng(0), ground()
    cells = random.permutation([(x, y) for x in range(16, 368, 16) for y in range(16, 256, 16)])
    colours = random.integers(0, 60, (len(cells), 3))
    yield empty
    for number in range(12 * waves):
        planes, offset = empty.copy(), 12 * np.array([math.cos(number / 7), math.sin(number / 7)])
        for cell, colour in zip(cells[: each * (1 + number // 12)], colours, strict=False):
            paint(planes, *cell + offset, 6, 8, colour)
        yield planes


@pytest.mark.parametrize(
    "size", [(1, 1), (2, 2), (1, 300), (300, 1), (7, 9), (33, 17), (287, 383), (9, 4001), (4001, 9)], ids=str
)
def test_pictures_of_any_size(size):
    assert Subscriber().watch(blocks(0, 16, *size)).close().pipeline.memory()


@pytest.mark.parametrize("seed", range(3))
def test_blocks_that_cross_blink_and_leave(seed):
    assert Subscriber().watch(blocks(seed, 120, count=14)).close().started


@pytest.mark.parametrize("setup", [Setup(relink=False), Setup(fit_windows=False), Setup(remember_s=0.0)], ids=range(3))
def test_blocks_with_a_part_switched_off(setup):
    assert Subscriber(setup).watch(blocks(5, 50, count=10)).close().started


@pytest.mark.parametrize("seed", range(2))
def test_blocks_as_large_as_the_frame(seed):
    assert Subscriber().watch(blocks(seed, 60, count=3, largest=2.5)).close().pipeline.memory()


def test_a_block_that_grows_until_it_fills_the_frame():
    def film():
        for number in range(60):
            planes, size = ground(), 30 * 1.06**number * bool(number)
            paint(planes, 60 + 4 * number - size / 4, 144 - size / 2, size / 2, size, (40, 90, 190))
            yield planes

    assert Subscriber().watch(film()).close().started


def test_pure_noise_starts_no_track():
    random = np.random.default_rng(0)
    assert not Subscriber().watch(random.integers(0, 256, (25, 3, ROWS, COLUMNS), np.uint8)).close().started


@pytest.mark.parametrize("levels", [[0], [255], [0, 255], [0] * 6 + [255] * 6], ids=["black", "white", "fast", "slow"])
def test_blank_and_flashing_pictures_start_no_track(levels):
    film = (np.full((3, ROWS, COLUMNS), levels[number % len(levels)], np.uint8) for number in range(30))
    assert not Subscriber().watch(film).close().started


@pytest.mark.parametrize("level", [0, 255])
def test_the_picture_goes_blank_while_targets_are_in_view(level):
    subscriber = Subscriber().watch(walker(20))
    assert subscriber.open
    subscriber.watch([np.full((3, ROWS, COLUMNS), level, np.uint8)] * 10).watch(walker(20)).close()


def test_hundreds_of_targets():
    assert Subscriber().watch(swarm(waves=7, each=47)).close().most_lives > 100


def test_no_more_targets_are_followed_than_there_is_room_for(monkeypatch):
    monkeypatch.setattr(ingest, "MAX_TARGETS", 5)
    assert Subscriber().watch(blocks(0, 40, count=30, largest=0.2)).close().most_lives == 5


def test_a_mask_over_everything_leaves_nothing_to_report():
    everything = Setup(masks=(((0, 0), (1, 0), (1, 1), (0, 1)),))
    flashes = [np.full((3, ROWS, COLUMNS), 255, np.uint8)] * 6
    assert Subscriber(everything).watch(blocks(0, 25)).watch(flashes).close().events == []


@pytest.mark.parametrize("step_s", [1e-6, 1e-3, 0.5, 0.99 * MAX_ELAPSED_S, 7200.0])
def test_any_frame_rate(step_s):
    film = list(blocks(1, 50, count=10))
    assert Subscriber().watch(film[:20]).watch(film[20:], step_s).close().started


@pytest.mark.parametrize("seed", range(2))
def test_erratic_times(seed):
    subscriber, random = Subscriber(), np.random.default_rng(seed)
    for planes in blocks(seed, 100, count=10):
        subscriber.watch([planes], random.choice([1e-6, 0.02, 0.1, 1.0, 7200.0], p=[0.2, 0.2, 0.48, 0.1, 0.02]))
    assert subscriber.close().started


def test_a_long_gap_loses_whoever_was_in_view():
    subscriber = Subscriber().watch(walker(20)).watch([ground()], 2 * MAX_ELAPSED_S)
    assert [event.reason for event in subscriber.events if event.reason] == [EndReason.LOST]


def test_a_size_that_keeps_changing():
    subscriber = Subscriber().watch(walker(20))
    for seed, size in enumerate([(1, 1), (577, 769), (3, 2000), (2000, 3), (ROWS, COLUMNS)]):
        subscriber.watch(blocks(seed, 8, *size))
    assert subscriber.close().started


def test_it_can_be_closed_at_any_time_and_used_again():
    subscriber = Subscriber()
    assert subscriber.pipeline.close(EndReason.SHUTDOWN) is None
    film = list(walker(50))
    subscriber.watch(film[:1]).close().watch(film[1:25]).close().close().watch(film[25:]).close()
    assert [event.reason for event in subscriber.events if event.reason] == [EndReason.SHUTDOWN] * 2


@pytest.mark.parametrize("count", [0, 1, 2, 3])
def test_a_study_of_next_to_nothing_does_no_harm(count):
    subscriber = Subscriber()
    subscriber.pipeline.study([subscriber.picture(ground()) for _ in range(count)])
    assert len(subscriber.watch(walker(20, colour=(90, 115, 145))).close().started) == 1


@pytest.mark.parametrize("size", [(1, 1), (9, 4001)], ids=str)
def test_a_study_of_an_odd_size(size):
    subscriber = Subscriber()
    subscriber.pipeline.study([subscriber.picture(planes) for planes in blocks(0, 2, *size)])
    assert subscriber.watch(blocks(1, 5)).close().pipeline.memory()
