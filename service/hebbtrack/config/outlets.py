"""The settings of the MQTT broker and the webhooks."""

import re
from collections.abc import Callable
from difflib import get_close_matches
from typing import Annotated, Literal, Self
from urllib.parse import SplitResult, urlsplit
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field, SecretStr, field_validator, model_validator

from hebbtrack.config.credentials import Credentials, require_one_way, ways_to_give
from hebbtrack.config.values import ANY_CASE, COMMAS, UserPath
from hebbtrack.schemas.base import Input
from hebbtrack.schemas.cameras import CameraId
from hebbtrack_workers.results import EventType

MQTT_NAME, DEFAULT_WEBHOOK_NAME = "mqtt", "webhook"
# Each reads the log for itself, on the core that serves the API.
MAX_WEBHOOKS = 16
# Some 300 kB, which few servers take unasked.
MAX_BATCH = 1000


def _event_type(name: str) -> str:
    if name.lower() not in list(EventType):
        nearest = get_close_matches(name.lower(), EventType, n=1)
        raise ValueError(
            "is not a type of event; "
            + (f"did you mean '{nearest[0]}'?" if nearest else f"they are {', '.join(EventType)}")
        )
    return name.lower()


def _topic_prefix(text: str) -> str:
    prefix = text.removesuffix("/")
    if not (prefix.isprintable() and re.fullmatch(r"[^$+#/][^+#]{0,199}", prefix)):
        raise ValueError("must be a topic of up to 200 characters, with no + or #, that does not start with $ or /")
    return prefix


def _address(url: SecretStr, *schemes: str) -> SplitResult:
    text = url.get_secret_value()
    try:
        parts = urlsplit(text)
        usable = parts.scheme in schemes and parts.hostname and parts.hostname.encode("idna") and parts.port != 0
    except ValueError:  # whose words may quote a part of a password
        usable = False
    if not usable or " " in text or not text.isprintable():
        forms = " or ".join(f"{scheme}://HOST" for scheme in schemes)
        raise ValueError(f"must start with {forms}, with any symbols in a login percent-encoded")
    return parts


TopicPrefix = Annotated[str, AfterValidator(_topic_prefix)]


class OutletSettings(Input):
    url: SecretStr
    cameras: Annotated[tuple[CameraId, ...], COMMAS] = ()
    types: Annotated[tuple[Annotated[str, AfterValidator(_event_type)], ...], COMMAS] = ()
    start: Annotated[Literal["now", "oldest"], ANY_CASE] = "now"
    """Where in the log it starts, the first time."""
    timeout_s: Annotated[float, Field(ge=0.1, le=300)] = 15
    tls_ca: UserPath | None = None
    tls_certificate: UserPath | None = None
    tls_key: UserPath | None = None

    @property
    def address(self) -> SplitResult:
        return urlsplit(self.url.get_secret_value())

    @property
    def encrypted(self) -> bool:
        return self.address.scheme in ("https", "mqtts")

    @model_validator(mode="after")
    def _tls_in_full(self) -> Self:
        if self.tls_key and not self.tls_certificate:
            raise ValueError("has tls_key but no tls_certificate")
        if (self.tls_ca or self.tls_certificate) and not self.encrypted:
            raise ValueError(f"has files for TLS, so its url must start with {self.address.scheme}s://")
        return self


class MqttSettings(Credentials, OutletSettings):
    topic: TopicPrefix = "hebbtrack"
    home_assistant: bool = True
    discovery_topic: TopicPrefix = "homeassistant"
    time_zone: ZoneInfo | None = None
    """Whose midnight starts the counts afresh. By default the machine's."""

    @field_validator("time_zone", mode="wrap")
    @classmethod
    def _a_known_zone(cls, name: object, convert: Callable[[object], ZoneInfo | None]) -> ZoneInfo | None:
        try:
            return convert(name)
        except (ValueError, OSError):  # the name of a folder of zones, such as Europe, gives the second
            raise ValueError("must be a time zone's name, such as Europe/Berlin") from None

    @field_validator("url")
    @classmethod
    def _a_broker(cls, url: SecretStr) -> SecretStr:
        parts = _address(url, "mqtt", "mqtts")
        if parts.path.strip("/") or parts.query or parts.fragment:
            raise ValueError("must end with the host or port; use the keys topic, username and password for the rest")
        return url


class WebhookSettings(OutletSettings):
    name: CameraId = DEFAULT_WEBHOOK_NAME
    """Its cursor is kept by this."""
    secret: SecretStr | None = None
    secret_env: str | None = None
    secret_file: UserPath | None = None
    batch: Annotated[int, Field(ge=1, le=MAX_BATCH)] = 100

    @field_validator("url")
    @classmethod
    def _a_web_address(cls, url: SecretStr) -> SecretStr:
        _address(url, "https", "http")
        return url

    @model_validator(mode="after")
    def _one_secret(self) -> Self:
        require_one_way(self, "secret")
        if not any(getattr(self, way) for way in ways_to_give("secret")):
            raise ValueError("needs a secret, secret_env or secret_file; `openssl rand -base64 32` makes a secret")
        return self


def _distinct(webhooks: list[WebhookSettings]) -> list[WebhookSettings]:
    if len({MQTT_NAME, *(webhook.name for webhook in webhooks)}) <= len(webhooks):
        raise ValueError(f"must each have a name of their own, and none may be '{MQTT_NAME}'")
    return webhooks


Webhooks = Annotated[list[WebhookSettings], Field(max_length=MAX_WEBHOOKS), AfterValidator(_distinct)]
