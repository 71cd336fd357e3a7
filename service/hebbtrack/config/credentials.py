"""Secrets, which are given as they are, or by the name of a variable or a file."""

import os
from pathlib import Path
from typing import Self

from pydantic import SecretStr, model_validator

from hebbtrack.config.values import UserPath
from hebbtrack.schemas.base import Input
from hebbtrack.schemas.cameras import Password, Username
from hebbtrack_workers.errors import SettingError


def ways_to_give(key: str) -> tuple[str, str, str]:
    return key, f"{key}_env", f"{key}_file"


def require_one_way(settings: Input, key: str) -> None:
    if sum(getattr(settings, way) is not None for way in ways_to_give(key)) > 1:
        raise ValueError("may have only one of {}, {} and {}".format(*ways_to_give(key)))


def reveal(key: str, value: SecretStr | None, variable: str | None, file: Path | None) -> str | None:
    if variable is not None:
        if not os.environ.get(variable):
            # Its name is not repeated: a password is easily put here by mistake.
            raise SettingError(f"the variable that {key}_env names is not set")
        return os.environ[variable]
    if file is not None:
        try:
            return file.read_text(encoding="utf-8-sig").rstrip("\n")
        except OSError as error:
            raise SettingError(f"cannot read the {key} file {file}: {error.strerror}") from None
        except UnicodeError:
            raise SettingError(f"the {key} file {file} is not UTF-8 text") from None
    return None if value is None else value.get_secret_value()


class Credentials(Input):
    """A login. Only the owner's own settings may name a variable or a file; REST may not."""

    username: Username | None = None
    password: Password | None = None
    password_env: str | None = None
    password_file: UserPath | None = None

    @model_validator(mode="after")
    def _one_password(self) -> Self:
        require_one_way(self, "password")
        return self

    def read_password(self) -> str | None:
        return reveal("password", self.password, self.password_env, self.password_file)
