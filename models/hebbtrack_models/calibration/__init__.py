"""From the picture to the ground. Nothing here loads numba, and only `lenses` loads OpenCV.

Places in the picture are fractions of the frame, so a calibration holds at any resolution of the same view.
"""

from hebbtrack_models.calibration.ground import Calibration

__all__ = ["Calibration"]
