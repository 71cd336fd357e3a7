import wave
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from hebbtrack_workers.colour import to_bgr
from hebbtrack_workers.errors import SourceError
from hebbtrack_workers.sources.address import parse_address
from hebbtrack_workers.sources.opening import open_source
from hebbtrack_workers.sources.publishing import to_video_frame
from hebbtrack_workers.sources.source import SourceInfo
from tests.support.loopback import serving
from tests.support.video import colour_card, write_video

RED, BLUE = (30, 30, 200), (200, 30, 30)


def read(path, start_time=0.0):
    with open_source(parse_address(str(path)), start_time) as source:
        return source.info, list(source)


def read_until_fault(path):
    pictures = []
    with pytest.raises(SourceError) as raised, open_source(parse_address(str(path))) as source:
        pictures.extend(source)
    return pictures, str(raised.value)


def test_a_file_gives_every_frame_in_order_with_its_time(tmp_path):
    cards = colour_card(30)
    info, pictures = read(write_video(tmp_path / "b-frames.mp4", cards, 10, options={"bf": "3", "crf": "10"}), 1000.0)
    assert info == SourceInfo("h264", 96, 64, 10.0, 30)
    assert [picture.number for picture in pictures] == list(range(1, 31))
    assert [picture.time for picture in pictures] == pytest.approx([1000 + index / 10 for index in range(30)])
    for picture, card in zip(pictures, cards, strict=True):  # kept pictures are not overwritten by later ones
        assert cv2.absdiff(picture.y, card.y).mean() < 5
    assert not pictures[0].y.flags.owndata


@pytest.mark.parametrize(
    ("name", "codec", "pixel_format", "size", "options"),
    [
        ("h265.mp4", "libx265", "yuv420p", (96, 64), {"x265-params": "log-level=none"}),
        ("ten-bit.mkv", "libx264", "yuv420p10le", (96, 64), None),
        ("full-range.avi", "mjpeg", "yuvj420p", (96, 64), None),
        ("four-two-two.avi", "mjpeg", "yuvj422p", (96, 64), None),
        ("odd.webm", "libvpx-vp9", "yuv420p", (85, 49), None),
        ("odd-rgb.mov", "png", "rgb24", (85, 49), None),
        ("nv12.nut", "rawvideo", "nv12", (96, 64), None),
        ("b-frames.avi", "mpeg4", "yuv420p", (96, 64), {"bf": "2"}),
        ("b-frames-h264.avi", "libx264", "yuv420p", (96, 64), None),
        ("broadcast.ts", "libx264", "yuv420p", (96, 64), None),
        ("no-stamps.h264", "libx264", "yuv420p", (96, 64), None),
    ],
)
def test_every_format_gives_the_same_colours_and_times(tmp_path, name, codec, pixel_format, size, options):
    path = write_video(
        tmp_path / name, colour_card(30, *size), 10, codec=codec, pixel_format=pixel_format, options=options
    )
    info, pictures = read(path)
    assert (info.width, info.height, len(pictures)) == (*size, 30)
    assert pictures[-1].offset_s == pytest.approx(2.9, abs=0.25)  # AVI leaves the first stamps to guesswork
    assert pictures[0].u.shape == ((size[1] + 1) // 2, (size[0] + 1) // 2)
    np.testing.assert_allclose(to_bgr(pictures[0])[8, [8, -8]], [RED, BLUE], atol=6)


@pytest.mark.parametrize("pixel_format", ["gray", "yuv420p"])
def test_full_range_becomes_limited(tmp_path, pixel_format):
    with av.open(tmp_path / "white.mkv", "w") as output:
        video = output.add_stream("ffv1", 10, width=32, height=32, pix_fmt=pixel_format)
        frame = av.VideoFrame(32, 32, pixel_format)
        frame.color_range = video.codec_context.color_range = av.video.reformatter.ColorRange.JPEG
        for plane, level in zip(frame.planes, (255, 128, 128), strict=False):
            plane.update(bytes([level]) * plane.buffer_size)
        output.mux([*video.encode(frame), *video.encode(None)])
    _, [picture] = read(tmp_path / "white.mkv")
    assert (picture.y[5, 5], picture.u[5, 5]) == (235, 128)


def test_a_rotated_video_comes_out_upright(tmp_path):
    with av.open(tmp_path / "phone.mp4", "w") as output:
        video = output.add_stream("libx264", 10, width=96, height=64)
        video.set_display_rotation(-90)  # a quarter turn clockwise takes the top left to the top right
        output.mux([*video.encode(to_video_frame(colour_card(1)[0])), *video.encode(None)])
    info, [picture] = read(tmp_path / "phone.mp4")
    assert (info.width, info.height) == (64, 96)
    np.testing.assert_allclose(to_bgr(picture)[[8, -8], -8], [RED, BLUE], atol=6)


def test_the_size_may_change(tmp_path):
    parts = [write_video(tmp_path / f"{width}.h264", colour_card(10, width), 10) for width in (96, 160)]
    (tmp_path / "joined.h264").write_bytes(b"".join(part.read_bytes() for part in parts))
    _, pictures = read(tmp_path / "joined.h264")
    assert [picture.width for picture in pictures] == [96] * 10 + [160] * 10
    assert [picture.offset_s for picture in pictures] == pytest.approx([index / 10 for index in range(20)])


def test_sound_that_runs_on_after_the_video_is_ignored(tmp_path):
    with av.open(tmp_path / "sound.mkv", "w") as output:
        sound = output.add_stream("pcm_s16le", 8000, layout="mono")
        video = output.add_stream("libx264", 15, width=96, height=64)
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 40_000), np.int16), "s16", "mono")
        silence.sample_rate, silence.pts, silence.time_base = 8000, 0, Fraction(1, 8000)
        output.mux(sound.encode(silence))
        for frame in [*map(to_video_frame, colour_card(15)), None]:
            output.mux(video.encode(frame))
    assert len(read(tmp_path / "sound.mkv")[1]) == 15


