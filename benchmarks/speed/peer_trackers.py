"""`python peer_trackers.py VIDEO TRACKER [ROWS]` prints the CPU seconds of each further frame, and the tracks in one.

It runs in the peers' own environment, and imports nothing of this project. The peers get what makes them quickest: one
thread, one step from the decoder's planes to the working size, and no compensation for a camera that moves.
"""

import sys
import time
from collections.abc import Iterator

import av
import cv2
import numpy as np
import supervision  # type: ignore[import-not-found]
import trackers  # type: ignore[import-not-found]
from av.video.reformatter import VideoReformatter

SHADOW = 127  # as MOG2 marks it
# In pixels of a picture with `REFERENCE_ROWS`.
REFERENCE_ROWS, OPENING_PX, CLOSING_PX, LEAST_AREA_PX = 576, 3, 9, 300


def track(video: str, name: str, rows: int | None) -> Iterator[int]:
    """The number of tracks in each frame."""
    with av.open(video) as container:
        stream = container.streams.video[0]
        stream.codec_context.thread_count = 1
        rows = rows or stream.height
        columns, scale = stream.width * rows // stream.height, rows / REFERENCE_ROWS
        opening, closing = (np.ones((round(px * scale) | 1,) * 2, np.uint8) for px in (OPENING_PX, CLOSING_PX))
        options = {"enable_cmc": False} if name == "BoTSORT" else {}
        tracker = getattr(trackers, f"{name}Tracker")(frame_rate=float(stream.average_rate or 0), **options)
        converter, background = VideoReformatter(), cv2.createBackgroundSubtractorMOG2()
        for frame in container.decode(stream):
            bgr = converter.reformat(frame, columns, rows, "bgr24", interpolation="FAST_BILINEAR", threads=1)
            _, mask = cv2.threshold(background.apply(bgr.to_ndarray()), SHADOW, 255, cv2.THRESH_BINARY)
            mask = cv2.morphologyEx(cv2.morphologyEx(mask, cv2.MORPH_OPEN, opening), cv2.MORPH_CLOSE, closing)
            blobs, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
            large = [cv2.boundingRect(blob) for blob in blobs if cv2.contourArea(blob) >= LEAST_AREA_PX * scale**2]
            boxes = np.array([(x, y, x + width, y + height) for x, y, width, height in large], float).reshape(-1, 4)
            tracked = tracker.update(supervision.Detections(boxes, confidence=np.ones(len(boxes))))
            yield int(np.count_nonzero(tracked.tracker_id >= 0))


if __name__ == "__main__":
    cv2.setNumThreads(1)
    frames = track(sys.argv[1], sys.argv[2], int(sys.argv[3]) if sys.argv[3:] else None)
    next(frames)
    began_s = time.process_time()
    counts = list(frames)
    print((time.process_time() - began_s) / len(counts), sum(counts) / len(counts))
