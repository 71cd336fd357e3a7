"""Whatever happens to a store, and however far the surveyor has come, its answers are the rule's on its paths."""

import itertools
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import sqlalchemy as sa

from hebbtrack.schemas.cameras import CameraOptions
from hebbtrack.schemas.times import to_ms
from hebbtrack.store import cameras, labels, paths, tables, tracks
from hebbtrack.store.counting import census, figures, sums, survey, tallies
from hebbtrack.store.counting.figures import FOREVER_MS, HOUR_MS
from hebbtrack.store.counting.tallies import GRID, Kind
from hebbtrack.store.filters import TrackFilter
from hebbtrack_models import crossings
from hebbtrack_workers.counting.layout import Layout, Line, Zone
from hebbtrack_workers.counting.shapes import shapes_of
from hebbtrack_workers.results import Direction, Event, EventType, PathPiece
from tests.support.records import BOX, NOON, bytes_on_disk, commit, ended, logged, merged, started, store
from tests.support.walkers import DOOR, TILL, crossing, draw, points_at, stored_paths, survey_all

SHAPES = (DOOR, Line("aisle", (0.1, 0.5), (0.9, 0.6)), TILL, Zone("hall", ((0.1, 0.2), (0.7, 0.3), (0.3, 0.9))))
KINDS = {getattr(crossings, kind.name): kind for kind in Kind}
LABELS = ("person", "dog", "traffic light")
ALWAYS = (0, FOREVER_MS)
NOON_MS = to_ms(NOON)


def layout_of(shapes) -> Layout:
    return Layout(*(tuple(shape for shape in shapes if isinstance(shape, kind)) for kind in (Line, Zone)))


def by_the_rule(points, drawn, ending=True) -> list[tuple[int, Kind, int]]:
    shapes = shapes_of(layout_of([drawn]))
    whole = np.array([0, len(points)]), np.zeros(1, np.int64)
    found = crossings.advance(points, *whole, crossings.blank_memory(1, shapes), *shapes, ending)
    return [(to_ms(event["time"]), KINDS[event["kind"]], to_ms(event["dwell_s"])) for event in found]


def plain_heat(all_points, after_ms, before_ms):
    grid = np.zeros((GRID, GRID), np.int64)
    for points in all_points:
        times_ms = np.rint(points["time"] * 1000).astype(int)
        x, y, width, height = np.rint(points["box"].astype(float) * 10_000).astype(int).T
        for n in np.flatnonzero((after_ms <= times_ms) & (times_ms < before_ms)):
            if n and times_ms[n] - times_ms[n - 1] <= 10_000:
                row, column = (y[n] + height[n]) * GRID // 10_000, (2 * x[n] + width[n]) * GRID // 20_000
                grid[row, column] += times_ms[n] - times_ms[n - 1]
    return grid.ravel()


def totals(database, drawn, span=ALWAYS) -> sums.Sums:
    with database.transaction() as connection:
        (record,) = census.records(connection, "hall", [drawn], span)
    return sums.in_buckets(record, np.array(span), FOREVER_MS)[0]


