from hypothesis import given, settings
from hypothesis import strategies as st

from hebbtrack.hub import Hub
from hebbtrack.schemas import stream
from hebbtrack.schemas.frames import frame_json
from hebbtrack.store.log import Selection
from hebbtrack_workers.results import Box, Frame, Track, TrackState, Velocity, World

NUMBER = st.floats(-2, 2) | st.floats() | st.integers(-2, 2)
TRACK = st.builds(
    Track,
    st.text(),
    st.text(),
    st.sampled_from(TrackState),
    st.builds(Box, NUMBER, NUMBER, NUMBER, NUMBER),
    st.builds(Velocity, NUMBER, NUMBER),
    NUMBER,
    st.none() | st.builds(World, NUMBER, NUMBER, NUMBER),
    st.lists(st.text(), max_size=2).map(tuple),
)


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(st.text(), st.floats(0, 1e10), st.none() | st.integers(-(2**63), 2**63), st.lists(TRACK, max_size=3))
def test_a_frames_json_is_that_of_its_schema(camera, time, pts, tracks):
    frame = Frame(camera, time, 7, pts, 640, 360, tuple(tracks), (), ())
    assert frame_json(frame, tracks) == stream.Frame.model_validate(frame).model_dump_json()


def test_hosts_hear_whose_frames_are_wanted_whenever_that_changes():
    hub, heard = Hub("log", 0), []
    with hub.subscribe(Selection({"hall"}), None), hub.audience.telling(heard.append):
        with hub.subscribe(Selection(types={"track.started"}), None), hub.subscribe(Selection({"hall"}), None):
            pass
        with hub.subscribe(Selection({"yard"}, {"frame"}), None), hub.subscribe(Selection(), None):
            pass
    assert heard == [{"hall"}, {"hall", "yard"}, None, {"hall", "yard"}, {"hall"}]
