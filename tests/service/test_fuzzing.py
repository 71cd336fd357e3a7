import socket
import subprocess
import sys

import pytest

from benchmarks.service.fuzzing import fuzz
from benchmarks.service.hostless import CHECKOUT, serving_hostless

SEALED = """
import socket, subprocess, sys
from benchmarks.service.hostless import seal
seal()
for attempt in sys.argv[1:]:
    try:
        exec(attempt)
    except (SystemExit, ImportError):
        print("refused")
"""


@pytest.fixture(scope="module")
def proven_sealed(tmp_path_factory) -> None:
    with socket.create_server(("127.0.0.1", 0)) as camera:
        host, port = camera.getsockname()
        attempts = [f"socket.socket().connect({host, port})", f"socket.getaddrinfo({host!r}, {port})"]
        attempts += [f"socket.gethostbyname({host!r})", "subprocess.run('true')", "import av"]
        printed = subprocess.check_output([sys.executable, "-c", SEALED, *attempts], cwd=CHECKOUT, text=True)
        assert printed.split() == ["refused"] * len(attempts)
        with serving_hostless(tmp_path_factory.mktemp("sealed")) as served:
            for scheme in ("rtsp", "http"):
                added = {"id": scheme, "url": f"{scheme}://{host}:{port}/"}
                served.http.post("/v1/cameras", json=added).raise_for_status()
            assert served.hosts() == []
            assert served.stop() == 0
        camera.setblocking(False)
        with pytest.raises(BlockingIOError):
            camera.accept()


@pytest.mark.usefixtures("proven_sealed")
def test_no_made_up_request_gets_a_5xx(tmp_path):
    tallies = fuzz(tmp_path, examples=8, seed=0)
    assert [command for tally in tallies for command in tally.failures] == []
    assert sum(tally.statuses[2] > 0 for tally in tallies) > len(tallies) / 2
