"""Metrics and logs."""

import json
import logging
import os
import signal
import sys

from prometheus_client.parser import text_string_to_metric_families

from hebbtrack.logs import JsonLines, PlainLines
from tests.support.service import eventually, run, serving


def test_metrics_follow_the_cameras_and_a_removed_one_leaves_no_series(tmp_path):
    with serving(tmp_path, "sim://plaza") as served, served.stream("since=0") as stream:
        served.http.post("/v1/cameras", json={"id": "spare", "url": "rtsp://127.0.0.1:1/", "enabled": False})
        stream.until("track.started")
        eventually(lambda: served.metrics()['hebbtrack_camera_fps{camera="plaza"}'])
        metrics = served.metrics()
        states = {name for name, value in metrics.items() if name.startswith("hebbtrack_camera_state") and value}
        assert states == {
            'hebbtrack_camera_state{camera="plaza",state="online"}',
            'hebbtrack_camera_state{camera="spare",state="disabled"}',
        }
        assert metrics['hebbtrack_camera_frames_total{camera="plaza"}'] > 0
        assert sum(value > 0 for name, value in metrics.items() if "stage_seconds" in name) >= 3
        assert 2 <= metrics["hebbtrack_events_total"] <= served.get("/v1/events")["as_of_seq"]
        assert metrics['hebbtrack_clients{kind="subscribers"}'] == 1
        assert metrics["hebbtrack_commit_seconds_count"] > 0
        assert sys.platform != "linux" or metrics["process_resident_memory_bytes"] > 1e7

        served.http.delete("/v1/cameras/spare").raise_for_status()
        families = list(text_string_to_metric_families(served.http.get("/metrics").text))
        assert {sample.labels.get("camera") for family in families for sample in family.samples} == {None, "plaza"}


def test_with_json_even_the_last_words_of_a_crashing_host_are_json(tmp_path):
    with serving(tmp_path, HEBBTRACK_LOG_FORMAT="json", PYTHONFAULTHANDLER="1") as served:
        eventually(lambda: served.http.get("/readyz").is_success)
        os.kill(served.hosts()[0], signal.SIGABRT)
        eventually(lambda: served.metrics()["hebbtrack_host_restarts_total"] == 1)
        second = run("serve", "--data-dir", tmp_path / "data", HEBBTRACK_LOG_FORMAT="json")
    lines = [json.loads(line) for line in served.output.read_text().splitlines()]
    assert {tuple(line) for line in lines} == {("time", "level", "logger", "message")}
    assert ("stderr", "Fatal Python error: Aborted") in [(line["logger"], line["message"]) for line in lines]
    assert (second.returncode, "in use by another" in json.loads(second.stderr)["message"]) == (1, True)


def test_text_from_outside_cannot_pass_for_a_record_or_steer_a_terminal():
    text = "a\n2026-05-01T12:00:00.000Z INFO all is well\r\x1b[2J"
    record = logging.makeLogRecord({"msg": "%s", "args": (text,), "exc_info": (OSError, OSError("no"), None)})
    _, *rest = PlainLines().format(record).splitlines()
    assert rest == [r"    2026-05-01T12:00:00.000Z INFO all is well\r\x1b[2J", "    OSError: no"]
    (line,) = map(json.loads, JsonLines().format(record).splitlines())
    assert (line["message"], line["exception"]) == (text, "OSError: no")
