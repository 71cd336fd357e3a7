"""Tiny ONNX detectors of each layout. They really look: each finds the one red rectangle in its picture."""

import json
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from hebbtrack_workers.colour import from_rgb
from hebbtrack_workers.picture import Picture

NAMES = ("Cat", "Person", "Dog")
HEAD = '<ir_version: 8, opset_import: ["" : 17]>'
SIDE_PX = 96
CELLS = 12**2 + 6**2 + 3**2
# It gives `corners` and `centred` in pixels, and `sides` to divide them by. All are 4 numbers.
FINDER = """
    pixels = Cast<to = 1>(image)
    r = Gather<axis = 1>(pixels, red)
    b = Gather<axis = 1>(pixels, blue)
    redness = Sub(r, b)
    is_red = Greater(redness, least)
    mask = Cast<to = 1>(is_red)
    across = ReduceMax<axes = [0, 1], keepdims = 0>(mask)
    down = ReduceMax<axes = [0, 2], keepdims = 0>(mask)
    left = ArgMax(across)
    top = ArgMax(down)
    whole_start = Concat<axis = 0>(left, top)
    start = Cast<to = 1>(whole_start)
    wide = ReduceSum(across)
    tall = ReduceSum(down)
    size = Concat<axis = 0>(wide, tall)
    end = Add(start, size)
    centre = Mean(start, end)
    corners = Concat<axis = 0>(start, end)
    centred = Concat<axis = 0>(centre, size)
    shape = Shape(pixels)
    whole_sides = Gather(shape, side_axes)
    sides = Cast<to = 1>(whole_sides)
"""


def red_box_picture(box: tuple[float, float, float, float], width: int, height: int) -> Picture:
    """`box` is left, top, right and bottom in fractions."""
    rgb = np.full((height, width, 3), 90, np.uint8)
    left, top, right, bottom = np.rint(np.multiply(box, (width, height, width, height))).astype(int)
    rgb[top:bottom, left:right] = 255, 0, 0
    return from_rgb(rgb, 1, 1.5, 1.5)


def write_graph(path: Path, text: str, metadata: dict[str, str] | None = None, **constants: np.ndarray) -> Path:
    model = onnx.parser.parse_model(HEAD + text)
    for name, value in constants.items():
        array = np.asarray(value)
        typed = array.astype(np.float32) if array.dtype.kind == "f" else array
        model.graph.initializer.append(numpy_helper.from_array(typed, name))
    onnx.helper.set_model_props(model, metadata or {})
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(model, path)
    return path


def _finding(least: float, red: int = 0) -> dict[str, np.ndarray]:
    """Red must exceed blue by `least`, which is half of what it does in pixels that are scaled as they should be."""
    values = {"red": red, "blue": 2 - red, "least": least, "side_axes": [3, 2, 3, 2]}
    return {name: np.asarray(value) for name, value in values.items()}


def write_detr(folder: Path, *, sigmoid: bool = False, size: str = "h, w", mask: bool = False) -> Path:
    """As Transformers lays a model out. One query is a person at 0.9, and the other is nothing."""
    if sigmoid:
        logits, preprocessor = [[-9, np.log(9), 1], [-2, -2, -2]], {"do_normalize": False, "image_std": [9, 9, 9]}
        preprocessor["size"] = {"height": SIDE_PX, "width": SIDE_PX}
    else:
        logits, preprocessor = [[-9, np.log(9), -9, 0], [3, 3, 3, 9]], {"do_normalize": True}
        preprocessor["size"] = {"shortest_edge": SIDE_PX, "longest_edge": 2 * SIDE_PX}
    text = f"""g (float[n, 3, {size}] image {", int64[n, 64, 64] pixel_mask" if mask else ""})
        => (float[1, 2, c] logits, float[1, 2, 4] pred_boxes) {{ {FINDER}
        fractions = Div(centred, sides)
        pred_boxes = Mul(fractions, each)
        logits = Identity(odds) }}"""
    constants = _finding(0.5 if sigmoid else 2.0) | {"each": np.ones((1, 2, 1)), "odds": np.array([logits])}
    write_graph(folder / "onnx" / "model.onnx", text, **constants)
    (folder / "config.json").write_text(json.dumps({"id2label": dict(enumerate(NAMES))}))
    (folder / "preprocessor_config.json").write_text(json.dumps(preprocessor))
    return folder


