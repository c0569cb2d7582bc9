"""Read a whole table at once, and say what was left out of it."""

from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import polars as pl

from parzen.data.files.column import AmbiguityError, Column
from parzen.data.files.table import Table
from parzen.data.identifiers import identifier_reason

_MOST_LEVELS = 20
# As numbers these would lose something: leading zeros, a telephone's plus, or digits.
_CODE = r"^(0\d\d+|\+\d{10,}|\d{20,})$"


def read_columns(table: Table, names: Sequence[str], notes: list[str]) -> pl.DataFrame:
    """The named columns or, with no names, all that can be read, identifiers included.

    Every row is kept. Columns are numbers, dates, durations, booleans or text, null where missing.
    A named column that cannot be read is an error; any other is left out with a note.
    """
    if names:
        columns = [_read_named(table, name) for name in table.find_all(names)]
    else:
        with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
            found = list(pool.map(partial(read_unnamed, table), table.names))
        columns = [column for column in found if isinstance(column, Column)]
        problems = [problem for problem in found if isinstance(problem, str)]
        if not columns:
            raise ValueError(f"found no column to read; {problems[0]}")
        notes.extend(f"skipped {problem}" for problem in problems)
    notes.extend(note for column in columns for note in column.notes)
    return pl.DataFrame([column.values for column in columns])


def read_variables(
    table: Table, names: Sequence[str], notes: list[str], without: Collection[str] = ()
) -> pl.DataFrame:
    """The same, but with no names it leaves out the identifiers and the columns in `without`."""
    frame = read_columns(table, names, notes)
    if names:
        return frame
    frame = frame.select(column for column in frame if column.name not in without)
    skipped = {column.name: note for column in frame if (note := identifier_note(column))}
    if len(skipped) == frame.width:
        raise ValueError("; ".join(["found no column of measurements", *skipped.values()][:2]))
    notes.extend(f"skipped {note}" for note in skipped.values())
    return frame.select(column for column in frame if column.name not in skipped)


def identifier_note(values: pl.Series) -> str | None:
    """Why a column is left out as an identifier, if it is one."""
    reason = identifier_reason(values, values.name)
    return reason and f"identifier {values.name!r}: it {reason}; name it to use it"


def read_unnamed(table: Table, name: str) -> Column | str:
    """A column that the user did not ask for by name, or what is wrong with it."""
    stored = table.frame[name]
    if stored.dtype == pl.String and stored.str.contains(_CODE).any():
        codes = table.labels(name)
        if codes.values.str.contains(r"^\+?\d+$").all():
            return codes
    try:
        return _read_named(table, name)
    except ValueError as error:
        return str(error)


def _read_named(table: Table, name: str) -> Column:
    try:
        column = table.column(name)
    except ValueError as error:
        # Levels such as 1st, 2nd and Crew, or 1, 2 and 3+, only look like numbers.
        column = table.labels(name)
        levels = column.values.drop_nulls().n_unique()
        if isinstance(error, AmbiguityError) or levels > min(
            _MOST_LEVELS, column.values.count() / 3
        ):
            raise
        has_numbers = column.values.cast(pl.Float64, strict=False).count()
        note = f"column {name!r}: read it as {levels} categories"
        if has_numbers:
            note = f"{error}; until then it is read as {levels} categories"
        return replace(column, notes=(note, *column.notes))
    if column.kind in ("empty", "other"):
        raise ValueError(str(column))
    if column.values.dtype == pl.Float64:
        values = column.values
        if ((values == values.floor()) & (values.abs() < 2.0**53)).all():
            return replace(column, values=values.cast(pl.Int64))
    return column
