"""Exits with 0 if the service in this container is ready. Unlike urllib, http.client ignores proxy variables."""

import os
import ssl
import sys
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPSConnection

address = ("127.0.0.1", int(os.environ["HEBBTRACK_PORT"]))
# The certificate is for the service's public name, not for loopback; and nothing secret is sent.
tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE

# TLS may be turned on by a flag or a file, which this process cannot see.
for connection in (HTTPConnection(*address), HTTPSConnection(*address, context=tls)):
    try:
        connection.request("GET", "/readyz")
        status = connection.getresponse().status
    except (OSError, HTTPException) as error:
        failure = f"no answer: {error}"
    else:
        sys.exit(0 if status == HTTPStatus.OK else f"not ready: status {status}")
sys.exit(failure)
