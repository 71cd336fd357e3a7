"""`python -m hebbtrack_workers.hosting EPOCH` takes commands on standard input and reports on standard output.

Only the service starts it, as `launch.py` describes. Camera addresses come over the pipe, so no process list shows one.
"""

import gc
import logging
import os
import sys
import threading
from contextlib import suppress
from typing import IO, NoReturn

from hebbtrack_workers.hosting import wire
from hebbtrack_workers.hosting.child import attach
from hebbtrack_workers.hosting.messages import LogLine
from hebbtrack_workers.hosting.outbox import Outbox


def main() -> NoReturn:
    reports = attach()
    threading.excepthook = _crash
    outbox = Outbox(epoch=int(sys.argv[1]))
    logging.getLogger().addHandler(_Forwarder(outbox))

    # These take a second to import, so they come after the signals are seen to.
    gc.disable()  # imports make no garbage, and looking for some is a sixth of their time
    from hebbtrack_workers.hosting.host import Host
    from hebbtrack_workers.pipeline import use_one_thread

    gc.freeze()
    gc.enable()
    use_one_thread()
    host = Host(outbox)

    def listen() -> NoReturn:
        for command in wire.read(sys.stdin.buffer):
            host.obey(command)
        os._exit(0)  # the service has died, and nobody is left to report to

    threading.Thread(target=_send, args=(outbox, reports), name="reports", daemon=True).start()
    _wake_politely()
    threading.Thread(target=listen, name="commands", daemon=True).start()
    host.finished.wait()
    os._exit(0)  # a reader may still be inside FFmpeg, which an orderly exit of Python would pull from under it


def _wake_politely() -> None:
    """From now on, a thread that wakes waits for its core. Else each packet would break into another camera's frame.

    It holds for this thread and those that it starts. Their share of the CPU stays the same.
    """
    if sys.platform == "linux" and os.sched_getscheduler(0) == os.SCHED_OTHER:
        with suppress(OSError):  # some sandboxes refuse
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


class _Forwarder(logging.Handler):
    def __init__(self, outbox: Outbox) -> None:
        super().__init__()
        self._outbox = outbox

    def emit(self, record: logging.LogRecord) -> None:
        topic = LogLine, record.pathname, record.lineno, record.threadName
        self._outbox.post(topic, LogLine(record.name, record.levelno, self.format(record)))


def _send(outbox: Outbox, pipe: IO[bytes]) -> None:
    with suppress(BrokenPipeError):
        while True:
            pipe.writelines(map(wire.encode, outbox.take()))
            pipe.flush()


def _crash(failure: threading.ExceptHookArgs) -> NoReturn:
    """A host with a dead thread would limp on unnoticed; a dead host is restarted."""
    threading.__excepthook__(failure)
    os._exit(1)


if __name__ == "__main__":
    main()
