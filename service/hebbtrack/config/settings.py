"""Every setting, with its default."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, SecretStr, model_validator

from hebbtrack.config.credentials import Credentials
from hebbtrack.config.detector import DetectorSettings
from hebbtrack.config.outlets import MqttSettings, Webhooks
from hebbtrack.config.setup import LocalSetupOptions
from hebbtrack.config.values import ANY_CASE, COMMAS, UserPath
from hebbtrack.schemas.cameras import MAX_CAMERAS, CameraId, CameraOptions
from hebbtrack.schemas.setup import ClassifierName
from hebbtrack_workers.classifiers import DEFAULT_CLASSIFIER


def _fit_for_a_header(token: SecretStr) -> SecretStr:
    if not re.fullmatch(r"[!-~]{1,512}", token.get_secret_value()):
        raise ValueError("must be 1 to 512 ASCII characters, with no space")
    return token


def _origin(text: str) -> str:
    origin = text.lower().removesuffix("/")
    if not re.fullmatch(r"\*|[a-z][a-z0-9+.-]*://[^/\s*]+", origin):
        raise ValueError("must be a scheme and a host with no path, such as https://example.com, or *")
    return origin


Token = Annotated[SecretStr, AfterValidator(_fit_for_a_header)]
Origin = Annotated[str, AfterValidator(_origin)]


class CameraSettings(Credentials, CameraOptions, LocalSetupOptions):
    """An entry of `cameras`. `hebbtrack track` needs neither its `id` nor its `url`."""

    id: CameraId | None = None


class Settings(Credentials):
    """The credentials here are for the sources given on the command line."""

    host: Annotated[str, Field(min_length=1)] = "127.0.0.1"
    port: Annotated[int, Field(ge=0, le=65535)] = 8000
    data_dir: UserPath = Path("hebbtrack-data")
    token: Token | None = None
    read_only_token: Token | None = None
    tls_certificate: UserPath | None = None
    tls_key: UserPath | None = None
    cors_origins: Annotated[tuple[Origin, ...], COMMAS] = ()
    log_level: Annotated[Literal["debug", "info", "warning", "error"], ANY_CASE] = "info"
    log_format: Annotated[Literal["plain", "json"], ANY_CASE] = "plain"
    classifier: ClassifierName = DEFAULT_CLASSIFIER
    retention_days: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    thumbnails: bool = True
    cameras: list[CameraSettings] = Field(default=[], max_length=MAX_CAMERAS)
    detector: DetectorSettings | None = None
    mqtt: MqttSettings | None = None
    webhooks: Webhooks = Field(default=[])

    @model_validator(mode="after")
    def _no_key_alone(self) -> Self:
        if self.tls_key and not self.tls_certificate:
            raise ValueError("has tls_key but no tls_certificate")
        return self
