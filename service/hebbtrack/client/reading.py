"""Reading the service's JSON into the service's own schemas.

Those are made for writing: they round numbers, check settings, and know only this version's fields and names. Each gets
a subclass that is made for reading. It parses times, keeps unknown fields, and takes an unknown name as a plain string.
"""

from datetime import datetime
from enum import Enum
from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

from pydantic import AfterValidator, BaseModel, Field, ValidationError, create_model, model_validator
from pydantic_core import from_json

from hebbtrack.client.errors import UnreadableError
from hebbtrack.schemas.faults import explain
from hebbtrack.schemas.times import Time

Record = TypeVar("Record", bound=BaseModel)

_, WRITING_A_TIME, *_ = get_args(Time)
ReadTime = Annotated[datetime, AfterValidator(datetime.timestamp), WRITING_A_TIME]


def parse(text: bytes) -> dict[str, Any]:
    try:
        if isinstance(fields := from_json(text), dict):
            return fields
    except ValueError:
        pass
    raise UnreadableError("the answer is not a JSON object: is this the URL of a hebbtrack service?")


def read(schema: type[Record], fields: dict[str, Any]) -> Record:
    try:
        record: Record = _for_reading(schema).__pydantic_validator__.validate_python(fields)
    except ValidationError as invalid:
        fault = " ".join(explain(invalid.errors()[0]))
        raise UnreadableError(f"the answer is no {schema.__name__} that this client can read: {fault}") from None
    return record


@cache
def _for_reading(schema: type[BaseModel]) -> type[BaseModel]:
    fields: dict[str, Any] = {
        name: (_loosened(field.rebuild_annotation()), Field(**field.asdict()["attributes"]))
        for name, field in schema.model_fields.items()
    }
    # A validator is overridden by one of the same name. That of a calibration would load OpenCV.
    unchecked: dict[str, Any] = {
        name: model_validator(mode="after")(lambda self: self)
        for name in schema.__pydantic_decorators__.model_validators
    }
    reader = create_model(
        schema.__name__, __base__=schema, __cls_kwargs__={"extra": "allow"}, __validators__=unchecked, **fields
    )
    # Pickle finds a class by its name, which this one shares with its base.
    reader.__reduce__ = lambda self: (_blank, (schema,), self.__getstate__())  # type: ignore[method-assign]
    return reader


def _blank(schema: type[BaseModel]) -> BaseModel:
    return object.__new__(_for_reading(schema))


def _loosened(kind: Any) -> Any:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return ReadTime if WRITING_A_TIME in parts else _loosened(parts[0])
    if origin is Literal or (isinstance(kind, type) and issubclass(kind, Enum)):
        return Annotated[kind | str, Field(union_mode="left_to_right")]
    if origin is not None:
        return (Union if origin is UnionType else origin)[tuple(map(_loosened, parts))]
    return _for_reading(kind) if isinstance(kind, type) and issubclass(kind, BaseModel) else kind
