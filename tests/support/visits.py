"""A short simulated scene for tests of the commands, the Python API and the service."""

from hebbtrack_workers.simulation.camera import Camera
from hebbtrack_workers.simulation.look import make_look
from hebbtrack_workers.simulation.scene import Scene
from hebbtrack_workers.simulation.walker import Walker

CAMERA = Camera(width_px=320, height_px=288, height_m=4, tilt_deg=25)
FPS, FRAME_COUNT = 10, 130
SPEED_M_S = 1.8
NEAR_M, FAR_M = 7.0, 10.0
"""The y of the two routes."""
WHOLE_FRAME = [(0, 0), (1, 0), (1, 1), (0, 1)]


def there_and_back() -> Scene:
    """Person 1 crosses and leaves, then comes back; person 2 crosses once, further off. So there are three visits."""
    returning = Walker(
        1, make_look(0), [(0.5, -3.6, NEAR_M), (4.5, 3.6, NEAR_M), (7.5, 3.6, NEAR_M), (11.5, -3.6, NEAR_M)]
    )
    passing = Walker(2, make_look(1), [(3.0, -4.5, FAR_M), (8.0, 4.5, FAR_M)])
    return Scene([returning, passing], FRAME_COUNT / FPS, FPS, CAMERA, post=None)
