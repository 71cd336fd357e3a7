"""Both outlets of a real `hebbtrack serve`."""

import json
import subprocess
import sys

from tests.support.receiver import OK, SECRET, status
from tests.support.service import eventually, serving

SITE = """
mqtt:
  url: mqtt://tracker:CANARY-1@127.0.0.1:{port}
webhooks:
  - name: till
    url: {url}/CANARY-2?key=CANARY-3
    secret_env: TILL_SECRET
cameras:
  - id: plaza
    url: sim://plaza
    lines: [{{name: middle, from: [0.5, 0], to: [0.5, 1]}}]
    zones: [{{name: all, polygon: [[0, 0], [1, 0], [1, 1], [0, 1]]}}]
"""


def test_nothing_is_lost_through_an_outage_and_a_kill_and_no_secret_is_shown(tmp_path, broker, receiver):
    (tmp_path / "site.yaml").write_text(SITE.format(port=broker.port, url=receiver.url))
    options = {"TILL_SECRET": SECRET, "HEBBTRACK_LOG_LEVEL": "debug"}
    receiver.answer = lambda post: f"no such page: {post.target}\r\n\r\n".encode()

    with serving(tmp_path, "--config", tmp_path / "site.yaml", **options) as served:
        eventually(lambda: served.metrics()['hebbtrack_outlet_lag_events{outlet="mqtt"}'] >= 3)
        eventually(lambda: served.metrics()['hebbtrack_outlet_failures_total{outlet="till"}'] >= 2)
        receiver.answer = lambda _: status(503)
        assert served.metrics()['hebbtrack_outlet_failing{outlet="mqtt"}'] == 1
        shown = served.http.get("/metrics").text
        served.process.kill()
    shown += served.output.read_text()
    assert (shown.count("outlet till fails"), shown.count("outlet mqtt fails")) == (1, 1)

    broker.start()
    receiver.answer = lambda _: OK
    with broker.listening() as listener:
        with serving(tmp_path, "--config", tmp_path / "site.yaml", **options) as served:
            listener.until("hebbtrack/cameras/plaza/state", "online")
            for topic in ("targets", "zones/all"):
                eventually(lambda topic=topic: int(listener.board[f"hebbtrack/cameras/plaza/{topic}"]) > 0)
            eventually(lambda: served.metrics()['hebbtrack_outlet_sent_events_total{outlet="till"}'])
            assert served.stop() == 0
        shown += served.output.read_text()
        listener.until("hebbtrack/status", "offline")
        assert listener.events == receiver.accepted
        assert receiver.seqs == list(range(1, len(receiver.seqs) + 1))
        assert (receiver.accepted[-1]["type"], receiver.accepted[-1]["reason"]) == ("camera.offline", "shutdown")
        assert listener.board["hebbtrack/cameras/plaza/zones/all"] == "0"
        assert not any(
            event["identity"] in json.dumps(listener.board) for event in listener.events if "identity" in event
        )

        with serving(tmp_path, HEBBTRACK_MQTT_URL=broker.url) as served:
            listener.until("hebbtrack/status", "online")
            served.process.kill()
            listener.until("hebbtrack/status", "offline")  # the will
        assert listener.events == receiver.accepted, "a clean stop repeats nothing"
    assert not any(secret in shown for secret in ("CANARY", SECRET.removeprefix("whsec_")))


def test_the_server_does_not_import_mqtt_unasked():
    code = "import sys, hebbtrack.server; print([name for name in sys.modules if 'mqtt' in name])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
