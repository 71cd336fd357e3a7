import sys

import pytest

from hebbtrack.config import load_settings
from hebbtrack.outlets.running import configured_outlets
from hebbtrack_workers.errors import SettingError
from tests.support.receiver import SECRET

BOTH = f"""
mqtt:
  url: mqtt://127.0.0.1
  password: from-the-file
webhooks:
  - name: till
    url: http://127.0.0.1/till
    secret_file: /nowhere
  - url: http://127.0.0.1/other
    secret: {SECRET}
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    def load(text="", flags=None, **variables):
        for key, value in variables.items():
            monkeypatch.setenv(f"HEBBTRACK_{key}", value)
        (tmp_path / "site.yaml").write_text(text)
        return load_settings(tmp_path / "site.yaml", **flags or {})

    return load


def test_variables_alone_make_both_outlets(load):
    settings = load(
        MQTT_URL="mqtts://127.0.0.1",
        MQTT_HOME_ASSISTANT="no",
        WEBHOOK_URL="http://127.0.0.1/",
        WEBHOOK_SECRET=SECRET,
        WEBHOOK_TYPES="line.crossed, Event.Retracted",
    )
    assert [outlet.name for outlet in configured_outlets(settings)] == ["mqtt", "webhook"]
    assert (settings.mqtt.home_assistant, settings.webhooks[0].types) == (False, ("line.crossed", "event.retracted"))


def test_variables_override_the_broker_and_the_webhook_of_their_name(load, tmp_path):
    (tmp_path / "password").write_text("from-another\n")
    settings = load(BOTH, MQTT_PASSWORD_FILE=str(tmp_path / "password"), WEBHOOK_NAME="till", WEBHOOK_SECRET=SECRET)
    assert settings.mqtt.read_password() == "from-another"
    assert [outlet.name for outlet in configured_outlets(settings)] == ["mqtt", "till", "webhook"]
    assert not any(secret in repr(settings) for secret in (SECRET, "/till"))


def test_the_demos_cameras_reach_no_outlet(load):
    settings = load(BOTH, {"cameras": [{"url": "sim://plaza"}]}, MQTT_URL="mqtt://127.0.0.1")
    assert configured_outlets(settings) == []


@pytest.mark.parametrize(
    ("text", "variables", "complaint"),
    [
        ("mqtt: {url: CANARY}", {}, "mqtt.url must start with mqtt://HOST or mqtts://HOST"),
        ("mqtt: {url: 'mqtt://me:CANARY/x@host'}", {}, "percent-encoded"),
        ("mqtt: {url: 'mqtt://host/CANARY'}", {}, "must end with the host or port"),
        ("mqtt: {url: 'mqtt://host', topic: 'a/#'}", {}, "mqtt.topic must be a topic"),
        ("mqtt: {url: 'mqtt://host', time_zone: Mars}", {}, "mqtt.time_zone must be a time zone"),
        ("mqtt: {url: 'mqtt://host', tls_ca: ca.pem}", {}, "its url must start with mqtts://"),
        ("mqtt: {url: 'mqtts://host', tls_ca: /nowhere}", {}, "outlet mqtt: tls_ca: /nowhere is not"),
        ("mqtt: {url: 'mqtt://host', pasword: CANARY}", {}, "did you mean 'password'"),
        ("mqtt: {url: 'mqtt://host', password_env: CANARY}", {}, "outlet mqtt: the variable that password_env"),
        ("mqtt: CANARY", {"MQTT_TOPIC": "a"}, "mqtt must be a group"),
        ("", {"MQTT_PASSWORD": "CANARY"}, "HEBBTRACK_MQTT_URL is required"),
        ("", {"WEBHOOK_URL": "http://host/CANARY"}, r"HEBBTRACK_WEBHOOK_\* needs a secret"),
        (BOTH, {"WEBHOOK_TYPES": "line.cross"}, "HEBBTRACK_WEBHOOK_TYPES .* did you mean 'line.crossed'"),
        ("webhooks: [{url: 'ftp://CANARY', secret: CANARY}]", {}, r"webhooks\[0\].url must start with https://"),
        ("webhooks: [{url: 'http://host', secret: CANARY}]", {}, "outlet webhook: the secret must be at least 24"),
        ("webhooks: [{url: 'http://host', secret: CANARY, name: mqtt}]", {}, "a name of their own"),
        (BOTH.replace("till\n", "webhook\n"), {}, "a name of their own"),
    ],
)
def test_a_fault_is_named_and_no_secret_is(load, text, variables, complaint):
    with pytest.raises(SettingError, match=complaint) as raised:
        configured_outlets(load(text, **variables))
    assert "CANARY" not in str(raised.value)


def test_without_the_extra_only_mqtt_is_refused(load, monkeypatch):
    monkeypatch.setitem(sys.modules, "aiomqtt", None)
    assert configured_outlets(load(WEBHOOK_URL="http://127.0.0.1/", WEBHOOK_SECRET=SECRET))
    with pytest.raises(SettingError, match=r"pip install '\.\[mqtt\]'"):
        configured_outlets(load(MQTT_URL="mqtt://127.0.0.1"))
