"""How an outlet checks its receiver, and proves who it is."""

import ssl

from hebbtrack.config.outlets import OutletSettings
from hebbtrack_workers.errors import SettingError


def client_context(settings: OutletSettings) -> ssl.SSLContext:
    """It trusts `tls_ca`, or else the system's authorities."""
    try:
        context = ssl.create_default_context(cafile=settings.tls_ca)
    except OSError:
        raise SettingError(f"tls_ca: {settings.tls_ca} is not a readable PEM file of certificates") from None
    if settings.tls_certificate:
        try:
            context.load_cert_chain(settings.tls_certificate, settings.tls_key, password="")  # or OpenSSL would prompt
        except OSError:
            raise SettingError(
                "tls_certificate and tls_key must be readable PEM files that belong together, with no passphrase"
            ) from None
    return context
