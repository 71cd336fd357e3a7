"""Settings as people type them."""

import os
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

COMMAS = BeforeValidator(lambda value: value.replace(",", " ").split() if isinstance(value, str) else value)
ANY_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)

UserPath = Annotated[Path, AfterValidator(lambda path: Path(os.path.expanduser(path)))]  # noqa: PTH111 (never raises)
