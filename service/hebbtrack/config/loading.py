"""Merging the three places that a setting can come from."""

import os
from pathlib import Path

from pydantic import ValidationError

from hebbtrack.config.settings import Settings
from hebbtrack.config.yaml_file import read_yaml
from hebbtrack.schemas.faults import first_fault
from hebbtrack_workers.errors import SettingError

VARIABLE_PREFIX = "HEBBTRACK_"
# Three ways to give one setting: a variable that gives it one way overrides a file that gives it another.
PASSWORD_KEYS = frozenset({"password", "password_env", "password_file"})


def load_settings(config_file: Path | None, **flags: object) -> Settings:
    """Flags that are None were not given. Without `config_file`, the one in `HEBBTRACK_CONFIG` is read, if any."""
    path = config_file or os.environ.get(f"{VARIABLE_PREFIX}CONFIG")
    given = {key: value for key, value in flags.items() if value is not None}
    variables = {
        key: value for key in Settings.model_fields if key != "cameras" and (value := os.environ.get(_variable(key)))
    }
    written = read_yaml(Path(path)) if path else {}
    if PASSWORD_KEYS & (given | variables).keys():
        written = {key: value for key, value in written.items() if key not in PASSWORD_KEYS}
    try:
        return Settings.model_validate(written | variables | given)
    except ValidationError as invalid:
        key = str(next(iter(invalid.errors()[0]["loc"]), ""))
        place, complaint = first_fault(invalid, Settings)
    if key in given:
        place = f"--{key.replace('_', '-')}"
    elif key in variables:
        place = _variable(key)
    else:
        place = f"{path}: {place}" if place else "the configuration"
    raise SettingError(f"{place} {complaint}")


def _variable(key: str) -> str:
    return VARIABLE_PREFIX + key.upper()
