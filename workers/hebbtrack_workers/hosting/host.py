"""The host's side of the conversation with the service."""

import gc
import threading
from typing import assert_never

from hebbtrack_workers.hosting.camera import Camera, Commons
from hebbtrack_workers.hosting.compiling import Compiling
from hebbtrack_workers.hosting.messages import (
    Answer,
    Check,
    Checked,
    Command,
    Erase,
    Ready,
    RunCamera,
    Shutdown,
    SnapshotTaken,
    StillTaken,
    StopCamera,
    Stored,
    TakeSnapshot,
    TakeStill,
    Watch,
    view_of,
)
from hebbtrack_workers.hosting.outbox import Outbox
from hebbtrack_workers.pipeline import warm_up


class Host:
    """Takes commands on one thread, which never waits for a camera, and answers through the outbox."""

    def __init__(self, outbox: Outbox) -> None:
        self.finished = threading.Event()
        """It was told to shut down, and everything is stored."""
        self._outbox = outbox
        self._commons = Commons(outbox)
        self._cameras: dict[str, Camera] = {}
        self._watched: list[Camera] = []  # those that are being replaced or removed too
        self._compiling = Compiling()
        self._compiled = threading.Event()
        threading.Thread(target=self._compile, name="compiler", daemon=True).start()

    def obey(self, command: Command) -> None:
        match command:
            case Stored(n=n):
                self._outbox.acknowledge(n)
            case RunCamera():
                self._run(command)
            case StopCamera(camera=camera_id):
                if camera := self._cameras.get(camera_id):
                    camera.stop()
            case TakeSnapshot(request=request, camera=camera_id, shot=shot):
                camera = self._cameras.get(camera_id)
                snapshot = camera.snapshot(shot) if camera else None
                self._outbox.post((SnapshotTaken, request), SnapshotTaken(request, snapshot))
            case TakeStill(request=request, camera=camera_id, fit=fit):
                camera = self._cameras.get(camera_id)
                self._outbox.post(StillTaken, StillTaken(request, camera.still(fit) if camera else None))
            case Answer(camera=camera_id):
                if camera := self._cameras.get(camera_id):
                    camera.receive(command)
            case Erase(identities=identities):
                for each in self._watched:
                    each.erase(identities)
            case Watch(cameras=cameras):
                self._outbox.watched = cameras
            case Check(passed_s=passed_s):
                self._outbox.post(Checked, Checked(None if self._compiling else self._find_hung(passed_s)))
            case Shutdown():
                threading.Thread(target=self._shut_down, args=(self._cameras.copy(),), daemon=True).start()
            case _:
                assert_never(command)
        self._cameras = {key: camera for key, camera in self._cameras.items() if not camera.finished.is_set()}
        self._watched = [camera for camera in self._watched if not camera.is_gone]

    def _find_hung(self, passed_s: float) -> str | None:
        return next((camera.settings.camera for camera in self._watched if camera.has_hung(passed_s)), None)

    def _compile(self) -> None:
        warm_up()
        gc.collect()
        gc.freeze()  # or each full collection would go through all that numba has loaded, while every camera waits
        self._outbox.post(Ready, Ready())
        self._compiled.set()

    def _run(self, settings: RunCamera) -> None:
        old = self._cameras.get(settings.camera)
        predecessor = None
        if old and not old.stopping:
            if settings.continues(old.settings):
                old.settings = settings
                return
            old.stop()
            predecessor = old if view_of(settings.address) == view_of(old.settings.address) else None
        # A camera's events stay in order across a restart, because the new one waits for the old.
        turn = old.finished if old else self._compiled
        self._cameras[settings.camera] = Camera(settings, self._commons, turn, predecessor)
        self._watched.append(self._cameras[settings.camera])

    def _shut_down(self, cameras: dict[str, Camera]) -> None:
        for camera in cameras.values():
            camera.stop()
        if self._compiled.is_set():  # otherwise none has begun
            for camera in cameras.values():
                camera.finished.wait()
        self._outbox.wait_until_empty()
        self.finished.set()
