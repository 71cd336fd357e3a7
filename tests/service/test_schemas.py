import json
from dataclasses import fields

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hebbtrack.schemas import event_json, events, parse_time
from hebbtrack.schemas.times import format_time
from hebbtrack_workers import results
from hebbtrack_workers.errors import SettingError
from tests.support.records import NOON, ended, started


def test_an_event_shows_only_the_fields_that_apply():
    assert json.loads(event_json(ended(started("a"), 2.5), 7)) == {
        "seq": 7,
        "type": "track.ended",
        "time": "2026-05-01T12:00:02.500Z",
        "camera": "hall",
        "track": "a",
        "identity": "who-a",
        "state": "ended",
        "reason": "left",
        "summary": {
            "started_at": "2026-05-01T12:00:00.000Z",
            "ended_at": "2026-05-01T12:00:02.500Z",
            "duration_s": 2.5,
        },
    }


def test_no_field_of_an_event_is_left_out_of_its_json():
    assert {"seq", *(field.name for field in fields(results.Event))} == set(events.Event.model_fields)


@pytest.mark.parametrize(
    "text",
    [
        "2026-05-01T12:00:00Z",
        "2026-05-01t12:00:00z",
        "2026-05-01 14:00:00+02:00",
        "2026-05-01T14:00:00 02:00",
        "1777636800",
    ],
)
def test_times_are_read_in_rfc_3339_or_unix_seconds(text):
    assert parse_time(text) == NOON


@pytest.mark.parametrize(
    ("text", "cause"),
    [("2026-05-01T12:00:00", "a zone"), ("01/05/2026", "neither"), ("1777636800000", "milliseconds"), ("nan", "range")],
)
def test_an_unclear_time_is_not_guessed_at(text, cause):
    with pytest.raises(SettingError, match=cause):
        parse_time(text)


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 10**13))
def test_a_time_that_was_shown_reads_back_the_same(milliseconds):
    assert round(parse_time(format_time(milliseconds / 1000)) * 1000) == milliseconds
