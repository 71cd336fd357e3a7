import random
from collections import Counter
from dataclasses import replace

import pytest

from hebbtrack.schemas.times import to_ms
from hebbtrack.store import identities, labels, search, tracks
from hebbtrack.store.filters import Place, TrackFilter
from hebbtrack.store.tracks import StoredTrack
from hebbtrack_workers.results import TrackState
from tests.support.records import NOON, ended, started, store, walk

LABELS = ("person", "dog", "cat")


def matches(track: StoredTrack, wanted: TrackFilter) -> bool:
    is_open = track.state != TrackState.ENDED
    return (
        (not wanted.cameras or track.camera in wanted.cameras)
        and wanted.identity in (None, track.identity)
        and (not wanted.states or track.state in wanted.states)
        and (wanted.after_ms is None or is_open or track.started_ms + track.duration_ms >= wanted.after_ms)
        and (wanted.before_ms is None or track.started_ms <= wanted.before_ms)
        and track.duration_ms >= (wanted.min_duration_ms or 0)
    )


@pytest.mark.parametrize("few", [15, 60])
def test_paging_through_any_search_gives_what_looking_at_every_track_does(database, monkeypatch, few):
    for name in ("FEW", "FEW_RETURNS"):
        monkeypatch.setattr(search, name, few)  # so that some filters count as narrow and others do not
    dice = random.Random(few)
    starts = [started(str(n), NOON + dice.randrange(60), dice.choice("aaabbc")) for n in range(120)]
    starts = [replace(start, identity=f"who-{dice.randrange(90)}") for start in starts]
    starts[5:42] = [replace(start, identity=f"regular-{n % 2}") for n, start in enumerate(starts[5:42])]  # 19 and 18
    starts = [replace(start, label=dice.choice([None, *LABELS, *LABELS[:1] * 9])) for start in starts]
    visits = Counter(start.identity for start in starts)
    store(database, starts + [ended(start, dice.randrange(12)) for start in starts[10:]])

    def maybe(value, otherwise=None):
        return value if dice.random() < 0.35 else otherwise

    with database.transaction() as connection:
        everything = [tracks.get(connection, start.track) for start in starts]
        everything.sort(key=lambda track: (track.started_ms, track.number), reverse=True)
        for _ in range(150):
            names = maybe(dice.sample([*LABELS, "unicorn"], dice.randint(1, 2)), [])
            wanted = TrackFilter(
                labels=labels.wanted(connection, names),
                cameras=maybe(tuple(dice.sample("abcd", dice.randint(1, 2))), ()),
                identity=maybe(maybe(dice.choice(starts).identity)),
                states=maybe(tuple(dice.sample(list(TrackState), dice.randint(1, 2))), ()),
                after_ms=maybe(to_ms(NOON + dice.randrange(80))),
                before_ms=maybe(to_ms(NOON + dice.randrange(80))),
                min_duration_ms=maybe(1000 * dice.randrange(14)),
                min_visits=maybe(dice.choice([1, 2, 3, 4, 16, 18, 19, 20])),
                first_of_identity=dice.random() < 0.5,
            )
            found, below = [], None
            while page := tracks.search(connection, wanted, below, 17):
                found, below = found + page, Place(page[-1].started_ms, page[-1].number)
            expected = [t for t in everything if matches(t, wanted) and visits[t.identity] >= (wanted.min_visits or 0)]
            expected = [track for track in expected if not names or track.label in names]
            firsts = {track.identity: track for track in expected}.values()
            assert found == [track for track in expected if not wanted.first_of_identity or track in firsts], wanted


def test_an_open_track_has_lasted_as_long_as_its_path(database):
    store(database, [started("long"), walk("long", range(51)), started("short"), walk("short", range(49))])
    with database.transaction() as connection:
        (found,) = tracks.search(connection, TrackFilter(min_duration_ms=5000), None, 10)
        (identity,) = identities.describe(connection, [found.identity])
    assert (found.id, found.duration_ms, identity.last_seen_ms) == ("long", 5000, to_ms(NOON + 5))
