"""Calibration files. Each kind is turned into the inline form, and checked as that is."""

import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from xml.etree import ElementTree

from pydantic import TypeAdapter, ValidationError

from hebbtrack.config.calibration.camera_keys import inline_camera
from hebbtrack.config.calibration.table import inline_pairs
from hebbtrack.config.yaml_file import parse_yaml
from hebbtrack.schemas.calibration import CalibrationSettings, InlineCalibration
from hebbtrack.schemas.faults import first_fault
from hebbtrack_workers.errors import SettingError

# OpenCV's sample program also saves every corner that it found, which comes to some hundreds of kilobytes.
MAX_FILE_BYTES = 2_000_000
INLINE_FORMS = frozenset({"points", "opencv", "tsai"})


def read_calibration(path: Path) -> CalibrationSettings:
    """Raises `SettingError`."""
    parse = PARSERS.get(path.suffix.lower())
    if parse is None:
        raise SettingError(f"{path}: the name of a calibration file must end in one of {', '.join(PARSERS)}")
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise ValueError(f"a calibration file has at most {MAX_FILE_BYTES // 10**6} MB")
        return TypeAdapter(InlineCalibration).validate_python(_inline(parse(data, path)))
    except OSError as error:
        raise SettingError(f"cannot read the calibration file {path}: {error.strerror}") from None
    except ValidationError as invalid:
        place, complaint = first_fault(invalid, CalibrationSettings)
        raise SettingError(f"{path}: {place} {complaint}" if place else f"{path} {complaint}") from None
    except (json.JSONDecodeError, ElementTree.ParseError, UnicodeError, LookupError, RecursionError) as error:
        raise SettingError(f"{path} is not valid {path.suffix[1:].upper()}: {error}") from None
    except ValueError as error:
        raise SettingError(f"{path}: {error}") from None


def _inline(document: object) -> object:
    if isinstance(document, list) or (isinstance(document, dict) and INLINE_FORMS & document.keys()):
        return document
    return inline_camera(document if isinstance(document, dict) else {})


def _xml(data: bytes, _: Path) -> object:
    return _element(ElementTree.fromstring(data.lstrip()))


def _element(element: ElementTree.Element) -> object:
    """Its text; or else its attributes and its children, which are treated alike."""
    if not len(element) and (text := (element.text or "").strip()):
        return text
    children = {child.tag.rpartition("}")[2]: _element(child) for child in element}
    return element.attrib | children


def _yaml(data: bytes, path: Path) -> object:
    return parse_yaml(re.sub(rb"%YAML:1\.\d", b"", data, count=1), path)  # OpenCV's first line, which is not YAML


def _json(data: bytes, _: Path) -> object:
    return json.loads(data)


def _table(data: bytes, _: Path) -> object:
    return inline_pairs(data.decode("utf-8-sig", errors="replace"))  # only the notes beside the numbers can suffer


PARSERS: Mapping[str, Callable[[bytes, Path], object]] = {
    ".xml": _xml,
    ".yaml": _yaml,
    ".yml": _yaml,
    ".json": _json,
    ".csv": _table,
    ".tsv": _table,
    ".txt": _table,
}
