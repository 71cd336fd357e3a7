"""Finding a model: in folders, and with the real client on a stand-in for the hub."""

import hashlib
import json
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from hebbtrack_workers.detection.files import find_files
from hebbtrack_workers.errors import SettingError

COMMIT = "a" * 40
REPOSITORIES = {
    "maker/several": ["config.json", "onnx/model.onnx", "onnx/model_int8.onnx", "onnx/model_int8.onnx_data", "big.bin"],
    "maker/sizes": ["small.onnx", "large.onnx"],
    "maker/torch": ["config.json", "model.safetensors"],
}
CONTENT = b'{"from": "the hub"}'
FINDER = """
import sys
from hebbtrack_workers.detection.files import SettingError, find_files
for source in sys.argv[1:]:
    try:
        files = find_files(source)
        print(files.onnx.name, files.config)
    except SettingError as fault:
        print(fault)
"""


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        name = next((name for name in REPOSITORIES if name in self.path), None)
        files, blob = REPOSITORIES.get(name, ()), hashlib.sha1(self.path.encode()).hexdigest()
        if "/resolve/" in self.path:
            body = CONTENT
        elif "/tree/" in self.path:
            entries = [{"type": "file", "path": file, "size": len(CONTENT)} for file in files]
            body = json.dumps(
                [each | {"oid": hashlib.sha1(each["path"].encode()).hexdigest()} for each in entries]
            ).encode()
        else:
            body = json.dumps({"id": name, "sha": COMMIT, "siblings": [{"rfilename": file} for file in files]}).encode()
        self.send_response(200 if name else 404)
        for header in {"Content-Length": len(body), "X-Repo-Commit": COMMIT, "ETag": f'"{blob}"'}.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")

    do_HEAD = do_GET  # noqa: N815

    def log_message(self, *_):
        pass


@contextmanager
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_hub_name_fetches_only_what_is_needed_and_still_works_when_the_hub_is_gone(tmp_path):
    def found(*sources, **variables):
        env = {"HF_ENDPOINT": endpoint, "HF_HOME": str(tmp_path), "HF_HUB_DISABLE_PROGRESS_BARS": "1"} | variables
        return subprocess.check_output([sys.executable, "-c", FINDER, *sources], env=env, text=True).splitlines()

    with hub() as endpoint:
        chosen, sizes, torch, absent = found("maker/several:model_int8.onnx", "maker/sizes", "maker/torch", "maker/no")
        fetched = {path.name for path in tmp_path.glob("hub/*/snapshots/**/*") if path.is_file()}
        assert fetched == {"config.json", "model_int8.onnx", "model_int8.onnx_data"}
        assert found("maker/several") == ["model.onnx {'from': 'the hub'}"]
    assert chosen == "model_int8.onnx {'from': 'the hub'}"
    assert sizes == "has the ONNX files large.onnx, small.onnx: choose one as maker/sizes:FILE"
    assert "has no ONNX file. Export one" in torch
    assert "Hugging Face did not give it" in absent
    offline = found("maker/several:model_int8.onnx", "maker/several", HF_HUB_OFFLINE="1")
    assert [line.split()[0] for line in offline] == ["model_int8.onnx", "model.onnx"]


def test_in_a_folder_it_takes_the_only_model_or_the_usual_one(tmp_path):
    with pytest.raises(SettingError, match="has no ONNX file"):
        find_files(str(tmp_path))
    (tmp_path / "a.onnx").touch()
    assert find_files(str(tmp_path)).onnx.name == "a.onnx"
    (tmp_path / "b.onnx").touch()
    with pytest.raises(SettingError, match=r"a\.onnx, b\.onnx: give the path of one"):
        find_files(str(tmp_path))
    (tmp_path / "model.onnx").touch()
    assert find_files(str(tmp_path)).onnx.name == "model.onnx"


@pytest.mark.parametrize("source", ["", "yolo", "models/yolo.onnx", "./models/yolo", "/models/yolo", "a/b/c"])
def test_a_mistyped_path_is_not_taken_to_the_hub(source):
    with pytest.raises(SettingError, match="is no file or folder, nor a Hugging Face name"):
        find_files(source)
