"""Against a real Mosquitto."""

import asyncio
import gc
import json
import re
import signal
import subprocess

import pytest
import trustme

from hebbtrack.outlets.mqtt import publisher
from hebbtrack.outlets.mqtt.link import IN_FLIGHT
from hebbtrack.schemas.cameras import CameraOptions, NewCamera
from tests.support.ports import free_port, wait_for_port
from tests.support.programs import require_program
from tests.support.records import logged
from tests.support.site import site, until, visits

ODD_NAME = "a/+/# {{ 1 }} ü\"'"
DOOR = {"name": "door", "from": [0.5, 0], "to": [0.5, 1], "directions": {"in": "entering"}}
SQUARE = [[0, 0], [1, 0], [1, 1], [0, 1]]
HALL = {"id": "hall", "url": "rtsp://127.0.0.1:1/", "enabled": False}


@pytest.fixture(autouse=True)
def _quick_refresh(monkeypatch):
    monkeypatch.setattr(publisher, "REFRESH_S", 0.02)


def sensors(board):
    configs = [json.loads(text) for topic, text in board.items() if topic.endswith("/config")]
    return {config["name"]: config for config in configs}


def online(listener):
    return until(lambda: listener.board.get("hebbtrack/status") == "online")


def test_events_come_in_order_on_their_topics_and_none_is_retained(tmp_path, broker):
    async def run():
        async with site(tmp_path, mqtt={"url": broker.url, "topic": "shop/1/"}) as here:
            await here.log(visits(range(600)))
            await until(lambda: len(listener.events) == 1200)
            return [event | {"log_id": here.service.hub.log_id} for event in logged(here.service.database)]

    broker.start()
    with broker.listening("shop/1/events/hall/+") as listener:
        assert asyncio.run(run()) == listener.events
    assert [topic.rpartition("/")[2] for topic, _ in listener.heard] == ["track.started", "track.ended"] * 600
    assert broker.retained() == {"shop/1/status": "offline"}


def test_a_broker_that_is_killed_in_mid_stream_gets_all_that_it_had_not_acknowledged(tmp_path, broker):
    async def run():
        async with site(tmp_path, mqtt={"url": broker.url, "timeout_s": 300}, cameras=[HALL]) as here:
            (follower,) = here.followers
            with broker.listening(session="till") as before:
                await here.log(visits(range(300)))
                await until(lambda: len(before.events) == 600 and not follower.lag)
                broker.process.send_signal(signal.SIGSTOP)
                await here.log(visits(range(300, 700)))
                await asyncio.sleep(0.1)  # for some to be in its socket; the outcome is the same if none is
                broker.kill()
                await until(lambda: follower.health.failing)
            assert follower.lag == 800
            broker.start()
            with broker.listening(session="till") as after:
                await until(lambda: len(after.events) == 800)
            assert [event["seq"] for event in before.events + after.events] == list(range(1, 1401))
            assert broker.retained() == before.board, "the broker had forgotten these"

    broker.start()
    with broker.listening(session="till"):
        pass
    broker.stop()  # which saves that session
    broker.start()
    asyncio.run(run())


def test_of_someone_erased_nothing_follows_what_was_already_in_the_socket(tmp_path, broker):
    async def run():
        async with site(tmp_path, mqtt={"url": broker.url, "timeout_s": 300}) as here:
            await online(listener)
            broker.process.send_signal(signal.SIGSTOP)
            await here.log(visits(range(IN_FLIGHT)))
            await until(lambda: here.followers[0]._limit == 2 * IN_FLIGHT)
            await here.service.erase(f"who-t{IN_FLIGHT - 1}")
            broker.process.send_signal(signal.SIGCONT)
            await until(lambda: "identity.deleted" in str(listener.heard))

    broker.start()
    with broker.listening() as listener:
        asyncio.run(run())
    assert {event["seq"] for event in listener.events} == set(range(1, 2 * IN_FLIGHT + 2))
    assert f"t{IN_FLIGHT - 1}" not in {event.get("track") for event in listener.events}
    assert [topic for topic, _ in listener.heard].count("hebbtrack/events/_/redacted") == 2


