"""A table's columns as coordinates, each read by itself so that a bad one harms no other."""

import re
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.categories import Levels, factorise, is_categorical
from parzen.data.columns import Column, column_for
from parzen.data.identifiers import identifier_reason
from parzen.data.tables import Values, table_of, values_of
from parzen.report.spelling import Spelling, label

_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?Z?)?")
_KINDS = {"f": "number", "M": "date", "m": "duration", "c": "category"}


class Variable(NamedTuple):
    name: str
    kind: str
    column: Column
    x: Floats
    """NaN where missing."""
    reason: str = ""
    """Why it is an identifier, or unreadable."""

    def value(self, row: int) -> Any:
        """One cell, as JSON holds it."""
        x = self.x[row]
        if not np.isfinite(x):
            return None
        if self.column.kind != "c":
            return Spelling(self.column).value(x)
        level = self.column.levels[int(x)]
        return level if self.kind == "boolean" else str(level)

    def text(self, row: int) -> str:
        value = self.value(row)
        if value is None:
            return ""
        if self.column.kind == "c" or self.kind == "identifier":
            return label(value)
        x = self.x[row]
        digits = max(6, len(f"{x:.0f}") + 2)
        return Spelling(self.column).exact(
            float(f"{x:.{digits}g}") if self.column.plain and x % 1 else x
        )


def variables_of(table: Any, wanted: Collection[str]) -> list[Variable]:
    """A column that is `wanted` by name is never taken for an identifier."""
    names, columns, _ = table_of(table, "table")
    if not len(columns):
        raise ValueError("table has no columns; give at least one")
    titles = [*map(str, names or range(len(columns)))]
    variables = [
        _read(title, column, title in wanted) for title, column in zip(titles, columns, strict=True)
    ]
    lengths = {len(variable.x) for variable in variables if variable.kind != "unreadable"}
    if len(lengths) > 1:
        raise ValueError(f"table has columns of lengths {sorted(lengths)}; make them equal")
    return variables


def _read(name: str, given: Any, wanted: bool) -> Variable:
    try:
        if is_categorical(given, "it"):
            x, levels = factorise(given, "it")
            column = Column(name, "c", levels=levels)
            if (times := _as_times(levels)) is not None:
                column = column_for(times, name, "it")
                coordinates = np.append(column.encode(times, "it"), np.nan)
                x, wanted = coordinates[np.nan_to_num(x, nan=-1).astype(np.int64)], True
        else:
            values = values_of(given, "it")
            column = column_for(values, name, "it")
            x = column.encode(values, "it")
        reason = None if wanted else identifier_reason(given, name)
    except (ValueError, TypeError, OverflowError) as error:
        return Variable(name, "unreadable", Column(name), np.empty(0), str(error))
    if np.isnan(x).all():
        return Variable(name, "empty", column, x)
    if reason:
        return Variable(name, "identifier", column, x, reason)
    boolean = column.levels and all(isinstance(level, bool) for level in column.levels)
    return Variable(name, "boolean" if boolean else _KINDS[column.kind], column, x)


def _as_times(levels: Levels) -> Values | None:
    """The levels as times if all are ISO 8601 text, which is how frames often leave dates."""
    if not (levels and all(isinstance(level, str) and _ISO.fullmatch(level) for level in levels)):
        return None
    try:
        return Values(
            np.array([str(level).removesuffix("Z") for level in levels], "datetime64[us]")
        )
    except ValueError:
        return None
