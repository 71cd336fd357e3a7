import pickle
import re
import subprocess
import sys
from urllib.parse import quote, unquote, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hebbtrack_workers.errors import SettingError
from hebbtrack_workers.sources.address import Address, Simulation, parse_address

SEEDED = settings(derandomize=True, deadline=None)


def shown(address: Address) -> str:
    return f"{address} {address!r} {address.url} {address.camera_id}"


@SEEDED
@given(st.text("ab1@#/%:?+ &=é", min_size=1, max_size=15))
def test_a_password_is_encoded_once_whichever_way_it_is_given(password):
    apart = parse_address("rtsp://cam.test/main", "admin", password)
    inside = parse_address(f"rtsp://admin:{quote(password, safe='')}@cam.test/main")
    assert apart == inside == pickle.loads(pickle.dumps(inside))
    assert unquote(urlsplit(apart.url_with_login()).password) == password
    assert apart.url == "rtsp://cam.test/main"


@SEEDED
@given(st.text("x1@#/%:?+ &=[]", max_size=6), st.sampled_from(["rtsp://", "http://", "rtsp:/", "rstp://", ""]))
def test_a_password_pasted_raw_into_a_url_is_never_shown(punctuation, scheme):
    try:
        text = shown(parse_address(f"{scheme}admin:canary{punctuation}canary@cam.test/main"))
    except SettingError as error:
        text = str(error)
    assert "canary" not in text


@SEEDED
@given(st.sampled_from(["", "rtsp://", "http://", "sim://", "sim://plaza?seed="]), st.text(max_size=90))
def test_any_text_is_refused_or_gets_a_usable_id(start, rest):
    try:
        camera_id = parse_address(start + rest).camera_id
    except SettingError:
        return
    assert re.fullmatch(r"[a-z0-9][a-z0-9-]{0,63}", camera_id)


def test_fields_replace_the_login_in_the_url():
    address = parse_address("rtsp://admin:old@cam.test/", password="new")
    assert (address.username, address.password) == ("admin", "new")


def test_the_last_at_sign_ends_the_login():
    assert parse_address("rtsp://admin:p@ss@cam.test/main").password == "p@ss"
    assert parse_address("http://cam.test/video@2x").url == "http://cam.test/video@2x"


@pytest.mark.parametrize(
    ("url", "camera_id"),
    [
        ("http://cam.test/video.cgi?user=admin&pwd=canary&rate=5", "cam-test-video-cgi-rate-5"),
        ("http://cam.test/video.cgi?loginuse=admin&loginpas=canary", "cam-test-video-cgi"),
        ("http://cam.test/live?access_token=canary&x=1", "cam-test-live-x-1"),
        ("http://cam.test/live?Password=can&ary-canary", "cam-test-live"),
        (
            "rtsp://cam.test:554/user=admin_password=canary_channel=2_stream=0.sdp",
            "cam-test-554-channel-2-stream-0-sdp",
        ),
    ],
)
def test_a_secret_in_the_query_or_path_is_dialled_but_not_shown(url, camera_id):
    address = parse_address(url)
    assert address.url_with_login() == url
    assert "canary" not in shown(address)
    assert address.camera_id == camera_id


def test_ids_ignore_the_login_and_tell_sources_apart():
    assert parse_address("RTSP://a:b@cam.test:554/Main/1 ").camera_id == "cam-test-554-main-1"
    long = "rtsp://cam.test/" + "x" * 80
    texts = ["monday/hall.mp4", "tuesday/hall.mp4", long + "1", long + "2", "rtsp://cam.test/门", "rtsp://cam.test/窗"]
    assert len({parse_address(text).camera_id for text in texts}) == len(texts)


@pytest.mark.parametrize(
    ("text", "is_network", "is_live"),
    [
        ("rtsps://cam.test/main", True, True),
        ("https://[::1]:8443/video", True, True),
        ("12:30 100%.mp4", False, False),
        ("sim://plaza", False, True),
        ("sim://plaza?seconds=5", False, False),
    ],
)
def test_kinds(text, is_network, is_live):
    address = parse_address(text)
    assert (address.is_network, address.is_live) == (is_network, is_live)


def test_simulation_settings():
    assert parse_address("sim://plaza?seed=7&seconds=2.5").simulation == Simulation(7, 2.5)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" ", "empty"),
        ("rtsp://admin:pa/ss@cam.test/main", "ambiguous"),
        ("rtsp://admin:12#34@cam.test/main", "ambiguous"),
        ("rtsp://admin:100%@cam.test/main", "bare %"),
        ("rtsp://:secret@cam.test/main", "no user name"),
        (f"rtsp://admin:{'%23' * 41}@cam.test/main", "over 127 characters"),
        ("rtsp:///main", "needs a host"),
        ("rtsp://cam.test:99999/main", "port from 1 to 65535"),
        ("rtsp://cam.test/main\r\nCSeq: 9", "control character"),
        ("file:///video.mp4", "not a kind of source"),
        ("admin:secret@cam.test/main", "start its address with rtsp://"),
        ("sim://park", "sim://plaza"),
        ("sim://plaza?sed=1", "sim://plaza"),
        ("sim://plaza?seconds=nan", "above 0"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(SettingError, match=cause):
        parse_address(text)


def test_importing_it_loads_no_video_library():
    code = "import sys, hebbtrack_workers.sources.address; print({'av', 'cv2', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
