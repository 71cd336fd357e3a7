"""Opens a camera or a file with FFmpeg, and says in plain words why that failed.

PyAV puts the whole URL, password and all, into its exceptions. None of them may leave this package, not even as
the `__context__` of another: so the error for the user is raised after the `except` block, never inside it.
"""

from __future__ import annotations  # PyAV's Packet is generic in its stubs alone

import errno
import time
from collections.abc import Iterator

import av
from av.container import InputContainer
from av.packet import Packet
from av.stream import Discard, Disposition
from av.video.stream import VideoStream

from hebbtrack_workers.errors import SourceError
from hebbtrack_workers.sources.address import Address, Kind
from hebbtrack_workers.sources.source import MAX_SIDE_PX, LoginError, SilenceError, check_size

SILENCE_S = 4.0  # a stalled camera is reported within 5 s, and one at half a frame a second still passes
CONNECT_S = 8.0  # some cameras take seconds to check a password or to start their encoder

# FFmpeg draws text files as the screen of a terminal.
_TEXT_FORMATS = frozenset({"tty", "bin", "xbin", "adf", "idf"})

# In microseconds. It also covers closing and writing, which PyAV's own deadlines do not.
SOCKET_TIMEOUT = {"timeout": str(round(CONNECT_S * 1e6))}
_SIZE_LIMIT = {"max_pixels": str(MAX_SIDE_PX**2)}
_CAMERA_OPTIONS = {
    **SOCKET_TIMEOUT,
    # By default FFmpeg studies a stream for 5 s before it gives the first frame.
    "analyzeduration": "300000",
    "fpsprobesize": "0",
}
# The whitelists keep a playlist or a redirect from a camera away from local files, and a file away from the network.
# With no `rtsp` among them FFmpeg follows no RTSP redirect, which would take the password along to the new host.
_OPTIONS = {
    Kind.RTSP: {
        **_CAMERA_OPTIONS,
        "protocol_whitelist": "tcp,tls",
        "rtsp_transport": "tcp",
        "allowed_media_types": "video",
    },
    Kind.HTTP: {
        **_CAMERA_OPTIONS,
        "protocol_whitelist": "http,https,tcp,tls,crypto",
        # What FFmpeg may decode as it studies the stream. The size limit misses streams that begin late, as FLV's do.
        "codec_whitelist": "mjpeg",
    },
    Kind.PATH: {"protocol_whitelist": "file,crypto", "pattern_type": "none"},
}


def open_container(address: Address) -> InputContainer:
    deadline = time.monotonic() + CONNECT_S
    try:
        return av.open(
            # Without the prefix, FFmpeg takes the start of `12:30.mp4` for a protocol.
            address.url_with_login() if address.is_network else f"file:{address.location}",
            options=_SIZE_LIMIT | _OPTIONS[address.kind],
            timeout=(CONNECT_S, SILENCE_S) if address.is_network else None,
            metadata_errors="replace",
        )
    except av.FFmpegError as error:
        if not address.is_network:
            failure = _file_failure(address, error)
        elif time.monotonic() >= deadline:  # the error is no guide: RTSP calls silence invalid data
            failure = SilenceError(f"{address}: the camera did not answer within {CONNECT_S:g} s")
        else:
            failure = _camera_failure(address, error)
    raise failure


def choose_video(address: Address, container: InputContainer) -> VideoStream:
    """The first video stream, ready to decode on one thread. FFmpeg is told to skip all the others."""
    videos = [stream for stream in container.streams.video if Disposition.attached_pic not in stream.disposition]
    if not videos or container.format.name in _TEXT_FORMATS:
        raise SourceError(f"{address}: {'the stream has no video' if address.is_network else 'not a video file'}")
    video = videos[0]
    if video.codec_context is None:
        raise SourceError(f"{address}: the video's codec is unknown; H.264, H.265 and MJPEG are safe choices")
    check_size(address.url, video.width, video.height)
    for stream in container.streams:
        if stream is not video:
            stream.discard = Discard.all
    video.codec_context.options = dict(_SIZE_LIMIT)
    video.codec_context.thread_count = 1  # threads cost CPU and a frame of delay each; cameras already run side by side
    return video


def read_packets(address: Address, container: InputContainer, video: VideoStream) -> Iterator[Packet[VideoStream]]:
    deadline = time.monotonic() + SILENCE_S
    try:
        for packet in container.demux(video):
            # When a read times out FFmpeg hands over what its parser held, and would then wait as long again.
            if time.monotonic() >= deadline and address.is_network:
                raise _silence(address)
            yield packet
            deadline = time.monotonic() + SILENCE_S
    except av.FFmpegError as error:
        failure = _reading_failure(address, error)
    else:
        return
    raise failure


def _silence(address: Address) -> SilenceError:
    return SilenceError(f"{address}: the camera sent nothing for {SILENCE_S:g} s")


def _reading_failure(address: Address, error: av.FFmpegError) -> SourceError:
    if not address.is_network:
        return SourceError(f"{address}: the file is damaged, and the rest cannot be read ({error.strerror})")
    if isinstance(error, av.ExitError | TimeoutError):
        return _silence(address)
    return SourceError(f"{address}: the connection to the camera broke ({error.strerror})")


def _file_failure(address: Address, error: av.FFmpegError) -> SourceError:
    if isinstance(error, FileNotFoundError):
        return SourceError(f"{address}: no such file or folder")
    if isinstance(error, OSError) and error.errno != errno.EIO:
        return SourceError(f"{address}: cannot be read ({error.strerror})")
    return SourceError(f"{address}: not a video file, or a recording that was cut off before it was finished")


def _camera_failure(address: Address, error: av.FFmpegError) -> SourceError:
    if isinstance(error, av.HTTPUnauthorizedError | av.HTTPForbiddenError):
        cause = "refused the user name or password" if address.username else "needs a user name and password"
        return LoginError(f"{address}: the camera {cause}")
    if isinstance(error, av.HTTPNotFoundError | av.HTTPBadRequestError):
        cause = "the camera has no stream at this path"
    elif isinstance(error, ConnectionRefusedError):
        cause = "cannot reach the camera: the connection was refused; check the host and the port"
    elif error.errno == errno.EIO:  # all that FFmpeg says of a failed name look-up or TLS handshake
        cause = "cannot reach the camera: the host name is unknown, or the connection failed at once"
    elif error.errno == errno.EINVAL:  # all that FFmpeg says of a protocol that is not on the whitelist
        cause = "the camera redirects to an address that is not followed; give the stream's own URL"
    elif isinstance(error, OSError):
        cause = f"cannot reach the camera ({error.strerror})"
    elif isinstance(error, av.InvalidDataError | av.EOFError):
        cause = "the answer is not a video stream; check the scheme, the port and the path"
    else:
        cause = f"the camera refused the request ({error.strerror})"
    return SourceError(f"{address}: {cause}")
