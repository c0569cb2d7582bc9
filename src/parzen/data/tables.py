"""Take arrays, lists, mappings and data frames apart into named columns of plain values."""

import datetime as dt
import sys
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parzen.data.streamed import refuse_streamed
from parzen.data.tensors import on_host

Array = NDArray[Any]


class Values(NamedTuple):
    """One column."""

    present: Array
    """The entries that are not missing. Missing floats may stay, as NaN."""
    absent: NDArray[np.bool_] | None = None
    """Which entries were taken out."""
    zoned: bool | None = None
    """Whether times came with a zone, and so were moved to UTC. None if their type cannot say."""


class Table(NamedTuple):
    names: tuple[Hashable, ...] | None
    columns: Sequence[Any]
    """As given. `values_of` reads one."""
    matrix: Array | None = None
    """All the columns at once, if they are plain numbers."""


def table_of(data: Any, argument: str) -> Table:
    """The columns of `data`. A series or a vector is one column."""
    if type(data) is np.ndarray and data.ndim in (1, 2):
        return table_of_rows(data if data.ndim == 2 else data[:, None])
    if isinstance(data, Mapping):
        return Table(tuple(data), list(data.values()))
    framed = _framed(data, argument)
    if hasattr(framed, "iter_columns"):
        return Table(tuple(framed.columns), list(framed.iter_columns()))
    if framed is not None and hasattr(framed.dtype, "shape"):  # a column of vectors
        return table_of(framed.to_numpy(), argument)
    if framed is not None:
        return Table(None if framed.name in (None, "") else (framed.name,), [framed])
    array = array_of(data, argument)
    if array.ndim not in (1, 2):
        found = f"has shape {array.shape}" if array.ndim else f"is one {type(data).__name__}"
        raise ValueError(
            f"{argument} {found}; give n values, or an array of shape (n, d) "
            "with a row for each observation"
        )
    return table_of_rows(array if array.ndim == 2 else array[:, None])


def table_of_rows(rows: Array) -> Table:
    plain = type(rows) is np.ndarray and rows.dtype.kind in "fbiu" and not is_long(rows)
    return Table(None, rows.T, rows if plain else None)  # type: ignore[arg-type]


def is_frame(data: Any, argument: str) -> bool:
    if type(data) is np.ndarray:
        return False
    return isinstance(data, Mapping) or _framed(data, argument) is not None


def is_long(values: Array) -> bool:
    """Whether these are integers that float64 would round."""
    if values.dtype.kind not in "iu" or values.itemsize < 8 or not values.size:
        return False
    return max(int(values.max()), -int(values.min())) > 2**53


def were_single(points: Array) -> list[bool]:
    """For each column of floats, whether all its values fit float32, and some of them only just."""
    points = np.where(np.isfinite(points), points, 0.0)
    digits = np.frexp(points)[0] * 2.0**24
    rounded = (digits % 256 != 0) & (points % 0.25 != 0)
    return [*((digits == np.floor(digits)).all(axis=0) & rounded.any(axis=0))]


def array_of(data: Any, argument: str) -> Array:
    if isinstance(data, np.ma.MaskedArray):
        return data
    refuse_streamed(data, argument)
    if hasattr(data, "toarray"):
        raise TypeError(f"{argument} is a sparse matrix; convert it with .toarray()")
    if isinstance(data, list | tuple) and data:
        refuse_streamed(data[0], f"{argument}[0]")
    data = on_host(data, argument)
    try:
        array = np.asarray(data)
    except ValueError:
        raise ValueError(f"{argument} has rows of different lengths; make them equal") from None
    # NumPy turns a row of numbers and text into text, and long integers beside floats into floats.
    if isinstance(data, list | tuple) and array.size:
        mixed = array.dtype.kind in "US" or (array.dtype.kind == "f" and (abs(array) > 2**53).any())
        return np.array(data, dtype=object) if mixed else array
    return array


