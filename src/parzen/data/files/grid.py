"""The cells of a text file or a sheet, before the table among them is found."""

import csv
from dataclasses import dataclass

import polars as pl

LINE = "line"
_HEAD_CHARACTERS = 1_000_000


@dataclass(frozen=True)
class Grid:
    """The trimmed cells of each row that has any, followed by the row's `LINE` in the file."""

    cells: pl.DataFrame
    separator: str | None = None
    text: str = ""
    is_last: bool = True
    """Whether the file ends with these rows, so that they may include its footer."""

    def count_fields(self, line: int) -> int:
        """How many cells a line near the top has, empty ones included."""
        if self.separator is None:
            return self.cells.width - 1
        written = self.text[:_HEAD_CHARACTERS].split("\n", line)[line - 1 : line]
        return len(next(csv.reader(written, delimiter=self.separator, skipinitialspace=True), []))


def trim(cells: pl.DataFrame, line: pl.Expr) -> pl.DataFrame:
    """Strip the cells, number the rows and drop the empty ones."""
    cells = cells.select(pl.all().str.strip_chars(), line.alias(LINE))
    cells = cells.with_columns(pl.when(pl.exclude(LINE) != "").then(pl.exclude(LINE)))
    cells = cells.filter(pl.any_horizontal(pl.exclude(LINE).is_not_null()))
    if cells.is_empty():
        raise ValueError("the file holds only empty cells")
    return cells