class Site:
    """One camera, on which everything that can happen does. Its tracks have a point every two seconds."""

    def __init__(self, database, seed):
        self.database, self.dice = database, np.random.default_rng(seed)
        self.now, self.names, self.n = NOON - 600, itertools.count(), 1
        self.running, self.gone, self.feet = {}, [], {}
        self.drawn, self.anonymous = set(), {shape: [] for shape in SHAPES}
        self.unwritten, self.labels, self.label_dice = None, {}, np.random.default_rng(seed)

    def deliver(self, *records):
        store(self.database, records, first_n=self.n)
        self.n += len(records)

    def piece(self, start, since):
        since = max(since, start.time)
        times = np.arange(since, self.now, 2.0)
        wander = self.feet[start.track] + np.cumsum(self.dice.normal(0, 0.06, (len(times), 2)), axis=0)
        self.feet[start.track] = wander[-1] if len(times) else self.feet[start.track]
        return PathPiece(start.track, since, points_at(times, 0.55 + 0.35 * np.sin(wander * 2)))

    def go_on(self):
        since, self.now = self.now - 8, self.now + int(self.dice.choice([4, 20, 200]))
        self.deliver(*(self.piece(start, since) for start in self.running.values()))

    def arrive(self):
        start = replace(started(str(next(self.names)), self.now), label=(None, *LABELS)[self.label_dice.integers(3)])
        self.labels[start.track] = start.label
        self.running[start.track], self.feet[start.track] = start, self.dice.uniform(0, 3, 2)
        self.deliver(start)

    def relabel(self):
        for start in list(self.running.values())[:: self.label_dice.integers(1, 4)]:
            label = self.labels[start.track] = LABELS[self.label_dice.integers(len(LABELS))]
            self.deliver(replace(start, type=EventType.TRACK_LABELLED, time=self.now, label=label))

    def take_one(self):
        return self.running.pop(list(self.running)[-self.dice.integers(1, min(len(self.running), 3) + 1)])

    def leave(self):
        if self.running:
            self.gone.append(start := self.take_one())
            self.deliver(ended(start, self.now - start.time))
            if self.dice.random() < 0.5:
                self.survey()
            self.deliver(self.piece(start, self.now - 8))

    def merge(self):
        if len(self.running) > 1:
            self.deliver(merged(self.take_one().track, next(iter(self.running))))

    def crash(self):
        if self.dice.random() < 0.25:
            commit(self.database, lambda transaction: transaction.interrupt(epoch=1))
            self.gone, self.running, self.n = [*self.gone, *self.running.values()], {}, 1

    def erase(self):
        if self.gone:
            start = self.take_one() if self.running and self.dice.random() < 0.3 else self.gone.pop()
            with self.database.transaction() as connection:
                points = paths.points_after(connection, tracks.get(connection, start.track).number, -1, 2**31)
            for shape in self.drawn:
                self.anonymous[shape].append((self.labels[start.track], by_the_rule(points, shape)))
            commit(self.database, lambda transaction: transaction.erase(start.identity))

    def redraw(self):
        self.write_survey()
        shape = SHAPES[self.dice.integers(len(SHAPES))]
        self.drawn ^= {shape}
        self.anonymous[shape] = []
        draw(self.database, {"hall": layout_of(self.drawn)})

    def survey(self):
        """What it reads is written only later, as in the service."""
        self.write_survey()
        with self.database.transaction() as connection:
            self.unwritten = (survey.of_queue if self.dice.random() < 0.6 else survey.of_backlog)(connection, "hall")

    def write_survey(self):
        if self.unwritten:
            commit(self.database, lambda transaction: self.unwritten.record(transaction.connection))
        self.unwritten = None

    def check(self):
        edges = np.sort(self.dice.integers(NOON_MS - 700_000, to_ms(self.now) + 100_000, 4))
        with self.database.transaction() as connection:
            stored = stored_paths(connection, "hall")
            running = set(connection.scalars(sa.select(tables.tracks.c.number).where(tables.is_open)))
            for span in (ALWAYS, (int(edges[0]), int(edges[-1])), (NOON_MS - 1234, NOON_MS + HOUR_MS + 5678)):
                assert (census.heat(connection, "hall", span) == plain_heat(stored.values(), *span)).all()
            label_of = {t.number: self.labels[t.id] for t in tracks.search(connection, TrackFilter(), None, 1000)}
            dogs, span = [stored[n] for n in stored if label_of[n] == "dog"], (int(edges[0]), int(edges[-1]))
            assert (
                census.heat(connection, "hall", span, labels.wanted(connection, ["dog"])) == plain_heat(dogs, *span)
            ).all()
            asked = (), ("person",), ("dog", "traffic light"), ("unicorn",)
            answers = [
                census.records(connection, "hall", SHAPES, span, labels.wanted(connection, one)) for one in asked
            ]
            for shape, *records in zip(SHAPES, *answers, strict=True):
                of_each = {n: by_the_rule(points, shape, n not in running) for n, points in stored.items()}
                everyone = self.anonymous[shape] + [(label_of[n], marks) for n, marks in of_each.items()]
                for wanted, record in zip(asked, records, strict=True):
                    kept = (marks for label, marks in everyone if not wanted or label in wanted)
                    check_sums(record, edges, sorted(itertools.chain(*kept)))
                names = ([shape.name], []) if isinstance(shape, Line) else ([], [shape.name])
                among = census.tracks_through(connection, {"hall": layout_of(SHAPES)}, *names, ALWAYS)
                found = tracks.search(connection, TrackFilter(among=among), None, 1000)
                assert {track.number for track in found} == {n for n, marks in of_each.items() if marks}