def raw_column(column: Any, label: str) -> Any:
    """One column, as a narwhals series or a 1-D array."""
    series = column if hasattr(column, "to_native") else _framed(column, label)
    if hasattr(series, "iter_columns"):
        raise ValueError(f"{label} is a table; give one column of it")
    return _vector(np.atleast_1d(array_of(column, label)), label) if series is None else series


def _vector(array: Array, label: str) -> Array:
    if array.ndim != 1:
        raise ValueError(f"{label} has shape {array.shape}; give one value for each row")
    return array


def values_of(column: Any, label: str) -> Values:
    """A column's values in a NumPy type of their own, apart from the missing ones."""
    absent, zoned = None, None
    array = series = raw_column(column, label)
    if not isinstance(series, np.ndarray):
        if hasattr(series.dtype, "time_zone"):
            zoned = series.dtype.time_zone is not None
        if not series.dtype.is_float() and series.null_count():
            absent, series = series.is_null().to_numpy(), series.drop_nulls()
        array = _vector(series.to_numpy(), label)
    if isinstance(array, np.ma.MaskedArray):
        absent, array = np.ma.getmaskarray(array), array.compressed()
    if array.dtype.kind in "OMm":
        gaps = np.isnat(array) if array.dtype.kind != "O" else np.array([*map(is_gap, array)], bool)
        if absent is None:
            absent = gaps
        else:
            absent = absent.copy()
            absent[~absent] = gaps
        array = array[~gaps]
    if array.dtype.kind == "O":
        array, zoned = _typed(array.tolist())
    return Values(array, absent, zoned)


def _framed(data: Any, argument: str) -> Any:
    """`data` as a narwhals frame or series, or None if it is neither."""
    if type(data).__module__.partition(".")[0] in ("builtins", "numpy", "datetime"):
        return None
    refuse_streamed(data, argument)
    import narwhals.stable.v2 as nw

    if type(data).__name__ == "RecordBatch":  # which narwhals does not know
        data = sys.modules["pyarrow"].table(data)
    elif type(data).__name__ == "Categorical":  # nor this, whose order an array would lose
        data = sys.modules["pandas"].Series(data)
    framed = nw.from_native(data, allow_series=True, pass_through=True)
    if isinstance(framed, nw.LazyFrame):
        raise TypeError(f"{argument} is a lazy frame; collect it first")
    return framed if isinstance(framed, nw.DataFrame | nw.Series) else None


def is_gap(item: Any) -> bool:
    if type(item) is str:  # which is common, and slow to compare below
        return False
    return item is None or type(item).__name__ == "NAType" or bool(np.all(item != item))


def _typed(items: list[Any]) -> tuple[Array, bool | None]:
    """Python objects in the NumPy type that holds them all, if there is one."""
    if not items:
        return np.empty(0), None
    if all(isinstance(item, dt.time) and item.tzinfo is None for item in items):
        items = [dt.datetime.combine(dt.date.min, item) - dt.datetime.min for item in items]
    if all(isinstance(item, dt.date | dt.timedelta) for item in items):
        zones = {getattr(item, "tzinfo", None) is not None for item in items}
        if len(zones) == 1:
            return np.array([*map(_numpy_time, items)]), zones.pop()
    elif any(isinstance(item, str | bytes) for item in items):
        pass
    elif (
        all(isinstance(item, int | np.generic) for item in items)
        and (array := np.array(items)).dtype != object
    ):
        return array, None
    elif all(hasattr(item, "__float__") and not np.ndim(item) for item in items):
        return np.array([*map(float, items)]), None
    return np.fromiter(items, object), None


def _numpy_time(item: Any) -> Any:
    if hasattr(item, "to_numpy"):  # pandas keeps nanoseconds, and gives UTC
        return item.to_numpy()
    if isinstance(item, dt.timedelta):
        return np.timedelta64(item)
    if getattr(item, "tzinfo", None):
        item = item.astimezone(dt.UTC).replace(tzinfo=None)
    return np.datetime64(item)
