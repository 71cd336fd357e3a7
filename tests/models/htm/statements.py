"""The parts of the HTM, stated plainly and slowly."""

import numpy as np

F = np.float32
EPSILON = F(1e-6)


def listed_segments(segments):
    """As a sorted list of `[cell, [[source, permanence], ...]]`."""
    listed = []
    for cell, slot in np.argwhere(segments.sizes).tolist():
        pairs = zip(segments.sources[cell, slot].tolist(), segments.permanences[cell, slot].tolist(), strict=True)
        listed.append([cell, sorted(map(list, list(pairs)[: segments.sizes[cell, slot]]))])
    return sorted(listed)