def check_sums(record, edges, expected):
    def inside_after(time_ms):
        return sum((kind == Kind.ENTERED) - (kind == Kind.EXITED) for at_ms, kind, _ in expected if at_ms <= time_ms)

    within = [mark for mark in expected if edges[0] <= mark[0] < edges[-1]]
    assert sorted(record.marks[["time_ms", "kind", "dwell_ms"]].tolist()) == within
    for (start, end), summed in zip(itertools.pairwise(edges), sums.in_buckets(record, edges, FOREVER_MS), strict=True):
        marks = [mark for mark in within if start <= mark[0] < end]
        counts = Counter(kind for _, kind, _ in marks)
        dwells_s = [dwell_ms / 1000 for _, kind, dwell_ms in marks if kind == Kind.EXITED]
        assert summed[:5] == tuple(counts[kind] for kind in Kind)
        assert summed.mean_dwell_s == (pytest.approx(np.mean(dwells_s)) if dwells_s else None)
        assert summed.max_dwell_s == max(dwells_s, default=None)
        entries_ms = [at_ms for at_ms, kind, _ in marks if kind == Kind.ENTERED]
        assert summed.peak_occupancy == max(map(inside_after, [start, *entries_ms]))


@pytest.mark.parametrize("seed", range(4))
def test_answers_are_those_of_the_rule_on_the_stored_paths(database, monkeypatch, seed):
    monkeypatch.setattr(survey, "STEP_VISITS", 3)
    monkeypatch.setattr(paths, "MAX_PIECES", 3)
    monkeypatch.setattr(paths, "STRETCH_POINTS", 10)
    site, bookmarked = Site(database, seed), False
    happenings = [site.go_on, site.survey, site.arrive, site.leave, site.redraw, site.merge, site.erase, site.crash]
    for step in range(240):
        site.dice.choice(happenings, p=[0.27, 0.3, 0.15, 0.1, 0.08, 0.03, 0.04, 0.03])()
        if step % 7 == 6:
            site.relabel()
        if step % 30 == 29:
            site.check()
        with database.transaction() as connection:
            bookmarked |= connection.execute(sa.select(tables.bookmarks)).first() is not None
    site.write_survey()
    commit(database, lambda transaction: transaction.interrupt())
    survey_all(database, "hall")
    site.check()
    assert bookmarked
    with database.transaction() as connection:
        for table in (tables.uncounted, tables.bookmarks, tables.path_pieces):
            assert connection.execute(sa.select(table)).all() == []


def test_too_much_history_is_refused_until_it_is_surveyed_and_the_newest_comes_first(database, monkeypatch):
    monkeypatch.setattr(census, "MAX_OWED_VISITS", 5)
    monkeypatch.setattr(survey, "STEP_VISITS", 10)
    store(database, [record for n in range(20) for record in crossing(str(n), NOON + 600 * n)])
    survey_all(database, "hall")
    draw(database, {"hall": Layout((DOOR,))})
    later_half = (NOON_MS + 6_000_000, FOREVER_MS)
    assert totals(database, DOOR, (NOON_MS, NOON_MS + 1_800_000)).inward == 3
    with pytest.raises(census.UnfinishedError):
        totals(database, DOOR, later_half)
    with database.transaction() as connection:
        survey.of_backlog(connection, "hall").record(connection)
    assert totals(database, DOOR, later_half).inward == 10
    with pytest.raises(census.UnfinishedError, match="has come back to 2026-05-01T13:40:00"):
        totals(database, DOOR)
    survey_all(database, "hall")
    assert totals(database, DOOR).inward == 20
    draw(database, {"hall": Layout((replace(DOOR, name="renamed"),))})
    assert survey_all(database, "hall") == 0


