"""The frame rate that a source really has, whatever its header says."""

from collections.abc import Iterable

from hebbtrack_workers.picture import Picture

# A camera's first frames pile up while the stream is being opened, and then arrive all at once.
SETTLING_S = 0.3


def measure_fps(pictures: Iterable[Picture], seconds: float, *, by_arrival: bool) -> float | None:
    """Over about `seconds` of the wall clock, or else of the source's own timeline. None without two frames."""
    clock = (picture.time if by_arrival else picture.offset_s for picture in pictures)
    first_s = last_s = next(clock, 0.0)
    if by_arrival:
        settled_s = first_s + SETTLING_S
        first_s = last_s = next((time_s for time_s in clock if time_s >= settled_s), settled_s)
    steps = 0
    for last_s in clock:
        steps += 1
        if last_s - first_s >= seconds:
            break
    return steps / (last_s - first_s) if last_s > first_s else None
