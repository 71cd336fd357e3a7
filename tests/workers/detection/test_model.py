"""Real ONNX graphs of every layout, from a picture to its boxes."""

import json
import re
import subprocess
import sys
from functools import partial

import numpy as np
import pytest

from hebbtrack_workers.colour import from_rgb, to_bgr
from hebbtrack_workers.detection.classes import COCO, MAX_NAME, kept_names
from hebbtrack_workers.detection.fit import Fit
from hebbtrack_workers.detection.layouts import Layout
from hebbtrack_workers.detection.model import load_model
from hebbtrack_workers.detection.preparation import preparation_for
from hebbtrack_workers.detections import MAX_DETECTIONS
from hebbtrack_workers.errors import SettingError
from tests.support import graphs
from tests.support.graphs import SIDE_PX, red_box_picture, write_constant, write_detr, write_yolo

BOX = 0.2, 0.3, 0.45, 0.9
MODELS = {
    "detr": (write_detr, "detr"),
    "detr, fixed, with a mask": (partial(write_detr, size="80, 128", mask=True), "detr"),
    "rt-detr": (partial(write_detr, sigmoid=True), "rt-detr"),
    "decoded": (graphs.write_decoded, "decoded"),
    "yolov8": (partial(write_yolo, layout="yolov8"), "yolov8"),
    "yolov8, any size": (partial(write_yolo, layout="yolov8", size="h, w"), "yolov8"),
    "yolov8, oblong, halves": (partial(write_yolo, layout="yolov8", size="96, 160", half=True), "yolov8"),
    "yolov5": (partial(write_yolo, layout="yolov5"), "yolov5"),
    "yolox": (partial(write_yolo, layout="yolox"), "yolox"),
    "end-to-end": (partial(write_yolo, layout="end-to-end"), "end-to-end"),
}


def refusal(source, **options) -> str:
    with pytest.raises(SettingError) as raised:
        load_model(str(source), **options)
    assert str(raised.value).isprintable()
    return str(raised.value)


@pytest.mark.parametrize(("write", "layout"), MODELS.values(), ids=MODELS)
def test_each_layout_is_told_and_finds_its_box_in_pictures_of_any_shape(tmp_path, write, layout):
    model, random = load_model(str(write(tmp_path / "model"))), np.random.default_rng(0)
    assert model.layout == layout
    for width, height in [(1920, 1080), (361, 641), (64, 48), *random.integers(200, 500, (4, 2)).tolist()]:
        box = *random.uniform(0.05, 0.4, 2), *random.uniform(0.6, 0.95, 2)
        found = model.detect(red_box_picture(box, width, height))
        assert (found.offset_s, found.labels) == (1.5, ("person",))
        assert found.scores == pytest.approx([0.9], abs=1e-3)
        assert found.boxes[0] == pytest.approx(box, abs=0.035)


@pytest.mark.parametrize(
    ("layout", "shape", "pixel", "padding"),
    [
        (Layout.DETR, (750, 1333), (np.divide((200, 100, 50), 255) - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225), 0),
        (Layout.RT_DETR, (640, 640), np.divide((200, 100, 50), 255), 0),
        (Layout.YOLOV8, (384, 640), np.divide((200, 100, 50), 255), 114 / 255),
        (Layout.YOLOX, (384, 640), (50, 100, 200), 114),
    ],
)
def test_pixels_are_scaled_and_padded_as_each_family_was_trained(layout, shape, pixel, padding):
    picture = from_rgb(np.full((720, 1280, 3), (200, 100, 50), np.uint8), 1, 0, 0)
    (image,) = preparation_for(layout, {}, None, None).prepare(picture).image
    assert image.shape == (3, *shape)
    assert image[:, 100, 100] == pytest.approx(pixel, rel=0.03, abs=0.04)
    assert image[:, -1, -1] == pytest.approx([padding] * 3 if padding else image[:, 100, 100])


def test_a_hosts_small_copy_gives_the_model_the_same_pixels():
    random = np.random.default_rng(1)
    for fit in (Fit(96, 96, True), Fit(96, 96, False), Fit(200, 200, True, 80)):
        for width, height in [(640, 360), (50, 301), (2, 2), (4000, 2)]:
            picture = from_rgb(random.integers(0, 256, (height, width, 3), np.uint8), 1, 0, 0)
            small = fit.reduce(picture)
            assert small.width <= min(width, fit.width_px)
            assert small.height <= min(height, fit.height_px)
            assert np.array_equal(to_bgr(fit.reduce(small)), to_bgr(small))


def test_rows_that_two_families_share_need_the_layout_to_be_set(tmp_path):
    path = write_yolo(tmp_path / "v6.onnx", "yolov6")
    assert "set `layout` to yolov5 or yolox" in refusal(path)
    found = load_model(str(path), layout=Layout.YOLOV5).detect(red_box_picture(BOX, 320, 240))
    assert found.boxes[0] == pytest.approx(BOX, abs=0.02)
    assert "do not fit the layout yolov8 with 3 class names: output0 1x189x8" in refusal(path, layout=Layout.YOLOV8)