@pytest.mark.parametrize("surveyed", [False, True])
def test_an_erased_person_leaves_counts_that_are_nobodys_and_no_heat(database, tmp_path, surveyed):
    draw(database, {"hall": Layout((DOOR,), (TILL,))})
    store(database, [*crossing("anna", NOON), *crossing("bert", NOON + 60, xs=(0.55, 0.1))])
    if surveyed:
        survey_all(database, "hall")
    before = [totals(database, shape) for shape in (DOOR, TILL)]
    commit(database, lambda transaction: transaction.erase("who-anna"))
    assert [totals(database, shape) for shape in (DOOR, TILL)] == before
    assert (before[0].inward, before[0].outward, before[1].exited) == (1, 1, 1)
    assert before[1].mean_speed == pytest.approx(1.0, abs=0.01)
    with database.transaction() as connection:
        (figure,) = figures.find(connection, "hall", [figures.shape_of(TILL)])
        marks = tallies.marks_around(connection, figure, *ALWAYS).copy()
        assert marks["track"].tolist() == [tallies.NOBODY] * 2
        assert not census.heat(connection, "hall", ALWAYS).reshape(GRID, GRID)[:, round(0.6 * GRID) :].any()
    assert database.empty_journal()
    marks["track"] = 1
    assert marks[0].tobytes() not in bytes_on_disk(tmp_path / "hebbtrack.db")


def test_expired_hours_go_and_those_left_still_know_who_was_inside(database):
    draw(database, {"hall": Layout(zones=(TILL,))})
    store(database, [*crossing("early", NOON - 600), *crossing("over-the-hour", NOON - 5)])
    survey_all(database, "hall")
    commit(database, lambda transaction: figures.trim(transaction.connection, NOON_MS + 1000))
    left = totals(database, TILL, (NOON_MS, FOREVER_MS))
    assert (left.entered, left.exited, left.peak_occupancy) == (0, 1, 1)
    assert totals(database, TILL).exited == 1


def told(kind: EventType, key: str, after_s: float, **details) -> Event:
    return Event(kind, NOON + after_s, "hall", "a", "who-a", key=key, **details)


def test_a_count_has_a_crossing_as_soon_as_it_is_told_and_only_once(database):
    draw(database, {"hall": Layout((DOOR,))})
    start, _, piece = crossing("a", NOON)
    crossed = told(EventType.LINE_CROSSED, "a-1", 3.04, line="door", direction=Direction.IN)
    retracted = replace(crossed, type=EventType.EVENT_RETRACTED, undoes=crossed.type)
    records = [start, replace(piece, points=piece.points[:25]), crossed, retracted, replace(crossed, key="a-2"), piece]
    counts = []
    for n, record in enumerate(records, 1):
        store(database, [record], first_n=n)
        counts.append(totals(database, DOOR).inward)
    assert counts == [0, 0, 1, 0, 1, 1]
    assert [event.get("target") for event in logged(database)] == [None, None, 2, None]


def test_whoever_is_in_a_zone_as_it_is_drawn_enters_it_once(database):
    start, _, piece = crossing("a", NOON)
    store(database, [start, replace(piece, points=piece.points[:66])])
    draw(database, {"hall": Layout(zones=(TILL,))})
    store(database, [told(EventType.ZONE_ENTERED, "a-1", 6.6, zone="till")], first_n=3)
    assert (totals(database, TILL).entered, totals(database, TILL).peak_occupancy) == (1, 1)
    store(database, [told(EventType.ZONE_EXITED, "a-2", 7, zone="till", dwell_s=0.4)], first_n=4)
    assert totals(database, TILL)[2:5] == (1, 0, 1)


