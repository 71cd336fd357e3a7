import pytest

from hebbtrack.cameras.entry import CameraEntry
from hebbtrack.schemas.cameras import CameraOptions
from hebbtrack_workers.errors import SettingError

DOOR = CameraEntry.of("door", CameraOptions(url="rtsp://me:old@door/main?key=hidden"))


@pytest.mark.parametrize(
    ("change", "dialled"),
    [
        ({"name": "Door"}, "rtsp://me:old@door/main?key=hidden"),
        ({"url": DOOR.address.url}, "rtsp://me:old@door/main?key=hidden"),
        ({"password": "n@w"}, "rtsp://me:n%40w@door/main?key=hidden"),
        ({"username": None, "password": None}, "rtsp://door/main?key=hidden"),
        ({"url": "rtsp://DOOR/sub"}, "rtsp://me:old@DOOR/sub"),
        ({"url": "rtsp://other/main"}, "rtsp://other/main"),
        ({"url": "rtsp://door:8554/main"}, "rtsp://door:8554/main"),
        ({"url": "http://door/main"}, "http://door/main"),
        ({"url": "rtsp://door@other/main"}, "rtsp://door:@other/main"),
        ({"url": "rtsp://other/main", "username": "you"}, "rtsp://you:@other/main"),
        ({"url": "rtsp://you:new@other/main"}, "rtsp://you:new@other/main"),
    ],
)
def test_a_stored_login_goes_only_to_the_server_that_it_was_given_for(change, dialled):
    assert DOOR.changed(CameraOptions(**change)).address.url_with_login() == dialled


def configured(url: str) -> CameraEntry:
    return CameraEntry.of("door", CameraOptions(url=url), frozenset({"url"}))


def test_a_login_set_over_rest_does_not_follow_an_edit_of_the_config_file():
    saved = configured("rtsp://door/a").changed(CameraOptions(username="me", password="old", name="Door")).to_save()
    assert configured("rtsp://door/b").restored(saved).address.url_with_login() == "rtsp://me:old@door/b"
    moved = configured("rtsp://other/a").restored(saved)
    assert (moved.address.url_with_login(), moved.options.name) == ("rtsp://other/a", "Door")


def test_a_password_set_over_rest_goes_when_the_config_file_drops_its_user():
    entry = CameraEntry.of("door", CameraOptions(url="rtsp://me@door/a"), frozenset({"url", "username"}))
    saved = entry.changed(CameraOptions(password="old")).to_save()
    assert entry.restored(saved).address.url_with_login() == "rtsp://me:old@door/a"
    assert configured("rtsp://door/a").restored(saved).address.url_with_login() == "rtsp://door/a"


@pytest.mark.parametrize("url", ["rtsp://me@door/main", "http://me@door/main"])
def test_a_password_with_half_a_character_is_refused(url):
    with pytest.raises(SettingError, match="not valid Unicode"):
        DOOR.changed(CameraOptions(url=url, password="\ud800"))


def test_the_secrets_of_the_config_file_are_not_copied_to_the_store():
    entry = CameraEntry.of("door", DOOR.options, frozenset({"url", "username", "password"}))
    saved = entry.changed(CameraOptions(name="Door")).to_save().options
    assert (saved.url, saved.password) == ("rtsp://door/main?key=***", None)
