from itertools import product

import matplotlib.image
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from benchmarks.footage import PETS, filmed, simulated
from benchmarks.papers.fallas_moya.anova import analyse
from benchmarks.papers.fallas_moya.design import OCCLUSIONS_PERCENT, SCENARIOS, TECHNIQUES, Design
from benchmarks.papers.fallas_moya.replicas import PLAIN_GROUND, Sighting, hide, make_replicas, sight_persons
from benchmarks.papers.fallas_moya.runs import ENTRANTS, Entrant, run_all
from benchmarks.papers.fallas_moya.tables import report
from benchmarks.scenes import SCENES
from hebbtrack_models.learners.htm_hard import HtmHard

SMALL = Design(sizes=(9, 30), replicas=1, test_frames_each=10, gap_frames=3)
QUICK_ENTRANTS = {**ENTRANTS, "htm-hard": ENTRANTS["htm-hard"]._replace(make=lambda seed: HtmHard(seed=seed))}


class NearestLevel:
    """A cheap stand-in, which knows a class by one number."""

    def __init__(self, seed):
        self.levels = {}

    def learn(self, codes, labels):
        self.levels.update(zip(labels, codes, strict=True))

    def scores(self, codes, labels):
        return -abs(codes[:, None] - [self.levels[label] for label in labels])


def drawn(frames_by_person):
    """Each person is a flat grey of their own, which they fill the window with."""
    mask, ground = np.full((50, 50), 255, np.uint8), np.full((50, 50, 3), 128, np.uint8)
    return {
        person: [Sighting(frame, np.full_like(ground, 30 * person), ground, mask) for frame in frames]
        for person, frames in frames_by_person.items()
    }


@pytest.fixture(scope="module")
def replica():
    [only] = make_replicas(sight_persons(simulated("", SCENES["meet-turn-back"](0))), SMALL, seed=0)
    return only


@pytest.fixture(scope="module")
def whole_design():
    """Each stand-in looks at one row of pixels, so the board reaches each at another height."""
    rows = {**dict(zip(TECHNIQUES, (5, 18, 30, 45), strict=True)), "another": 0}
    entrants = {
        name: Entrant(NearestLevel, lambda _, frames, row=row: frames.images[:, row, 0, 0].astype(float))
        for name, row in rows.items()
    }
    replicas = make_replicas(drawn(dict.fromkeys((1, 2, 3), range(300))), Design(), seed=0)
    return list(run_all(replicas, Design(), entrants))


def test_the_design_has_384_runs_and_352_residual_degrees_of_freedom(whole_design):
    cells = product(TECHNIQUES, (38, 176, 474), (0, 25, 50, 75), SCENARIOS, (1, 2, 3, 4))
    assert sorted(run[:5] for run in whole_design if run.technique != "another") == sorted(cells)
    analysis = analyse(pd.DataFrame(whole_design))
    assert len(analysis.residuals) == 384
    assert analysis.terms["df"].tolist() == [3, 1, 1, 1, 3, 3, 1, 3, 1, 1, 3, 3, 3, 1, 3, 352]


def test_the_success_rate_is_perfect_until_the_board_reaches_what_a_technique_sees(whole_design):
    means = pd.DataFrame(whole_design).pivot_table("osr", "technique", "occlusion").loc[list(TECHNIQUES)]
    assert (means == 1).sum(axis=1).tolist() == [4, 3, 2, 1]
    assert means.loc["ann", 25] < 0.5


def test_the_sums_of_squares_are_those_of_the_textbook(whole_design):
    runs = pd.DataFrame(whole_design).query("technique != 'another'")
    squares, deviation = analyse(runs).terms["sum_sq"], runs["osr"] - runs["osr"].mean()
    between = (deviation.groupby(runs["technique"]).transform("mean") ** 2).sum()
    explained = runs["occlusion"].corr(deviation) ** 2 * (deviation**2).sum()
    assert_allclose(
        [squares["technique"], squares["occlusion"], squares.sum()], [between, explained, sum(deviation**2)]
    )


