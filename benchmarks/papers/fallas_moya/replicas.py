"""Stand-ins for the thesis's videos, which are not public: two persons and the background, as 50 x 50 crops."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.crops import WINDOW_ASPECT, clear_views, mask_of
from benchmarks.footage import Footage
from benchmarks.papers.fallas_moya.design import CLASSES, Design
from hebbtrack_models.arrays import Bytes, Doubles, Integers
from hebbtrack_models.learners.dense_sift import SIDE_PX
from hebbtrack_workers.colour import to_ycbcr

PLAIN_GROUND = (220, 128, 128)  # a white wall, as in the thesis
BOARD_TILE_PX = 10
BOARD_LUMAS, BOARD_CHROMAS = (50, 200), (108, 148)  # as dull as clothes: a vivid board would be easy to ignore
BOARD_GRAIN_LEVELS = 30


class Sighting(NamedTuple):
    frame: int
    image: Bytes
    ground: Bytes
    """The same window of the empty scene."""
    mask: Bytes


class Frames(NamedTuple):
    images: Bytes
    """n x 50 x 50 x 3, Y'CbCr."""
    masks: Bytes
    """A person's whole outline, even under the board and on the background, so a mask gives neither away."""
    labels: Integers


class Replica(NamedTuple):
    persons: tuple[int, int]
    training: Sequence[Sighting]
    """A stream in which the `CLASSES` take turns, so that any start of it is a fair training set."""
    tests: Sequence[Sighting]
    """The first person's, then the second's."""

    def training_frames(self, scenario: str) -> Frames:
        return _stage(self.training, np.resize(CLASSES, len(self.training)), scenario)

    def test_frames(self, scenario: str) -> Frames:
        return _stage(self.tests, np.repeat(CLASSES[1:], len(self.tests) // 2), scenario)


def sight_persons(footage: Footage) -> dict[int, list[Sighting]]:
    """Each person in order of time, wherever the true box is within the frame's sides and touches no other."""
    sightings = defaultdict(list)
    for view in clear_views(footage):
        image, ground = _square(view.rgb, view.box), _square(view.empty_rgb, view.box)
        sightings[view.person].append(_sighting(view.frame, image, ground))
    return sightings


def make_replicas(sightings: Mapping[int, Sequence[Sighting]], design: Design, seed: int) -> list[Replica]:
    """Pair off those who are seen for long enough, the longest first, and go round again if they run out."""
    least = design.training_frames_each + design.test_frames_each
    persons = sorted((p for p in sightings if len(sightings[p]) >= least), key=lambda p: -len(sightings[p]))
    if len(persons) < 2:
        raise ValueError(f"the experiment needs two persons who are each in the clear for {least} frames")
    random = np.random.default_rng(seed)
    pairs = np.resize(persons, (design.replicas, 2)).tolist()
    return [_replica((first, second), sightings, design, random) for first, second in pairs]


def hide(frames: Frames, percent: int, seed: int) -> Frames:
    """Cover each frame from the feet up with a mottled board of its own colour. The seed alone picks the boards."""
    random, count, tiles = np.random.default_rng(seed), len(frames.images), SIDE_PX // BOARD_TILE_PX
    lows, highs = zip(BOARD_LUMAS, BOARD_CHROMAS, BOARD_CHROMAS, strict=True)
    colours = random.integers(lows, highs, (count, 1, 1, 3))
    grain = random.integers(-BOARD_GRAIN_LEVELS, BOARD_GRAIN_LEVELS, (count, tiles, tiles, 1)) * (1, 0, 0)
    boards = (colours + grain).repeat(BOARD_TILE_PX, axis=1).repeat(BOARD_TILE_PX, axis=2)
    hidden_rows = round(SIDE_PX * percent / 100)
    images = frames.images.copy()
    images[:, SIDE_PX - hidden_rows :] = boards[:, :hidden_rows]
    return frames._replace(images=images)


def _replica(
    persons: tuple[int, int], sightings: Mapping[int, Sequence[Sighting]], design: Design, random: np.random.Generator
) -> Replica:
    tests = [sighting for person in persons for sighting in sightings[person][-design.test_frames_each :]]
    last_frame = min(sighting.frame for sighting in tests) - design.gap_frames
    first, second = ([seen for seen in sightings[person] if seen.frame <= last_frame] for person in persons)
    count = design.training_frames_each
    if min(len(first), len(second)) < count:
        raise ValueError(f"persons {persons} are not both in the clear for {count} frames before their test begins")
    nobody = [seen._replace(image=seen.ground) for seen in first + second]
    drawn = [[pool[n] for n in random.permutation(len(pool))[:count]] for pool in (nobody, first, second)]
    return Replica(persons, [sighting for turn in zip(*drawn, strict=True) for sighting in turn], tests)


def _stage(sightings: Sequence[Sighting], labels: Integers, scenario: str) -> Frames:
    images, masks = np.array([seen.image for seen in sightings]), np.array([seen.mask for seen in sightings])
    if scenario == "simple":
        images[masks == 0] = images[labels == CLASSES[0]] = PLAIN_GROUND
    return Frames(images, masks, labels)


def _sighting(frame: int, rgb: Bytes, ground_rgb: Bytes) -> Sighting:
    """The mask is closed, or the plain ground would show through clothes that match the road."""
    mask = cv2.morphologyEx(mask_of(rgb, ground_rgb), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    return Sighting(frame, to_ycbcr(rgb), to_ycbcr(ground_rgb), np.asarray(mask, np.uint8))


def _square(rgb: Bytes, box: Doubles) -> Bytes:
    """The tracker's window round the box, stretched to a square."""
    left, top, width, height = box.tolist()
    window = cv2.getRectSubPix(
        rgb, (round(height * WINDOW_ASPECT), round(height)), (left + width / 2, top + height / 2)
    )
    return np.asarray(cv2.resize(window, (SIDE_PX, SIDE_PX)), np.uint8)
