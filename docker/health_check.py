"""Exits with 0 if the service in this container is ready. Unlike urllib, http.client ignores proxy variables."""

import os
import sys
from http import HTTPStatus
from http.client import HTTPConnection

connection = HTTPConnection("127.0.0.1", int(os.environ["HEBBTRACK_PORT"]))
try:
    connection.request("GET", "/readyz")
    status = connection.getresponse().status
except OSError as error:
    sys.exit(f"no answer: {error}")
sys.exit(0 if status == HTTPStatus.OK else f"not ready: status {status}")
