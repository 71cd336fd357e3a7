"""Files of boxes as users have them."""

import numpy as np
import pytest

from hebbtrack import SettingError
from hebbtrack.looking import table
from hebbtrack.looking.file import DetectionFile
from hebbtrack.looking.looks import FileLooks
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.sources.source import SourceInfo

VIDEO = SourceInfo("h264", 400, 200, 10.0, 100)
PLANE = np.zeros((200, 400), np.uint8)
LEAVING = "0,20,40,100"


@pytest.fixture
def read(tmp_path):
    def looks(text, numbers=range(1, 101), every_s=0.0):
        """What each of those frames is given, by its number."""
        (tmp_path / "det.txt").write_bytes(text.encode() if isinstance(text, str) else text)
        looks = FileLooks(DetectionFile(tmp_path / "det.txt"), every_s)
        looks.fit(VIDEO)
        pictures = (Picture(PLANE, PLANE, PLANE, n, (n - 1) / 10, 0) for n in numbers)
        return {picture.number: seen for picture in pictures if (seen := looks.at(picture))}

    return looks


def rows(frames, box=LEAVING):
    return "".join(f"{frame},-1,{box},0.9\n" for frame in frames)


@pytest.mark.parametrize(
    "text",
    [
        "2,-1,100,20,40.5,100,0.75,-1,-1,-1\n1,-1,0,0,9,9,0.5,-1,-1,-1",
        "\ufeffDoor, camera 2\r\n\r\n2;-1;100;20;40,5;100;0,75\r\n;;;;\r\n",
        "# boxes\n 2  -1 100 20 40.5 100 7.5e-1\n# the end\n",
        "frame\tid\tbb_left\tbb_top\tbb_width\tbb_height\tconf\tx\ty\tz\n2.0\t\t100\t20\t40.5\t100\t75%\t1\t2\t3\n",
        '"","Frame","Score","x1","y1","x2","y2","name"\n"0","2","0.75","100","20","140.5","120","person"\n',
        "2|\N{MINUS SIGN}1|100|20|40.5|100|75\r1|-1|0|0|9|9|20\r",
        "x,y,bb_height,bb_width,bb_top,bb_left,conf,frame\n-1,-1,100,40.5,20,100,0.75,2",
        '2,-1,100,20,"40,5",100,"0,75"',
        "1,-1,100,20,40.5,100,0.75\n0,-1,0,0,9,9,0.5\n",
    ],
)
def test_every_form_gives_the_same_box(read, text):
    seen = read(text)[2]
    assert seen.boxes.tolist() == [pytest.approx([0.25, 0.1, 140.5 / 400, 0.6])]
    assert (seen.scores.tolist(), seen.labels, seen.offset_s) == ([0.75], (None,), 0.1)


@pytest.mark.parametrize("end", ["", ",", ",-1,-1,-1,-1", ",1,1,0.4", ",0", ",nan"])
def test_boxes_with_no_scores_are_sure(read, end):
    assert read(f"1,1,{LEAVING}{end}\n" * 2)[1].scores.tolist() == [1, 1]


@pytest.mark.parametrize(("least", "best"), [(-0.5, 3.5), (10, 140), (0, 255), (1, 99), (-3, -0.01), (-1e300, 1e300)])
def test_scores_on_another_scale_keep_their_order(read, caplog, least, best):
    given = np.random.default_rng(0).permutation(np.linspace(least, best, 50))
    scores = read("".join(f"1,-1,{LEAVING},{score}\n" for score in given))[1].scores
    assert (scores.argsort() == given.argsort()).all()
    assert 0 <= scores.min() < 0.98 < scores.max() <= 1
    assert "are taken as" in caplog.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,-1,0.2,0.1,0.1,0.5,0.9", "in pixels"),
        ("1,100,20,40,100,0.9", "in pixels"),
        (rows([1, 2], "900,500,80,200"), "reach to 980x700, and the video is 400x200"),
        ("".join(rows([n], f"{10 * n},20,{10 * n + 30},90") for n in range(1, 20)), "right and bottom"),
        ("frame,id,cx,cy,w,h\n1,1,50,50,20,40", "centres"),
        (rows([1]) + "2,-1,100,20", "line 2 must have numbers"),
        ("1,-1,100,20,40\n" + rows([2]), "line 1 must have numbers"),
        (rows([1, 0.04]), "line 2 must start with a frame's number"),
        (rows([1]) + rows([2], "nan,1,20,40"), "line 2 must have a finite box"),
        (rows([1], "50,50,-20,40"), "line 1 must have a box whose width"),
        (rows(range(1, 99)) + f"99,-1,{LEAVING},87", "line 99 has the score 87"),
        (f"1,-1,{LEAVING},0.1", "best score is 0.1"),
        (rows([7] * 1001), "frame 7 has over 1000"),
        (rows([1]).encode("utf-16"), "UTF-8"),
        ('{"boxes": []}', "UTF-8 text, with rows"),
        ("x" * 100_000, "over the limit"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_a_file_that_cannot_be_right_is_refused_with_the_cause(read, text, cause):
    with pytest.raises(SettingError, match=f"det.txt: .*{cause}"):
        read(text)


def test_a_file_of_too_many_lines_is_refused(read, monkeypatch):
    monkeypatch.setattr(table, "MAX_LINES", 3)
    with pytest.raises(SettingError, match="limit of 3 lines"):
        read(rows(range(1, 5)))


def test_a_frame_with_no_rows_is_a_look_that_saw_nothing(read):
    assert [len(seen.boxes) for seen in read(rows([3, 4, 7])).values()] == [0, 0, 1, 1, 0, 0, 1] + [0] * 93
    assert [len(seen.boxes) for seen in read("").values()] == [0] * 100


def test_a_file_of_every_nth_frame_has_no_looks_between_them(read):
    seen = read(rows([15, 25, 55]))
    assert {n: len(one.boxes) for n, one in seen.items()} == {n: n in (15, 25, 55) for n in range(5, 101, 10)}
    uneven = [1, 8, 16, 23, 31, 38]
    assert list(read(rows(uneven), range(1, 40))) == uneven


def test_a_look_at_a_skipped_frame_comes_with_the_next_one(read):
    seen = read(rows([2, 12, 22]), range(1, 30, 3))
    assert {n: round(one.offset_s, 6) for n, one in seen.items()} == {4: 0.1, 13: 1.1, 22: 2.1}
    assert all(len(one.boxes) == 1 for one in seen.values())


@pytest.mark.parametrize("stride", [1, 5, 10])
def test_looks_are_thinned_by_time(read, stride):
    assert list(read(rows(range(1, 101, stride)), every_s=1)) == list(range(1, 101, 10))


def test_a_file_that_is_cut_short_hides_nobody_afterwards(read, caplog):
    assert list(read(rows(range(1, 31), "100,20,40,100"))) == list(range(1, 31))
    assert "ends at frame 30 with someone in view" in caplog.text


@pytest.mark.parametrize(
    ("text", "doubt"), [(rows([1, 2, 500]), "another video"), (rows([1, 2] * 100, "0,9,40,90"), "another size")]
)
def test_a_doubtful_file_is_used_with_a_warning(read, caplog, text, doubt):
    assert len(read(text)) == 100
    assert doubt in caplog.text
