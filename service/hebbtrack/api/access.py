"""Who may see what: the bearer token, and signed URLs for pictures."""

import hashlib
import hmac
import time
from http import HTTPStatus

from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from hebbtrack.api.problems import problem

GUARDED = "/v1"
# A signed URL lasts between one and two of these. It stays the same throughout one, so browsers can cache its picture.
SIGNED_PERIOD_S = 1800


class Access:
    def __init__(self, token: str, signing_key: str) -> None:
        self._token = token
        # With the token in it, a new token revokes every URL. With the key in it, a URL is no help in guessing a token.
        self._key = f"{signing_key} {token}".encode()

    def accepts(self, token: str) -> bool:
        return _same(token, self._token)

    def accepts_header(self, authorization: str) -> bool:
        scheme, _, token = authorization.partition(" ")
        return scheme.lower() == "bearer" and self.accepts(token.strip())

    def signed_url(self, path: str, now: float | None = None) -> str:
        expires = (int(time.time() if now is None else now) // SIGNED_PERIOD_S + 2) * SIGNED_PERIOD_S
        return f"{path}?expires={expires}&signature={self._signature(path, str(expires))}"

    def accepts_signature(self, path: str, expires: str, signature: str) -> bool:
        return _same(signature, self._signature(path, expires)) and time.time() < int(expires)

    def _signature(self, path: str, expires: str) -> str:
        return hmac.new(self._key, f"{expires}\n{path}".encode(), hashlib.sha256).hexdigest()[:32]


class Gate:
    """Guards every path under `/v1`, before routing and before a body is read, so that no route can forget to.

    A WebSocket without the header gets through: it must send the token as its first message.
    """

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(HTTPConnection(scope)) if scope["path"].startswith(GUARDED) else None
        await (self._app if refusal is None else _unauthorized(refusal))(scope, receive, send)

    def _refusal(self, request: HTTPConnection) -> str | None:
        query = request.query_params
        if "signature" in query and request.scope.get("method") == "GET":
            if self._access.accepts_signature(request.scope["path"], query.get("expires", ""), query["signature"]):
                return None
            if "authorization" not in request.headers:
                return "this signed URL has expired or was altered"
        if "authorization" in request.headers:
            return None if self._access.accepts_header(request.headers["authorization"]) else "the token is wrong"
        if request.scope["type"] == "websocket":
            return None
        return "send the header 'Authorization: Bearer TOKEN'; `hebbtrack token` prints the token"


def _unauthorized(detail: str) -> Response:
    return problem(HTTPStatus.UNAUTHORIZED, detail, headers={"WWW-Authenticate": "Bearer"})


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(), secret.encode())
