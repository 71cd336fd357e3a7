"""The certificate and its key."""

import logging
import ssl
from asyncio.sslproto import SSLProtocol
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from hebbtrack_workers.errors import SettingError

logger = logging.getLogger(__name__)

# One TLS record. Asyncio would take 256 KiB for each connection, even one that never says a word, and has no setting.
READ_BUFFER_BYTES = 2**14


class Certificate:
    """Read again when its files change, as a certificate expires long before the service needs a restart."""

    def __init__(self, chain: Path, key: Path | None) -> None:
        SSLProtocol.max_size = READ_BUFFER_BYTES
        self._chain, self._key = chain, key or chain
        self._loaded_stamps = self._stamps()
        self._context = self._load()

    def context(self) -> ssl.SSLContext:
        if (stamps := self._stamps()) != self._loaded_stamps:
            self._loaded_stamps = stamps
            try:
                self._context = self._load()
                logger.info("the new TLS certificate is in use")
            except SettingError as error:
                logger.warning("the old TLS certificate stays in use: %s", error)
        return self._context

    def _stamps(self) -> list[tuple[int, int, int]]:
        with suppress(OSError):
            stats = (self._chain.stat(), self._key.stat())
            return [(stat.st_ino, stat.st_ctime_ns, stat.st_size) for stat in stats]
        return []

    def _load(self) -> ssl.SSLContext:
        """OpenSSL's own errors name neither the file nor the fault."""
        _require(self._chain, "certificate", b"CERTIFICATE-----")
        _require(self._key, "key", b"PRIVATE KEY-----")
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)  # TLS 1.2 or later
        try:
            context.load_cert_chain(self._chain, self._key, password=self._refuse_to_ask)
        except OSError as error:
            reason = (getattr(error, "reason", None) or "not valid PEM").lower().replace("_", " ")
            raise SettingError(
                f"the TLS key {self._key} and the certificate {self._chain} do not belong together, "
                f"or one is damaged ({reason})"
            ) from None
        return context

    def _refuse_to_ask(self) -> NoReturn:
        raise SettingError(f"the TLS key {self._key} has a passphrase; remove it with `openssl pkey`")


def _require(path: Path, what: str, marker: bytes) -> None:
    try:
        if marker not in path.read_bytes():
            raise SettingError(f"{path} holds no TLS {what} in PEM format; check tls_certificate and tls_key")
    except OSError as error:
        raise SettingError(f"cannot read the TLS {what} {path}: {error.strerror}") from None
