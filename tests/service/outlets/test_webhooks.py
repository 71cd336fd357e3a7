"""The follower's promises, and a webhook's manners."""

import asyncio
import json
import logging
import random
import ssl
import threading
import time
from base64 import b64encode

import trustme

from hebbtrack.outlets.signing import Signer
from hebbtrack.store import retention
from hebbtrack.store.backup import back_up
from tests.support import loopback
from tests.support.ports import free_port
from tests.support.receiver import OK, SECRET, Receiver, status
from tests.support.records import logged
from tests.support.service import PATIENCE_S
from tests.support.site import site, until, visits


def hook(url, **more):
    return {"url": url, "secret": SECRET, **more}


def deliver(folder, events, *hooks):
    async def run():
        async with site(folder, webhooks=hooks) as here:
            await here.log(events)
            await here.caught_up()
            return logged(here.service.database), here.service.hub.log_id

    return asyncio.run(run())


def first_complaint(folder, caplog, webhook):
    async def run():
        async with site(folder, webhooks=[webhook]) as here:
            await here.log(visits([1]))
            await until(lambda: here.followers[0].health.failures)
            assert here.followers[0].lag == 2

    asyncio.run(run())
    (line,) = [record.getMessage() for record in caplog.records if "fails" in record.getMessage()]
    return line


def test_the_signature_is_that_of_the_conventions_own_example():
    headers = Signer(SECRET).headers("msg_p5jXN8AQM9LWM0D4loKWxJek", 1614265330.9, b'{"test": 2432232314}')
    assert headers["webhook-signature"] == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="
    assert headers["webhook-timestamp"] == "1614265330"


def test_two_secrets_both_sign():
    other = b64encode(bytes(32)).decode()
    both, *each = (
        Signer(text).headers("a", 1, b"")["webhook-signature"] for text in (f"{SECRET}\n{other}", SECRET, other)
    )
    assert both.split() == each


def test_events_come_signed_in_batches_as_they_are_in_the_log(tmp_path, receiver):
    url = receiver.url.replace("//", "//me:p%40ss@") + "?key=1"
    stored, log_id = deliver(tmp_path, visits(range(125)), hook(url))
    assert receiver.accepted == [event | {"log_id": log_id} for event in stored]
    assert [post.headers["webhook-id"] for post in receiver.posts] == [
        f"{log_id}_{span}" for span in ("1_100", "101_200", "201_250")
    ]
    target, headers, body = receiver.posts[0]
    signed = Signer(SECRET).headers(headers["webhook-id"], int(headers["webhook-timestamp"]), body)
    assert headers["webhook-signature"] == signed["webhook-signature"]
    assert abs(int(headers["webhook-timestamp"]) - time.time()) < PATIENCE_S
    assert (target, headers["authorization"]) == ("/hook?key=1", f"Basic {b64encode(b'me:p@ss').decode()}")


def test_filters_keep_only_what_is_asked_for(tmp_path, receiver):
    events = [*visits([1]), *visits([2], "yard"), *visits([3])]
    deliver(tmp_path, events, hook(receiver.url, cameras="yard", types=["track.ended"]))
    assert receiver.seqs == [4]


def test_a_new_outlet_starts_now_or_at_the_oldest_and_an_old_one_where_it_was(tmp_path, receiver):
    deliver(tmp_path, visits([1]))
    deliver(tmp_path, visits([2]), hook(receiver.url))
    deliver(tmp_path, visits([3]))  # left out for one run
    deliver(tmp_path, visits([4]), hook(receiver.url + "/moved", start="oldest"))
    assert receiver.seqs == [3, 4, 5, 6, 7, 8]
    deliver(tmp_path, [], hook(receiver.url, name="other", start="oldest"))
    assert receiver.seqs[6:] == [1, 2, 3, 4, 5, 6, 7, 8]


def test_a_receiver_that_fails_at_random_gets_all_in_order_and_the_log_says_so_once(tmp_path, receiver, caplog):
    caplog.set_level(logging.INFO, "hebbtrack.outlets.health")
    answers = random.Random(7).choices([OK, OK, status(500), status(404), b"not HTTP\r\n\r\n"], k=1000)
    receiver.answer = lambda _: answers.pop()

    async def run():
        async with site(tmp_path, webhooks=[hook(receiver.url, batch=7)]) as here:
            for n in range(0, 100, 2):
                await here.log(visits([n, n + 1]))
            await here.caught_up()
            return here.followers[0].health

    health = asyncio.run(run())
    assert receiver.seqs == list(range(1, 201))
    assert (health.sent, health.failing, health.failures > 5) == (200, False, True)
    messages = {post.headers["webhook-id"]: post.events for post in receiver.posts}
    assert sum(map(len, messages.values())) == 200, "another try is the same message"
    assert [record.levelname for record in caplog.records if "health" in record.name] == ["WARNING", "INFO"]


def test_a_stuck_outlet_holds_up_no_other(tmp_path, receiver):
    async def run(host):
        stuck = hook(f"http://{host}/", name="stuck", timeout_s=300)
        async with site(tmp_path, webhooks=[stuck, hook(receiver.url)]) as here:
            await here.log(visits(range(150)))
            await until(lambda: len(receiver.accepted) == 300)
            assert here.followers[0].lag == 300

    with loopback.serving(loopback.stay_silent) as host:
        asyncio.run(run(host))


