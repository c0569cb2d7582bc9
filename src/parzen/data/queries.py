"""Points at which to evaluate, in the coordinates of the data."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.columns import Column, label_of
from parzen.data.sample import stack
from parzen.data.tables import Table, array_of, is_frame, table_of, table_of_rows


def queries_of(
    given: Any, columns: tuple[Column, ...], argument: str
) -> tuple[Floats, tuple[int, ...]]:
    """The points as C-ordered rows, and the shape that answers about them should have."""
    dimension = len(columns)
    table, shape = _by_name(given, columns, argument) or _by_position(given, dimension, argument)
    if table.matrix is not None and all(column.plain for column in columns):
        return np.ascontiguousarray(table.matrix, np.float64), shape
    coordinates = []
    for axis, (column, values) in enumerate(zip(columns, table.columns, strict=True)):
        label = label_of(argument, column.name if dimension > 1 else None, axis, dimension)
        coordinates.append(column.read(values, label))
    return np.ascontiguousarray(stack(coordinates, argument)), shape


def _by_name(
    given: Any, columns: tuple[Column, ...], argument: str
) -> tuple[Table, tuple[int, ...]] | None:
    """The columns of a frame, a series or a mapping, if they are to be taken as columns."""
    if not is_frame(given, argument):
        return None
    names = [column.name for column in columns if column.name is not None]
    is_series = not isinstance(given, Mapping) and not hasattr(given, "columns")
    if is_series and len(columns) > 1:
        labels = set(given.keys()) if hasattr(given, "keys") else set()  # one row of a pandas frame
        if not names or labels <= set(range(len(columns))) - set(names):
            return None
        given, is_series = given.to_dict(), False
    table = table_of(given, argument)
    if names and not is_series:
        found = dict(zip(table.names or (), table.columns, strict=True))
        if lacking := [name for name in names if name not in found]:
            raise ValueError(
                f"{argument} has no column {lacking[0]!r}; give the columns {names}, or an array "
                "in that order"
            )
        table = Table(tuple(names), [found[name] for name in names])
    if len(table.columns) != len(columns):
        return None
    one_point = isinstance(given, Mapping) and not any(map(np.ndim, table.columns))
    return table, () if one_point else (-1,)


def _by_position(given: Any, dimension: int, argument: str) -> tuple[Table, tuple[int, ...]]:
    array = array_of(given, argument)
    if (dimension == 1 and array.ndim < 2) or array.shape == (0,):
        return table_of_rows(array.reshape(-1, dimension)), array.shape
    if array.shape[-1:] != (dimension,):
        turned = ", so try its transpose" if array.shape[:1] == (dimension,) else ""
        wanted = "(m,)" if dimension == 1 else f"(m, {dimension})"
        raise ValueError(
            f"{argument} has shape {array.shape} but the data are {dimension}-dimensional; "
            f"give shape {wanted}, with a row for each point{turned}"
        )
    return table_of_rows(array.reshape(-1, dimension)), array.shape[:-1]
