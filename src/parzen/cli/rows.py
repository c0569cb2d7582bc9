"""The user's own rows, in their order, with results beside them."""

from typing import Any

import numpy as np
import polars as pl

from parzen.cli.output import write_table
from parzen.data.files import Table
from parzen.data.files.variables import read_unnamed
from parzen.data.tables import values_of


def write_beside(table: Table, results: pl.DataFrame, extension: str, output: str | None) -> None:
    """Text files get each cell as it was written, and the others get numbers and dates as such."""
    columns = table.frame.get_columns()
    if extension not in (".csv", ".tsv") and table.lines is not None:
        columns = [_typed(table, column) for column in columns]
    for result in results.fill_nan(None):
        columns.append(result.alias(unused(result.name, [column.name for column in columns])))
    write_table(pl.DataFrame(columns), extension, output)


def series_of(values: Any) -> pl.Series:
    """One column of a result, whatever kind of table or array the library gave."""
    array = values if isinstance(values, np.ndarray) else np.asarray(values.to_numpy())
    if array.dtype == object:
        array = values_of(array, "result").present
    series = pl.Series(array.tolist() if array.dtype == object else array, strict=False)
    is_days = series.dtype == pl.Datetime and (series == series.dt.truncate("1d")).all()
    return series.dt.date() if is_days else series


def unused(name: str, taken: list[str]) -> str:
    while name in taken:
        name += "_"
    return name


def _typed(table: Table, written: pl.Series) -> pl.Series:
    column = read_unnamed(table, written.name)
    if isinstance(column, str) or column.values.dtype == pl.String:
        return written
    # As a number, 12A or 12 kg would lose its letters.
    has_letters = written.filter(column.values.is_not_null()).str.contains(r"[^\P{L}eE]").any()
    return written if column.kind == "number" and has_letters else column.values
