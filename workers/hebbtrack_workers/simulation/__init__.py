"""A simulated camera over a plaza, with exact ground truth. Start at `scene.Scene`.

Places are in metres: x to the right, y away from the camera, z up. The camera stands above (0, 0).
"""
