"""A table of counts with named levels, from such a table or from rows."""

import math
from typing import Any, NamedTuple

import numpy as np

from parzen.abstract.rows import all_coded, coded, name_of, rows_from, separated
from parzen.compiled.jit import Floats
from parzen.data.categories import is_categorical
from parzen.data.columns import Column
from parzen.data.sample import stack
from parzen.data.tables import Table, array_of, is_frame, table_of

_MOST_CELLS = 1 << 26


class Crosstab(NamedTuple):
    counts: Floats
    columns: tuple[Column, ...]
    """One for each axis."""
    weighted: bool
    worth: float
    """The observations that one unit of `counts` is worth."""
    n: int
    missing: int = 0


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


def as_given(data: Any) -> Crosstab:
    """An array, or a frame whose rows are named by a first column of text or by its index."""
    counts, columns = _from_frame(data) if is_frame(data, "data") else _from_array(data)
    if counts.ndim < 2 or not counts.size:
        raise ValueError(
            f"data has shape {counts.shape}; give a table of counts with two or more axes, "
            "or a column of categories and a response"
        )
    if (bad := ~((counts >= 0) & (counts < 1e100))).any():
        cell = np.unravel_index(bad.argmax(), counts.shape)
        where = tuple(column.levels[place] for column, place in zip(columns, cell, strict=True))
        raise ValueError(f"data has {counts[cell]} at {where}; give finite counts from 0")
    if not counts.any():
        raise ValueError("every count in data is 0; give at least one that is positive")
    weighted = bool((counts != counts.round()).any())
    return Crosstab(counts, columns, weighted, 1.0, round(counts.sum()))


def _from_array(data: Any) -> tuple[Floats, tuple[Column, ...]]:
    array = array_of(data, "data")
    try:
        counts = np.ma.filled(array.astype(np.float64), np.nan)
    except (TypeError, ValueError):
        raise TypeError(
            "data holds values that are not counts; if its rows are observations, give a response"
        ) from None
    return counts, tuple(Column(None, "c", levels=tuple(range(size))) for size in counts.shape)


def _from_frame(data: Any) -> tuple[Floats, tuple[Column, ...]]:
    names, given, _ = table_of(data, "data")
    if not names or len(names) < 2:
        return _from_array(data)
    index = getattr(data, "index", None)
    name, levels = name_of(index), None if index is None else tuple(index)
    if is_categorical(given[0], "data"):
        column, codes = coded(given[0], names[0], "data", True)
        name, levels = names[0], tuple(column.decode(codes).tolist())
        names, given = names[1:], given[1:]
    if any(is_categorical(column, "data") for column in given):
        raise TypeError("data holds categories, not counts; give the column to predict as response")
    counts = stack([line for _, line in all_coded(Table(names, given), False)], "data").copy()
    levels = levels or tuple(range(len(counts)))
    if len(set(levels)) < len(levels):
        raise ValueError("data names a row twice; if its rows are observations, give a response")
    across = name_of(getattr(data, "columns", None))
    return counts, (Column(name, "c", levels=levels), Column(across, "c", levels=names))
