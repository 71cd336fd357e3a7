import numpy as np
import pytest

from benchmarks.crops import cut_crops
from benchmarks.folds import shuffled, time_folds, true_disjoint
from benchmarks.footage import PETS, filmed, simulated
from benchmarks.recognition import SPARSE_STRIDE, later_visits, recognise, ten_fold
from benchmarks.scenes import SCENES
from hebbtrack_workers.classifiers import CLASSIFIERS


@pytest.fixture(scope="module")
def crops():
    return list(cut_crops(simulated("", SCENES["return-and-stranger"](0))))


@pytest.fixture(scope="module")
def real_crops(real_data):
    return list(cut_crops(filmed(real_data / PETS)))


def test_folds_are_runs_in_time_of_each_person():
    folds = time_folds([1, 2] * 10 + [1] * 10)
    assert folds[1:20:2].tolist() == list(range(10))
    assert [*folds[:20:2], *folds[20:]] == sorted([*range(10)] * 2)


@pytest.mark.parametrize("splits", [shuffled(53), true_disjoint([1, 2] * 20 + [3] * 13)])
def test_each_crop_is_held_out_once_and_learned_the_other_times(splits):
    assert sorted(np.concatenate([split.held_out for split in splits])) == list(range(53))
    for split in splits:
        assert sorted(np.concatenate(split)) == list(range(53))


def test_a_stride_thins_only_what_is_learned():
    assert [part.tolist() for part in true_disjoint([1] * 20, stride=5)[0]] == [[2, 7, 12, 17], [0, 1]]


def test_a_crop_is_masked_to_the_person_in_its_middle(crops):
    assert {(crop.person, crop.visit) for crop in crops} == {(1, 1), (2, 2), (1, 3)}
    mask = sum(crop.mask / 255 for crop in crops) / len(crops)
    assert mask[16:48, 14:18].mean() > 0.7
    assert mask[:24, [0, -1]].mean() < 0.1


def test_the_default_classifier_tells_two_people_apart(crops):
    assert ten_fold("hebbian", crops).overall_percent >= 95
    assert later_visits("hebbian", crops).overall_percent >= 95


def test_equal_scores_name_only_one_of_them(crops):
    assert len(set(ten_fold("none", crops).named)) == 1


def test_the_crops_of_real_footage(real_crops):
    counts = np.bincount([crop.person for crop in real_crops])[1:]
    assert counts.tolist() == [542, 592, 495, 528, 583, 301, 58, 444, 91, 134]


def test_the_default_classifier_passes_the_true_disjoint_test(real_crops):
    assert ten_fold("hebbian", real_crops).overall_percent >= 99


@pytest.mark.parametrize("classifier", [name for name in CLASSIFIERS if name != "none"])
def test_every_classifier_is_well_above_chance_on_real_footage(real_crops, classifier):
    """On the middle fold alone, to be quick. Always naming the commonest person gets 16%."""
    middle = true_disjoint([crop.person for crop in real_crops], SPARSE_STRIDE)[5]
    assert recognise(classifier, real_crops, [middle]).overall_percent >= 35