def test_the_report_ranks_every_entrant_and_draws_three_plots(whole_design, tmp_path):
    summary, by_occlusion, _, anova = report(whole_design, tmp_path / "new", "")
    assert [row[0] for row in summary.rows] == ["another", *TECHNIQUES]
    assert by_occlusion.columns[1:5] == ("0% hidden", "25% hidden", "50% hidden", "75% hidden")
    assert by_occlusion.rows[0] == ("htm-hard", *[100] * 7)
    assert anova.rows[-1][:2] == ("Residual", 352)
    assert [matplotlib.image.imread(path).std() > 0.05 for path in (tmp_path / "new").iterdir()] == [True] * 3


def test_every_test_frame_comes_after_every_training_frame_of_either_person():
    sightings = drawn({1: range(100), 2: range(20, 60), 3: range(5)})
    [replica] = make_replicas(sightings, SMALL, seed=0)
    assert replica.persons == (1, 2)
    assert min(seen.frame for seen in replica.tests) - max(seen.frame for seen in replica.training) >= SMALL.gap_frames


@pytest.mark.parametrize("second", [range(5), range(85, 200)])
def test_footage_that_is_too_short_is_refused(second):
    with pytest.raises(ValueError, match="in the clear for"):
        make_replicas(drawn({1: range(100), 2: second}), SMALL, seed=0)


def test_the_board_rises_from_the_feet_and_no_mask_shows_it(replica):
    clear = replica.test_frames("complex")
    for percent, rows in zip(OCCLUSIONS_PERCENT, (0, 12, 25, 38), strict=True):
        hidden = hide(clear, percent, seed=1)
        assert (hidden.images != clear.images).any(axis=(0, 2, 3)).tolist() == [False] * (50 - rows) + [True] * rows
        assert_array_equal(hidden.masks, clear.masks)
        assert_array_equal(hidden.images, hide(clear, percent, seed=1).images)


def test_the_simple_scenario_is_the_same_people_on_a_plain_ground(replica):
    simple, cluttered = map(replica.training_frames, SCENARIOS)
    assert np.bincount(simple.labels).tolist() == [10, 10, 10]
    on_person = (simple.masks > 0) & (simple.labels > 0)[:, None, None]
    assert 0.15 < on_person.mean() < 0.6
    assert_array_equal(simple.images[on_person], cluttered.images[on_person])
    assert (simple.images[~on_person] == PLAIN_GROUND).all()


def test_only_hebbian_as_it_is_sees_colour_or_a_mask(replica):
    frames, learner = replica.test_frames("complex"), ENTRANTS["hebbian"].make(0)
    for other in frames._replace(images=frames.images ^ np.uint8([0, 16, 16])), frames._replace(masks=~frames.masks):
        seeing = [name for name, (_, code) in ENTRANTS.items() if (code(learner, frames) != code(learner, other)).any()]
        assert seeing == ["hebbian"]


def test_every_technique_knows_simulated_people_and_learns_nothing_from_being_tested(replica):
    runs = pd.DataFrame(run_all([replica], SMALL, QUICK_ENTRANTS)).query("size == 30")
    untested_before = pd.DataFrame(run_all([replica], SMALL._replace(sizes=(30,)), QUICK_ENTRANTS))
    assert runs["osr"].tolist() == untested_before["osr"].tolist()
    assert runs.query("occlusion == 0").groupby("technique")["osr"].mean().min() > 0.6


def test_pets_has_four_replicas_of_the_full_size(real_data):
    replicas = make_replicas(sight_persons(filmed(real_data / PETS)), Design(), seed=0)
    assert len({frozenset(replica.persons) for replica in replicas}) == 4
    assert {(len(replica.training), len(replica.tests)) for replica in replicas} == {(474, 180)}
