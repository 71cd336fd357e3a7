"""Every setting, with its default."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, model_validator

from hebbtrack.config.setup import LocalSetupOptions
from hebbtrack.schemas.base import Input
from hebbtrack.schemas.cameras import MAX_CAMERAS, CameraId, CameraOptions, Password, Username
from hebbtrack.schemas.setup import ClassifierName
from hebbtrack_workers.classifiers import DEFAULT_CLASSIFIER
from hebbtrack_workers.errors import SettingError


def _fit_for_a_header(token: SecretStr) -> SecretStr:
    if not re.fullmatch(r"[!-~]{1,512}", token.get_secret_value()):
        raise ValueError("must be 1 to 512 ASCII characters, with no space")
    return token


def _origin(text: str) -> str:
    origin = text.lower().removesuffix("/")
    if not re.fullmatch(r"\*|[a-z][a-z0-9+.-]*://[^/\s*]+", origin):
        raise ValueError("must be a scheme and a host with no path, such as https://example.com, or *")
    return origin


def _split_at_commas(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _lower_case(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


Token = Annotated[SecretStr, AfterValidator(_fit_for_a_header)]
Origin = Annotated[str, AfterValidator(_origin)]
UserPath = Annotated[Path, AfterValidator(lambda path: Path(os.path.expanduser(path)))]  # noqa: PTH111 (never raises)


class Credentials(Input):
    """A camera login. Only the owner's own settings may name a variable or a file; REST may not."""

    username: Username | None = None
    password: Password | None = None
    password_env: str | None = None
    password_file: UserPath | None = None

    @model_validator(mode="after")
    def _one_password(self) -> Self:
        if sum(given is not None for given in (self.password, self.password_env, self.password_file)) > 1:
            raise ValueError("may have only one of password, password_env and password_file")
        return self

    def read_password(self) -> str | None:
        if self.password_env is not None:
            if not os.environ.get(self.password_env):
                # Its name is not repeated: a password is easily put here by mistake.
                raise SettingError("the variable that password_env names is not set")
            return os.environ[self.password_env]
        if self.password_file is not None:
            try:
                return self.password_file.read_text(encoding="utf-8-sig").rstrip("\n")
            except OSError as error:
                raise SettingError(f"cannot read the password file {self.password_file}: {error.strerror}") from None
            except UnicodeError:
                raise SettingError(f"the password file {self.password_file} is not UTF-8 text") from None
        return None if self.password is None else self.password.get_secret_value()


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
    cors_origins: Annotated[tuple[Origin, ...], BeforeValidator(_split_at_commas)] = ()
    log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(_lower_case)] = "info"
    log_format: Annotated[Literal["plain", "json"], BeforeValidator(_lower_case)] = "plain"
    classifier: ClassifierName = DEFAULT_CLASSIFIER
    retention_days: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    thumbnails: bool = True
    cameras: list[CameraSettings] = Field(default=[], max_length=MAX_CAMERAS)

    @model_validator(mode="after")
    def _no_key_alone(self) -> Self:
        if self.tls_key and not self.tls_certificate:
            raise ValueError("has tls_key but no tls_certificate")
        return self
