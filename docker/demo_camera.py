"""Publishes the simulated plaza to the RTSP URL given as the one argument, until it is stopped."""

import sys

from hebbtrack_workers.errors import HebbtrackError
from hebbtrack_workers.simulation.crowd import busy_plaza
from hebbtrack_workers.sources.address import parse_address
from hebbtrack_workers.sources.publishing import publish

try:
    publish(busy_plaza().pictures(), parse_address(sys.argv[1]))
except HebbtrackError as error:
    sys.exit(f"demo camera: {error}")
