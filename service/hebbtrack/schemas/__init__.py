"""The JSON that users send and receive. Nothing here imports the web framework or the database."""

from hebbtrack.schemas.events import event_json
from hebbtrack.schemas.times import parse_time

__all__ = ["event_json", "parse_time"]
