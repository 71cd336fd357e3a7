"""What a camera has learned, through restarts and changes of a real service."""

import asyncio
import sqlite3
from contextlib import closing
from itertools import islice
from pathlib import Path

from hebbtrack.cameras.configured import configured_cameras
from hebbtrack.config import Settings
from hebbtrack.folder import DataFolder
from hebbtrack.service import running
from hebbtrack.store import scenes
from hebbtrack.supervision.link import Link
from hebbtrack_workers.hosting.messages import RunCamera, SceneMemory, view_of
from hebbtrack_workers.simulation.crowd import busy_plaza
from tests.support.rtsp import publishing
from tests.support.service import PATIENCE_S, eventually, serving


def remembered(folder: Path) -> dict[str, bytes]:
    with closing(sqlite3.connect(folder / "data/hebbtrack.db")) as connection:
        return dict(connection.execute("SELECT camera, data FROM scenes"))


def test_a_memory_is_kept_at_shutdown_and_dropped_with_its_url_or_its_camera(tmp_path, mediamtx):
    url = mediamtx.url()
    with publishing(url, list(islice(busy_plaza(0, 1).pictures(), 10)), loop=True), serving(tmp_path) as served:
        for camera in ("kept", "moved", "deleted"):
            served.http.post("/v1/cameras", json={"id": camera, "url": url, "max_fps": 5}).raise_for_status()
        for camera in ("kept", "moved", "deleted"):
            served.camera_when(camera, "online")
        served.http.patch("/v1/cameras/deleted", json={"remember_s": 5}).raise_for_status()
        eventually(lambda: "deleted" in remembered(tmp_path))
        served.camera_when("deleted", "online")
        served.http.delete("/v1/cameras/deleted").raise_for_status()
        assert served.stop() == 0
    before = remembered(tmp_path)
    assert before.keys() == {"kept", "moved"}

    with serving(tmp_path) as served:
        served.http.patch("/v1/cameras/moved", json={"url": mediamtx.url()}).raise_for_status()
        assert served.stop() == 0
    assert remembered(tmp_path) == {"kept": before["kept"]}


def test_a_stored_memory_goes_to_the_cameras_host_and_to_the_one_that_replaces_it(tmp_path, database, monkeypatch):
    (plaza,) = configured_cameras(Settings(), ["sim://plaza"])
    with database.transaction() as connection:
        scenes.save(connection, SceneMemory(plaza.id, view_of(plaza.address), b"what it learned"))
        scenes.save(connection, SceneMemory("no longer configured", view_of(plaza.address), b"stale"))
    send, starts = Link.send, asyncio.Queue()

    def overheard(link, command):
        send(link, command)
        if isinstance(command, RunCamera):
            starts.put_nowait((link, command.memory))

    async def crash_once() -> list[bytes]:
        async with running(DataFolder(tmp_path), [plaza], Settings()), asyncio.timeout(PATIENCE_S):
            link, first = await starts.get()
            link.kill()
            return [first, (await starts.get())[1]]

    monkeypatch.setattr(Link, "send", overheard)
    assert asyncio.run(crash_once()) == [b"what it learned"] * 2
    with database.transaction() as connection:
        assert [memory.camera for memory in scenes.load(connection)] == [plaza.id]
