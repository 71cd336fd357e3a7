import pytest

from benchmarks.crops import cut_crops
from benchmarks.footage import simulated
from benchmarks.recognition import later_visits, ten_fold, time_folds
from benchmarks.scenes import SCENES


@pytest.fixture(scope="module")
def crops():
    return list(cut_crops(simulated("", SCENES["return-and-stranger"](0))))


def test_folds_are_runs_in_time_of_each_person():
    folds = time_folds([1, 2] * 10 + [1] * 10)
    assert folds[1:20:2].tolist() == list(range(10))
    assert [*folds[:20:2], *folds[20:]] == sorted([*range(10)] * 2)


def test_a_crop_is_masked_to_the_person_in_its_middle(crops):
    assert {(crop.person, crop.visit) for crop in crops} == {(1, 1), (2, 2), (1, 3)}
    mask = sum(crop.mask / 255 for crop in crops) / len(crops)
    assert mask[16:48, 14:18].mean() > 0.7
    assert mask[:24, [0, -1]].mean() < 0.1


def test_the_default_classifier_tells_two_people_apart(crops):
    assert ten_fold("hebbian", crops) >= 95
    assert later_visits("hebbian", crops) >= 95


def test_equal_scores_name_only_one_of_them(crops):
    assert ten_fold("none", crops) <= 100 * sum(crop.person == 1 for crop in crops) / len(crops)
