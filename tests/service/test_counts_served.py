"""A real camera's stored counts, beside those that a subscriber keeps from the stream."""

import json
import os
import signal
import sys
from collections import Counter
from pathlib import Path

from tests.support.service import Served, eventually, serving
from tests.support.visits import WHOLE_FRAME

MIDDLE = {"name": "middle", "from": [0.5, 0], "to": [0.5, 1]}
LEFT = {"name": "left", "polygon": [[0.2, 0.1], [0.45, 0.1], [0.45, 1], [0.2, 1]]}
FIGURES = {"zone.entered": "entered", "zone.exited": "exited", "zone.loitering": "loitering"}


def configured(folder: Path, video: Path, **drawing) -> tuple[str, Path]:
    (folder / "config.yaml").write_text(json.dumps({"cameras": [{"id": "hall", "url": str(video), **drawing}]}))
    return "--config", folder / "config.yaml"


def subscribers_count(events: list[dict]) -> Counter:
    standing = {}
    for event in events:
        if event["type"] == "event.retracted":
            assert standing.pop(event["target"])["key"] == event["key"]
        elif "key" in event:
            standing[event["seq"]] = event
    return Counter(event.get("direction") or FIGURES[event["type"]] for event in standing.values())


def stored_count(served: Served, **filters) -> Counter:
    items, figures = served.items("/v1/counts", **filters), ("in", "out", *FIGURES.values())
    return +Counter({name: item[name] for item in items for name in figures if name in item})


def switch_off(served: Served) -> None:
    served.http.patch("/v1/cameras/hall", json={"enabled": False}).raise_for_status()
    eventually(lambda: served.items("/v1/events", type="camera.offline"))


def test_they_agree_and_a_line_drawn_in_mid_visit_counts_the_same(tmp_path, visits):
    config = configured(tmp_path, visits, zones=[LEFT])
    with serving(tmp_path, *config) as served, served.stream("since=0") as stream:
        stream.until("zone.entered")
        served.http.patch("/v1/cameras/hall", json={"lines": [MIDDLE]}).raise_for_status()
        stream.until("line.crossed")
        stream.until("track.ended")
        switch_off(served)
        stream.until("camera.offline")
        stored, heard = stored_count(served), subscribers_count(stream.events)
        assert stored_count(served, zone="left") == Counter({name: heard[name] for name in ("entered", "exited")})
        xs = [
            [point["box"]["x"] + point["box"]["width"] / 2 for point in served.items(f"/v1/tracks/{track['id']}/path")]
            for track in served.items("/v1/tracks")
        ]
        assert stored["in"] - stored["out"] == sum((x[-1] > 0.5) - (x[0] > 0.5) for x in xs if x)
        assert stored["in"] >= heard["in"]  # on a slow machine, someone may have crossed before it was drawn
    with serving(tmp_path, *config) as served:
        assert stored_count(served) == stored


def test_a_dead_hosts_tracks_leave_their_zones(tmp_path, visits):
    config = configured(tmp_path, visits, zones=[{"name": "all", "polygon": WHOLE_FRAME, "loitering_s": 2}])
    with serving(tmp_path, *config) as served, served.stream("since=0") as stream:
        stream.until("zone.loitering")
        os.kill(*served.hosts(), signal.SIGKILL)
        stream.until("camera.offline")
        heard, until = subscribers_count(stream.events), stream.events[-1]["time"]
        stored = stored_count(served, before=until)
        assert heard["entered"] == heard["exited"] > 0
        assert stored["entered"] == stored["exited"] >= heard["entered"]


def test_with_nothing_drawn_the_service_loads_no_numba(tmp_path, visits):
    report = "import atexit, sys, hebbtrack.cli as c; atexit.register(lambda: print('numba' in sys.modules)); c.main()"
    with serving(tmp_path, visits, program=(sys.executable, "-c", report)) as served:
        eventually(lambda: any(served.items("/v1/tracks", min_duration=1)))
        assert served.http.get("/v1/heatmap.png").is_success
        assert served.items("/v1/counts") == []
    assert served.output.read_text().endswith("False\n")
