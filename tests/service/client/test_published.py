"""The JSON Schema of the stream."""

import json
from pathlib import Path

import httpx
import pytest
from jsonschema import Draft202012Validator

from hebbtrack.schemas.published import stream_schema
from tests.support.service import serving

KEPT = Path(__file__).parents[3] / "docs/stream.schema.json"
TIME = "2026-05-01T12:00:00.000Z"


@pytest.fixture(scope="module")
def validator():
    Draft202012Validator.check_schema(schema := json.loads(KEPT.read_text()))
    return Draft202012Validator(schema)


def test_the_kept_schema_is_current_and_is_served_without_a_token(archive):
    assert KEPT.read_text() == stream_schema() + "\n", f"run: python -m hebbtrack.schemas.published > {KEPT}"
    served = httpx.get(f"{archive.url}stream.schema.json", trust_env=False)
    assert (served.headers["content-type"], served.text) == ("application/schema+json", stream_schema())


def test_a_real_stream_is_valid_and_has_no_field_that_the_schema_lacks(tmp_path):
    closed = json.loads(KEPT.read_text())
    for kind in closed["$defs"].values():
        kind["additionalProperties"] = False
    corners = [[0, 0], [1, 0], [1, 1], [0, 1]]
    drawn = {
        "lines": [{"name": f"at {x}", "from": [x, 0], "to": [x, 1]} for x in (0.1, 0.3, 0.5, 0.7, 0.9)],
        "zones": [{"name": "all", "polygon": corners, "loitering_s": 1}],
        "calibration": [{"image": [x, y], "ground": [20 * x, -20 * y]} for x, y in corners],
    }
    with serving(tmp_path, "sim://plaza") as served:
        served.http.patch("/v1/cameras/plaza", json=drawn).raise_for_status()
        with served.stream("since=0") as stream, served.stream("camera=none") as quiet:
            served.http.delete(f"/v1/identities/{stream.until('line.crossed')['identity']}").raise_for_status()
            stream.until("frame", lambda frame: any(track["zones"] and "world" in track for track in frame["tracks"]))
            quiet.until("heartbeat")
            messages = [*quiet.seen, *served.items("/v1/events")]
            served.stop()
            stream.until_closed()
    messages += stream.seen
    assert {"hello", "heartbeat", "frame", "redacted", "zone.exited", "track.ended"} <= {
        one["type"] for one in messages
    }
    for message in messages:
        Draft202012Validator(closed).validate(message)


@pytest.mark.parametrize(
    "message",
    [
        {"seq": 1, "type": "camera.online"},
        {"seq": 1, "type": "camera.online", "time": TIME, "camera": "door", "track": None},
        {"seq": 1, "type": "track.moved", "time": TIME, "camera": "door", "box": {"x": 0}},
        {"type": "hello", "log_id": "log", "last_seq": 1},
        {"log_id": "log", "last_seq": 1},
    ],
)
def test_a_wrong_message_is_invalid(validator, message):
    assert not validator.is_valid(message)
