"""What a camera knows of its view, and how that is kept true when the light changes or the camera moves."""

import io
import math
import zipfile
from typing import Self

import cv2
import numpy as np

from hebbtrack_models import steadying
from hebbtrack_models.arrays import Bytes
from hebbtrack_models.background import Background, Difference
from hebbtrack_models.perspective import Perspective

UPSET_TILES, BUSTLE_MEMORY_S = 0.45, 0.3  # no crowd or traffic floods so much more of the picture so fast
ALL_TILES = 0.9
RELEARN_AFTER_S = 0.3  # a flash is sat out
SETTLING_S = 1.0  # no track starts for this long after relearning
KNOCKED_PX, KNOCKED_MEMORY_S = 2.0, 2.0  # a shake averages out, and a knock does not
QUIET_S = 10.0  # lights and exposure take a while to settle: it is all one change
PROFILE_S = 0.5


class Scene:
    def __init__(self, background: Background, perspective: Perspective) -> None:
        self.background = background
        self.perspective = perspective
        self.shape = (background.noise.shape[0], background.noise.shape[1])
        self.moved: bool | None = None
        """Set for the one frame in which the scene is relearned, if that is news: whether the camera moved."""
        self._upset_s = self._bustle = 0.0
        self._relearned_ago_s = math.inf
        self._offset_px = np.zeros(2)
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
        self.moved = None
        self._relearned_ago_s += elapsed_s
        difference = self.background.subtract(self._steadied(planes, elapsed_s), held, elapsed_s)
        upset = steadying.upset(difference.foreground, held)
        if upset > min(self._bustle + UPSET_TILES, ALL_TILES):
            self._upset_s += elapsed_s
        else:
            self._upset_s = 0.0
            self._bustle += min(elapsed_s / BUSTLE_MEMORY_S, 1.0) * (upset - self._bustle)
        knocked = math.hypot(*self._offset_px) > KNOCKED_PX
        if self._upset_s < RELEARN_AFTER_S and not knocked:
            return difference
        same_view = steadying.same_view(self._steadied(planes, 0.0)[0], self.background.colour[0])
        if self._relearned_ago_s > QUIET_S:
            self.moved = knocked or not same_view
        if same_view:
            self.background = self.background.relearned(planes, held)
        else:
            self.background, self.perspective = Background(planes), Perspective(*self.shape)
        self._upset_s = self._bustle = self._relearned_ago_s = self._profile_in_s = 0.0
        self._offset_px[:] = 0
        return self.background.subtract(planes, held, 0.0)

    def _steadied(self, planes: Bytes, elapsed_s: float) -> Bytes:
        if self._profile_in_s <= 0:
            self._profiles = steadying.profiles(cv2.convertScaleAbs(self.background.colour[0]))
            self._profile_in_s = PROFILE_S
        self._profile_in_s -= elapsed_s
        dx, dy = map(steadying.shift, steadying.profiles(planes[0]), self._profiles)
        self._offset_px += min(elapsed_s / KNOCKED_MEMORY_S, 1.0) * ((dx, dy) - self._offset_px)
        return steadying.undo(planes, dx, dy, self.background.as_lit()) if dx or dy else planes

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez(
            file,
            colour=np.clip(self.background.colour + 0.5, 0, 255).astype(np.uint8),
            noise=self.background.noise.astype(np.float16),
            cells=self.perspective.cells,
            kinds=self.perspective.kinds,
        )
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes, shape: tuple[int, int]) -> Self | None:
        """None if `data` is damaged or of another shape of picture: the scene is soon learned again."""
        perspective = Perspective(*shape)
        try:
            with np.load(io.BytesIO(data)) as saved:
                background = Background(saved["colour"].reshape(3, *shape), saved["noise"].reshape(shape))
                if saved["noise"].shape != shape:
                    return None
                perspective.cells[:], perspective.kinds[:] = saved["cells"], saved["kinds"]
        except (ValueError, KeyError, TypeError, EOFError, OSError, NotImplementedError, zipfile.BadZipFile):
            return None
        perspective.refit()
        return cls(background, perspective)