def test_when_retention_passes_the_cursor_the_receiver_is_told_whatever_its_filter(tmp_path, receiver, caplog):
    receiver.answer = lambda _: status(503)

    async def run():
        async with site(tmp_path, webhooks=[hook(receiver.url, types="track.ended")]) as here:
            await here.log(visits(range(4)))
            await here.service.writer.write(lambda transaction: retention.trim(transaction.connection, 6))
            await until(lambda: receiver.posts and b"outlet.gap" in receiver.posts[-1].body)
            receiver.answer = lambda _: OK
            await here.caught_up()
            return here.followers[0].health.lost, here.service.hub.log_id

    lost, log_id = asyncio.run(run())
    assert receiver.accepted[0] == {"log_id": log_id, "seq": 6, "type": "outlet.gap", "dropped": 6}
    assert (receiver.seqs, lost, caplog.text.count("missed 6 events")) == ([6, 8], 6, 1)


def test_a_restored_backup_goes_on_from_its_own_cursor_under_a_new_log_id(tmp_path, receiver, caplog):
    restored = tmp_path / "restored"
    restored.mkdir()
    deliver(tmp_path, visits([1]), hook(receiver.url))
    deliver(tmp_path, visits([2]))
    back_up(tmp_path / "hebbtrack.db", restored / "hebbtrack.db", overwrite=False)
    _, old = deliver(tmp_path, visits([3]), hook(receiver.url))
    _, new = deliver(restored, visits([4]), hook(receiver.url))
    keys = [(event["log_id"], event["seq"]) for event in receiver.accepted]
    assert keys == [*((old, seq) for seq in range(1, 7)), *((new, seq) for seq in range(3, 7))]
    assert (old != new, caplog.text.count("restored from a backup")) == (True, 1)


def test_someone_erased_while_the_connection_is_being_made_is_not_sent(tmp_path):
    authority, receiver, context = trustme.CA(), Receiver(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    knocked, erased = threading.Event(), threading.Event()

    def slow_handshake(connection):
        knocked.set()
        erased.wait(PATIENCE_S)
        with context.wrap_socket(connection.dup(), server_side=True) as secured:
            receiver(secured)

    async def run(host):
        webhook = hook(f"https://{host}/", tls_ca=tmp_path / "ca.pem", timeout_s=300)
        async with site(tmp_path, webhooks=[webhook]) as here:
            await here.log(visits([1, 2]))
            await until(knocked.is_set)
            await here.service.erase("who-t1")
            erased.set()
            await here.caught_up()
            assert here.followers[0].health.failures == 0

    with loopback.serving(slow_handshake) as host:
        asyncio.run(run(host))
    kinds = [event["type"] for event in receiver.accepted]
    assert kinds == ["redacted", "redacted", "track.started", "track.ended", "identity.deleted"]
    assert '"t1"' not in json.dumps([post.events for post in receiver.posts])


def test_a_certificate_of_an_unknown_authority_is_refused(tmp_path, caplog):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    with loopback.serving(lambda connection: context.wrap_socket(connection.dup(), server_side=True).close()) as host:
        assert "certificate is not trusted" in first_complaint(tmp_path, caplog, hook(f"https://{host}/"))


def test_a_redirect_is_not_followed(tmp_path, receiver, caplog):
    receiver.answer = lambda post: status(307, "Location: /elsewhere") if post.target == "/hook" else OK
    assert "307, and redirects are not followed" in first_complaint(tmp_path, caplog, hook(receiver.url))
    assert {post.target for post in receiver.posts} == {"/hook"}


def test_a_closed_port_is_named(tmp_path, caplog):
    assert first_complaint(tmp_path, caplog, hook(f"http://127.0.0.1:{free_port()}/")).endswith("Connection refused")


def test_an_answer_that_trickles_runs_out_of_time(tmp_path, caplog):
    def trickle(connection):
        connection.sendall(b"HTTP/1.1 200 OK\r\nX-Slow: ")
        while True:
            connection.sendall(b"a")
            time.sleep(0.02)

    with loopback.serving(trickle) as host:
        assert "no answer in 0.2 s" in first_complaint(tmp_path, caplog, hook(f"http://{host}/", timeout_s=0.2))


def test_an_endless_answer_is_an_acknowledgement_and_is_not_read(tmp_path):
    sent = []

    def endless(connection):
        connection.recv(65536)
        connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        while True:
            sent.append(connection.send(bytes(2**16)))

    with loopback.serving(endless) as host:
        deliver(tmp_path, visits([1]), hook(f"http://{host}/"))
    assert sum(sent) < 2**25, "no more than the sockets' buffers hold"


def test_retry_after_is_heeded(tmp_path, receiver):
    times_s = []

    def busy_once(_):
        times_s.append(time.monotonic())
        return OK if len(times_s) > 1 else status(429, "Retry-After: 1")

    receiver.answer = busy_once
    deliver(tmp_path, visits([1]), hook(receiver.url))
    assert times_s[1] - times_s[0] >= 0.99
