import json
import math

import cv2
import numpy as np
import pytest
import yaml

from hebbtrack.config.calibration import read_calibration
from hebbtrack.schemas.calibration import CalibrationSettings
from hebbtrack_workers.errors import SettingError
from hebbtrack_workers.simulation.camera import Camera
from tests.support.calibration import MARKS, camera_matrix, pairs, pose

PLAZA = Camera()
ROTATION, TVEC = pose(PLAZA)
RVEC = cv2.Rodrigues(ROTATION)[0]
INTRINSICS = {"camera_matrix": camera_matrix(PLAZA), "image_width": 960, "image_height": 540}
OPENCV = INTRINSICS | {"distortion_coefficients": np.zeros((5, 1)), "rvec": RVEC, "tvec": TVEC}
ROWS = [[*pair["image"], *pair["ground"]] for pair in pairs(PLAZA)]
PIXEL_ROWS = [[x * 960, y * 540, *ground] for x, y, *ground in ROWS]
HEADINGS = "image_x,image_y,ground_x,ground_y\n"
TSAI = f"""<?xml version="1.0" encoding="UTF-8"?>
<Camera name="plaza">
  <Geometry width="960" height="540" ncx="960" nfx="960" dx="0.005" dy="0.005" dpx="0.0055" dpy="0.005"/>
  <Intrinsic focal="{PLAZA.focal_px * 0.005}" kappa1="0" cx="479.5" cy="269.5" sx="1.1"/>
  <Extrinsic tx="0" ty="{TVEC[1] * 1000}" tz="{TVEC[2] * 1000}" rx="{math.radians(112)}" ry="0" rz="0"/>
</Camera>"""


def table(rows, before="", after=""):
    return "".join(f"{before}{','.join(map(str, row))}{after}\n" for row in rows)


def plain(values):
    return json.dumps(values, default=np.ndarray.tolist, indent="\t")


def assert_sees_the_plaza(path):
    settings = read_calibration(path)
    np.testing.assert_allclose(settings.build().to_ground(MARKS), [row[2:] for row in ROWS], atol=0.01)
    assert CalibrationSettings.model_validate_json(settings.model_dump_json()) == settings


@pytest.mark.parametrize("suffix", [".yml", ".xml", ".json"])
def test_what_opencv_saves(tmp_path, suffix):
    storage = cv2.FileStorage(str(tmp_path / f"camera{suffix}"), cv2.FILE_STORAGE_WRITE)
    for key, value in (OPENCV | {"calibration_time": "Fri May  1 12:00:00 2026", "board_width": 9}).items():
        storage.write(key, value)
    storage.release()
    assert_sees_the_plaza(tmp_path / f"camera{suffix}")


GOOD = {
    "tsai.xml": TSAI,
    "TSAI.XML": "\ufeff" + TSAI.replace("\n", "\r\n"),
    "old-opencv.yaml": "%YAML:1.0\n---\n" + yaml.safe_dump(json.loads(plain(OPENCV))),
    "letters.json": plain({"K": camera_matrix(PLAZA), "R": ROTATION, "T": TVEC, "resolution": [960, 540]}),
    "groups.json": plain({"intrinsics": INTRINSICS, "extrinsics": {"rotationVector": RVEC, "translation": TVEC}}),
    "millimetres.json": plain(OPENCV | {"tvec": TVEC * 1000, "units": "mm"}),
    "list.json": plain(pairs(PLAZA)),
    "list.yaml": yaml.safe_dump(pairs(PLAZA)),
    "pixels.json": plain({"image_size": [960, 540], "points": [{"image": r[:2], "ground": r[2:]} for r in PIXEL_ROWS]}),
    "clean.csv": HEADINGS + table(ROWS),
    "bare.txt": "# x y x y\n" + table(ROWS).replace(",", "   "),
    "german.csv": "\ufeff" + (HEADINGS + table(ROWS)).replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
    "titled.csv": "Plaza,,\n,,\nMark,Image X,Image Y,X (m),Y (m),\n"
    + table(ROWS, '"drain, north",', ",")
    + "\nBy Al\n",
    "units.csv": "#," + HEADINGS + ",-,-,m,m\n# measured, on 1 May\n" + table(ROWS, "#1,"),
    "reordered.tsv": ("x,y,u,v\n" + table(row[2:] + row[:2] for row in ROWS)).replace(",", "\t"),
    "pixels.csv": HEADINGS.replace("\n", ",image_width,image_height\n")
    + table(PIXEL_ROWS).replace("\n", ",960,540\n", 1),
}


