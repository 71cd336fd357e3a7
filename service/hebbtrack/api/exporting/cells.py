"""CSV that a spreadsheet will not run."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

# Where a cell may begin as a formula. Spreadsheets in much of the world end a cell at a semicolon, quoted or not.
FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[-+=@\uff0d\uff0b\uff1d\uff20])")


def csv_lines(rows: Iterable[Sequence[object]]) -> str:
    """Text that could be taken for a formula gets an apostrophe before it. Numbers stay as they are."""
    text = io.StringIO()
    csv.writer(text).writerows([_harmless(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return text.getvalue()


def _harmless(text: str) -> str:
    return text if text.isalnum() else FORMULA.sub(r"\1'", text)
