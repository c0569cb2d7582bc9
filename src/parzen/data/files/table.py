"""A table whose columns are interpreted when asked for, so that a bad one harms no other."""

import difflib
import unicodedata
from dataclasses import dataclass, field

import polars as pl

from parzen.data.files.column import Cells, Column, is_missing, quote
from parzen.data.files.dates import looks_like_date, read_dates
from parzen.data.files.numbers import keep_whole, looks_like_number, proven_marks, read_numbers
from parzen.data.files.options import ReadOptions

_SAMPLE_CELLS = 1000
_LISTED_NAMES = 12


@dataclass(frozen=True)
class Table:
    """Columns as they were stored, and in `notes` what was assumed about the whole file."""

    frame: pl.DataFrame
    options: ReadOptions = field(default_factory=ReadOptions)
    lines: pl.Series | None = None
    separator: str | None = None
    notes: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        return self.frame.columns

    def find(self, name: str) -> str:
        """The column that a user means: by name, by name in any case, or by position from 1."""
        if name in self.names:
            return name
        matches = [other for other in self.names if _fold(other) == _fold(name)]
        if len(matches) == 1:
            return matches[0]
        if name.isdecimal() and 1 <= int(name) <= len(self.names):
            return self.names[int(name) - 1]
        folded = {_fold(other): other for other in self.names}
        similar = difflib.get_close_matches(_fold(name), folded, n=1)
        if similar := similar or [other for other in folded if name and _fold(name) in other]:
            raise ValueError(f"there is no column {name!r}; did you mean {folded[similar[0]]!r}?")
        listed = ", ".join(map(quote, self.names[:_LISTED_NAMES]))
        more = ", ..." if len(self.names) > _LISTED_NAMES else ""
        raise ValueError(f"there is no column {name!r}; choose from {listed}{more}")

    def column(self, name: str) -> Column:
        """Decide whether a column holds numbers, dates or categories, and convert it."""
        stored = self.frame.get_column(self.find(name))
        if stored.null_count() == stored.len():
            return Column(stored, "empty")
        if stored.dtype in (pl.String, pl.Categorical, pl.Enum):
            return self._interpret(self._cells(stored.cast(pl.String)))
        if stored.dtype.is_numeric():
            values = keep_whole(stored, stored.cast(pl.Float64).fill_nan(None))
            markers = pl.Series(self.options.missing, dtype=pl.String)
            missing = values.is_in(markers.cast(values.dtype, strict=False).implode())
            return Column(values.set(missing.fill_null(False), None), "number")
        if stored.dtype == pl.Duration:
            return Column(stored, "duration")
        return Column(stored, "date" if stored.dtype in (pl.Date, pl.Datetime) else "category")

    def _cells(self, stored: pl.Series) -> Cells:
        text = stored if self.lines is not None else stored.str.strip_chars()
        marked = pl.select(is_missing(pl.lit(text), self.options).fill_null(False)).to_series()
        cells = Cells(text.set(marked, None), self.lines)
        if marked.any():
            markers = text.filter(marked).unique(maintain_order=True).head(5)
            cells.note(f"read {', '.join(map(quote, markers))} as missing")
        return cells

    def _interpret(self, cells: Cells) -> Column:
        present = cells.text.drop_nulls()
        if present.is_empty():
            return Column(cells.text, "empty")
        sample = pl.lit(present.gather_every(1 + present.len() // _SAMPLE_CELLS))
        dates, numbers = pl.select(
            dates=looks_like_date(sample).mean(), numbers=looks_like_number(sample).mean()
        ).row(0)
        if dates >= 0.5:
            values = read_dates(cells, self.options.day_first)
            return Column(values, "date", tuple(cells.notes))
        if numbers >= 0.5:
            values = read_numbers(cells, self.options.decimal, self._likely_mark)
            if self.options.skip_footer is None and _ends_with_total(values.cast(pl.Float64)):
                cells.note("the last value is the sum of the rest; --skip-footer drops a total")
            return Column(values, "number", tuple(cells.notes))
        return Column(cells.text, "category")

    def _likely_mark(self, seen: str) -> str | None:
        """The decimal mark for a column such as `1,234`, going by the rest of the file."""
        if self.separator == "," and seen == ".":
            return "."
        texts = self.frame.head(_SAMPLE_CELLS).select(pl.col(pl.String)).get_columns()
        marks = proven_marks(pl.concat(texts)) if texts else set()
        if len(marks) == 1:
            return marks.pop()
        # Semicolons are how spreadsheets separate columns where the comma is the decimal mark.
        return "." if self.separator == "," or (seen == "." and self.separator != ";") else None


def _fold(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def _ends_with_total(values: pl.Series) -> bool:
    last, rest = values[-1], values[:-1]
    return bool(last) and (rest != 0).sum() > 2 and abs(rest.sum() - last) <= 1e-6 * abs(last)
