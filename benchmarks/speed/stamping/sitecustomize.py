"""With this folder on `PYTHONPATH`, a frame's `pts` is the Unix time at which its decoding ended, in microseconds.

No message tells that moment otherwise. Nothing in the service goes by `pts`, which it only passes on.
"""

import sys
import time

if "hebbtrack_workers.hosting" in sys.orig_argv:
    from av import VideoFrame

    from hebbtrack_workers.picture import Picture
    from hebbtrack_workers.sources.video import _Decoder

    make_picture = _Decoder._picture

    def stamped(self: _Decoder, frame: VideoFrame, arrived_s: float) -> Picture:
        frame.pts = time.time_ns() // 1000
        return make_picture(self, frame, arrived_s)

    _Decoder._picture = stamped  # type: ignore[method-assign]
