"""Pictures from a camera or a video file."""

from __future__ import annotations  # PyAV's Packet is generic in its stubs alone

import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import chain

import av
from av.container import InputContainer
from av.packet import Packet
from av.video.stream import VideoStream

from hebbtrack_workers.errors import SourceError
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.sources.address import Address
from hebbtrack_workers.sources.arrivals import Arrivals, Decoding
from hebbtrack_workers.sources.backlog import MAX_WAIT_S
from hebbtrack_workers.sources.container import choose_video, open_container, read_packets
from hebbtrack_workers.sources.planes import PlaneReader
from hebbtrack_workers.sources.source import ASSUMED_FPS, Source, SourceInfo, check_size
from hebbtrack_workers.sources.timeline import Timeline

logger = logging.getLogger(__name__)

# For a camera that sends data but no picture. "Smart" codecs leave up to about 15 s between key frames.
PICTURE_DEADLINE_S = 20.0
# Damage smears on until the next key frame. Streams that refresh gradually have none, and are whole by this time.
HEALING_S = 10.0
# The stated length of a whole file can be off by its last frames, or by the delay of B-frames.
LENGTH_SLACK_S = 1.0
# A decoder keeps its turn this long if packets wait. On a busy machine, handing it on can take longer than a frame.
BATCH_S = 0.02
# These formats have no stamps, and FFmpeg makes some up at 25 fps whatever the camera's rate.
_UNSTAMPED_FORMATS = frozenset({"mpjpeg", "mjpeg", "jpeg_pipe", "h264", "hevc"})
# FFmpeg opens a photograph, or a camera's snapshot URL, as a video of one frame.
_STILL_FORMAT_ENDINGS = ("image2", "_pipe")


@contextmanager
def open_video(address: Address, start_time: float, live: Decoding | None) -> Iterator[Source]:
    with ExitStack() as stack:
        container = stack.enter_context(open_container(address))
        video = choose_video(address, container)
        decoder = _Decoder(address, container, video, start_time)
        packets = read_packets(address, container, video)
        batches: Iterator[list[Picture]]
        if live is None:
            batches = (decoder.decode(packet, time.monotonic()) for packet in packets)
        else:
            batches = _keeping_up(stack.enter_context(closing(Arrivals(packets))), decoder, live)
        pictures = decoder.pictures(batches)
        first = next(pictures)  # headers can lack the size, and know nothing of rotation
        yield Source(decoder.info(first), chain([first], pictures))


def _keeping_up(arrivals: Arrivals, decoder: _Decoder, live: Decoding) -> Iterator[list[Picture]]:
    while arrivals.wait(PICTURE_DEADLINE_S):
        fresh = []
        with live.work:
            until_s = time.monotonic() + BATCH_S
            while time.monotonic() < until_s and (arrival := arrivals.take()):
                is_late = time.monotonic() - arrival.arrived_s > MAX_WAIT_S and not arrival.packet.is_keyframe
                decoder.skip(arrival.skipped)
                pictures = decoder.decode(arrival.packet, arrival.arrived_s)
                # A late frame is decoded only because those that follow need it.
                live.dropped += arrival.skipped + (len(pictures) if is_late else 0)
                fresh += [] if is_late else pictures
        yield fresh


