"""Trying a source out, for `hebbtrack probe` and for the service's connection test.

The service runs this module as a program, so that no camera can hang or crash it. It takes a pickled `Address` on
standard input, where no process list shows the password, and answers with one JSON object on standard output.
"""

import json
import pickle
import signal
import sys
from base64 import b64encode
from itertools import chain
from typing import NamedTuple

from hebbtrack_workers.errors import SourceError
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.sources.address import Address
from hebbtrack_workers.sources.opening import open_source
from hebbtrack_workers.sources.rate import measure_fps
from hebbtrack_workers.sources.source import SourceInfo

# Someone is waiting for the answer, and wants only a rough rate and a look at the view.
TEST_S = 2.0
TEST_PICTURE_PX = 640


class Findings(NamedTuple):
    info: SourceInfo
    fps: float | None
    """As measured. None if there were too few frames."""
    picture: Picture


def examine(address: Address, seconds: float) -> Findings:
    """Watches for about `seconds`. Any fault raises `SourceError`."""
    with open_source(address) as source:
        first = next(iter(source))
        return Findings(source.info, measure_fps(chain([first], source), seconds, by_arrival=address.is_network), first)


def _report(address: Address) -> dict[str, object]:
    try:
        info, fps, picture = examine(address, TEST_S)
    except SourceError as error:
        return {"ok": False, "error": str(error)}
    from hebbtrack_workers.hosting.pictures import snapshot_jpeg  # it loads OpenCV, which a failure need not wait for

    jpeg = b64encode(snapshot_jpeg(picture, TEST_PICTURE_PX)).decode()
    size = {"width": info.width, "height": info.height}
    return {"ok": True, "codec": info.codec, **size, "fps": fps, "stated_fps": info.fps, "jpeg": jpeg}


if __name__ == "__main__":
    signal.alarm(int(sys.argv[1]))  # it ends this process even inside FFmpeg, and even if the service has died
    print(json.dumps(_report(pickle.load(sys.stdin.buffer))))
