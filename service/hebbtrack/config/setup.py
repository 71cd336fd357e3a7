"""A camera's setup as its owner gives it, who unlike a REST client may name a calibration file."""

import os
from pathlib import Path

from pydantic import ValidationError, field_validator

from hebbtrack.config.calibration import read_calibration
from hebbtrack.schemas.faults import first_fault
from hebbtrack.schemas.setup import SetupOptions
from hebbtrack_workers.errors import SettingError
from hebbtrack_workers.setup import Setup


class LocalSetupOptions(SetupOptions):
    @field_validator("calibration", mode="before")
    @classmethod
    def _read_a_file(cls, value: object) -> object:
        if isinstance(value, str | os.PathLike):
            return read_calibration(Path(os.path.expanduser(value)))  # noqa: PTH111 (never raises)
        return value

    @field_validator("labels", mode="before")
    @classmethod
    def _split_at_commas(cls, value: object) -> object:
        """Not at spaces: a traffic light has one label."""
        return value.split(",") if isinstance(value, str) else value


def setup_from_keywords(**keywords: object) -> Setup:
    """Raises `SettingError`."""
    try:
        return LocalSetupOptions.model_validate(keywords).to_setup()
    except ValidationError as invalid:
        raise SettingError(" ".join(first_fault(invalid, LocalSetupOptions))) from None