@pytest.mark.parametrize("name", GOOD)
def test_every_way_to_write_it_gives_the_same_ground(tmp_path, name):
    (tmp_path / name).write_text(GOOD[name], encoding="utf-8")
    assert_sees_the_plaza(tmp_path / name)


BAD = {
    "intrinsics.json": (plain(INTRINSICS), "only the intrinsics"),
    "no-size.json": (plain({"K": camera_matrix(PLAZA), "R": ROTATION, "t": TVEC}), "needs image_size"),
    "centimetres.json": (plain(OPENCV | {"tvec": TVEC * 100}), "650 m up: add the key units"),
    "transposed.json": (plain(OPENCV | {"camera_matrix": camera_matrix(PLAZA).T}), "camera_matrix must be"),
    "many-poses.json": (plain(OPENCV | {"rvec": [RVEC, RVEC]}), "rvec has 6 numbers"),
    "two-cameras.json": (plain({"left": OPENCV, "right": OPENCV | {"tvec": 2 * TVEC}}), "tvec is there more than once"),
    "not-a-number.json": (plain(OPENCV | {"tvec": [0, math.nan, 1]}), r"opencv.tvec\[1\] must be a finite"),
    "mistyped.yaml": ("- {image: [0, 0], ground: [0, 0], grund: 1}", "did you mean 'ground'"),
    "empty.yaml": ("", "no camera_matrix"),
    "cut.xml": (TSAI[:200], "not valid XML"),
    "deep.json": ("[" * 100_000, "not valid JSON"),
    "incomplete.xml": (TSAI.replace('sx="1.1"', ""), "tsai.sx is required"),
    "pixels.csv": (HEADINGS + table(PIXEL_ROWS), "pair 1 is outside the picture.*or the image size with pixels"),
    "fractions.json": (plain({"image_size": [960, 540], "points": pairs(PLAZA)}), "fractions of the frame already"),
    "three.csv": (HEADINGS + table(ROWS[:3]), "at least 4 pairs"),
    "hole.csv": (HEADINGS + table([*ROWS, [0.5, 0.5, "", 3]]), "line 8: ground_x must be a plain number"),
    "formula.csv": (HEADINGS + table([*ROWS, ["#REF!", 0.5, 1, 3]]), "line 8: image_x must be a plain number"),
    "commas.csv": (HEADINGS + table(ROWS).replace(".", ","), "line 2 has more cells"),
    "thousands.csv": (HEADINGS + table([['"1,200"', 500, 1, 2], *PIXEL_ROWS]), "line 2: 1,200 is ambiguous"),
    "centimetres.csv": ("u,v,x (cm),y (cm)\n" + table(ROWS), "with the columns image_x"),
    "huge.csv": ("0" * 2_000_001, "at most 2 MB"),
    "camera.npz": ("", "must end in one of .xml"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_faulty_file_gets_one_line_that_names_it_and_the_cause(tmp_path, name):
    text, cause = BAD[name]
    (tmp_path / name).write_text(text)
    with pytest.raises(SettingError, match=f"{name}.*{cause}[^\n]*$"):
        read_calibration(tmp_path / name)


def test_a_real_tsai_calibration_puts_labelled_feet_at_their_published_places(real_data):
    folder = real_data / "PETS09-S2L1"
    boxes = np.loadtxt(folder / "gt.txt", delimiter=",")
    published = {
        (frame, track): place for frame, track, *place in np.loadtxt(folder / "world.csv", delimiter=",", skiprows=1)
    }
    boxes = boxes[[(frame, track) in published for frame, track in boxes[:, :2]]]
    feet = (boxes[:, 2:4] + boxes[:, 4:6] * (0.5, 1)) / (768, 576)
    calibration = read_calibration(folder / "calibration.xml").build()
    errors_m = np.hypot(*(calibration.to_ground(feet) - [published[frame, track] for frame, track in boxes[:, :2]]).T)
    assert np.median(errors_m) < 0.1
    columns, rows = (boxes[:, 2:4] + boxes[:, 4:6] / 2).clip(0, (767, 575)).astype(int).T
    assert np.median(calibration.window_heights(576, 768)[rows, columns] / boxes[:, 5]) == pytest.approx(1, abs=0.1)
