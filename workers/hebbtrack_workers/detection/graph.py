"""An ONNX graph that takes one picture, on ONNX Runtime."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hebbtrack_workers.detection.text import one_line
from hebbtrack_workers.errors import SettingError

try:
    import onnxruntime  # type: ignore[import-untyped, unused-ignore]
except ModuleNotFoundError:
    raise SettingError(
        "a detector needs the extra `detector`: in hebbtrack's folder, run pip install '.[detector]'"
    ) from None

Outputs = Mapping[str, NDArray[np.float32]]

PROVIDER_SUFFIX = "ExecutionProvider"
FATAL_ONLY = 4  # every lesser fault also comes as an exception
NUMBER_TYPES: Mapping[str, type[np.generic]] = {
    "tensor(float)": np.float32,
    "tensor(float16)": np.float16,
    "tensor(int64)": np.int64,
    "tensor(int32)": np.int32,
    "tensor(bool)": np.bool_,
}
# Both are given ones: no pixel is padding, and boxes are wanted for a picture of size 1.
MASK, TARGET_SIZE = "pixel_mask", "orig_target_sizes"


class Graph:
    def __init__(self, path: Path, providers: Sequence[str], threads: int) -> None:
        self._session = _open(path, [_provider(name) for name in providers], threads)
        self.metadata: Mapping[str, str] = self._session.get_modelmeta().custom_metadata_map
        self.output_names: list[str] = [output.name for output in self._session.get_outputs()]
        self._inputs = inputs = self._session.get_inputs()
        images = [each for each in inputs if each.name not in (MASK, TARGET_SIZE)]
        if len(images) != 1 or not _takes_a_picture(images[0]) or any(each.type not in NUMBER_TYPES for each in inputs):
            found = one_line(", ".join(f"{each.name} {each.type} {each.shape}" for each in inputs))
            raise SettingError(f"does not take one picture as floats of 1 x 3 x height x width, but {found}")
        self.takes_target_size = any(each.name == TARGET_SIZE for each in inputs)
        height, width = map(_fixed, images[0].shape[2:])
        self.size = (width, height) if width and height else None
        """Width and height, unless it takes any."""

    def run(self, image: NDArray[np.float32]) -> Outputs:
        """`image` is 1 x 3 x height x width."""
        feed = {each.name: _value(each, image).astype(NUMBER_TYPES[each.type], copy=False) for each in self._inputs}
        try:
            outputs = [np.asarray(output, np.float32) for output in self._session.run(None, feed)]
        except Exception as error:  # ONNX Runtime's exceptions have no common class
            raise SettingError(f"failed at {image.shape[3]}x{image.shape[2]} pixels: {one_line(error)}") from None
        return dict(zip(self.output_names, outputs, strict=True))


def _provider(name: str) -> str:
    available: list[str] = onnxruntime.get_available_providers()
    by_name = {each.removesuffix(PROVIDER_SUFFIX).lower(): each for each in available}
    if provider := by_name.get(name.lower().removesuffix(PROVIDER_SUFFIX.lower())):
        return provider
    raise SettingError(f"cannot run on the provider {name!r}: this build of ONNX Runtime has {', '.join(by_name)}")


def _open(path: Path, providers: list[str], threads: int) -> Any:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.inter_op_num_threads, options.log_severity_level = threads, 1, FATAL_ONLY
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # idle threads would spend the budget
    try:
        session = onnxruntime.InferenceSession(path, options, providers, enable_fallback=False)
    except Exception as error:
        raise SettingError(f"is not a model that ONNX Runtime can load: {one_line(error)}") from None
    if missing := [provider for provider in providers if provider not in session.get_providers()]:
        raise SettingError(f"cannot run on {missing[0]}, which did not start; are its libraries installed?")
    return session


def _fixed(length: object) -> int | None:
    return length if isinstance(length, int) and length > 0 else None


def _takes_a_picture(image: Any) -> bool:
    shape = [_fixed(length) for length in image.shape]
    return len(shape) == 4 and shape[0] in (1, None) and shape[1] in (3, None) and "float" in image.type


def _value(wanted: Any, image: NDArray[np.float32]) -> NDArray[np.float32]:
    if wanted.name == MASK:
        sides = (_fixed(own) or side for own, side in zip(wanted.shape[1:], image.shape[2:], strict=False))
        return np.ones((1, *sides), np.float32)
    return np.ones((1, 2), np.float32) if wanted.name == TARGET_SIZE else image
