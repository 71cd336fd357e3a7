"""SIGKILL at random moments, while cameras are tracked and a client follows the stream."""

import random
import re
import subprocess
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from enum import Flag, auto
from itertools import count, cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import httpx
import psutil

from benchmarks.service.witness import Verdict, Witness
from benchmarks.table import Table
from hebbtrack.folder import DataFolder
from hebbtrack.store.database import Database
from tests.support.service import HEBBTRACK, PATIENCE_S, TOKEN, environment, eventually

KILLS = 100
CAMERAS = 4
# A kill falls within this long of the first track: time for a few pieces of its path, and for more people to come.
TRACKING_S = 4.0
# The very first start may take far longer, as it compiles the kernels.
LONGEST_START_S = 10.0
# A host that is still loading its libraries notices only afterwards that the service is gone.
ORPHANED_AFTER_S = 30.0


class Blow(Flag):
    SERVICE = auto()
    ONE_HOST = auto()
    ALL_HOSTS = auto()
    STARTING = auto()


# In the order of dealing: each blow to something that is starting follows the death of the service.
BLOWS = {
    Blow.ONE_HOST: "one host",
    Blow.SERVICE: "the service",
    Blow.SERVICE | Blow.STARTING: "the service as it starts",
    Blow.SERVICE | Blow.ALL_HOSTS: "all at once",
    Blow.ONE_HOST | Blow.STARTING: "a host as it starts",
    Blow.ALL_HOSTS: "every host",
}
ROUND = (*BLOWS, Blow.SERVICE, Blow.SERVICE)


class Outcome(NamedTuple):
    blows: Counter[Blow]
    verdict: Verdict
    orphans: int
    """Killed services that left any process behind."""
    tracebacks: int
    sound: bool
    """By SQLite's own check of the file."""


class _Life:
    """One run of `hebbtrack serve`. Its hosts inherit its output, which thus ends only when the last of them has."""

    def __init__(self, folder: Path, cameras: int) -> None:
        sources = [f"sim://plaza?seed={seed}" for seed in range(cameras)]
        command = [HEBBTRACK, "serve", "--data-dir", str(folder), "--port", "0", *sources]
        self.process = subprocess.Popen(
            command, env=environment(HEBBTRACK_TOKEN=TOKEN), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        self.output = ""
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        threading.Thread(target=self._keep_writing, daemon=True).start()

    def url(self) -> str | None:
        """Only while it lives, as its port may then be another's."""
        link = re.search(r"Open (\S+) ", self.output)
        return link[1] if link and self.process.poll() is None else None

    def hosts(self) -> list[psutil.Process]:
        assert self.process.poll() is None, f"the service ended by itself:\n{self.output}"
        return psutil.Process(self.process.pid).children()

    def strike(self, blow: Blow, dice: random.Random) -> None:
        hosts = eventually(self.hosts) if blow & (Blow.ONE_HOST | Blow.ALL_HOSTS) else []
        for host in [dice.choice(hosts)] if Blow.ONE_HOST in blow else hosts:
            with suppress(psutil.NoSuchProcess):
                host.kill()
        if Blow.SERVICE in blow:
            self.process.kill()
            self.process.wait()

    def left_orphans(self) -> bool:
        self._reader.join(ORPHANED_AFTER_S)
        return self._reader.is_alive()

    def _keep_writing(self) -> None:
        """Renames a camera without pause, so that a kill is likely to fall in the middle of a commit."""
        eventually(lambda: self.url() or self.process.poll() is not None)
        headers = {"Authorization": f"Bearer {TOKEN}"}
        if url := self.url():
            with suppress(httpx.HTTPError), httpx.Client(base_url=url, headers=headers, trust_env=False) as http:
                camera = http.get("/v1/cameras", timeout=PATIENCE_S).raise_for_status().json()["items"][0]["id"]
                for n in count():
                    http.patch(f"/v1/cameras/{camera}", json={"name": str(n)}, timeout=PATIENCE_S)

    def _read(self) -> None:
        assert self.process.stdout
        with self.process.stdout as lines:
            for line in lines:
                self.output += line


def kills_tables(kills: int = KILLS, seed: int = 0) -> Iterator[Table]:
    blows, verdict, orphans, tracebacks, sound = kill_repeatedly(kills, CAMERAS, seed)
    rows: list[tuple[str, int | str]] = [
        ("Events in the log", verdict.events),
        ("Lost, or not the same as the client's", verdict.lost),
        ("Repeated", verdict.repeated),
        ("Gaps in the log", verdict.gaps),
        ("Tracks ended as `interrupted`", verdict.interrupted),
        ("Tracks left open", verdict.left_open),
        ("Most missing from the end of a path, s", f"{verdict.most_missing_s:.2f}"),
        ("Kills that left an orphan", orphans),
        ("Tracebacks", tracebacks),
        ("SQLite's integrity check", "ok" if sound else "failed"),
    ]
    struck = "; ".join(f"{BLOWS[blow]}, {times}" for blow, times in blows.items())
    note = f"{CAMERAS} simulated cameras, constant writes over REST, and a client that resumes. Killed: {struck}."
    yield Table(f"{kills} times SIGKILL", ("Measure", "Result"), rows, note)


def kill_repeatedly(kills: int, cameras: int, seed: int) -> Outcome:
    blows = list(islice(cycle(ROUND), kills))
    with TemporaryDirectory() as name:
        lives = [_Life(Path(name), cameras)]
        witness = Witness(lambda: lives[-1].url())
        try:
            _strike_all(blows, lives, witness, lambda: _Life(Path(name), cameras), random.Random(seed))
        finally:
            lives[-1].process.terminate()
            lives[-1].process.wait(PATIENCE_S)
            witness.leave()
        orphans = sum(life.left_orphans() for life in lives)
        with closing(Database(DataFolder(Path(name)).database)) as database, database.transaction() as connection:
            verdict = witness.verdict(connection)
            sound = connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"
    return Outcome(Counter(blows), verdict, orphans, sum(life.output.count("Traceback") for life in lives), sound)


def _strike_all(
    blows: list[Blow], lives: list[_Life], witness: Witness, start: Callable[[], _Life], dice: random.Random
) -> None:
    def wait_for_tracking() -> None:
        """Until the client is shown a track in a frame from after this call."""
        now_s = time.time()
        eventually(lambda: lives[-1].hosts() and witness.tracking_at > now_s)

    began_s = time.monotonic()
    eventually(lambda: lives[-1].hosts() and witness.online)
    start_up_s = min(time.monotonic() - began_s, LONGEST_START_S)
    for blow in blows:
        if Blow.STARTING in blow:
            time.sleep(dice.uniform(0, start_up_s))
        else:
            wait_for_tracking()
            time.sleep(dice.uniform(0, TRACKING_S))
        lives[-1].strike(blow, dice)
        if Blow.SERVICE in blow:
            lives.append(start())
    wait_for_tracking()
