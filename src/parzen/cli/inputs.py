"""The columns that a command works on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from parzen.data.files import Table, read_variables
from parzen.data.files.variables import read_unnamed


@dataclass(frozen=True)
class Inputs:
    """The chosen columns, with every row of the file, and the rows' `weights` or `counts`."""

    frame: pl.DataFrame
    masses: dict[str, Any]


def read_inputs(
    table: Table,
    names: Sequence[str] | None,
    notes: list[str],
    weights: str | None = None,
    counts: str | None = None,
    *,
    beside: pl.Series | None = None,
    numeric: bool = False,
    joint: bool = True,
) -> Inputs:
    """The named columns, or else all that are not identifiers, masses or the column `beside`.

    A `joint` use needs complete rows, so it also does without columns that are mostly empty.
    """
    masses = read_masses(table, weights, counts, notes)
    taken = [series.name for series in (*masses.values(), beside) if series is not None]
    frame = read_variables(table, names or (), notes, taken)
    if beside is not None and beside.name in frame.columns:
        raise ValueError(f"column {beside.name!r} is named twice; name it once")
    skipped = {c.name: "it holds categories" for c in frame if numeric and not is_measured(c)}
    if skipped and (names or len(skipped) == frame.width):
        first = next(iter(skipped))
        table.column(first)  # which names the cell, if one spoils a column of numbers
        raise ValueError(f"{table.labels(first)}; choose columns of numbers")
    if joint and not names:
        fullest = max(column.count() for column in frame if column.name not in skipped)
        sparse = [column.name for column in frame if 2 * column.count() < fullest]
        skipped = dict.fromkeys(sparse, "it is mostly empty; name it to use it") | skipped
    notes.extend(f"skipped column {name!r}: {reason}" for name, reason in skipped.items())
    return Inputs(frame.select(column for column in frame if column.name not in skipped), masses)


def read_masses(
    table: Table, weights: str | None, counts: str | None, notes: list[str]
) -> dict[str, Any]:
    """The library's arguments for the columns that `--weights` and `--counts` name."""
    masses = {}
    for argument, name in {"weights": weights, "counts": counts}.items():
        if name is None:
            continue
        try:
            column = table.column(name)
        except ValueError as error:
            raise ValueError(f"--{argument}: {error}") from error
        if column.kind != "number":
            raise ValueError(f"--{argument}: {column}; choose a column of numbers")
        notes.extend(column.notes)
        masses[argument] = column.values
    return masses


def is_measured(column: pl.Series) -> bool:
    return column.dtype.is_numeric() or column.dtype in (pl.Date, pl.Datetime, pl.Duration)


def note_gaps(frame: pl.DataFrame, consequence: str, notes: list[str]) -> None:
    """Name the columns whose missing values cost rows, so that the user can leave them out."""
    gaps = sorted(((column.null_count(), column.name) for column in frame), reverse=True)
    if gaps[0][0]:
        rows = frame.height - frame.drop_nulls().height
        worst = ", ".join(f"{count:,} in {name!r}" for count, name in gaps[:3] if count)
        if rows == frame.height:
            raise ValueError(f"every row has a missing value ({worst}); name fewer columns")
        notes.append(f"{rows:,} row(s) with a missing value {consequence} ({worst})")


def read_labels(table: Table, name: str, notes: list[str]) -> pl.Series:
    """A column of classes or groups: numbers and dates keep their order, and codes their zeros."""
    column = read_unnamed(table, table.find(name))
    if isinstance(column, str):
        column = table.labels(name)
    if column.kind == "other" or not column.values.count():
        raise ValueError(f"{table.column(name)}; choose a column of labels")
    notes.extend(column.notes)
    return column.values


def read_like(table: Table, is_text: dict[str, bool], notes: list[str]) -> pl.DataFrame:
    """New rows for a fitted model, which already knows which of its columns are text."""
    frame = []
    for name, text in is_text.items():
        column = table.labels(name) if text else table.column(name)
        if column.kind == "empty" or (column.values.dtype == pl.String and not text):
            raise ValueError(f"{column}, unlike the column that was fitted")
        notes.extend(column.notes)
        frame.append(column.values.cast(pl.String) if text else column.values)
    return pl.DataFrame(frame)
