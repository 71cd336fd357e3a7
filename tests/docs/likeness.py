"""Whether a real output is like the one that the manual shows, whose numbers, times and ids are made up."""

import json
import re

TIME = r"\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)"
ID = r"\b[0-9a-f]{16,}\b"
NUMBER = r"-?\d+(?:\.\d+)?(?:e-?\d+)?"
# What stands in the manual, and what may stand for it.
VARYING = {
    r",?\s*\.\.\.\s*": ".*",
    "─+": "─+",
    TIME: TIME,
    ID: ID,
    rf"(?<![A-Za-z\d]){NUMBER}|(?<=\dx)\d+": NUMBER,
    r"\s+": r"\s+",
}


def is_like(shown: str, real: str) -> bool:
    """Each line that is shown is in `real`, in that order. A JSON document need only have the same form."""
    try:
        return _has_form(json.loads(shown), json.loads(real))
    except ValueError:
        lines = iter(real.splitlines())
        return all(any(re.fullmatch(_pattern(one), line.strip()) for line in lines) for one in _lines(shown))


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip() not in ("", "...")]


def _pattern(line: str) -> str:
    def widened(found: re.Match[str]) -> str:
        return [*VARYING.values(), re.escape(found[0])][found.lastindex - 1]

    return re.sub("|".join(f"({part})" for part in [*VARYING, "."]), widened, line)


def _has_form(shown: object, real: object) -> bool:
    match shown, real:
        case dict(), dict():
            return all(key in real and _has_form(value, real[key]) for key, value in shown.items())
        case list(), list():
            return all(any(_has_form(item, other) for other in real) for item in shown)
        case (None, _) | (_, None):
            return True
    return type(shown) is type(real) or {type(shown), type(real)} == {int, float}
