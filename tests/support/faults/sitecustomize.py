"""With this folder on `PYTHONPATH`, a camera host goes wrong as no Python code can be made to from outside.

While the file that `FAULT_FILE` names exists, a camera with `segfault` in its URL crashes its decoder, and one
with `spin` in its id never finishes a frame.
"""

import ctypes
import os
import resource
import sys
from pathlib import Path


def _plant(trigger: Path) -> None:
    from hebbtrack_workers.pipeline import Pipeline
    from hebbtrack_workers.sources.video import _Decoder

    decode, step = _Decoder.decode, Pipeline.step

    def crashing_decode(decoder, *arguments):
        if "segfault" in decoder._address.url and trigger.exists():
            ctypes.string_at(0)
        return decode(decoder, *arguments)

    def spinning_step(pipeline, *arguments):
        while "spin" in pipeline.camera and trigger.exists():
            pass
        return step(pipeline, *arguments)

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    _Decoder.decode, Pipeline.step = crashing_decode, spinning_step


if "hebbtrack_workers.hosting" in sys.orig_argv:
    _plant(Path(os.environ["FAULT_FILE"]))