def test_decoded_boxes_of_no_known_unit_are_refused(tmp_path):
    text = """g (float[1, 3, 96, 96] image) => (int64[1, 1] labels, float[1, 1, 4] boxes, float[1, 1] scores) {
        labels = Identity(classes)  boxes = Identity(pixels)  scores = Identity(sureness) }"""
    constants = {"classes": [[1]], "pixels": [[[20.0, 20, 38, 76]]], "sureness": [[0.9]]}
    path = graphs.write_graph(tmp_path / "pixels.onnx", text, {"names": repr(list(graphs.NAMES))}, **constants)
    assert "has no input orig_target_sizes" in refusal(path)


def test_logits_are_never_guessed_at(tmp_path):
    write_detr(tmp_path)
    assert "set `layout` to detr or rt-detr" in refusal(tmp_path, classes=["a", "b", "c", "nothing"])
    (tmp_path / "preprocessor_config.json").unlink()
    assert "without preprocessor_config.json" in refusal(tmp_path)
    (tmp_path / "config.json").unlink()
    assert "does not name its classes" in refusal(tmp_path)
    model = load_model(str(tmp_path), layout=Layout.DETR, classes=["a", "b", "c"], size_px=64)
    assert model.preparation.prepare(picture := red_box_picture(BOX, 320, 240)).size == (64, 48)
    assert model.detect(picture).labels == ("b",)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"providers": ["abacus"]}, "cannot run on the provider 'abacus': this build of ONNX Runtime has"),
        ({"size_px": 320}, f"takes only {SIDE_PX}x{SIDE_PX} pixels"),
        ({"classes": ["coco"]}, "do not fit any known layout with 80 class names"),
        ({"keep": ["people"]}, "has no class 'people' to keep; its classes are cat, person, dog"),
    ],
)
def test_a_wrong_option_is_refused_by_name(tmp_path, options, complaint):
    assert complaint in refusal(write_yolo(tmp_path / "m.onnx", "yolov8"), **options)


def test_what_is_no_detector_is_refused(tmp_path):
    (tmp_path / "text.onnx").write_text("not a graph")
    assert "is not a model that ONNX Runtime can load" in refusal(tmp_path / "text.onnx")
    assert "is for the task 'pose'" in refusal(write_yolo(tmp_path / "m.onnx", "yolov8", task="pose"))
    assert "not a list numbered from 0" in refusal(write_yolo(tmp_path / "m.onnx", "yolov8", names="print(1)"))
    assert "any known layout" in refusal(write_constant(tmp_path / "m.onnx", [[0.5, 0.5, 0.1, 0.2, 0.9, 1]]))
    channels_last = "g (uint8[1, 64, 64, 3] x) => (uint8[1, 64, 64, 3] y) { y = Identity(x) }"
    assert "does not take one picture" in refusal(graphs.write_graph(tmp_path / "m.onnx", channels_last))


@pytest.mark.parametrize(
    "content",
    [[1], {"size": "big"}, {"size": {"shortest_edge": 0}}, {"size": 10**9, "max_size": 10**9}, {"image_std": [0]}],
)
def test_a_broken_description_is_refused(tmp_path, content):
    (write_detr(tmp_path) / "preprocessor_config.json").write_text(json.dumps(content))
    assert re.search("preprocessor_config.json|must take pictures of", refusal(tmp_path))


def test_class_names_stay_short_lines_of_text(tmp_path):
    names = ["", "A\x1b[2J,\n<B>" + "x" * 10**4, "\ud800"]
    model = load_model(str(write_yolo(tmp_path / "m.onnx", "yolov8", names=ascii(names))), providers=["CPU"], threads=2)
    assert model.names == ("class 0", "a [2j <b>".ljust(MAX_NAME, "x"), "class 2")


def test_of_coco_only_what_moves_is_kept_unless_asked_for(tmp_path):
    assert kept_names(COCO, None) >= {"person", "truck", "boat", "bird", "giraffe"}
    assert not kept_names(COCO, None) & {"bench", "backpack", "traffic light"}
    assert kept_names(["bottle", "person"], None) == {"bottle", "person"}
    assert kept_names(COCO, ["Suitcase"]) == {"suitcase"}
    found = load_model(str(write_yolo(tmp_path / "m.onnx", "yolov8")), keep=["dog"]).detect(
        red_box_picture(BOX, 64, 48)
    )
    assert (found.boxes.shape, found.labels) == ((0, 4), ())


def test_unsound_boxes_are_dropped_and_the_rest_are_bounded(tmp_path):
    unsound = [[np.nan, 0, 50, 50, 1, 0], [0, 0, np.inf, 50, 1, 0], [60, 0, 50, 50, 1, 0], [0, 0, 50, 50, np.nan, 0]]
    path = write_constant(tmp_path / "m.onnx", unsound + [[0, 0, 64, 36, 1.5, 1]] * 2 * MAX_DETECTIONS)
    found = load_model(str(path)).detect(red_box_picture(BOX, 640, 360))
    assert (found.labels, found.scores.max()) == (("person",) * MAX_DETECTIONS, 1)


def test_without_the_extra_it_says_what_to_install():
    program = "import sys; sys.modules['onnxruntime'] = None; import hebbtrack_workers.detection.model"
    assert (
        "pip install '.[detector]'"
        in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    )
