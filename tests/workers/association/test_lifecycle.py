"""A track that slips off its target onto the scenery ends, so that the background there can heal."""

import pytest

from hebbtrack_models.views import View
from hebbtrack_models.windows import NOBODY
from hebbtrack_workers.association.lifecycle import GHOST_S, HOLLOW_S, STOPPED_AFTER_S, Life
from hebbtrack_workers.messages import Moment

STEP_S, WATCH_S = 0.05, 6.0
PERSON = View(100, 100, 18, 50, True, 1.0, False, 0.0, 0.8, 1.0, NOBODY, 1.0, False, False, 50.0)


def lasts_s(standing):
    """For how long a person's track lives on once it sees only `standing`."""
    life = Life(0)
    for number in range(-40, round(WATCH_S / STEP_S)):
        view = PERSON._replace(x=100 + 2 * number) if number < 0 else standing
        life.record(Moment(number * STEP_S, STEP_S, number * STEP_S, number), view)
        if life.ending(view):
            return number * STEP_S
        life.change() if life.confirmed else life.confirm(view)
    assert life.stopped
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
    assert lasts_s(PERSON._replace(**fields)) == pytest.approx(expected_s, abs=0.25)
