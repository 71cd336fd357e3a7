"""The JSON of `stream.Frame`, written directly: validating every live frame would cost a quarter of tracking it."""

from collections.abc import Iterable

from pydantic_core import to_json

from hebbtrack.schemas.base import FRACTION_DIGITS
from hebbtrack.schemas.times import format_time
from hebbtrack_workers.results import Frame, Track

METRE_DIGITS = 3


def frame_json(frame: Frame, tracks: Iterable[Track]) -> str:
    """With `tracks` in place of the frame's own."""
    message = {
        "type": "frame",
        "camera": frame.camera,
        "time": format_time(frame.time),
        "number": frame.number,
        "pts": frame.pts,
        "width": frame.width,
        "height": frame.height,
        "tracks": [_track(track) for track in tracks],
    }
    return to_json(message, inf_nan_mode="null").decode()


def _track(track: Track) -> dict[str, object]:
    numbers = (*track.box, *track.velocity, track.confidence)
    x, y, width, height, speed_x, speed_y, confidence = [round(float(number), FRACTION_DIGITS) for number in numbers]
    shown: dict[str, object] = {
        "id": track.id,
        "identity": track.identity,
        "state": str(track.state),
        "box": {"x": x, "y": y, "width": width, "height": height},
        "velocity": {"x": speed_x, "y": speed_y},
        "confidence": confidence,
        "label": track.label,
        "zones": track.zones,
    }
    if track.world is not None:
        shown["world"] = {name: round(float(value), METRE_DIGITS) for name, value in track.world._asdict().items()}
    return shown
