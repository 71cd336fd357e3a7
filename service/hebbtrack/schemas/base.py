"""What all the schemas share."""

from functools import partial
from typing import Annotated, Generic, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, FiniteFloat

# A ten-thousandth of the frame is under half a pixel at 4K.
FRACTION_DIGITS = 4

Fraction = Annotated[float, AfterValidator(partial(round, ndigits=FRACTION_DIGITS))]
Duration = Annotated[float, AfterValidator(partial(round, ndigits=3))]
Metres = Annotated[float, AfterValidator(partial(round, ndigits=3))]
Point = tuple[FiniteFloat, FiniteFloat]
Item = TypeVar("Item")

OMITTED_IF_NONE = Field(exclude_if=lambda value: value is None)


class Input(BaseModel):
    """Written by a user. An unknown key is a typing slip, and ignoring it would hide that."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True, use_attribute_docstrings=True)


class Output(BaseModel):
    """Shown to a user. `model_validate` makes one from any record that has attributes of the same names."""

    model_config = ConfigDict(from_attributes=True, frozen=True, use_attribute_docstrings=True)


class Box(Output):
    """In fractions of the frame, from its top left corner."""

    x: Fraction
    y: Fraction
    width: Fraction
    height: Fraction


class GroundPoint(Output):
    """Where the foot point is on a calibrated camera's ground, in metres."""

    x: Metres
    y: Metres


class Page(Output, Generic[Item]):
    items: list[Item]
    next_cursor: str | None = Field(description="Pass it as `cursor` for the next page. Null on the last page.")
    as_of_seq: int = Field(description="The page reflects every event up to this one. Stream from here to follow it.")
