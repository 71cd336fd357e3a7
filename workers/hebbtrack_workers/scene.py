"""What a camera knows of its view, and how that is kept true when the light changes or the camera moves."""

import io
import math
import zlib
from typing import Self

import cv2
import numpy as np

from hebbtrack_models import shelter, steadying
from hebbtrack_models.arrays import Bytes
from hebbtrack_models.background import Background, Difference
from hebbtrack_models.perspective import Perspective
from hebbtrack_models.shadows import Shadows

UPSET_TILES, BUSTLE_MEMORY_S = 0.45, 0.3  # when so much more of the picture changes so fast, see if the camera moved
ALL_TILES = 0.95
RELEARN_AFTER_S = 0.3  # a flash is sat out
SETTLING_S = 1.0  # no track starts for this long after relearning
STEADY_PX, STEADY_S = 0.7, 2.0  # a shake comes and goes; a shift that stays put this long is there for good
KNOCKED_PX = 3.0  # less than this is a mast that warms up, and no news
QUIET_S = 10.0  # lights and exposure take a while to settle: it is all one change
PROFILE_S = 0.5
MEMORY_FORMAT = 1  # it seeds the checksum, so a memory in any other layout counts as damaged
CHECKSUM_BYTES = 4


class Scene:
    def __init__(self, background: Background, perspective: Perspective) -> None:
        self.background = background
        self.perspective = perspective
        self.shape = (background.noise.shape[0], background.noise.shape[1])
        self.shelter = shelter.blank(*self.shape)
        self.shadows = Shadows()
        self.moved: bool | None = None
        """Set for the one frame in which the scene changes, if that is news: whether it was the camera that moved."""
        self.lost = False
        """For one frame: this is another view altogether."""
        self._upset_s = self._bustle = self._unchecked_s = 0.0
        self._relearned_ago_s = math.inf
        self._announced_ago_s = math.inf
        self._shift_px, self._steady_s = (0.0, 0.0), 0.0
        self._profile_in_s = 0.0

    @classmethod
    def starting_from(cls, planes: Bytes) -> Self:
        return cls(Background(planes), Perspective(planes.shape[1], planes.shape[2]))

    @property
    def unsettled(self) -> bool:
        return self._upset_s > 0 or self._relearned_ago_s < SETTLING_S

    @property
    def just_relearned(self) -> bool:
        return self._relearned_ago_s == 0

    def subtract(self, planes: Bytes, held: Bytes, elapsed_s: float) -> Difference:
        self.moved, self.lost = None, False
        self._relearned_ago_s += elapsed_s
        self._announced_ago_s += elapsed_s
        self._unchecked_s += elapsed_s
        at_rest = not self._upset_s and self._shift_px == (0.0, 0.0)
        glimpse = self.background.glance(planes, held, elapsed_s) if at_rest else None
        return glimpse or self._subtract_all(planes, held, elapsed_s)

    def _subtract_all(self, planes: Bytes, held: Bytes, elapsed_s: float) -> Difference:
        unchecked_s, self._unchecked_s = self._unchecked_s, 0.0
        self._profile_in_s -= unchecked_s
        planes = self._steadied(planes, elapsed_s)
        difference = self.background.subtract(planes, held, elapsed_s, self._shadow_depth())
        upset = steadying.upset(difference.foreground, held)
        if upset > ALL_TILES or (upset > self._bustle + UPSET_TILES and not self._same_view(planes)):
            self._upset_s += elapsed_s
        else:
            self._upset_s = 0.0
            self._bustle += min(unchecked_s / BUSTLE_MEMORY_S, 1.0) * (upset - self._bustle)
        if self._upset_s < RELEARN_AFTER_S:
            return difference
        self._relearn(planes, held)
        return self.background.subtract(planes, held, 0.0)

    def _shadow_depth(self) -> float:
        """Only among vehicles. A person's window is too slim to take in a shadow, and clothes may be of its shade."""
        return self.shadows.depth if self.perspective.mostly_vehicles else 0.0

    def _same_view(self, planes: Bytes) -> bool:
        return steadying.same_view(planes[0], self.background.colour[0])

    def _relearn(self, planes: Bytes, held: Bytes) -> None:
        self.lost = not self._same_view(planes)
        self._announce(moved=self.lost)
        if self.lost:
            self.background, self.perspective = Background(planes), Perspective(*self.shape)
            self.shelter = shelter.blank(*self.shape)
        else:
            self.background = self.background.relearned(planes, held)
        self._upset_s = self._bustle = self._relearned_ago_s = self._profile_in_s = 0.0

    def _announce(self, *, moved: bool) -> None:
        if self._announced_ago_s > QUIET_S:
            self.moved = moved
        self._announced_ago_s = 0.0

    def _steadied(self, planes: Bytes, elapsed_s: float) -> Bytes:
        if self._profile_in_s <= 0:
            self._profiles = steadying.profiles(cv2.convertScaleAbs(self.background.colour[0]))
            self._profile_in_s = PROFILE_S
        dx, dy = map(steadying.shift, steadying.profiles(planes[0]), self._profiles)
        self._steady_s += elapsed_s
        if not (dx or dy) or math.dist((dx, dy), self._shift_px) > STEADY_PX:
            self._shift_px, self._steady_s = (dx, dy), 0.0
        if self._steady_s < STEADY_S:
            return steadying.moved_by(planes, -dx, -dy, self.background.as_lit()) if dx or dy else planes
        self.background = Background(
            steadying.moved_by(self.background.as_lit(), dx, dy, planes), self.background.noise
        )
        self._steady_s = self._profile_in_s = 0.0
        if math.hypot(dx, dy) >= KNOCKED_PX:
            self._announce(moved=True)
            self.shelter = shelter.blank(*self.shape)
        return planes

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez(
            file,
            colour=self.background.as_lit(),
            noise=self.background.noise.astype(np.float16),
            cells=self.perspective.cells,
            kinds=self.perspective.kinds,
            shelter=self.shelter.astype(np.float16),
        )
        content = file.getvalue()
        return _checksum(content) + content

    @classmethod
    def from_bytes(cls, data: bytes, shape: tuple[int, int]) -> Self | None:
        """None if `data` is damaged or of another shape of picture: the scene is soon learned again."""
        content = data[CHECKSUM_BYTES:]
        if data[:CHECKSUM_BYTES] != _checksum(content):
            return None
        with np.load(io.BytesIO(content)) as saved:
            if saved["noise"].shape != shape:
                return None
            scene = cls(Background(saved["colour"], saved["noise"]), Perspective(*shape))
            scene.perspective.cells[:], scene.perspective.kinds[:] = saved["cells"], saved["kinds"]
            scene.shelter[:] = saved["shelter"]
        scene.perspective.refit()
        return scene


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content, MEMORY_FORMAT).to_bytes(CHECKSUM_BYTES)
