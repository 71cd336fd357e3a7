"""How many clients a service takes, and the open files that they need."""

import logging
import resource
from typing import NamedTuple

logger = logging.getLogger(__name__)

# For the database's connections, the pipes to the hosts, and the console's files on their way out.
RESERVED_FILES = 400
# More than the clients and the reserve need. Hosts inherit it, and each of their cameras takes a few.
WANTED_FILES = 4096


class Limits(NamedTuple):
    """Each kind has its own room, so none can crowd another out."""

    subscribers: int = 900
    requests: int = 200
    """With a token, and being answered."""
    waiting: int = 512
    """Connections that are neither of those: they have shown no token yet, or are idle between requests."""


def claim_open_files() -> Limits:
    """Raises this process's limit, which is often 1024. If the system allows too few, the `Limits` shrink to fit."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = WANTED_FILES if hard == resource.RLIM_INFINITY else min(hard, WANTED_FILES)
    if soft != resource.RLIM_INFINITY and soft < allowed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    share = (allowed - RESERVED_FILES) / sum(Limits())
    if share >= 1:
        return Limits()
    limits = Limits(*(max(int(share * limit), 1) for limit in Limits()))
    logger.warning(
        "this process may open only %d files, so it takes %d subscribers and %d requests at once; raise `ulimit -Hn` "
        "to %d",
        *(allowed, limits.subscribers, limits.requests, WANTED_FILES),
    )
    return limits
