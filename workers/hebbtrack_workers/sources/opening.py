"""The one way in to every kind of source."""

import os
from contextlib import AbstractContextManager, nullcontext
from itertools import chain
from pathlib import Path

from hebbtrack_workers.sources.address import Address, Kind, Simulation
from hebbtrack_workers.sources.arrivals import Decoding
from hebbtrack_workers.sources.folder import open_folder
from hebbtrack_workers.sources.source import Source, SourceInfo
from hebbtrack_workers.sources.video import open_video


def open_source(
    address: Address, start_time: float = 0.0, live: Decoding | None = None
) -> AbstractContextManager[Source]:
    """Every picture of a source, as fast as it comes. Any fault raises `SourceError`.

    A camera's pictures are timed by their arrival, and all others from `start_time`, in Unix seconds.
    A camera has no proper end, so its pictures always end in an error; `Feed` reconnects.
    With `live`, a camera's frames are passed over when decoding falls behind it.
    """
    if address.simulation is not None:
        return nullcontext(_open_simulation(address.simulation, start_time))
    if address.kind is Kind.PATH and os.path.isdir(address.location):  # noqa: PTH112, never raises
        return nullcontext(open_folder(Path(address.location), start_time))
    return open_video(address, start_time, live)


def _open_simulation(settings: Simulation, start_time: float) -> Source:
    from hebbtrack_workers.simulation.crowd import busy_plaza  # it loads numba, which probing a camera can do without

    scene = busy_plaza(settings.seed, settings.seconds)
    info = SourceInfo("simulated", scene.camera.width_px, scene.camera.height_px, scene.fps, scene.frame_count)
    pictures = scene.pictures(start_time)
    first = next(pictures)  # it takes a while, which belongs to opening
    return Source(info, chain([first], pictures))