def test_a_crash_takes_back_what_the_path_never_came_to_and_ends_the_stay(database):
    start, _, piece = crossing("a", NOON)
    events = [
        told(EventType.LINE_CROSSED, "a-1", 3, line="door", direction=Direction.IN),
        told(EventType.ZONE_ENTERED, "a-2", 4, zone="till"),
        told(EventType.ZONE_EXITED, "a-3", 7, zone="till", dwell_s=3.0),
    ]
    store(database, [start, replace(piece, points=piece.points[:61]), *events])
    commit(database, lambda transaction: transaction.interrupt(epoch=1))
    retraction, leaving, end = logged(database)[4:]
    assert (retraction["undoes"], retraction["key"], retraction["target"]) == ("zone.exited", "a-3", 4)
    assert (leaving["type"], leaving["time"], leaving["dwell_s"]) == ("zone.exited", "2026-05-01T12:00:06.000Z", 2)
    assert end["reason"] == "interrupted"
    stays = totals(database, TILL)
    assert (stays.entered, stays.exited, stays.max_dwell_s) == (1, 1, pytest.approx(2, abs=0.002))


def test_a_zone_that_is_renamed_and_renamed_back_has_nobody_leave_it(database):
    def name_it(name):
        zones = [{"name": name, "polygon": TILL.polygon, "loitering_s": TILL.loitering_s}]
        saved = cameras.SavedCamera("hall", True, CameraOptions.model_validate({"zones": zones}))
        commit(database, lambda transaction: cameras.save(transaction.connection, saved))

    def tell(n, kind, after_s, zone):
        store(database, [told(kind, f"a-{n}", after_s, zone=zone)], first_n=n)

    name_it("till")
    draw(database, {"hall": Layout(zones=(TILL,))})
    start, _, piece = crossing("a", NOON)
    store(database, [start, replace(piece, points=piece.points[:56])])
    name_it("desk")
    tell(3, EventType.ZONE_EXITED, 5.6, "till")
    tell(4, EventType.ZONE_ENTERED, 5.7, "desk")
    name_it("till")
    tell(5, EventType.ZONE_EXITED, 6, "desk")
    tell(6, EventType.ZONE_ENTERED, 6.1, "till")
    assert totals(database, TILL)[2:5] == (1, 0, 0)
    tell(7, EventType.ZONE_EXITED, 7, "till")
    name_it("till")
    assert totals(database, TILL)[2:5] == (1, 0, 1)


def test_erasing_someone_in_a_zone_leaves_every_subscriber_a_right_occupancy(database, tmp_path):
    def step(event):
        return {"zone.entered": 1, "zone.exited": -1}.get(event.get("undoes", event["type"]), 0) * (
            -1 if "undoes" in event else 1
        )

    draw(database, {"hall": Layout(zones=(TILL,))})
    start, _, piece = crossing("a", NOON)
    entry = replace(told(EventType.ZONE_ENTERED, "secret-1", 4, zone="till"), box=BOX)
    loitering = told(EventType.ZONE_LOITERING, "secret-2", 5, zone="till", dwell_s=1.0)
    beyond_the_path = told(EventType.ZONE_EXITED, "secret-3", 7, zone="till", dwell_s=3.0, speed=1.0)
    store(database, [start, replace(piece, points=piece.points[:61]), entry, loitering, beyond_the_path])
    before = logged(database)
    commit(database, lambda transaction: transaction.erase("who-a"))
    after = logged(database)
    for heard in range(len(before) + 1):
        inside = list(itertools.accumulate(map(step, before[:heard] + after[heard:])))
        assert (min(inside), max(inside), inside[-1]) == (0, 1, 0)
    assert not {"track", "identity", "box", "key", "speed"} & set().union(*after[:-1])
    assert after[2] == {"seq": 3, "type": "redacted"}
    assert totals(database, TILL)[2:5] == (1, 0, 1)
    assert database.empty_journal()
    assert b"secret" not in bytes_on_disk(tmp_path / "hebbtrack.db")
