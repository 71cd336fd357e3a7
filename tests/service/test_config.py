import os
from pathlib import Path

import pytest

from hebbtrack.cameras.configured import configured_cameras
from hebbtrack.config import Settings, load_settings
from hebbtrack_workers.errors import SettingError


@pytest.fixture(autouse=True)
def in_a_clean_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("HEBBTRACK_")]:
        monkeypatch.delenv(name)


def load(text: str, encoding: str = "utf-8", **flags: object) -> Settings:
    Path("site.yaml").write_text(text, encoding)
    return load_settings(Path("site.yaml"), **flags)


def test_flags_beat_variables_which_beat_the_file(monkeypatch):
    monkeypatch.setenv("HEBBTRACK_PORT", "2")
    monkeypatch.setenv("HEBBTRACK_HOST", "variable")
    monkeypatch.setenv("HEBBTRACK_DATA_DIR", "")  # as Compose passes one that is not set
    settings = load("port: 3\nhost: file\ndata_dir: file", port=1, host=None)
    assert (settings.port, settings.host, settings.data_dir) == (1, "variable", Path("file"))


def test_a_variable_can_name_the_file(monkeypatch):
    Path("named.yaml").write_text("port: 3")
    monkeypatch.setenv("HEBBTRACK_CONFIG", "named.yaml")
    assert load_settings(None).port == 3


@pytest.mark.parametrize("text", ["", "# nothing yet\n", "---\n", "cameras:\n"])
def test_an_empty_file_gives_the_safe_defaults(text):
    settings = load(text)
    assert (settings.host, settings.cors_origins, settings.cameras) == ("127.0.0.1", (), [])


@pytest.mark.parametrize("typed", ["0123", "1_000", "12:30", "no", "1e3", "2026-05-01", "pässwörd"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_text_is_taken_as_typed(typed, encoding):
    (camera,) = load(f"cameras:\n- password: {typed}\n  name: {typed}", encoding).cameras
    assert (camera.read_password(), camera.name) == (typed, typed)


def test_cameras_can_share_settings_through_an_anchor():
    cameras = load("cameras:\n- &first {id: a, max_fps: 5, enabled: no}\n- {<<: *first, id: b}").cameras
    assert [(camera.id, camera.max_fps, camera.enabled) for camera in cameras] == [("a", 5, False), ("b", 5, False)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("prot: 1", "site.yaml: prot is not a known key; did you mean 'port'?"),
        ("cameras:\n- {}\n- pasword: hunter2", "cameras[1].pasword is not a known key; did you mean 'password'?"),
        ("cameras: [{password:hunter2}]", "line 1: a key in braces has no value"),
        ("cameras: [{password: x,hunter2}]", "line 1: a key in braces has no value"),
        ("password:hunter2: x", "password is not a known key"),
        ("cameras:\n- max_fps: 0", "cameras[0].max_fps must be greater than or equal to 0.1"),
        ("cameras:\n- id: front door", "cameras[0].id may hold only letters"),
        ("cameras:\n  hall: {url: x}", "cameras must be a list"),
        ("cameras:\n- rtsp://me:hunter2@camera", "cameras[0] must be a group of 'key: value' settings"),
        ("cameras:\n- {password: hunter2, password_env: X}", "cameras[0] may have only one of"),
        ("classifier: hebian", "classifier must be one of hebbian"),
        ("cors_origins: [example.com]", "cors_origins[0] must be a scheme and a host"),
        ("token: hunter2 hunter2", "token must be 1 to 512 ASCII characters"),
        ("read_only_token: #hunter2", "line 1: read_only_token has no value"),
        ("tls_key: key.pem", "has tls_key but no tls_certificate"),
        ("log_format: xml", "log_format must be 'plain' or 'json'"),
        ("port: 1\nport: 2", "line 2: this key is given twice"),
        ("port: 1\npassword: *hunter2", "line 2: not valid YAML"),
        ("password: @hunter2", "line 1: not valid YAML"),
        ("password: #hunter2", "line 1: password has no value"),
        ("password: &hunter2", "line 1: password has no value"),
        ("password: !hunter2 x", "line 1: YAML tags are not supported"),
        ("cameras: &loop [*loop]", "nested too deeply"),
        ("- port", "must hold 'key: value' settings"),
    ],
)
def test_a_slip_gets_one_line_with_its_place_and_no_secret(text, message):
    with pytest.raises(SettingError) as raised:
        load(text)
    assert message in str(raised.value)
    assert "hunter2" not in str(raised.value)
    assert "\n" not in str(raised.value)


def test_a_bad_value_is_blamed_on_where_it_came_from(monkeypatch):
    monkeypatch.setenv("HEBBTRACK_PORT", "eighty")
    with pytest.raises(SettingError, match=r"^HEBBTRACK_PORT must be a valid integer"):
        load("port: 80")
    with pytest.raises(SettingError, match=r"^--port must be less than or equal to 65535"):
        load("port: 80", port=80_000)


def test_a_password_can_come_from_a_variable_or_a_file(monkeypatch):
    monkeypatch.setenv("DOOR", "from a variable")
    monkeypatch.setenv("HEBBTRACK_PASSWORD", "for the command line")
    Path("secret").write_bytes(b" from a file \r\n")
    settings = load(
        "password_file: overridden\ncameras:\n"
        "- {url: 'rtsp://me@a', password_env: DOOR}\n- {url: 'rtsp://me@b', password_file: secret}\n- url: rtsp://me@c"
    )
    passwords = [camera.address.password for camera in configured_cameras(settings, ["rtsp://me@d"])]
    assert passwords == ["from a variable", " from a file ", None, "for the command line"]


@pytest.mark.parametrize(
    ("cameras", "message"),
    [
        ("[{id: a}]", r"cameras\[0\]: url is required"),
        ("[{url: 'rtsp://a', password_env: UNSET}]", r"cameras\[0\]: the variable that password_env names is not set"),
        ("[{url: 'rtsp://a', password_file: gone}]", "cannot read the password file gone: No such file"),
        ("[{url: gone.mp4}]", r"gone\.mp4: no such file"),
        ("[{id: a, url: 'rtsp://a'}, {id: a, url: 'rtsp://b'}]", "2 cameras have the id a"),
    ],
)
def test_serving_refuses_cameras_that_cannot_work(cameras, message):
    with pytest.raises(SettingError, match=message):
        configured_cameras(load(f"cameras: {cameras}"), [])


def test_a_classifier_may_be_named_in_any_case():
    assert load_settings(None, classifier="HTM-Soft").classifier == "htm-soft"
