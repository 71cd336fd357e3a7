"""What the examples talk about, made real: a service with a camera called `door`, and the files that they name.

An example runs as it is written, except that its addresses and absolute paths lead to what the test has set up.
"""

import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from hebbtrack.store.database import Database
from hebbtrack_workers.hosting.messages import Thumbnail
from tests.docs.blocks import PAGES
from tests.service.test_tls import issue
from tests.support import loopback
from tests.support.records import NOON, ended, started, store, walk
from tests.support.rtsp import MediaMtx, replaying
from tests.support.service import READ_ONLY_TOKEN, TOKEN, Served, environment, serving
from tests.support.video import write_video
from tests.support.visits import FPS, there_and_back

TRACK, IDENTITY = "6cea841199fe4ef5", "ee802ad4490638e1"
"""The manual's. Each page gets a person of its own in their place, as it may erase them."""
LINES, ZONES = ("entrance",), ("queue",)
SECRET = "c2VjcmV0cyBvZiB3ZWJob29rcyBhcmUgYmFzZTY0"
MARKS = "image_x,image_y,ground_x,ground_y\n0.1,0.9,0,0\n0.9,0.9,8,0\n0.7,0.4,8,11\n0.3,0.4,0,11\n"

URL = re.compile(r"\b(rtsp|mqtt|http|ws)s?://([^\s/'\"`]*@)?([\w.-]+)(:\d+)?")
PORT_TO_OPEN = re.compile(r'(?<=--port )\d+|(?<=\("127.0.0.1", )\d+|(?<=^port: )\d+', re.MULTILINE)
PATH = re.compile(r"(?<![\w./:~})-])/(?=(?:etc|var|mnt|opt|srv|home|tmp|run|usr|data|path)/)")
# What `localised` has not made safe: a host outside a URL, a port that may be anyone's, or the user's own files.
ELSEWHERE = re.compile(
    r"\b(?!127\.0\.0\.1\b)\d+\.\d+\.\d+\.\d+\b|\b[\w-]+\.(?:local|lan|example|com|org|net)\b|\blocalhost\b"
    r"|(?<![/@])127\.0\.0\.1:\d|\bmosquitto_|~/|\$HOME"
)


@dataclass(frozen=True)
class Stage:
    served: Served
    camera_url: str
    elsewhere: str
    """The address of a server that takes any request."""
    props: Path

    def reset(self) -> None:
        """Leaves `door` as the only camera, whatever examples have done to it."""
        for camera in self.served.items("/v1/cameras"):
            if camera["id"] != "door":
                self.served.http.delete(f"/v1/cameras/{camera['id']}").raise_for_status()
        door = {
            "url": self.camera_url,
            "enabled": True,
            "masks": None,
            "lines": [{"name": name, "from": [0.5, 0], "to": [0.5, 1]} for name in LINES],
            "zones": [{"name": name, "polygon": [[0.3, 0], [0.7, 0], [0.7, 1], [0.3, 1]]} for name in ZONES],
        }
        if self.served.http.post("/v1/cameras", json=door | {"id": "door"}).is_error:
            self.served.http.patch("/v1/cameras/door", json=door).raise_for_status()
        self.served.camera_when("door", "online")


class Desk:
    """Where the examples of one page run, in order: their folder, and their shell's variables."""

    def __init__(self, stage: Stage, page: Path, folder: Path) -> None:
        self.stage = stage
        self.root = self.cwd = Path(shutil.copytree(stage.props, folder))
        self._page = page
        self.variables = environment(
            PATH=f"{Path(sys.executable).parent}:{environment()['PATH']}",
            HOME=str(folder),
            CURL_HOME=str(folder),
            PYTHONUNBUFFERED="1",
            no_proxy="*",
            TOKEN=TOKEN,
            HEBBTRACK_TOKEN=TOKEN,
            HEBBTRACK_READ_ONLY_TOKEN=READ_ONLY_TOKEN,
            HEBBTRACK_PORT=str(stage.served.http.base_url.port),
            **dict.fromkeys(_secret_places("env"), SECRET),
        )

    def localised(self, text: str) -> str:
        text = URL.sub(self._address, text).replace("0.0.0.0", "127.0.0.1")
        text = PORT_TO_OPEN.sub("0", text)
        text = re.sub(r"(rtsp://\S*127\.0\.0\.1:\d+)/[\w/]*", r"\1/open/door", text)
        assert not (found := ELSEWHERE.search(text)), f"the stage has nothing to stand for {found[0]}"
        text = text.replace(TRACK, _own(TRACK, self._page)).replace(IDENTITY, _own(IDENTITY, self._page))
        return PATH.sub(f"{self.root}/", text)

    def _address(self, url: re.Match[str]) -> str:
        scheme, login, _, port = url.groups("")
        if scheme == "rtsp":
            return f"rtsp://{login}{URL.match(self.stage.camera_url)[0].removeprefix('rtsp://')}"
        if port == ":8000":
            return f"{scheme}://127.0.0.1:{self.stage.served.http.base_url.port}"
        return f"{url[0].partition(':')[0]}://{login}{self.stage.elsewhere}"


@contextmanager
def staged(folder: Path, mediamtx: MediaMtx) -> Iterator[Stage]:
    props, camera_url = _props(folder / "props"), mediamtx.url("door")
    shutil.copytree(props / "var/lib/hebbtrack", folder / "data")
    settings = {"HEBBTRACK_READ_ONLY_TOKEN": READ_ONLY_TOKEN, "HEBBTRACK_LOG_FORMAT": "json"}
    with (
        replaying(camera_url, props / "hall.mp4"),
        loopback.serving(loopback.answering(b"")) as elsewhere,
        serving(folder, **settings) as served,
    ):
        yield Stage(served, camera_url, elsewhere, props)


def _props(folder: Path) -> Path:
    for name in ("var/lib/hebbtrack", "etc/hebbtrack", "mnt/backups"):
        (folder / name).mkdir(parents=True)
    write_video(folder / "hall.mp4", there_and_back().pictures(), FPS, options={"g": "10", "bf": "0", "crf": "18"})
    _fill(folder / "var/lib/hebbtrack/hebbtrack.db")
    for name in _secret_places("file"):
        (path := folder / name.lstrip("/")).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(SECRET)
    for name in ("marks.csv", "etc/hebbtrack/yard-marks.csv"):
        (folder / name).write_text(MARKS)
    issue(folder)
    (folder / "chain.pem").rename(folder / "fullchain.pem")
    (folder / "key.pem").rename(folder / "privkey.pem")
    (folder / ".curlrc").write_text("fail-with-body\nsilent\nshow-error\n")  # so that an error status fails
    return folder


def _secret_places(kind: str) -> list[str]:
    """The files or the variables that the manual takes a password or a secret from."""
    named = rf"(?i)(?:password|secret)_{kind}(?:: |=)(\w[\w/-]*|/[\w/-]+)"
    return [name for page in PAGES for name in re.findall(named, page.read_text())]


def _fill(path: Path) -> None:
    """Each page's person walks past the door, on the day of the manual's times."""
    with closing(Database(path)) as database:
        for epoch, page in enumerate(PAGES, 1):
            start = replace(started(_own(TRACK, page), NOON + 60, "door"), identity=_own(IDENTITY, page))
            piece = walk(start.track, range(60), start.time)
            piece.points["box"][:, 0] = np.linspace(0, 0.9, 60)
            store(database, [start, piece, Thumbnail(start.track, b"a picture"), ended(start, 5.9)], epoch)


def _own(id: str, page: Path) -> str:
    return f"{id[:-2]}{PAGES.index(page):02x}"
