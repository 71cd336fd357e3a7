"""A track that slips off its target onto the scenery ends, so that the background there can heal."""

import numpy as np
import pytest

from hebbtrack_models.views import VIEW
from hebbtrack_models.windows import NOBODY
from hebbtrack_workers.association import following, lifecycle
from hebbtrack_workers.association.lifecycle import GHOST_S, HOLLOW_S, STOPPED_AFTER_S
from hebbtrack_workers.association.roster import Roster
from hebbtrack_workers.messages import Moment
from tests.models.drawing import window

STEP_S, WATCH_S = 0.05, 6.0
PERSON = {"x": 100, "y": 100, "width": 18, "height": 50, "usual_height": 50, "upright": True, "part_of": NOBODY}
PERSON |= {"support": 1, "rim": 0.8, "substance": 1, "inside": 1}


def lasts_s(standing):
    """For how long a person's track lives on once it sees only `standing`."""
    roster, views = Roster(), np.zeros(1, VIEW)
    roster.add(window(20, 100, 18, 50))
    roster.make_room(200)
    table = roster.table
    for number in range(-40, round(WATCH_S / STEP_S)):
        for name, value in (PERSON | ({"x": 100 + 2 * number} if number < 0 else standing)).items():
            views[name] = value
        moment = Moment(number * STEP_S, STEP_S, number * STEP_S, number)
        lifecycle.record(table.lives[0], table.bodies[0], table.trails[0], table.shelves, moment, views[0])
        following.advance(table, views, np.array([0]), np.zeros(1), moment.offset_s)
        if table.lives["over"][0]:
            return moment.offset_s
    assert table.lives["stopped"][0]
    return WATCH_S


@pytest.mark.parametrize(
    ("fields", "expected_s"),
    [
        ({}, WATCH_S),
        ({"rim": 0.1}, HOLLOW_S),
        ({"rim": 0.4}, GHOST_S),
        ({"rim": 0.1, "overlap": 0.5}, WATCH_S),
        ({"width": 8, "height": 8}, STOPPED_AFTER_S),
        ({"width": 4, "height": 10, "usual_height": 10}, WATCH_S),
    ],
    ids=["person", "plain ghost", "likely ghost", "in company", "glint", "far person"],
)
def test_only_scenery_ends_a_track_that_stands_still(fields, expected_s):
    assert lasts_s(fields) == pytest.approx(expected_s, abs=0.25)
