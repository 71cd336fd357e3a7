import cv2
import numpy as np
import pytest

from hebbtrack_workers.errors import SourceError
from hebbtrack_workers.sources.address import parse_address
from hebbtrack_workers.sources.opening import open_source
from hebbtrack_workers.sources.source import SourceInfo

SEQINFO = "[Sequence]\nname=hall\nimDir=img1\nframeRate=10\nseqLength=3\nimWidth=33\nimHeight=21\nimExt=.jpg\n"


def write_images(folder, names):
    """Each is brighter than the one before."""
    folder.mkdir(exist_ok=True)
    for index, name in enumerate(names):
        cv2.imwrite(str(folder / name), np.full((21, 33, 3), 40 * index, np.uint8))


def read(folder):
    with open_source(parse_address(str(folder)), 100.0) as source:
        return source.info, list(source)


@pytest.fixture
def sequence(tmp_path):
    write_images(tmp_path / "img1", ["000001.jpg", "000002.jpg", "000003.jpg"])
    (tmp_path / "seqinfo.ini").write_text(SEQINFO)
    return tmp_path


@pytest.mark.parametrize("part", [".", "img1"])
def test_a_sequence_is_named_by_its_root_or_its_images(sequence, part):
    info, pictures = read(sequence / part)
    assert info == SourceInfo("jpg", 33, 21, 10.0, 3)
    assert [(picture.number, picture.time) for picture in pictures] == [(1, 100.0), (2, 100.1), (3, 100.2)]


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(SEQINFO.replace("\n", "\r\n").encode("utf-8-sig"), id="notepad"),
        pytest.param(SEQINFO.replace("hall", "entrée 100%").encode("cp1252"), id="western name"),
        pytest.param(SEQINFO.lower().replace("=", " = ").encode(), id="lower case and spaces"),
        pytest.param(SEQINFO.replace("=10", "=10.0 ; measured").encode(), id="comment"),
        pytest.param(SEQINFO.replace("\nframe", "\n\n  frame").encode(), id="indented"),
        pytest.param(SEQINFO.replace("img1", '"img1"').encode(), id="quoted"),
    ],
)
def test_seqinfo_as_people_save_it(sequence, content):
    (sequence / "seqinfo.ini").write_bytes(content)
    assert read(sequence)[0] == SourceInfo("jpg", 33, 21, 10.0, 3)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("frameRate=10", "frameRate=29,97", "frameRate is '29,97', but must be a number above 0"),
        ("frameRate=10", "frameRate=0", "must be a number above 0"),
        ("frameRate=10", "frameRat=10", "frameRate is missing"),
        ("seqLength=3", "seqLength=5", "has 3 images, but seqinfo.ini says 5"),
        ("[Sequence]", "[Video]", r"no \[Sequence\] section"),
        ("[Sequence]\n", "", "not an INI file"),
        ("img1", "frames", "frames: cannot be read"),
    ],
)
def test_a_faulty_seqinfo_names_the_cause(sequence, old, new, cause):
    (sequence / "seqinfo.ini").write_text(SEQINFO.replace(old, new))
    with pytest.raises(SourceError, match=cause):
        read(sequence)


def test_a_bare_folder_plays_in_natural_order_without_its_clutter(tmp_path):
    write_images(tmp_path, ["frame1.png", "frame2.PNG", "frame10.png", "cover.png"])
    (tmp_path / "._frame1.png").write_bytes(b"resource fork")
    (tmp_path / "notes1.txt").write_text("")
    info, pictures = read(tmp_path)
    assert (info.fps, info.frame_count) == (None, 3)
    assert [int(picture.y[0, 0]) for picture in pictures] == [16, 50, 85]


def test_a_folder_without_images(tmp_path):
    with pytest.raises(SourceError, match="no numbered images"):
        read(tmp_path)


@pytest.mark.parametrize("content", [b"", b"not a picture"])
def test_a_damaged_image_is_named(sequence, content):
    (sequence / "img1" / "000002.jpg").write_bytes(content)
    with pytest.raises(SourceError, match=r"000002\.jpg: not an image"):
        read(sequence)
