"""Checking what the manual shows and no program runs: config files, JSON, CSV and log lines."""

import json
import os
from contextlib import chdir
from unittest.mock import patch

import yaml
from jsonschema import Draft202012Validator

from hebbtrack.api.problems import Problem
from hebbtrack.config import CameraSettings, Settings, load_settings
from hebbtrack.config.calibration import read_calibration
from hebbtrack.schemas.published import stream_schema
from tests.docs.likeness import is_like
from tests.docs.stage import Desk

# The top keys of the files of Compose and Prometheus, which are only parsed.
OTHER_PROGRAMS = {"services", "scrape_configs"}


def check_yaml(desk: Desk, text: str) -> None:
    """It becomes `site.yaml`, for the commands that follow. A part of one camera's settings is made whole first."""
    written = yaml.safe_load(text)
    if written.keys() <= OTHER_PROGRAMS:
        return
    written = yaml.safe_load(desk.localised(text))
    if written.keys() & (CameraSettings.model_fields.keys() - Settings.model_fields.keys()):
        written = {"cameras": [written]}
    (path := desk.root / "site.yaml").write_text(yaml.safe_dump(written))
    with patch.dict(os.environ, desk.variables, clear=True), chdir(desk.root):
        for camera in load_settings(path).cameras:
            camera.read_password()
            camera.to_setup()


def check_json(desk: Desk, text: str) -> None:
    """It is a line of the service's log, or fits one of the service's schemas with no field to spare."""
    shown = json.loads(text)
    logged = [line for line in desk.stage.served.output.read_text().splitlines() if line.startswith("{")]
    if any(json.loads(line).keys() == shown.keys() and is_like(text, line) for line in logged):
        return
    stream, rest = json.loads(stream_schema())["$defs"], desk.stage.served.get("/openapi.json")["components"]["schemas"]
    kinds = [*stream.values(), *rest.values(), Problem.model_json_schema()]
    for kind in kinds:
        kind["additionalProperties"] = False
    shared = {"$defs": stream, "components": {"schemas": rest}}
    objects = [kind for kind in kinds if "properties" in kind]
    faults = [[fault.message for fault in Draft202012Validator(shared | kind).iter_errors(shown)] for kind in objects]
    if all(faults):
        nearest = max(range(len(objects)), key=lambda n: len(objects[n]["properties"].keys() & shown.keys()))
        raise AssertionError(f"it fits no schema; as {objects[nearest].get('title')}: {faults[nearest]}")


def check_csv(desk: Desk, text: str) -> None:
    """It starts like an export, or else it is a calibration."""
    for what in ("tracks", "paths", "events", "counts"):
        exported = desk.stage.served.http.get("/v1/export", params={"what": what}).text
        if text.splitlines()[0] == exported.removeprefix("\ufeff").splitlines()[0]:
            return
    (path := desk.root / "marks.csv").write_text(text)
    read_calibration(path)
