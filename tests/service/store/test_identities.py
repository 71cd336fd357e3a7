import random
from collections import Counter

import pytest
import sqlalchemy as sa

from hebbtrack.store import identities, tables, tracks
from tests.support.records import matched, merged, started, store

A, B, C = (started(name) for name in "abc")


@pytest.mark.parametrize(
    ("events", "leads_to"),
    [
        pytest.param([matched(B, "who-a")], "aac", id="a match"),
        pytest.param([matched(C, "who-a"), matched(C, "who-b", "who-a")], "abb", id="corrected to another"),
        pytest.param([matched(C, "who-a"), matched(C, "who-c", "who-a")], "abc", id="corrected back"),
        pytest.param([matched(C, "who-a"), matched(C, "who-x", "who-a")], "abx", id="corrected to a stranger"),
        pytest.param([matched(C, "who-b"), matched(B, "who-a")], "abb", id="previous is still held"),
        pytest.param([matched(C, "who-b"), matched(B, "who-a"), matched(C, "who-a", "who-b")], "aaa", id="a chain"),
        pytest.param([merged("c", "b"), matched(B, "who-a")], "aaa", id="merged, then matched"),
        pytest.param([matched(C, "who-a"), merged("c", "b")], "abb", id="matched, then merged"),
        pytest.param([matched(started("unknown"), "who-a", "who-b")], "abc", id="a track lost in a gap"),
    ],
)
def test_where_each_first_identity_leads(database, events, leads_to):
    store(database, [A, B, C, *events])
    with database.transaction() as connection:
        assert [identities.resolve(connection, f"who-{name}") for name in "abc"] == [f"who-{n}" for n in leads_to]


@pytest.mark.parametrize("seed", range(5))
def test_after_any_matches_and_merges_every_id_ever_announced_leads_to_an_identity_with_tracks(database, seed):
    dice = random.Random(seed)
    starts = {str(n): started(str(n)) for n in range(20)}
    held = {track: start.identity for track, start in starts.items()}
    events, announced = list(starts.values()), set(held.values())
    for step in range(60):
        track, other = dice.sample(sorted(held), 2)
        if step % 6 == 0:
            events.append(merged(track, other))
            del held[track]
        else:
            identity = dice.choice([held[other], starts[track].identity, f"new-{step}", dice.choice(sorted(announced))])
            events.append(matched(starts[track], identity, held[track]))
            held[track] = identity
            announced.add(identity)
    store(database, events)
    visits = Counter(held.values())
    with database.transaction() as connection:
        assert {track: tracks.get(connection, track).identity for track in held} == held
        assert dict(connection.execute(sa.select(tables.tracks.c["identity", "visits"])).all()) == visits
        assert {one.id: one.visit_count for one in identities.describe(connection, sorted(announced))} == visits
        for identity in announced:
            now = identities.resolve(connection, identity)
            assert now in visits
            assert now == identity if identity in visits else identity in identities.aliases_of(connection, now)
