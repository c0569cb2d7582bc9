"""The kind of table that was given and its types, as plain values, so that draws can match."""

import datetime
import io
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.columns import Column, decode_rows
from parzen.data.tables import Array


class Frame(NamedTuple):
    library: str
    types: tuple[Any, ...]
    """For each column: the name of its type; for a pandas categorical, whether it is ordered and
    its categories; for polars and Arrow, their own bytes in hex."""

    def part(self, axes: list[int]) -> "Frame":
        return Frame(self.library, tuple(self.types[axis] for axis in axes))

    def holding(self, columns: tuple[Column, ...], points: Floats) -> Any:
        if self.library == "array":
            rows = decode_rows(columns, points)
            return _cast(rows, self.types[0])
        make = {"pandas": _pandas, "polars": _polars, "pyarrow": _arrow}.get(self.library)
        lines = {
            column.name: make(column, values, kind) if make else _cast(values, kind)
            for column, line, kind in zip(columns, points.T, self.types, strict=True)
            for values in [column.decode(np.ascontiguousarray(line))]
        }
        if make is None:
            return lines
        library = sys.modules[self.library]
        return library.table(lines) if self.library == "pyarrow" else library.DataFrame(lines)


def frame_of(data: Any, columns: tuple[Column, ...]) -> Frame:
    names = [column.name for column in columns]
    if isinstance(data, Mapping):
        return Frame("dict", tuple(_name_of(data[name]) for name in names))
    homes = [kind.__module__.partition(".")[0] for kind in type(data).__mro__]
    if names[0] is None:
        return Frame("array", (_name_of(data),) * len(names))
    if "pandas" in homes:
        return Frame("pandas", tuple(_pandas_type(data[name]) for name in names))
    if "polars" in homes:
        empty = [data[name].clear().to_frame().write_ipc_stream(None) for name in names]
        return Frame("polars", tuple(each.getvalue().hex() for each in empty))
    if "pyarrow" in homes:
        schemas = [sys.modules["pyarrow"].schema([data.schema.field(name)]) for name in names]
        return Frame("pyarrow", tuple(each.serialize().to_pybytes().hex() for each in schemas))
    return Frame("dict", ("",) * len(names))


def _name_of(values: Any) -> str:
    dtype = np.asarray(values).dtype
    return str(dtype) if dtype.kind in "fiubMm" else ""


def _pandas_type(series: Any) -> Any:
    if series.dtype == "category":
        return bool(series.cat.ordered), series.cat.categories.tolist()
    dates = series.dtype == object and type(series.dropna().iloc[0]) is datetime.date
    return "date" if dates else str(series.dtype)


def _cast(values: Array, name: str) -> Array:
    """Integers are rounded, and kept within what their type can hold."""
    if not name:
        return values
    dtype = np.dtype(name)
    if dtype.kind in "iu" and values.dtype.kind == "f":
        limits = np.iinfo(dtype)
        values = np.rint(values).clip(limits.min, np.floor(np.nextafter(limits.max + 1.0, 0)))
    return values.astype(dtype)


def _as_integers(values: Array, kind: Any) -> Array:
    """Cast if the library's type is named as NumPy's integers are, such as UInt8."""
    name = str(kind).lower().partition("[")[0]
    return _cast(values, name) if name.rstrip("123468") in ("int", "uint") else values


def _pandas(column: Column, values: Array, kind: Any) -> Any:
    import pandas as pd  # type: ignore[import-untyped]

    if not isinstance(kind, str):
        return pd.Categorical(values, categories=kind[1], ordered=kind[0])
    series = pd.Series(_as_integers(values, kind))
    if kind == "date":
        return series.dt.date
    if column.zoned:
        series = series.dt.tz_localize("UTC")
    with suppress(TypeError, NotImplementedError):  # not every type can be rebuilt from its name
        return series.astype(kind)
    return series


def _polars(column: Column, values: Array, kind: str) -> Any:
    import polars as pl

    (dtype,) = pl.read_ipc_stream(io.BytesIO(bytes.fromhex(kind))).dtypes
    series = pl.Series(values.tolist() if column.kind == "c" else _as_integers(values, dtype))
    return (series.dt.replace_time_zone("UTC") if column.zoned else series).cast(dtype)


def _arrow(column: Column, values: Array, kind: str) -> Any:
    import pyarrow as pa  # type: ignore[import-untyped]

    (dtype,) = pa.ipc.read_schema(pa.py_buffer(bytes.fromhex(kind))).types
    if column.kind == "c":
        return pa.array(values.tolist(), dtype)
    return pa.array(_as_integers(values, dtype)).cast(dtype, safe=False)
