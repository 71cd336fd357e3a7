import numpy as np
import pytest
from numpy.testing import assert_allclose

from hebbtrack_workers.association import following
from hebbtrack_workers.association.following import EVIDENCE_MEMORY_S
from hebbtrack_workers.association.roster import Roster
from tests.models.drawing import join, window


@pytest.fixture
def roster():
    roster = Roster()
    roster.add(join(*(window(x, 50, 18, 50) for x in (10, 20, 30))))
    return roster


def weigh(roster, evidence, matched=(0, 1, 2), **fields):
    windows = join(*[window(0, 0, 18, 50, **fields)] * 3)
    sums = roster.table.evidence, roster.table.evidence_s
    following.weigh(*sums, windows, np.array(matched), evidence.astype(np.float32), np.full(3, 0.1), 0.1)


@pytest.mark.parametrize("frames", [2, 30])
def test_evidence_is_a_fading_mean_over_clear_views(roster, frames):
    random = np.random.default_rng(0)
    opinions, supports = random.normal(size=(frames, 3, 3)), random.uniform(0.7, 1, frames)
    for opinion, support in zip(opinions, supports, strict=True):
        weigh(roster, opinion, (2, 0, 1), support=support, overlap=0.1)
    weights_s = 0.1 * (supports * 0.9) ** 2 * np.exp(-0.1 * np.arange(frames)[::-1] / EVIDENCE_MEMORY_S)
    expected = np.tensordot(weights_s, opinions, 1)[[2, 0, 1]]
    assert_allclose(roster.table.evidence_s, weights_s.sum())
    assert_allclose(roster.table.evidence, expected, atol=1e-6)


def test_evidence_starts_over_when_a_body_is_hidden(roster):
    weigh(roster, np.ones((3, 3)))
    weigh(roster, np.ones((3, 3)), (0, -1, 2))
    assert roster.table.evidence.any(axis=1).tolist() == (roster.table.evidence_s > 0).tolist() == [True, False, True]


def test_in_an_exchange_bodies_stay_and_tracks_move_with_their_evidence(roster):
    weigh(roster, np.arange(9).reshape(3, 3))
    before = roster.table.evidence.copy()
    roster.table.bodies["sightings"] = [4, 5, 6]
    roster.exchange(0, 2)
    assert [name.label for name in roster.names] == [2, 1, 0]
    assert roster.table.trails["shelf"].tolist() == [2, 1, 0]
    assert roster.table.bodies["sightings"].tolist() == [4, 5, 6]
    assert_allclose(roster.table.evidence, before[:, ::-1])


def test_slots_are_used_again_and_labels_are_not(roster):
    weigh(roster, np.arange(9).reshape(3, 3))
    before = roster.table.evidence
    roster.keep([0, 2])
    roster.add(window(40, 50, 18, 50))
    assert roster.table.targets["slot"].tolist() == [0, 2, 1]
    assert [name.label for name in roster.names] == [0, 2, 3]
    assert_allclose(roster.table.evidence, np.pad(before[::2, ::2], (0, 1)))


def test_the_shelves_grow_and_keep_their_steps(roster):
    roster.table.shelves["number"][:3, :5] = np.arange(15).reshape(3, 5)
    roster.add(join(*[window(40, 50, 18, 50)] * 30))
    roster.make_room(500)
    assert np.greater(roster.table.shelves.shape, (32, 500)).all()
    assert roster.table.shelves["number"][:3, :5].ravel().tolist() == list(range(15))
