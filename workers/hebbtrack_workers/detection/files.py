"""Finding a model's files, on this machine or on Hugging Face."""

import json
import os
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from glob import escape
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from hebbtrack_workers.detection.text import one_line
from hebbtrack_workers.errors import SettingError

HUB_NAME = re.compile(r"(?P<repository>\w[\w.-]*/\w[\w.-]*)(?::(?P<file>.+))?", re.ASCII)
CONFIG, PREPROCESSOR = "config.json", "preprocessor_config.json"
# Exporters give this name to the model at full precision, and put quantised ones beside it.
USUAL_NAME = "model.onnx"
MAX_JSON_BYTES = 2**24  # the names of 20,000 classes take a tenth of it


class Files(NamedTuple):
    onnx: Path
    config: Mapping[str, Any]
    preprocessor: Mapping[str, Any]
    """Each is empty if there is no such file."""


def find_files(source: str) -> Files:
    """`source` is a file, a folder, `OWNER/NAME` or `OWNER/NAME:FILE`."""
    try:
        onnx = _find_onnx(source)
        folders = [onnx.parent, *([onnx.parent.parent] if onnx.parent.name == "onnx" else [])]
        return Files(onnx, _read_json(folders, CONFIG), _read_json(folders, PREPROCESSOR))
    except OSError as error:
        raise SettingError(f"cannot be read: {error.strerror}") from None


def _find_onnx(source: str) -> Path:
    path = Path(os.path.expanduser(source)).absolute()  # noqa: PTH111 (never raises)
    if source and path.is_dir():
        return path / _choose(_listing(path, "*", "onnx/*"), source, "give the path of one")
    if path.is_file():
        return path
    name = HUB_NAME.fullmatch(source)
    if name is None or name["repository"].lower().endswith((".onnx", ".pt")):
        raise SettingError("is no file or folder, nor a Hugging Face name such as OWNER/NAME")
    return _download(name["repository"], name["file"])


def _listing(folder: Path, *patterns: str) -> list[str]:
    return [path.relative_to(folder).as_posix() for pattern in patterns for path in folder.glob(pattern)]


def _choose(names: Collection[str], source: str, how: str, wanted: str | None = None) -> str:
    graphs = sorted(name for name in names if name.lower().endswith(".onnx"))
    if not graphs:
        raise SettingError(
            "has no ONNX file. Export one, as with `optimum-cli export onnx --task object-detection --model"
            f" {source} FOLDER`, and give that folder"
        )
    matches = [name for name in graphs if (wanted or USUAL_NAME) in (name, PurePosixPath(name).name)]
    if len(chosen := matches if matches or wanted else graphs) != 1:
        raise SettingError(f"has the ONNX files {one_line(', '.join(graphs))}: {how}")
    return chosen[0]


def _download(repository: str, wanted: str | None) -> Path:
    """Only the chosen graph and what describes it. While the hub is out of reach, an earlier download serves."""
    from huggingface_hub import list_repo_files, snapshot_download

    how = f"choose one as {repository}:FILE"
    try:
        name = _choose(list_repo_files(repository), repository, how, wanted)
        beside = [str(PurePosixPath(name).with_name(each)) for each in (CONFIG, PREPROCESSOR)]
        patterns = [f"{escape(name)}*", *map(escape, beside), CONFIG, PREPROCESSOR]  # large weights are in NAME_data
        return Path(snapshot_download(repository, allow_patterns=patterns)) / name
    except SettingError:
        raise
    except Exception as error:  # the client's own, or those of whichever HTTP library its version uses
        with suppress(OSError, ValueError, SettingError):
            folder = Path(snapshot_download(repository, allow_patterns=CONFIG, local_files_only=True))
            return folder / _choose(_listing(folder, "**/*"), repository, how, wanted)
        raise SettingError(f"is no file or folder, and Hugging Face did not give it: {one_line(error)}") from None


def _read_json(folders: list[Path], name: str) -> Mapping[str, Any]:
    path = next((folder / name for folder in folders if (folder / name).is_file()), None)
    if path is None:
        return {}
    with suppress(ValueError, RecursionError):
        if path.stat().st_size <= MAX_JSON_BYTES and isinstance(content := json.loads(path.read_bytes()), dict):
            return content
    raise SettingError(f"has a {name} that is not a JSON object of up to {MAX_JSON_BYTES // 2**20} MB")
