"""What a process that the service keeps running does before anything else."""

import ctypes
import os
import signal
import sys
from typing import IO

PR_SET_PDEATHSIG = 1


def attach() -> IO[bytes]:
    """Leaves the end of this process to the service, and returns the pipe for reports."""
    # A service manager signals the whole group at once. The service then stops its hosts in order, and loses nothing.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if sys.platform == "linux":
        # It also ends when its pipe closes, but one that is hung or stopped would never see that.
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    reports = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a library's stray print must not land among the reports
    return reports
