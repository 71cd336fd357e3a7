"""Signatures, by the Standard Webhooks convention."""

import hmac
from base64 import b64decode, b64encode

from hebbtrack_workers.errors import SettingError

# The convention's least.
MIN_KEY_BYTES = 24


class Signer:
    """Several secrets, with white space between them, each sign: a receiver can then change over at its leisure."""

    def __init__(self, secrets: str) -> None:
        try:
            self._keys = [b64decode(secret.removeprefix("whsec_"), validate=True) for secret in secrets.split()]
        except ValueError:
            self._keys = []
        if min(map(len, self._keys), default=0) < MIN_KEY_BYTES:
            raise SettingError(
                f"the secret must be at least {MIN_KEY_BYTES} bytes in base64, such as `openssl rand -base64 32` makes"
            )

    def headers(self, message_id: str, time_s: float, body: bytes) -> dict[str, str]:
        signed = f"{message_id}.{int(time_s)}.".encode() + body
        signatures = (f"v1,{b64encode(hmac.digest(key, signed, 'sha256')).decode()}" for key in self._keys)
        return {
            "webhook-id": message_id,
            "webhook-timestamp": str(int(time_s)),
            "webhook-signature": " ".join(signatures),
        }
