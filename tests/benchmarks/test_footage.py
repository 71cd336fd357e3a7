"""The truth must fit the pictures, in every scene and in every altered copy."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from benchmarks import alterations
from benchmarks.footage import filmed, simulated
from benchmarks.scenes import SCENES
from benchmarks.scenes.car import Car
from benchmarks.scenes.staging import Place, people, route, stage
from benchmarks.scenes.unsteady import ShiftedScene, UnevenScene
from hebbtrack_workers.simulation.camera import Camera
from hebbtrack_workers.simulation.painting import Sun
from tests.support.video import write_video

SMALL = Camera(320, 180)
WALK = route(0, Place(-4, 11), Place(1, 12))


def bare(actors):
    """No noise or shadow: only a body can change a pixel."""
    return replace(stage(actors, 1, 0, SMALL), sun=Sun(darkness=0), effects=())


def assert_truth_fits(footage, empty, tolerance_px):
    pictures = list(footage.pictures())
    assert [picture.number for picture in pictures] == footage.truth["frame"].tolist()
    assert (np.diff([picture.offset_s for picture in pictures]) > 0).all()
    for picture, backdrop, box in zip(pictures, empty.pictures(), footage.truth["box"], strict=True):
        rows, columns = (np.abs(picture.y.astype(int) - backdrop.y) > 2).nonzero()
        painted = (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)
        assert painted == pytest.approx((*box[:2], *(box[:2] + box[2:])), abs=tolerance_px)


@pytest.mark.parametrize("index", range(7))
def test_the_truth_of_an_altered_copy_fits_its_pictures(index, monkeypatch):
    monkeypatch.setattr(alterations, "PICTURES_HELD", 5)
    walk, empty = (alterations.altered_copies(simulated("", bare(cast)))[index] for cast in (people(0, WALK), []))
    assert_truth_fits(walk, empty, tolerance_px=5)  # enlarging spreads the outline by two of its old pixels


@pytest.mark.parametrize("unsettle", [UnevenScene.of, lambda scene: ShiftedScene.of(scene, lambda s: (30 * s, -9 * s))])
def test_the_truth_of_an_unsteady_camera_fits_its_pictures(unsettle):
    walk, empty = (simulated("", unsettle(bare(cast))) for cast in (people(0, WALK), []))
    assert_truth_fits(walk, empty, tolerance_px=2)


def test_the_truth_of_a_car_fits_its_pictures():
    assert_truth_fits(simulated("", bare([Car(1, (150, 36, 40), WALK)])), simulated("", bare([])), tolerance_px=2)


@pytest.mark.parametrize("name", [name for name in SCENES if not name.endswith("-empty")])
def test_nobody_appears_or_vanishes_in_plain_view(name):
    scene = SCENES[name](0)
    present = {(row.frame, row.id): row.in_frame for row in scene.truth(min_in_frame=0)}
    assert present
    for (frame, id), in_frame in present.items():
        if 1 < frame < scene.frame_count and in_frame == 1 and scene.fps > 3:
            assert {(frame - 1, id), (frame + 1, id)} <= present.keys()


@pytest.mark.parametrize("name", ["rain", "snow", "night", "wind", "uneven-rate"])
def test_the_seed_alone_decides_the_pictures(name):
    first, again, other = (next(islice(SCENES[name](seed).rgb_frames(), 3, None)) for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_a_return_is_a_new_visit_of_the_same_person():
    footage = simulated("", SCENES["return-and-stranger"](0))
    assert footage.persons == {1: 1, 2: 2, 3: 1}
    assert set(footage.truth_by_person["id"].tolist()) == {1, 2}


def test_a_sequence_is_read_from_its_folder(tmp_path):
    scene = bare(people(0, WALK))
    write_video(tmp_path / "video.mp4", scene.pictures(), scene.fps)
    (tmp_path / "gt.txt").write_text("\n".join(row.mot_row() for row in scene.truth()))
    (tmp_path / "persons.csv").write_text("track,person\n1,7\n")
    footage = filmed(tmp_path)
    assert footage.truth["box"] == pytest.approx(simulated("", scene).truth["box"], abs=0.01)
    assert footage.truth_by_person["id"].tolist() == [7] * len(list(footage.pictures()))
