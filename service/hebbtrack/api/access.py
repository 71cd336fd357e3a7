"""Who may see and change what: the two bearer tokens, and signed URLs for pictures."""

import hashlib
import hmac
import time
from enum import Enum, auto

from hebbtrack.tokens import Tokens

# A signed URL lasts between one and two of these. It stays the same throughout one, so browsers can cache its picture.
SIGNED_PERIOD_S = 1800


class Right(Enum):
    READ = auto()
    CHANGE = auto()


class Access:
    def __init__(self, tokens: Tokens, signing_key: str) -> None:
        self._tokens = tokens
        # With the tokens in it, a new token revokes every URL. With the key in it, a URL is no help in guessing one.
        self._key = " ".join([signing_key, *tokens]).encode()

    def right_of(self, token: str) -> Right | None:
        if _same(token, self._tokens.read_only):
            return Right.READ
        return Right.CHANGE if _same(token, self._tokens.full) else None

    def right_of_header(self, authorization: str) -> Right | None:
        scheme, _, token = authorization.partition(" ")
        return self.right_of(token.strip()) if scheme.lower() == "bearer" else None

    def signed_url(self, path: str, now: float | None = None) -> str:
        expires = (int(time.time() if now is None else now) // SIGNED_PERIOD_S + 2) * SIGNED_PERIOD_S
        return f"{path}?expires={expires}&signature={self._signature(path, str(expires))}"

    def accepts_signature(self, path: str, expires: str, signature: str) -> bool:
        return _same(signature, self._signature(path, expires)) and time.time() < int(expires)

    def _signature(self, path: str, expires: str) -> str:
        return hmac.new(self._key, f"{expires}\n{path}".encode(), hashlib.sha256).hexdigest()[:32]


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(), secret.encode())