def test_sensors_come_and_go_with_their_lines_zones_and_cameras_and_names_stay_text(tmp_path, broker):
    async def run():
        async with site(tmp_path, mqtt={"url": broker.url}) as here:
            cameras, zones = here.service.cameras, [{"name": ODD_NAME, "polygon": SQUARE}]
            await cameras.add(NewCamera(**HALL, name=ODD_NAME, lines=[DOOR, DOOR | {"name": ODD_NAME}], zones=zones))
            await until(lambda: len(sensors(listener.board)) == 7)
            found = sensors(listener.board)
            assert {config["state_topic"] for config in found.values()} <= listener.board.keys()
            assert listener.board[found["State"]["state_topic"]] == "disabled"
            assert found[f"{ODD_NAME} occupancy"]["state_topic"] == (
                "hebbtrack/cameras/hall/zones/a%2F%2B%2F%23%20%7B%7B%201%20%7D%7D%20%C3%BC%22%27"
            )
            for config in found.values():
                assert re.fullmatch(r"\w+", config["unique_id"], re.ASCII)
                assert config["device"]["name"] == ODD_NAME
                assert "{{ 1 }}" not in str(config | {"name": "", "device": ""})
            assert found["door entering today"]["state_class"] == found["door out today"]["state_class"] == "total"

            await cameras.change("hall", CameraOptions(lines=[DOOR | {"to": [0.6, 1]}], zones=None))
            await until(lambda: "%" not in "".join(listener.board))
            kept = ("State", "Targets in view", "door entering today", "door out today")
            assert sensors(listener.board) == {name: found[name] for name in kept}
            await cameras.remove("hall")
            await until(lambda: len(listener.board) == 1)

    broker.start()
    with broker.listening() as listener:
        asyncio.run(run())
    assert broker.retained() == {"hebbtrack/status": "offline"}


def test_what_left_the_config_between_two_runs_is_cleared(tmp_path, broker):
    async def run(camera, **mqtt):
        async with site(tmp_path, mqtt={"url": broker.url, **mqtt}, cameras=[camera]):
            await until(lambda: "online" in broker.retained().values())
        return broker.retained()

    broker.start()
    assert len(sensors(asyncio.run(run(HALL | {"lines": [DOOR]})))) == 4
    assert asyncio.run(run(HALL, topic="shop", home_assistant=False)) == {
        "shop/status": "offline",
        "shop/cameras/hall/state": "disabled",
        "shop/cameras/hall/targets": "0",
    }


def test_all_is_said_again_when_home_assistant_starts(tmp_path, broker):
    async def run():
        async with site(tmp_path, mqtt={"url": broker.url}, cameras=[HALL]):
            await online(listener)
            first = listener.heard.copy()
            listener.client.publish("homeassistant/status", "online")
            await until(lambda: len(listener.heard) > 2 * len(first))
            assert listener.heard == [*first, ("homeassistant/status", "online"), *first]

    broker.start()
    with broker.listening() as listener:
        asyncio.run(run())


@pytest.fixture
def guarded(tmp_path, broker):
    """The settings for a port that wants TLS, a client's certificate and a login, and that has an access list."""
    authority, port = trustme.CA(), free_port()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    for name in ("127.0.0.1", "client"):
        authority.issue_cert(name).private_key_and_cert_chain_pem.write_to_path(tmp_path / f"{name}.pem")
    for user in ("tracker", "mute"):
        (tmp_path / "users").touch(0o600)
        subprocess.run([require_program("mosquitto_passwd"), "-b", tmp_path / "users", user, "p@ss CANARY"], check=True)
    (tmp_path / "acl").write_text("user tracker\ntopic #\nuser mute\ntopic hebbtrack/status\n")
    (tmp_path / "password").write_text("p@ss CANARY\n")
    files = {"cafile": "ca.pem", "certfile": "127.0.0.1.pem", "keyfile": "127.0.0.1.pem"}
    files |= {"password_file": "users", "acl_file": "acl"}
    lines = (f"{key} {tmp_path / name}" for key, name in files.items())
    broker.start(f"listener {port} 127.0.0.1", "require_certificate true", *lines)
    wait_for_port(port)
    return {
        "url": f"mqtts://127.0.0.1:{port}",
        "username": "tracker",
        "password_file": tmp_path / "password",
        "tls_ca": tmp_path / "ca.pem",
        "tls_certificate": tmp_path / "client.pem",
    }


def test_tls_and_a_login(tmp_path, broker, guarded):
    async def run():
        async with site(tmp_path, mqtt=guarded) as here:
            await here.log(visits([1]))
            await until(lambda: len(listener.events) == 2)
            assert here.followers[0].health.failures == 0

    with broker.listening() as listener:
        asyncio.run(run())


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"username": "mute"}, "the broker refuses hebbtrack/events/hall/track.started: Not authorized"),
        ({"username": "nobody"}, "the broker refuses the connection: Not authorized"),
        ({"tls_ca": None}, "certificate verify failed"),
    ],
)
@pytest.mark.filterwarnings("ignore:unclosed <ssl.SSLSocket")  # paho leaves that of a failed handshake to the collector
def test_a_refusal_is_named_and_loses_nothing(tmp_path, guarded, caplog, change, complaint):
    async def run():
        async with site(tmp_path, mqtt=guarded | change) as here:
            await here.log(visits([1]))
            await until(lambda: here.followers[0].health.failures > 2)
            assert here.followers[0].lag == 2

    asyncio.run(run())
    gc.collect()
    (line,) = caplog.messages
    assert (complaint in line, "CANARY" in line) == (True, False), line
