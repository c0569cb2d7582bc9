"""A table whose columns are interpreted when asked for, so that a bad one harms no other."""

import difflib
import math
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from parzen.data.files.column import Cells, Column, is_missing, quote
from parzen.data.files.dates import looks_like_date, read_dates, read_day_numbers
from parzen.data.files.numbers import keep_whole, looks_like_number, proven_marks, read_numbers
from parzen.data.files.options import ReadOptions

_SAMPLE_CELLS = 1000
_LISTED_NAMES = 12
_SOME_NUMBERS = 0.05


@dataclass(frozen=True)
class Table:
    """Columns as they were stored, and in `notes` what was assumed about the whole file.

    A sheet's columns are text, and `numbers` has those of its cells that were stored as numbers.
    """

    frame: pl.DataFrame
    options: ReadOptions = field(default_factory=ReadOptions)
    lines: pl.Series | None = None
    separator: str | None = None
    numbers: pl.DataFrame | None = None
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

    def find_all(self, names: Sequence[str]) -> list[str]:
        found = [self.find(name) for name in names]
        if twice := [name for name, count in Counter(found).items() if count > 1]:
            raise ValueError(f"column {twice[0]!r} is named twice; name it once")
        return found

    def column(self, name: str) -> Column:
        """Decide whether a column holds numbers, dates or categories, and convert it."""
        stored = self.frame.get_column(self.find(name))
        if stored.null_count() == stored.len():
            return Column(stored, "empty")
        if stored.dtype in (pl.String, pl.Categorical, pl.Enum):
            return self._interpret(stored.cast(pl.String))
        if stored.dtype.is_numeric():
            values = keep_whole(stored, stored.cast(pl.Float64))
            if stored.dtype.is_float() and math.isnan(values.sum()):  # quicker than a copy
                values = values.fill_nan(None)
            if self.options.missing:
                markers = pl.Series(self.options.missing, dtype=pl.String)
                missing = values.is_in(markers.cast(values.dtype, strict=False).implode())
                values = values.set(missing.fill_null(False), None)
            return _numbers_or_days(values, [])
        if stored.dtype == pl.Duration:
            return Column(stored, "duration")
        if stored.dtype.is_nested() or stored.dtype == pl.Binary:
            return Column(stored, "other")
        return Column(stored, "date" if stored.dtype in (pl.Date, pl.Datetime) else "category")

    def labels(self, name: str) -> Column:
        """A column as categories, whatever it holds: `007` and `1st` stay as they are written."""
        stored = self.frame.get_column(self.find(name))
        if stored.dtype not in (pl.String, pl.Categorical, pl.Enum):
            return self.column(name)
        return _as_labels(self._cells(stored.cast(pl.String), among_words=True))

    def _cells(self, stored: pl.Series, *, among_words: bool = False) -> Cells:
        text = stored if self.lines is not None else stored.str.strip_chars()
        # Most cells are plain numbers, which need no pattern.
        is_plain = text.cast(pl.Float64, strict=False).is_finite().fill_null(False)
        doubtful = text if self.options.missing else text.filter(~is_plain)
        missing = is_missing(pl.first(), self.options, among_words=among_words)
        markers = doubtful.to_frame().filter(missing).to_series().unique(maintain_order=True)
        if markers.is_empty():
            return Cells(text, self.lines)
        cells = Cells(text.set(text.is_in(markers.implode()).fill_null(False), None), self.lines)
        cells.note(f"read {', '.join(map(quote, markers.head(5)))} as missing")
        return cells

    def _interpret(self, stored: pl.Series) -> Column:
        cells = self._cells(stored)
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
            values = self._read_numbers(cells)
            if self.options.skip_footer is None and _ends_with_total(values.cast(pl.Float64)):
                cells.note("the last value is the sum of the rest; --skip-footer drops a total")
            return replace(_numbers_or_days(values, cells.notes), marks=frozenset(cells.marks))
        if present.str.contains("(?i)^(true|false)$").all():
            return Column(cells.text.str.to_lowercase() == "true", "category", tuple(cells.notes))
        cells = self._cells(stored, among_words=True)
        if (
            numbers >= _SOME_NUMBERS
            and pl.select(looks_like_number(sample.unique()).sum()).item() > 1
        ):
            word = cells.first(~pl.select(looks_like_number(pl.lit(cells.text))).to_series())
            cells.note(
                f"read it as text, as only {numbers:.0%} of its cells are numbers; "
                f"if {word} means no value, name it with --missing"
            )
        return _as_labels(cells)

    def _read_numbers(self, cells: Cells) -> pl.Series:
        if self.numbers is None:
            return read_numbers(cells, self.options.decimal, self._likely_mark)
        stored = self.numbers[cells.text.name].set(cells.text.is_null(), None)
        typed = replace(cells, text=cells.text.set(stored.is_not_null(), None))
        if not typed.text.count():
            return stored
        typed.note(f"read {typed.text.count()} number(s) that the sheet stores as text")
        values = read_numbers(typed, self.options.decimal, self._likely_mark)
        return values.fill_null(stored) if stored.count() else values

    def _likely_mark(self, seen: str) -> str | None:
        """The decimal mark for a column such as `1,234`, going by the rest of the file."""
        if self.separator == "," and seen == ".":
            return "."
        texts = self.frame.head(_SAMPLE_CELLS).select(pl.col(pl.String)).get_columns()
        if self.numbers is not None:  # a stored number says nothing about how people type
            stored = self.numbers.head(_SAMPLE_CELLS)
            texts = [text.filter(stored[text.name].is_null()) for text in texts]
        marks = proven_marks(pl.concat(texts)) if texts else set()
        if len(marks) == 1:
            return marks.pop()
        # Semicolons are how spreadsheets separate columns where the comma is the decimal mark.
        return "." if self.separator == "," or (seen == "." and self.separator != ";") else None


def _numbers_or_days(values: pl.Series, notes: list[str]) -> Column:
    if (dates := read_day_numbers(values)) is None:
        return Column(values, "number", tuple(notes))
    number, day = values.drop_nulls()[0], dates.drop_nulls()[0]
    note = f"column {values.name!r}: going by its name, read {number:.13g} as {day}"
    return Column(dates, "date", (*notes, note))


def _as_labels(cells: Cells) -> Column:
    """Labels that look the same are the same, however their accents and spaces were typed."""
    text = cells.text
    if text.str.contains(r"[^\x00-\x7f]").any():
        text = text.str.normalize("NFC").str.replace_all(r"\p{Zs}", " ")
    return Column(text, "category", tuple(cells.notes))


def _fold(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def _ends_with_total(values: pl.Series) -> bool:
    last, rest = values[-1], values[:-1]
    return bool(last) and (rest != 0).sum() > 2 and abs(rest.sum() - last) <= 1e-6 * abs(last)
