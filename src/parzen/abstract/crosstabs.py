"""A table of counts with named levels, from such a table or from rows."""

import math
from typing import Any, NamedTuple

import numpy as np

from parzen.abstract.ordering import in_reading_order
from parzen.abstract.rows import all_coded, coded, name_of, rows_from, separated
from parzen.compiled.jit import Floats
from parzen.data.categories import factorise, is_categorical
from parzen.data.columns import Column
from parzen.data.sample import stack, take_column
from parzen.data.tables import Table, array_of, is_frame, table_of

_MOST_CELLS = 1 << 26
_TOTALS = ("all", "total", "totals", "grand total", "sum")


class Crosstab(NamedTuple):
    counts: Floats
    columns: tuple[Column, ...]
    """One for each axis."""
    weighted: bool
    worth: float | None
    """The observations that one unit of `counts` is worth, which a table of shares cannot say."""
    n: int
    missing: int = 0

    def ordered(self, axis: int) -> "Crosstab":
        column, order = in_reading_order(self.columns[axis])
        columns = (*self.columns[:axis], column, *self.columns[axis + 1 :])
        return self._replace(counts=self.counts.take(order, axis), columns=columns)

    def scaled(self) -> tuple[Floats, float]:
        """Counts whose products stay within the floats, and the observations in one unit."""
        unit = math.ldexp(1.0, math.frexp(self.counts.max())[1])
        counts = self.counts / unit
        counts[counts < 1e-100] = 0
        return counts, unit * (self.worth or 1.0)


def counted(data: Any, response: Any, weights: Any, counts: Any) -> Crosstab:
    """An axis for each column of `data`, and the last for the response."""
    table, (y, weights, counts) = separated(data, response=response, weights=weights, counts=counts)
    lines = [*all_coded(table, True), coded(y, name_of(response), "response", True)]
    rows = rows_from(lines, weights, counts, "response")
    sample = rows.sample
    shape = tuple(len(column.levels) for column in sample.columns)
    if math.prod(shape) > _MOST_CELLS:
        raise ValueError(
            f"data and response make a table of shape {shape}, and the limit is {_MOST_CELLS:,} "
            "cells; give fewer columns, or use merge_levels if the response is a number"
        )
    cells = np.ravel_multi_index([*map(rows.codes, range(len(shape)))], shape)
    sums = np.bincount(cells, rows.masses, math.prod(shape)).astype(float).reshape(shape)
    return Crosstab(sums, sample.columns, rows.weighted, rows.worth, sample.n, sample.missing)


def as_given(data: Any, index: Any) -> Crosstab:
    """An array, or a frame with names for its rows."""
    framed = is_frame(data, "data") and len(table_of(data, "data").columns) > 1
    if not framed and index not in (None, False):
        raise ValueError(f"index={index!r} names no column beside counts; give a frame that has it")
    counts, columns = _from_frame(data, index) if framed else _from_array(data)
    if counts.ndim < 2 or not counts.size:
        raise ValueError(
            f"data has shape {counts.shape}; give a table of counts with two or more axes, "
            "or a column of categories and a response"
        )
    if (bad := ~((counts >= 0) & (counts < 1e100))).any():
        cell = np.unravel_index(bad.argmax(), counts.shape)
        where = tuple(column.levels[place] for column, place in zip(columns, cell, strict=True))
        raise ValueError(
            f"data has {counts[cell]} at {where}; give finite counts from 0, and 0 for an empty "
            "cell"
        )
    if not counts.any():
        raise ValueError("every count in data is 0; give at least one that is positive")
    counts, columns = _without_margins(counts, columns)
    weighted = bool((counts != counts.round()).any())
    return Crosstab(counts, columns, weighted, None if weighted else 1.0, round(counts.sum()))


def _without_margins(
    counts: Floats, columns: tuple[Column, ...]
) -> tuple[Floats, tuple[Column, ...]]:
    """A last row or column is a margin if it is named as a total, and is that of the others."""
    kept = [*columns]
    for axis, column in enumerate(columns):
        rest, last = np.split(counts, [-1], axis)
        named = str(column.levels[-1]).strip().casefold() in _TOTALS
        if named and np.allclose(rest.sum(axis, keepdims=True), last, rtol=1e-6, atol=0):
            counts, kept[axis] = rest, column._replace(levels=column.levels[:-1])
    return counts, tuple(kept)


def _from_array(data: Any) -> tuple[Floats, tuple[Column, ...]]:
    array = array_of(data, "data")
    try:
        counts = np.ma.filled(array.astype(np.float64), np.nan)
    except (TypeError, ValueError):
        raise TypeError(
            "data holds values that are not counts; if its rows are observations, give a response"
        ) from None
    return counts, tuple(Column(None, "c", levels=tuple(range(size))) for size in counts.shape)


def _from_frame(data: Any, index: Any) -> tuple[Floats, tuple[Column, ...]]:
    table, own = table_of(data, "data"), getattr(data, "index", None)
    name, levels = name_of(own), () if own is None else tuple(own)
    if index is None:
        index = _naming_column(table, name is not None or levels != tuple(range(len(levels))))
    if index is not False:
        table, given = take_column(table, index, "index")
        column, codes = coded(given, index, "data", True)
        name, levels = index, tuple(column.decode(codes).tolist())
    if any(is_categorical(column, "data") for column in table.columns):
        raise TypeError("data holds categories, not counts; give the column to predict as response")
    counts = stack([line for _, line in all_coded(table, False)], "data").copy()
    levels = levels or tuple(range(len(counts)))
    if len(set(levels)) < len(levels):
        raise ValueError("data names a row twice; if its rows are observations, give a response")
    across = Column(name_of(getattr(data, "columns", None)), "c", levels=table.names or ())
    return counts, (Column(name, "c", levels=levels), across)


def _naming_column(table: Table, has_index: bool) -> Any:
    """The name of the first column if it names the rows, or else False."""
    assert table.names
    name, first = table.names[0], table.columns[0]
    if is_categorical(first, "data"):
        return name
    if not has_index and len(table.names) > 2 and isinstance(name, str):
        codes, levels = factorise(first, "data")
        if len(levels) == len(codes):
            raise ValueError(
                f"data has no names for its rows, unless they are the numbers in {name!r}; "
                f"give index={name!r} if so, or index=False if those are counts"
            )
    return False
