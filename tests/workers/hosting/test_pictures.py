import cv2
import numpy as np
import pytest

from hebbtrack_workers.colour import from_rgb
from hebbtrack_workers.hosting.pictures import THUMBNAIL_PX, Photographer
from hebbtrack_workers.results import Box, Frame, Track, TrackState, Velocity

WALKER = Track("a", "a", TrackState.MOVING, Box(0.4, 0.3, 0.1, 0.3), Velocity(0, 0), confidence=0.9)
CLOSER = WALKER._replace(box=Box(0.4, 0.3, 0.15, 0.5))


def shoot(photographer: Photographer, offset_s: float, *tracks: Track) -> dict[str, bytes]:
    rgb = np.zeros((720, 1280, 3), np.uint8)
    rgb[:, 512:704] = (255, 0, 0)
    frame = Frame("hall", offset_s, 1, None, 1280, 720, tracks, (), ())
    return {shot.track: shot.jpeg for shot in photographer.thumbnails(from_rgb(rgb, 1, offset_s, offset_s), frame)}


def test_a_thumbnail_is_a_small_picture_of_the_target():
    bgr = cv2.imdecode(np.frombuffer(shoot(Photographer(), 0, CLOSER)["a"], np.uint8), cv2.IMREAD_COLOR)
    height, width, _ = bgr.shape
    assert height == pytest.approx(THUMBNAIL_PX, abs=3)
    assert bgr[height // 2, width // 2].tolist() == pytest.approx([0, 0, 255], abs=8)


@pytest.mark.parametrize(
    ("offset_s", "tracks", "retaken"),
    [
        (2, [CLOSER], True),
        (0.1, [CLOSER], False),
        (2, [WALKER], False),
        (2, [CLOSER._replace(state=TrackState.OCCLUDED)], False),
        (2, [CLOSER._replace(confidence=0.4)], False),
        (2, [CLOSER._replace(box=CLOSER.box._replace(x=-0.05))], False),
        (2, [CLOSER, WALKER._replace(id="in front")], False),
    ],
)
def test_only_a_clearly_better_view_replaces_it(offset_s, tracks, retaken):
    photographer = Photographer()
    shoot(photographer, 0, WALKER)
    shoot(photographer, 0.05)  # out of sight for a moment
    assert ("a" in shoot(photographer, offset_s, *tracks)) == retaken


def test_a_box_outside_the_frame_gets_no_picture():
    assert shoot(Photographer(), 0, WALKER._replace(box=Box(1.2, 0.3, 0.1, 0.3))) == {}
