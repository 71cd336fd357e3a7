import numpy as np

from hebbtrack_models.patches import PATCH_COLUMNS, PATCH_ROWS
from hebbtrack_workers.classifier import Classifier
from hebbtrack_workers.classifiers import DEFAULT_CLASSIFIER, make_learner
from hebbtrack_workers.messages import Lesson, Moment, Predictions, Sightings
from tests.models.drawing import join, window

MOMENT = Moment(0.1, 0.1, 0.1, 1)


def test_it_learns_the_labelled_patches_and_no_others_until_it_forgets_them():
    colours = np.array([(70, 100, 170), (170, 160, 100), (40, 128, 128)], np.uint8)
    patches = np.tile(colours[:, None, None], (1, PATCH_ROWS, PATCH_COLUMNS, 1))
    sightings = Sightings(
        join(*[window(0, 0, 18, 50)] * 3), patches, np.full(patches.shape[:3], 255, np.uint8), None, None, 0.4
    )
    classifier, predictions = Classifier(make_learner(DEFAULT_CLASSIFIER)), Predictions(None, None, [7, 8, 9])
    opinions = classifier.judge(MOMENT, sightings, predictions)
    assert not opinions.evidence.any()

    classifier.learn(MOMENT, opinions, Lesson(None, None, [], {8: 0, 7: 1}, [], []))
    assert np.sign(classifier.judge(MOMENT, sightings, predictions).evidence).tolist() == [
        [-1, 1, 0],
        [1, -1, 0],
        [-1, -1, 0],
    ]

    classifier.forget([7])
    assert np.sign(classifier.recall(opinions.codes, [7, 8])).tolist() == [[0, 1], [0, -1], [0, -1]]
