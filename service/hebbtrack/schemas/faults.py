"""Validation errors in plain words. They never repeat a value, which might be a password."""

import re
from collections.abc import Collection, Sequence
from difflib import get_close_matches
from typing import NamedTuple, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

PLAIN_WORDS = {
    "missing": "is required",
    "model_type": "must be a group of 'key: value' settings",
    "list_type": "must be a list",
    "tuple_type": "must be a list",
    "string_pattern_mismatch": "may hold only letters, digits, '_', '.' and '-', and must start with a letter or digit",
}


class Fault(NamedTuple):
    place: str
    """Such as `cameras[0].max_fps`."""
    complaint: str


def explain(error: ErrorDetails, known_keys: Collection[str] = ()) -> Fault:
    """`known_keys` are those that may stand where the error is."""
    if error["type"] != "extra_forbidden":
        complaint = PLAIN_WORDS.get(error["type"]) or error["msg"].removeprefix("Value error, ")
        complaint = re.sub(r"^(Input|String|Value|List|Tuple) should", "must", complaint)
        return Fault(_place(error["loc"]), complaint.replace(" after validation", ""))
    *parents, key = error["loc"]
    # A slip in YAML can join a key to its value, so only a key's first word is safe to repeat.
    word = re.split(r"[^\w-]", str(key))[0]
    nearest = get_close_matches(word.lower(), known_keys, n=1)
    if nearest:
        hint = f"; did you mean '{nearest[0]}'?"
    else:
        hint = f"; the keys are {', '.join(known_keys)}" if known_keys else ""
    return Fault(_place([*parents, word]), f"is not a known key{hint}")


def first_fault(invalid: ValidationError, model: type[BaseModel]) -> Fault:
    """`model` is what failed to validate."""
    error = invalid.errors()[0]
    for step in error["loc"][:-1]:
        if isinstance(step, str) and step in model.model_fields:
            model = _model_within(model.model_fields[step].annotation) or model
    return explain(error, [field.alias or name for name, field in model.model_fields.items()])


def _model_within(annotation: object) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_within, get_args(annotation))), None)


def _place(steps: Sequence[int | str]) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps).removeprefix(".")
