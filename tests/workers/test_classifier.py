import numpy as np

from hebbtrack_models.patches import PATCH_COLUMNS, PATCH_ROWS
from hebbtrack_workers.classifier import Classifier
from hebbtrack_workers.classifiers import DEFAULT_CLASSIFIER, make_learner
from hebbtrack_workers.messages import Attended, Lesson, Patches, Predictions


def test_it_learns_the_labelled_patches_and_no_others_until_it_forgets_them():
    colours = np.array([(70, 100, 170), (170, 160, 100), (40, 128, 128)], np.uint8)
    patches = np.tile(colours[:, None, None], (1, PATCH_ROWS, PATCH_COLUMNS, 1))
    classifier, cut = Classifier(make_learner(DEFAULT_CLASSIFIER)), Patches(patches, np.full_like(patches[..., 0], 255))
    shown = Attended(np.array([0, 2, 3]), np.array([0.1, 0, 0.1, 0.1])), cut, Predictions(None, [7, 8, 9])
    assert not classifier.judge(*shown).evidence.any()

    classifier.learn(Lesson(None, None, [], {8: 0, 7: 2}, [], []))
    assert np.sign(classifier.judge(*shown).evidence).tolist() == [[-1, 1, 0], [0, 0, 0], [1, -1, 0], [-1, -1, 0]]

    classifier.forget([7])
    assert np.sign(classifier.recall([0, 2, 3], [7, 8])).tolist() == [[0, 1], [0, -1], [0, -1]]
