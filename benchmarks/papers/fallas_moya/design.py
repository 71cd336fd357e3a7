"""The factors of the experiment and their levels: the thesis's Table 4.1."""

from typing import NamedTuple

TECHNIQUES = ("htm-hard", "htm-soft", "svm", "ann")
SCENARIOS = ("simple", "complex")
OCCLUSIONS_PERCENT = (0, 25, 50, 75)
CLASSES = (0, 1, 2)
"""The background, then the two persons of a replica."""


class Design(NamedTuple):
    sizes: tuple[int, ...] = (38, 176, 474)
    """Training frames of all classes together, rising."""
    replicas: int = 4
    test_frames_each: int = 90
    """Of each person. As in the thesis, a run tests 180 frames, and none is of the background."""
    gap_frames: int = 14
    """From the last training frame to the first test frame: 2 s of PETS, so that no test has a near twin."""

    @property
    def training_frames_each(self) -> int:
        return -(-max(self.sizes) // len(CLASSES))


class Run(NamedTuple):
    technique: str
    size: int
    occlusion: int
    scenario: str
    replica: int
    osr: float
    """The Occlusion Success Rate: hits / frames. The thesis's algorithms print it upside down."""
    learn_ms: float
    test_ms: float
    """CPU time a frame, like `learn_ms`, and without its features."""