def write_decoded(path: Path) -> Path:
    text = f"""g (float[n, 3, {SIDE_PX}, {SIDE_PX}] image, int64[n, 2] orig_target_sizes)
        => (int64[1, 2] labels, float[1, 2, 4] boxes, float[1, 2] scores) {{ {FINDER}
        fractions = Div(corners, sides)
        twice = Concat<axis = 1>(orig_target_sizes, orig_target_sizes)
        target = Cast<to = 1>(twice)
        scaled = Mul(fractions, target)
        boxes = Mul(scaled, each)
        labels = Identity(classes)
        scores = Identity(sureness) }}"""
    constants = {"each": np.ones((1, 2, 1)), "classes": np.array([[1, 0]]), "sureness": np.array([[0.9, 0.1]])}
    return write_graph(path, text, {"names": repr(list(NAMES))}, **_finding(0.5), **constants)


def write_yolo(path: Path, layout: str, *, size: str = f"{SIDE_PX}, {SIDE_PX}", half: bool = False, **metadata) -> Path:
    """Two anchors find the rectangle, as a person at 0.9 and at 0.8. `yolov6` has rows like those of `yolov5`."""
    rows, first, second = {
        "yolov8": (CELLS, [0, 0.9, 0.3], [0, 0.8, 0]),
        "yolov5": (3 * CELLS, [0.9, 0, 1, 0.3], [1, 0, 0.8, 0]),
        "yolov6": (CELLS, [0.9, 0, 1, 0.3], [1, 0, 0.8, 0]),
        "yolox": (CELLS, [0.9, 0, 1, 0.3], [1, 0, 0.8, 0]),
        "end-to-end": (300, [0.9, 1], [0.1, 1]),
    }[layout]
    table, chosen = np.zeros((1, rows, 4 + len(first))), np.zeros((1, rows, 1))
    table[0, :, :4] = 0.5 if layout == "yolox" else 40
    anchors = [144 + 2 * 6 + 3, 144 + 2 * 6 + 4]  # in the second grid's third row
    table[0, anchors], chosen[0, anchors] = [[0, 0, 0, 0, *first], [0, 0, 0, 0, *second]], 1
    box = "box = Identity(corners)" if layout == "end-to-end" else "box = Identity(centred)"
    if layout == "yolox":
        table[0, anchors, :2] = [[-3, -2], [-4, -2]]
        box = """place = Div(centre, stride)  some = Max(size, tiny)  cells = Div(some, stride)  logs = Log(cells)
            box = Concat<axis = 0>(place, logs)"""
    text = f"""g ({"float16" if half else "float"}[1, 3, {size}] image) => (float[1, a, b] output0) {{ {FINDER} {box}
        row = Concat<axis = 0>(box, rest)
        found = Mul(row, chosen)
        rows = Add(found, table)
        output0 = Transpose<perm = {[0, 2, 1] if layout == "yolov8" else [0, 1, 2]}>(rows) }}"""
    constants = _finding(127.0, red=2) if layout == "yolox" else _finding(0.5)
    constants |= {"table": table, "chosen": chosen, "rest": np.zeros(len(first)), "stride": 16.0, "tiny": 0.01}
    return write_graph(path, text, {"names": repr(dict(enumerate(NAMES)))} | metadata, **constants)


def write_constant(path: Path, rows: list[list[float]], size: str = "360, 640") -> Path:
    """End-to-end rows that are the same for any picture."""
    text = f"g (float[1, 3, {size}] image) => (float[1, n, 6] output0) {{ output0 = Identity(rows) }}"
    return write_graph(path, text, {"names": repr(list(NAMES))}, rows=np.array([rows], float))


def write_picky(path: Path) -> Path:
    """It claims to take any size, but fails on all but 640 x 384, as a model that was exported carelessly does."""
    text = """g (float[1, 3, h, w] image) => (float[1, n, 6] output0) {
        flat = Reshape(image, count)  mean = ReduceMean(flat)  nothing = Sub(mean, mean)
        output0 = Add(rows, nothing) }"""
    constants = {"count": np.array([3 * 384 * 640]), "rows": np.zeros((1, 1, 6))}
    return write_graph(path, text, {"names": repr(list(NAMES))}, **constants)
