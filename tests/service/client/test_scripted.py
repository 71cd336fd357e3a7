"""What no service of this version can be made to say on demand."""

import json
import threading
from contextlib import contextmanager
from urllib.parse import parse_qs, urlsplit

import pytest
from websockets.sync.server import serve

from hebbtrack.client import AccessError, EventsLostError, UnreadableError

TIME = "2026-05-01T12:00:00.000Z"


def hello(first_seq=1, last_seq=50):
    return {"type": "hello", "log_id": "log", "first_seq": first_seq, "last_seq": last_seq}


def event(seq, **fields):
    return {"seq": seq, "type": "camera.online", "time": TIME, "camera": "door", **fields}


@contextmanager
def scripted(*connections):
    """Each connection gets its messages, then its close code. Gives the URL, and the `since` that each asked for."""
    asked, turns = [], iter(connections)

    def play(socket):
        asked.append(parse_qs(urlsplit(socket.request.path).query).get("since"))
        *messages, code = next(turns, [4400])
        for message in messages:
            socket.send(json.dumps(message))
        socket.close(code)

    with serve(play, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.socket.getsockname()[1]}", asked


def test_hello_and_heartbeat_advance_a_filtered_cursor_but_never_past_a_replay(connect):
    beat = {"type": "heartbeat", "log_id": "log", "last_seq": 70}
    script = [hello(), 1001], [hello(last_seq=60), 4408], [1013], [hello(last_seq=60), beat, 1011]
    with scripted(*script, [hello(60, 80), event(75), 1001]) as (url, asked):
        events = connect(url).events(camera="door")
        assert (next(events).seq, events.since, events.log_id) == (75, 75, "log")
        events.close()
    assert asked == [None, ["50"], ["50"], ["50"], ["70"]]


def test_retention_that_overtakes_a_replay_is_reported(connect):
    with scripted([hello(), event(1), 4410], [hello(first_seq=9), 4410]) as (url, _):
        events = connect(url).events(since=0)
        assert next(events).seq == 1
        with pytest.raises(EventsLostError, match="events 2 to 8 were deleted for their age; go on with since 8"):
            next(events)


def test_a_token_that_stops_working_ends_the_stream(connect):
    with scripted([hello(), 1001], [4401]) as (url, _), pytest.raises(AccessError):
        next(connect(url).events())


def test_frames_resume_from_now_in_any_log(connect):
    frame = {"type": "frame", "camera": "door", "time": TIME, "number": 1, "pts": None, "width": 4, "height": 3}
    script = [hello(), 1001], [hello(1, 2) | {"log_id": "another"}, frame | {"tracks": []}, 1001]
    with scripted(*script) as (url, asked), connect(url).frames() as frames:
        assert next(frames).number == 1
    assert asked == [None, None]


def test_a_newer_service_may_add_types_names_and_fields(connect):
    box = {"x": 0.123456, "y": 0.0, "width": 1.0, "height": 1.0, "tilt": 3}
    newer = event(1, type="track.jumped", state="airborne", box=box, height_m=0.4)
    script = [hello() | {"motto": "hi"}, {"type": "notice"}, newer, event(2), 1001]
    with scripted(script) as (url, _), connect(url).events(since=0) as events:
        first, second = next(events), next(events)
    assert (first.type, first.state, first.height_m, first.box.tilt) == ("track.jumped", "airborne", 0.4, 3)
    assert json.loads(first.model_dump_json(exclude_unset=True)) == newer
    assert second.seq == 2


def test_a_broken_event_is_not_skipped(connect):
    with scripted([hello(), event(1, box="wide"), event(2), 1001]) as (url, _):
        events = connect(url).events(since=0)
        with pytest.raises(UnreadableError, match="box"):
            next(events)
    assert events.since == 0
