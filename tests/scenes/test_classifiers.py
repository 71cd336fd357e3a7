"""Every classifier keeps one contract, and can drive the tracker."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import hebbtrack
from benchmarks.outcome import record
from benchmarks.scenes import SCENES
from hebbtrack_workers.classifiers import CLASSIFIERS
from hebbtrack_workers.pipeline import Pipeline
from hebbtrack_workers.setup import Setup
from tests.support.watching import assert_one_final_track_each

LEARNERS = [name for name in CLASSIFIERS if name != "none"]


@pytest.fixture(scope="module")
def pictures():
    return list(SCENES["passers-by"](0).pictures())


def outfit(label, random):
    """Blocks of colour, the same for each label, with noise."""
    blocks = np.random.default_rng(abs(label)).integers(30, 225, (8, 4, 3))
    return (blocks.repeat(8, axis=0).repeat(8, axis=1) + random.integers(-8, 9, (64, 32, 3))).astype(np.uint8)


@pytest.mark.parametrize("name", LEARNERS)
def test_it_learns_online_takes_new_classes_and_forgets_old_ones(name):
    learner, random = hebbtrack.make_classifier(name), np.random.default_rng(0)

    def assert_knows(*labels):
        for label in labels:
            scores = learner.scores(outfit(label, random))
            assert set(scores) == set(labels)
            assert all(0 <= score <= 1 for score in scores.values())
            assert max(scores, key=scores.get) == label

    def teach(*labels):
        for label in labels * 12:
            learner.learn(outfit(label, random), label)

    assert learner.scores(outfit(0, random)) == {}
    teach(7)
    assert_knows(7)
    teach(-3, 10**12)
    assert_knows(7, -3, 10**12)
    learner.forget(7)
    learner.forget(99)
    teach(8)
    assert_knows(-3, 10**12, 8)


@pytest.mark.parametrize("name", LEARNERS)
def test_it_drives_the_tracker(name, pictures, watch):
    outcome = record(Pipeline("scene", Setup(classifier=name)), pictures)
    assert_one_final_track_each(replace(watch("passers-by"), outcome=outcome))


@pytest.mark.parametrize(
    ("library", "arguments", "advice"),
    [("sklearn", "'svm'", "the extra `classifiers`"), ("htm", "'htm-soft', htm_core=True", "needs htm.core")],
)
def test_a_missing_library_is_named(library, arguments, advice):
    program = f"import sys, hebbtrack; sys.modules['{library}'] = None; hebbtrack.make_classifier({arguments})"
    last_line = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr.splitlines()[-1]
    assert "SettingError" in last_line
    assert advice in last_line
