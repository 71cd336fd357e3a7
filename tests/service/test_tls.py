import json
import socket
import ssl
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psutil
import pytest
import trustme
from cryptography.hazmat.primitives import serialization

from benchmarks.service.hostless import CHECKOUT, serving_hostless
from hebbtrack.network.tls import Certificate
from hebbtrack_workers.errors import SettingError
from tests.support.service import TOKEN, Served, environment, run


def issue(folder: Path) -> ssl.SSLContext:
    """Writes `chain.pem` and `key.pem` from a new authority. Returns what a client needs to trust it."""
    authority, trust = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    issued = authority.issue_cert("127.0.0.1")
    issued.cert_chain_pems[0].write_to_path(folder / "chain.pem")
    issued.private_key_pem.write_to_path(folder / "key.pem")
    authority.configure_trust(trust)
    return trust


def cameras(served: Served, trust: ssl.SSLContext) -> list:
    headers = {"Authorization": f"Bearer {TOKEN}"}
    return httpx.get(f"{served.url}v1/cameras", headers=headers, verify=trust, trust_env=False).json()["items"]


def health_check(served: Served) -> int:
    env = environment(HEBBTRACK_PORT=str(urlsplit(served.url).port))
    return subprocess.call([sys.executable, CHECKOUT / "docker/health_check.py"], env=env)


def test_https_and_wss_work_and_a_renewed_certificate_needs_no_restart(tmp_path):
    trust = issue(tmp_path)
    files = {"HEBBTRACK_TLS_CERTIFICATE": str(tmp_path / "chain.pem"), "HEBBTRACK_TLS_KEY": str(tmp_path / "key.pem")}
    with serving_hostless(tmp_path, **files) as served, served.stream(token=None, ssl=trust) as stream:
        stream.socket.send(json.dumps({"token": TOKEN}))
        assert stream.until("hello")["last_seq"] == 0
        assert (served.url[:8], cameras(served, trust), health_check(served)) == ("https://", [], 0)
        with pytest.raises(httpx.TransportError):
            served.http.get(served.url.replace("https", "http"))

        (tmp_path / "key.pem").write_text("half renewed")
        assert cameras(served, trust) == []
        assert "the old TLS certificate stays in use" in served.output.read_text()
        assert cameras(served, issue(tmp_path)) == []

        with socket.create_connection(("127.0.0.1", urlsplit(served.url).port)):  # it never shakes hands
            assert (served.stop(), stream.until_closed()) == (0, 1001)
    assert health_check(served) == 1


def test_a_silent_connection_takes_little_memory_and_a_large_body_still_arrives(tmp_path):
    trust, count = issue(tmp_path), 200
    (tmp_path / "both.pem").write_text((tmp_path / "chain.pem").read_text() + (tmp_path / "key.pem").read_text())
    with (
        serving_hostless(tmp_path, HEBBTRACK_TLS_CERTIFICATE=str(tmp_path / "both.pem")) as served,
        ExitStack() as stack,
    ):
        service, headers = psutil.Process(served.process.pid), {"Authorization": f"Bearer {TOKEN}"}
        http = stack.enter_context(httpx.Client(base_url=served.url, headers=headers, verify=trust, trust_env=False))
        assert "name must have at most" in http.patch("/v1/cameras/a", json={"name": "a" * 200_000}).text
        before_bytes = service.memory_info().rss
        for _ in range(count):
            stack.enter_context(socket.create_connection(("127.0.0.1", urlsplit(served.url).port)))
        assert cameras(served, trust) == []  # it was accepted after all of them
        assert (service.memory_info().rss - before_bytes) / count < 150_000


def test_the_health_check_works_without_tls_too(tmp_path):
    with serving_hostless(tmp_path) as served:
        assert health_check(served) == 0


@pytest.mark.parametrize(
    ("chain", "key", "message"),
    [
        ("gone.pem", "key.pem", "cannot read the TLS certificate .*gone.pem: No such file"),
        ("key.pem", "chain.pem", "key.pem holds no TLS certificate"),
        ("chain.pem", None, "chain.pem holds no TLS key"),
        ("chain.pem", "other.pem", "do not belong together"),
        ("cut.pem", "key.pem", "one is damaged"),
        ("chain.pem", "locked.pem", "locked.pem has a passphrase"),
    ],
)
def test_files_that_cannot_work_are_named_with_their_fault(tmp_path, chain, key, message):
    issue(tmp_path)
    other = (tmp_path / "key.pem").rename(tmp_path / "other.pem").read_bytes()
    issue(tmp_path)
    (tmp_path / "cut.pem").write_bytes((tmp_path / "chain.pem").read_bytes()[:200])
    locking = (serialization.PrivateFormat.PKCS8, serialization.BestAvailableEncryption(b"secret"))
    locked = serialization.load_pem_private_key(other, None).private_bytes(serialization.Encoding.PEM, *locking)
    (tmp_path / "locked.pem").write_bytes(locked)
    with pytest.raises(SettingError, match=message):
        Certificate(tmp_path / chain, key and tmp_path / key)


def test_a_bad_certificate_stops_the_start_with_one_line(tmp_path):
    issue(tmp_path)
    result = run("serve", "--data-dir", tmp_path, "--tls-certificate", tmp_path / "chain.pem", "--tls-key", "gone.pem")
    assert result.stderr == "hebbtrack: cannot read the TLS key gone.pem: No such file or directory\n"
