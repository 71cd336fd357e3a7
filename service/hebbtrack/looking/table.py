"""The rows of a detection file, as a program writes them or a spreadsheet saves them again."""

import csv
import math
import re
import unicodedata
from array import array
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple, TextIO

import numpy as np
from numpy.typing import NDArray

# Ten hours at 25 frames a second with five boxes in each. Their rows take 280 MB, and some 20 s to read.
MAX_LINES = 5_000_000
MAX_LINE_LENGTH = 65_536  # a row may end in an embedding
MAX_TITLE_LINES = 100
FORM = "frame, id, left, top, width, height and, if there is one, score"

ROW = np.dtype([("line", "f8"), ("frame", "f8"), ("box", "f8", (4,)), ("score", "f8")])
"""`box` is left, top, width and height. `score` is NaN where there is none."""

SEPARATORS = (";", "\t", "|", ",", None)  # beside the first three, a comma is a decimal sign. None is any space
# Matched in lower case, with only letters and digits kept.
HEADINGS = {
    "frame": r"frame(id|no|num|number|idx|index)?",
    "left": r"(bb|bbox|box)?(left|x|x1|xmin)(px)?",
    "top": r"(bb|bbox|box)?(top|y|y1|ymin)(px)?",
    "width": r"(bb|bbox|box)?(width|w)(px)?",
    "height": r"(bb|bbox|box)?(height|h)(px)?",
    "right": r"(bb|bbox|box)?(right|x2|xmax)(px)?",
    "bottom": r"(bb|bbox|box)?(bottom|y2|ymax)(px)?",
    "score": r"(det|detection)?(score|conf|confidence|prob|probability)(score)?",
    "centre": r"c[xy]|[xy]c|[xy]cent(er|re)|cent(er|re)[xy]",
}
DAMAGED_ROW = re.compile(r"[\s\"]*[\d.]+\"?[ \t,;|]+\"?-?\d")  # it starts with two numbers, as no title does
NO_SCORES = ("", "nan", "na", "n/a", "#n/a", "none", "null", "-")


class _Columns(NamedTuple):
    """Where each value stands in a row."""

    numbers: tuple[int, ...] = (0, 2, 3, 4, 5)
    """The frame and the box."""
    score: int | None = 6
    corners: bool = False
    """The box ends in its right and bottom, not in its width and height."""


def read_rows(file: TextIO) -> NDArray[np.void]:
    """Of dtype `ROW`, in the file's order. Raises `ValueError`."""
    lines, titles = _lines(file), list[str]()
    for number, text in lines:
        if found := _layout(text, titles):
            return _rows(chain([(number, text)], lines), *found, titles)
        if DAMAGED_ROW.match(text):
            raise ValueError(f"line {number} must have numbers for {FORM}")
        if len(titles) == MAX_TITLE_LINES:
            break
        titles.append(text)
    if len(titles) == MAX_TITLE_LINES or (
        titles and not any(_headed(title, separator) for title in titles for separator in SEPARATORS)
    ):
        raise ValueError(f"it must be UTF-8 text, with rows of {FORM}")
    return np.empty(0, ROW)


def _lines(file: TextIO) -> Iterator[tuple[int, str]]:
    """Without those that are blank, or hold only separators."""
    for number, text in enumerate(iter(partial(file.readline, MAX_LINE_LENGTH + 1), ""), 1):
        if number > MAX_LINES or len(text) > MAX_LINE_LENGTH:
            raise ValueError(f"it is over the limit of {MAX_LINES:,} lines, of {MAX_LINE_LENGTH:,} characters each")
        if not text.isascii():
            text = unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-").lstrip("\ufeff")
        if text.strip(' \t\n,;|"\x1a'):
            yield number, text


def _layout(text: str, titles: Sequence[str]) -> tuple[str | None, _Columns] | None:
    """The separator and the columns by which `text` is a row, if there are any."""
    for separator in SEPARATORS:
        headed = (_headed(title, separator) for title in reversed(titles))
        columns, cells = next(filter(None, headed), _Columns()), _cells(text, separator)
        if max(columns.numbers) < len(cells) and all(_is_number(cells[place]) for place in columns.numbers):
            return separator, columns
    return None


def _headed(title: str, separator: str | None) -> _Columns | None:
    """The columns that `title` names. A bare x or y comes last: in MOTChallenge's own, it is on the ground."""
    cells = [re.sub(r"[^a-z0-9]", "", cell.lower()) for cell in title.lstrip("#%").strip(" ").split(separator)]
    places: dict[str, int] = {}
    for place, letters in sorted(enumerate(cells), key=lambda pair: pair[1] in ("x", "y")):
        places.setdefault(next((name for name, form in HEADINGS.items() if re.fullmatch(form, letters)), ""), place)
    if {"frame", "centre", "width"} <= places.keys() and "left" not in places:
        raise ValueError("its headings give the boxes' centres: give their left and top")
    for sides in (("width", "height"), ("right", "bottom")):
        if all(name in places for name in ("frame", "left", "top", *sides)):
            numbers = tuple(places[name] for name in ("frame", "left", "top", *sides))
            score = places.get("score", _Columns().score if numbers == _Columns().numbers else None)
            return _Columns(numbers, score, corners="right" in sides)
    return None


def _cells(text: str, separator: str | None) -> list[str]:
    if '"' in text:
        return [
            cell.replace(",", ".")
            for cell in next(csv.reader([text.strip(" \n")], delimiter=separator or " ", skipinitialspace=True))
        ]
    return (text if separator == "," else text.replace(",", ".")).split(separator)


def _is_number(cell: str) -> bool:
    try:
        return math.isfinite(float(cell))
    except ValueError:
        return False


def _rows(
    lines: Iterator[tuple[int, str]], separator: str | None, columns: _Columns, titles: Sequence[str]
) -> NDArray[np.void]:
    values, (places, score, _) = array("d"), columns
    for number, text in lines:
        cells = _cells(text, separator)
        try:
            given = cells[score] if score is not None and score < len(cells) else ""
            values.extend([number, *[float(cells[place]) for place in places], _score(given)])
        except (ValueError, IndexError):
            if text not in titles and not text.lstrip().startswith(("# ", "//")):
                raise ValueError(f"line {number} must have numbers for {FORM}") from None
    rows = np.frombuffer(values, ROW)
    if columns.corners:
        rows["box"][:, 2:] -= rows["box"][:, :2]
    return rows


def _score(cell: str) -> float:
    text = cell.strip().lower()
    if text.endswith("%"):
        return float(text[:-1]) / 100
    return math.nan if text in NO_SCORES else float(text)
