import json

import pytest
from websockets.exceptions import InvalidStatus
from websockets.frames import Frame, Opcode

from hebbtrack.network.websocket import text_frame
from tests.support.service import TOKEN


@pytest.mark.parametrize("filters", [{}, {"camera": "yard"}, {"type": "track.ended", "camera": "hall,yard"}])
def test_a_replay_is_the_log_as_rest_gives_it(archive, filters):
    query = "&".join(f"{key}={value}" for key, value in filters.items())
    with archive.stream(f"since=2&{query}") as stream:
        stream.until("track.ended", lambda event: event["seq"] == 1202)
    assert (stream.seen[0]["type"], stream.seen[0]["last_seq"]) == ("hello", 1202)
    assert stream.events == archive.items("/v1/events", since=2, **filters)


def test_a_browser_sends_the_token_as_its_first_message(archive):
    with archive.stream("since=1201", token=None) as stream:
        stream.socket.send(json.dumps({"token": TOKEN}))
        assert stream.until("track.ended")["seq"] == 1202


@pytest.mark.parametrize("first", ['{"token": "wrong"}', '{"token": 1}', '{"token": "\\ud800"}', "[", TOKEN, b"\xff"])
def test_any_other_first_message_is_shown_nothing(archive, first):
    with archive.stream(f"since=0&token={TOKEN}", token=None) as stream:
        stream.socket.send(first)
        assert (stream.until_closed(), stream.seen) == (4401, [])


def test_a_wrong_header_fails_the_handshake(archive):
    with pytest.raises(InvalidStatus, match="401"), archive.stream(token="wrong"):
        pass


@pytest.mark.parametrize(
    ("query", "code", "reason"),
    [
        ("since=1203", 4409, "ahead of the log, which ends at 1202"),
        ("since=-1", 4400, "since must be greater"),
        ("max_fps=0", 4400, "max_fps must be greater"),
        ("type=frames", 4400, "must be frame or a type of event"),
        ("cameras=hall", 4400, "did you mean 'camera'?"),
        ("é" * 200 + "=1", 4400, "éé"),
    ],
)
def test_a_query_that_cannot_be_served_is_closed_with_its_cause(archive, query, code, reason):
    with archive.stream(query) as stream:
        assert stream.until_closed() == code
        assert reason in stream.socket.close_reason


def test_a_message_over_the_limit_ends_the_stream(archive):
    with archive.stream() as stream:
        stream.socket.send("x" * 4097)
        assert stream.until_closed() == 1009


@pytest.mark.parametrize("size", [2, 125, 126, 127, 2**16 - 1, 2**16, 100_000])
def test_frames_are_those_of_the_websockets_library(size):
    text = "é".ljust(size - 1)
    assert text_frame(text) == Frame(Opcode.TEXT, text.encode()).serialize(mask=False)
