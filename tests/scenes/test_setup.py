"""Masks, a camera's memory of its scene, and a stream that changes size."""

from dataclasses import replace

import pytest

from benchmarks.alterations import resize
from benchmarks.outcome import record
from benchmarks.scenes import SCENES
from benchmarks.scenes.conditions import CHANGE_S
from benchmarks.scenes.stops import STAND_S
from hebbtrack_workers.pipeline import Pipeline
from hebbtrack_workers.setup import Setup
from tests.support.watching import assert_ids_kept, assert_one_final_track_each, assert_true_sizes, watch_scene


def test_a_mask_hides_what_it_covers_and_nothing_else():
    scene = replace(SCENES["passers-by"](0), seconds=5)  # so far, person 2 has kept to the right half
    right_half = ((0.5, 0.0), (1.0, 0.0), (1.0, 1.0), (0.5, 1.0))
    watched = watch_scene(scene, Pipeline("masked", Setup(masks=(right_half,))))
    assert watched.targets == [1, 2]
    assert_ids_kept(replace(watched, truth=watched.truth[watched.truth["id"] == 1]))


def test_with_its_memory_a_camera_boxes_those_who_stand_in_its_first_frame(watch):
    scene = SCENES["standing-in-first-frame"](1)
    watched = watch_scene(scene, Pipeline("restarted", memory=watch("crowd").memory))
    assert_one_final_track_each(watched)
    final = watched.outcome.final
    assert_true_sizes(watched, final[final["frame"] <= STAND_S * scene.fps])


@pytest.mark.parametrize("scale", [0.5, 2.0])
def test_ids_are_kept_when_the_resolution_changes(watch, scale):
    scene, unchanged = SCENES["passers-by"](0), watch("passers-by")
    pictures = (resize(picture, scale) if picture.offset_s >= CHANGE_S else picture for picture in scene.pictures())
    truth = unchanged.truth.copy()
    truth["box"][truth["frame"] > CHANGE_S * scene.fps] *= scale
    assert_ids_kept(replace(unchanged, truth=truth, outcome=record(Pipeline("resized"), pictures)))
