"""`hebbtrack events`."""

import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from benchmarks.service.hostless import serving_hostless
from tests.support.service import HEBBTRACK, PATIENCE_S, READ_ONLY_TOKEN, TOKEN, environment, run


@contextmanager
def printing(*arguments, **variables):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        [HEBBTRACK, "events", *map(str, arguments)], env=environment(**variables), **pipes
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def test_it_prints_the_stream_byte_for_byte_at_once_and_is_quiet_on_ctrl_c(archive):
    with archive.stream("since=1190&camera=yard") as stream:
        sent = [stream.socket.recv(PATIENCE_S, decode=False) + b"\n" for _ in range(7)][1:]
    with printing("--url", archive.url, "--since", 1190, "--camera", "yard", HEBBTRACK_TOKEN=TOKEN) as process:
        assert [process.stdout.readline() for _ in sent] == sent
        process.send_signal(signal.SIGINT)
        assert (process.wait(PATIENCE_S), process.stderr.read().strip()) == (130, b"")


def test_it_finds_the_service_and_its_token_and_is_quiet_on_a_closed_pipe(tmp_path):
    with serving_hostless(tmp_path, events_a_frame=1, HEBBTRACK_TOKEN="") as served:
        token = (tmp_path / "data/token").read_text().strip()
        camera = {"id": "door", "url": "rtsp://camera.invalid/", "max_fps": 20}
        served.http.post("/v1/cameras", json=camera, headers={"Authorization": f"Bearer {token}"}).raise_for_status()
        (tmp_path / "site.yaml").write_text(f"{{host: 0.0.0.0, port: {served.http.base_url.port}}}")
        with printing(
            "--config", tmp_path / "site.yaml", "--data-dir", tmp_path / "data", "--type", "frame"
        ) as process:
            assert process.stdout.readline().startswith(b'{"type":"frame","camera":"door"')
            process.stdout.close()
            assert (process.wait(PATIENCE_S), process.stderr.read()) == (0, b"")


def test_the_stored_events_end_and_need_only_the_read_only_token(archive):
    arguments = "events", "--url", archive.url, "--stored", "--type", "identity.matched,track.ended"
    done = run(*arguments, HEBBTRACK_READ_ONLY_TOKEN=READ_ONLY_TOKEN)
    assert (done.returncode, len(done.stdout.splitlines())) == (0, 602)


@pytest.mark.parametrize(
    ("token", "arguments", "complaint"),
    [("wrong", [], "the token is wrong"), (TOKEN, ["--since", 5000], "since 5000 belongs to another log")],
)
def test_a_fault_is_one_line(archive, token, arguments, complaint):
    done = run("events", "--url", archive.url, *arguments, HEBBTRACK_TOKEN=token)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert done.stderr.startswith(f"hebbtrack: {complaint}")


def test_help_loads_nothing_slow():
    done = subprocess.run([sys.executable, "-X", "importtime", HEBBTRACK, "--help"], capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "events" in done.stdout
    assert loaded & {"typer", "rich", "pydantic", "numpy", "httpx"} == {"typer"}