@pytest.mark.parametrize("name", ["12:30.mp4", "100%d.mp4", "concat:a|b.mp4", "caméra 1 #2?.mp4"])
def test_any_file_name_is_a_file(tmp_path, monkeypatch, name):
    write_video(tmp_path / name, colour_card(3))
    monkeypatch.chdir(tmp_path)
    assert len(read(name)[1]) == 3


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("missing.mp4", None, "no such file or folder"),
        ("empty.mp4", b"", "not a video file"),
        ("notes.txt", b"Meeting at ten.\n" * 500, "not a video file"),
        ("noise.avi", np.random.default_rng(0).bytes(20_000), "not a video file"),
        ("photo.jpg", cv2.imencode(".jpg", np.zeros((32, 32), np.uint8))[1].tobytes(), "a single picture"),
        ("photo.png", cv2.imencode(".png", np.zeros((32, 32), np.uint8))[1].tobytes(), "a single picture"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_video_gets_one_clear_line(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    assert read_until_fault(tmp_path / name)[1].startswith(f"{tmp_path / name}: {cause}")


def test_a_sound_file_is_no_video(tmp_path):
    with wave.open(str(tmp_path / "song.wav"), "wb") as song:
        song.setparams((1, 2, 8000, 0, "NONE", ""))
        song.writeframes(bytes(8000))
    assert read_until_fault(tmp_path / "song.wav")[1].endswith("not a video file")


def test_a_huge_picture_is_refused(tmp_path):
    path = write_video(tmp_path / "wide.mkv", colour_card(1, 8200, 16), codec="ffv1")
    assert "8200x16, over the limit of 8192" in read_until_fault(path)[1]


@pytest.mark.parametrize(("name", "options"), [("a.mp4", {"movflags": "faststart"}), ("a.mkv", {}), ("a.avi", {})])
@pytest.mark.parametrize("kept", [0.4, 0.7])
def test_a_truncated_file_gives_what_it_has_and_then_says_so(tmp_path, name, options, kept):
    path = write_video(tmp_path / name, colour_card(100), 10, options={"g": "5"}, container_options=options)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    pictures, error = read_until_fault(path)
    assert len(pictures) == pytest.approx(100 * kept, abs=15)
    assert "cut short" in error


def test_damaged_frames_and_their_smears_are_skipped(tmp_path, caplog):
    options = {"g": "10", "bf": "0", "sc_threshold": "0"}
    path = write_video(tmp_path / "a.mp4", colour_card(30, 320, 240), 10, options=options)
    with av.open(path) as container:
        second_key = [packet for packet in container.demux() if packet.is_keyframe][1]
    with path.open("r+b") as file:
        file.seek(second_key.pos + second_key.size // 2)
        file.write(b"\xff" * (second_key.size // 2))
    _, pictures = read(path)
    assert [picture.number for picture in pictures] == [*range(1, 11), *range(21, 31)]
    assert pictures[-1].offset_s == pytest.approx(2.9)
    assert "skipped 10 of 30 frames as damaged" in caplog.text


@pytest.mark.parametrize("name", ["a.mp4", "a.ts"])
def test_frames_after_a_ruined_stretch_keep_their_numbers_and_times(tmp_path, name):
    path = write_video(tmp_path / name, colour_card(100, 320, 240), 10, options={"g": "10", "bf": "2"})
    with path.open("r+b") as file:
        size = path.stat().st_size
        file.seek(size // 2)
        file.write(np.random.default_rng(0).bytes(size // 8))
    _, pictures = read(path)
    assert len(pictures) < 95
    assert (pictures[-1].number, pictures[-1].offset_s) == (100, pytest.approx(9.9))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "a.avi"])
def test_random_damage_never_raises_anything_else(tmp_path, name):
    whole = np.fromfile(write_video(tmp_path / name, colour_card(20), options={"g": "5"}), np.uint8)
    chance = np.random.default_rng(0)
    for _ in range(40):
        damaged = whole.copy()
        damaged[chance.integers(len(whole), size=30)] = chance.integers(256, size=30)
        damaged.tofile(tmp_path / name)
        try:
            _, pictures = read(tmp_path / name)
        except SourceError:
            continue
        assert (np.diff([picture.offset_s for picture in pictures]) > 0).all()


def test_a_playlist_file_cannot_reach_the_network(tmp_path):
    calls = []
    with serving(calls.append) as host:
        playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nhttp://{host}/a.ts\n#EXT-X-ENDLIST\n"
        (tmp_path / "list.m3u8").write_text(playlist)
        read_until_fault(tmp_path / "list.m3u8")
    assert not calls


def test_real_recordings_play_to_their_end(real_data):
    with open_source(parse_address(str(real_data / "clips" / "motorway.avi"))) as source:
        assert max(picture.offset_s for picture in source) == pytest.approx(30, abs=0.1)
