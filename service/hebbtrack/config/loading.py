"""Merging the three places that a setting can come from."""

import os
from collections.abc import Iterable
from pathlib import Path

from pydantic import ValidationError

from hebbtrack.config.credentials import ways_to_give
from hebbtrack.config.detector import DetectorSettings
from hebbtrack.config.outlets import DEFAULT_WEBHOOK_NAME, MqttSettings, WebhookSettings
from hebbtrack.config.settings import Settings
from hebbtrack.config.yaml_file import read_yaml
from hebbtrack.schemas.faults import first_fault
from hebbtrack_workers.errors import SettingError

VARIABLE_PREFIX = "HEBBTRACK_"
# The settings that no single variable can give.
GROUPS = ("cameras", "detector", "mqtt", "webhooks")

Values = dict[str, object]


def load_settings(config_file: Path | None, detector: str | None = None, **flags: object) -> Settings:
    """Flags that are None were not given. Without `config_file`, the one in `HEBBTRACK_CONFIG` is read, if any.

    A caller with `cameras` of its own, as the demo is, gets no outlets or detector, which are for the site's.
    `detector` replaces only the model in that group.
    """
    path = config_file or os.environ.get(f"{VARIABLE_PREFIX}CONFIG")
    given = {key: value for key, value in flags.items() if value is not None}
    variables = _variables(key for key in Settings.model_fields if key not in GROUPS)
    values = _overridden(read_yaml(Path(path)) if path else {}, variables | given)
    sources = {key: _variable(key) for key in variables} | {key: f"--{key.replace('_', '-')}" for key in given}
    if "cameras" in given:
        values |= {"detector": None, "mqtt": None, "webhooks": []}
    else:
        sources |= _add_detector(values, detector) | _add_broker(values) | _add_webhook(values)
    try:
        return Settings.model_validate(values)
    except ValidationError as invalid:
        place, complaint = first_fault(invalid, Settings)
    source = sources.get(place) or sources.get(place.rpartition("[")[0])
    raise SettingError(f"{source or (f'{path}: {place}' if place else 'the configuration')} {complaint}")


def _add_detector(values: Values, model: str | None) -> dict[str, str]:
    """Lays `HEBBTRACK_DETECTOR_*` and then the flag over the file's detector, which may be just its model."""
    variables, written = _variables(DetectorSettings.model_fields, "detector_"), values.get("detector") or {}
    written, flag = (
        {"model": written} if isinstance(written, str) else written,
        {} if model is None else {"model": model},
    )
    if not isinstance(written, dict) or not (written or variables or flag):
        return {}
    values["detector"] = written | variables | flag
    return _sources("detector", "detector_", variables, written, "model") | {
        f"detector.{key}": "--detector" for key in flag
    }


def _add_broker(values: Values) -> dict[str, str]:
    """Lays `HEBBTRACK_MQTT_*` over the file's broker. Returns which variable gave each place in the settings."""
    variables, written = _variables(MqttSettings.model_fields, "mqtt_"), values.get("mqtt", {})
    if not variables or not isinstance(written, dict):
        return {}
    values["mqtt"] = _overridden(written, variables)
    return _sources("mqtt", "mqtt_", variables, written)


def _add_webhook(values: Values) -> dict[str, str]:
    """Lays `HEBBTRACK_WEBHOOK_*` over the file's webhook of the same name, or makes another of them."""
    variables, webhooks = _variables(WebhookSettings.model_fields, "webhook_"), values.get("webhooks", [])
    if not variables or not isinstance(webhooks, list) or not all(isinstance(entry, dict) for entry in webhooks):
        return {}
    *names, name = (entry.get("name", DEFAULT_WEBHOOK_NAME) for entry in (*webhooks, variables))
    n = [*names, name].index(name)
    written: Values = [*webhooks, {}][n]
    values["webhooks"] = [*webhooks[:n], _overridden(written, variables), *webhooks[n + 1 :]]
    return _sources(f"webhooks[{n}]", "webhook_", variables, written)


def _sources(place: str, group: str, variables: Values, written: Values, required: str = "url") -> dict[str, str]:
    keys = variables.keys() if written else {*variables, required}
    sources = {f"{place}.{key}": _variable(group + key) for key in keys}
    return sources if written else sources | {place: _variable(f"{group}*")}


def _overridden(written: Values, over: Values) -> Values:
    """A secret that `over` gives in one way overrides one that is written in another."""
    hidden = [way for ways in map(ways_to_give, ("password", "secret")) if over.keys() & ways for way in ways]
    return {key: value for key, value in written.items() if key not in hidden} | over


def _variables(keys: Iterable[str], group: str = "") -> Values:
    return {key: value for key in keys if (value := os.environ.get(_variable(group + key)))}


def _variable(key: str) -> str:
    return VARIABLE_PREFIX + key.upper()
