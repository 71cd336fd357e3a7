"""The memory that each further camera takes, in the service and its host together."""

import time
from pathlib import Path

from benchmarks.service.flatness import own_bytes
from benchmarks.speed import videos
from benchmarks.speed.run import Finding, Results, Run
from benchmarks.speed.sites import Site, one_core_site
from benchmarks.table import Table
from hebbtrack_workers.classifiers import CLASSIFIERS, DEFAULT_CLASSIFIER

TARGET_MB = 25
# By then a camera has sent the service its memory of the scene.
RUNNING_S = 30.0
# Half as many again as a camera remembers, as some tracks are too brief for that and some are of the same person.
ENDED_TRACKS = 1.5 * CLASSIFIERS[DEFAULT_CLASSIFIER].max_visits


def memory_results(run: Run) -> Results:
    cases = {
        videos.busy_name(run): (videos.busy(run), 10, 0),
        "identities full": (videos.crowd(run, videos.MANY_PEOPLE), 4, round(ENDED_TRACKS * run.length)),
    }
    rows, findings = [], []
    for name, (video, further, ended) in cases.items():
        one_mb, all_mb = _megabytes(video, further, ended, RUNNING_S * run.length)
        rows.append((name, further, one_mb, all_mb, (all_mb - one_mb) / further))
        findings.append(Finding(f"Memory for each further camera: {name}", rows[-1][-1], TARGET_MB, "MB"))
    note = (
        "Anonymous memory of the service and its one host, with RTSP cameras at 768x576: first with one camera, and"
        f" again when the further ones have run for {RUNNING_S * run.length:g} s. To fill their memory of identities,"
        f" they watch {videos.MANY_PEOPLE} simulated people until each has ended {ended} tracks."
    )
    yield Table("Memory", ("Case", "Further cameras", "MB with one", "MB with all", "MB for each"), rows, note)
    yield from findings


def _megabytes(video: Path, further: int, ended: int, seconds: float) -> tuple[float, float]:
    """What the first camera grows by in the meantime is charged to the others, so the figure errs upwards."""
    with one_core_site(video) as site:
        site.set_cameras(1)
        time.sleep(seconds)
        one_mb = _own_mb(site)
        site.set_cameras(1 + further)
        time.sleep(seconds)
        with site.served.stream(f"since=0&type=track.ended&camera=camera-{further}") as stream:
            for _ in range(ended):
                stream.until("track.ended")
        return one_mb, _own_mb(site)


def _own_mb(site: Site) -> float:
    return sum(map(own_bytes, site.processes())) / 1e6
