"""Results as Markdown."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

Cell = str | int | float
"""A float is shown to one decimal place."""


@dataclass(frozen=True, slots=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""

    def markdown(self) -> str:
        """Padded, so that it reads well in a terminal too. The first column names the row, and the rest are figures."""
        cells = [[f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row] for row in self.rows]
        first, *others = (max(3, *map(len, column)) for column in zip(self.columns, *cells, strict=True))
        rule = ["-" * first, *("-" * (width - 1) + ":" for width in others)]
        lines = [
            "| " + " | ".join([name.ljust(first), *map(str.rjust, figures, others)]) + " |"
            for name, *figures in (self.columns, rule, *cells)
        ]
        return "\n\n".join(filter(None, (f"## {self.title}", "\n".join(lines), self.note))) + "\n"


def show(tables: Iterable[Table]) -> None:
    for table in tables:
        print(table.markdown(), flush=True)
