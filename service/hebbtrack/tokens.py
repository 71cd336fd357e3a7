"""The two tokens: from the settings, or else from the data folder."""

from pathlib import Path
from typing import NamedTuple

from pydantic import SecretStr

from hebbtrack.config import Settings
from hebbtrack.folder import DataFolder, ensure_secret, read_secret
from hebbtrack_workers.errors import SettingError


class Tokens(NamedTuple):
    full: str
    read_only: str


def ensure_tokens(settings: Settings) -> Tokens:
    """Makes any that is neither set nor kept. The data folder must be claimed."""
    places = (_place(settings, read_only) for read_only in (False, True))
    tokens = Tokens(*(given.get_secret_value() if given else ensure_secret(path) for given, path in places))
    if tokens.full == tokens.read_only:
        raise SettingError("the token and the read-only token are the same, so the latter could change things")
    return tokens


def read_token(settings: Settings, read_only: bool) -> str:
    given, path = _place(settings, read_only)
    token = given.get_secret_value() if given else read_secret(path)
    if token is None:
        raise SettingError(f"{path.parent} has no token: start `hebbtrack serve` first, or give its --data-dir")
    return token


def _place(settings: Settings, read_only: bool) -> tuple[SecretStr | None, Path]:
    folder = DataFolder(settings.data_dir)
    return (settings.read_only_token, folder.read_only_token) if read_only else (settings.token, folder.token)
