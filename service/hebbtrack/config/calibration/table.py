"""Point pairs from a table, as a spreadsheet saves it or a person types it."""

import csv
import io
import re
import unicodedata
from typing import NamedTuple

DELIMITERS = ",;\t| "
COORDINATES = ("image_x", "image_y", "ground_x", "ground_y")
SIZE = ("image_width", "image_height")
# Matched in lower case, with only the letters kept. A heading such as "ground x (cm)" matches none, as it must not.
HEADINGS = {
    "image_x": r"(image|img|pixel|px|p)x(px|pixels)?|x(image|img|pixels?|px)|u(px)?",
    "image_y": r"(image|img|pixel|px|p)y(px|pixels)?|y(image|img|pixels?|px)|v(px)?",
    "ground_x": r"(ground|world)x(m|metres|meters)?|x(ground|world|m|metres|meters)?",
    "ground_y": r"(ground|world)y(m|metres|meters)?|y(ground|world|m|metres|meters)?",
    "image_width": r"(image|img)?width(px)?",
    "image_height": r"(image|img)height(px)?|height(px)?",
}
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


class _Row(NamedTuple):
    line: int
    cells: dict[str, str]
    """By the names in `HEADINGS`."""


def inline_pairs(text: str) -> dict[str, object]:
    text = unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-")
    rows = next(filter(None, (_rows(text, delimiter) for delimiter in DELIMITERS)), None)
    if rows is None:
        raise ValueError(f"it must be a UTF-8 table with the columns {', '.join(COORDINATES)}, and a row for each pair")
    _check_commas(rows)
    points = [[_number(row, name) for name in COORDINATES] for row in rows]
    sizes = {tuple(_number(row, name) for name in SIZE) for row in rows if row.cells.get("image_width")}
    if len(sizes) > 1:
        raise ValueError("the rows give different image sizes")
    return {
        "points": [{"image": point[:2], "ground": point[2:]} for point in points],
        "image_size": next(iter(sizes), None),
    }


def _rows(text: str, delimiter: str) -> list[_Row]:
    """Those under the headings, or all if the table is four bare columns of numbers. Empty if it is neither."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    try:
        numbered = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error:
        return []
    lines = {line: cells for line, cells in numbered if not _is_remark(cells)}
    for line, cells in lines.items():
        names = [_name(cell) for cell in cells]
        if all(names.count(name) == 1 for name in COORDINATES):
            return [_row(at, names, row) for at, row in lines.items() if at > line and _is_data(row)]
    bare = {line: list(filter(None, cells)) for line, cells in lines.items() if not _is_comment(cells)}
    if all(len(cells) == len(COORDINATES) and all(map(NUMBER.fullmatch, cells)) for cells in bare.values()):
        return [_row(line, list(COORDINATES), cells) for line, cells in bare.items()]
    return []


def _is_remark(cells: list[str]) -> bool:
    """An empty row, a title or a footnote."""
    filled = list(filter(None, cells))
    return not filled or (len(filled) == 1 and not re.match(r"[-+.]?\d", filled[0]))


def _is_comment(cells: list[str]) -> bool:
    """Only with a space after the sign: `#3` names a mark, and `#REF!` stands where a number should."""
    return cells[0].split()[:1] == ["#"]


def _is_data(cells: list[str]) -> bool:
    """Not so a row of units, or the headings again."""
    return not _is_comment(cells) and any(re.search(r"\d", cell) for cell in cells)


def _name(heading: str) -> str:
    letters = re.sub(r"[^a-z]", "", heading.lower())
    return next((name for name, pattern in HEADINGS.items() if re.fullmatch(pattern, letters)), "")


def _row(line: int, names: list[str], cells: list[str]) -> _Row:
    if any(cells[len(names) :]):
        raise ValueError(f"line {line} has more cells than there are headings: write decimals with a point")
    return _Row(line, {name: cell for name, cell in zip(names, cells, strict=False) if name})


def _check_commas(rows: list[_Row]) -> None:
    """A comma is a decimal sign, unless it might as well set off thousands."""
    cells = [(row.line, cell) for row in rows for cell in row.cells.values()]
    doubtful = [(line, cell) for line, cell in cells if THOUSANDS.fullmatch(cell)]
    if doubtful and not any("," in cell and not THOUSANDS.fullmatch(cell) for _, cell in cells):
        line, cell = doubtful[0]
        raise ValueError(f"line {line}: {cell} is ambiguous: write {cell.replace(',', '')} or {cell.replace(',', '.')}")


def _number(row: _Row, name: str) -> float:
    cell = row.cells.get(name, "")
    if not NUMBER.fullmatch(cell):
        raise ValueError(f"line {row.line}: {name} must be a plain number, not {cell[:20]!r}")
    return float(cell.replace(",", "."))
