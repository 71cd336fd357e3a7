"""What a detector takes a target for. Labels are compared in lower case."""

from typing import Annotated

from pydantic import AfterValidator, Field, TypeAdapter, ValidationError

from hebbtrack.schemas.layout import MAX_NAME_LENGTH, Name
from hebbtrack_workers.errors import SettingError

# COCO has 80 classes.
MAX_LABELS = 256


def plain_label(text: str) -> str:
    return text.strip().lower()


Label = Annotated[Name, AfterValidator(plain_label)]
Labels = Annotated[tuple[Label, ...], Field(max_length=MAX_LABELS)]

_LABEL: TypeAdapter[str] = TypeAdapter(Label)


def checked_label(text: str) -> str:
    """Raises `SettingError`."""
    try:
        return _LABEL.validate_python(text)
    except ValidationError:
        raise SettingError(f"a label must be one line of text, of 1 to {MAX_NAME_LENGTH} characters") from None