class _Decoder:
    def __init__(self, address: Address, container: InputContainer, video: VideoStream, start_time: float) -> None:
        self._address = address
        self._container = container
        self._video = video
        self._start_time = start_time
        self._last_packet: Packet[VideoStream] | None = None
        self._is_camera = address.is_network
        stamped = container.format.name not in _UNSTAMPED_FORMATS
        self._timed_by_arrival = self._is_camera and not stamped
        rate = (video.average_rate if stamped else None) or video.codec_context.framerate
        self._fps = float(rate) if rate and not self._timed_by_arrival else None
        self._step_s = 1 / (self._fps or ASSUMED_FPS)
        self._tick_s = float(video.time_base or 0)
        self._timeline = Timeline(self._step_s)
        self._planes: PlaneReader | None = None
        self._number = 0
        self._given = 0
        self._lost = 0  # packets since the last frame that were not decoded
        self._offset_s = 0.0
        self._smeared_until_s = 0.0

    def info(self, first: Picture) -> SourceInfo:
        length_s = self._stated_length_s()
        count = self._video.frames or (round(length_s * self._fps) if length_s and self._fps else None)
        return SourceInfo(self._video.codec.canonical_name, first.width, first.height, self._fps, count)

    def pictures(self, batches: Iterator[list[Picture]]) -> Iterator[Picture]:
        """Takes what `decode` gives. At least one picture, or else `SourceError`."""
        deadline = time.monotonic() + PICTURE_DEADLINE_S
        for batch in batches:
            for picture in batch:
                yield picture
                deadline = time.monotonic() + PICTURE_DEADLINE_S
            if self._is_camera and time.monotonic() > deadline:
                raise SourceError(f"{self._address}: the camera sent no whole picture for {PICTURE_DEADLINE_S:g} s")
        self._check_ending(self._last_packet)

    def skip(self, count: int) -> None:
        """That many packets were not decoded. Frames that the decoder holds back would come out of order."""
        if count:
            self._lost += count
            self._video.codec_context.flush_buffers()

    def decode(self, packet: Packet[VideoStream], arrived_s: float) -> list[Picture]:
        if packet.size:
            self._last_packet = packet
        try:
            frames = self._video.decode(packet)
        except av.FFmpegError:
            if self._number:  # a stream joined between key frames starts with packets that mean nothing
                self.skip(1)
            return []
        pictures = []
        for frame in frames:
            is_smeared = frame.is_corrupt or packet.is_corrupt or (self._lost > 0 and not frame.key_frame)
            # In an AVI file with B-frames, `pts` runs to and fro.
            self._count(frame.best_effort_timestamp, arrived_s, is_smeared)
            if is_smeared:
                self._smeared_until_s = self._offset_s + HEALING_S
            elif frame.key_frame:
                self._smeared_until_s = 0.0
            if self._offset_s >= self._smeared_until_s:
                pictures.append(self._picture(frame, arrived_s))
        return pictures

    def _count(self, pts: int | None, arrived_s: float, is_smeared: bool) -> None:
        stamp_s = None if pts is None else pts * self._tick_s
        last_s, lost, self._lost = self._offset_s, self._lost, 0
        self._offset_s = self._timeline.advance(arrived_s if self._timed_by_arrival else stamp_s, lost)
        if not self._is_camera and (is_smeared or lost or last_s < self._smeared_until_s):
            # Damage in a file also swallows frames with no error, and those after it must keep their numbers.
            self._number += max(round((self._offset_s - last_s) / self._step_s), 1)
        else:
            self._number += 1 + lost

    def _picture(self, frame: av.VideoFrame, arrived_s: float) -> Picture:
        check_size(self._address.url, frame.width, frame.height)
        if self._planes is None:
            self._planes = PlaneReader(frame.rotation)
        y, u, v = self._planes.read(frame)
        self._given += 1
        when = time.time() - (time.monotonic() - arrived_s) if self._is_camera else self._start_time + self._offset_s
        return Picture(y, u, v, self._number, self._offset_s, when, frame.pts)

    def _check_ending(self, last: Packet[VideoStream] | None) -> None:
        if self._given == 1 and self._container.format.name.endswith(_STILL_FORMAT_ENDINGS):
            raise SourceError(f"{self._address}: a single picture, not a video")
        if self._is_camera:
            raise SourceError(f"{self._address}: the camera ended the stream")
        if last is None or not self._given:
            raise SourceError(f"{self._address}: no picture in the file can be decoded")
        reached_s = ((last.pts or 0) + (last.duration or 0) - (self._video.start_time or 0)) * self._tick_s
        missing_s = (self._stated_length_s() or 0.0) - max(reached_s, self._offset_s + self._step_s)
        if last.is_corrupt or missing_s > LENGTH_SLACK_S + self._step_s:
            raise SourceError(f"{self._address}: the file is cut short, after {self._offset_s:.1f} s of video")
        count = self._number + self._lost
        if skipped := count - self._given:
            logger.warning("%s: skipped %d of %d frames as damaged", self._address, skipped, count)

    def _stated_length_s(self) -> float | None:
        if self._is_camera:
            return None
        if self._video.duration:
            return self._video.duration * self._tick_s
        if self._container.duration and len(self._container.streams) == 1:  # sound may run on after the video
            return (self._container.duration - (self._container.start_time or 0)) / av.time_base
        return None
