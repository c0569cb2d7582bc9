"""Read a `.npy` file, without ever unpickling."""

import io

import numpy as np
import polars as pl

from parzen.data.tables import Array


def read_array(content: bytes) -> pl.DataFrame:
    """The columns of a vector or a matrix are named 1, 2, ...; those of records, by field."""
    try:
        array = np.load(io.BytesIO(content), allow_pickle=False)
    except (ValueError, EOFError) as error:
        raise ValueError(
            "the .npy file is damaged, or holds Python objects, which are unsafe to load; "
            "save an array of numbers or text"
        ) from error
    if array.ndim not in ((1,) if array.dtype.names else (1, 2)) or not array.size:
        raise ValueError(f"the array has shape {array.shape}; save one of shape (n,) or (n, d)")
    if array.dtype.names:
        columns = {name: array[name] for name in array.dtype.names}
    else:
        by_column = np.atleast_2d(array.T)
        columns = {str(position): values for position, values in enumerate(by_column, start=1)}
    return pl.DataFrame({name: _for_polars(values) for name, values in columns.items()})


def _for_polars(values: Array) -> Array:
    kind = values.dtype.kind
    if kind in "cV":
        raise ValueError(f"the array holds {values.dtype.name} values; save real numbers or text")
    if kind in "Mm" and np.datetime_data(values.dtype)[0] != "ns":
        return values.astype(f"{kind}8[us]")
    return values.astype({"f": np.float64, "S": str}.get(kind, values.dtype.newbyteorder("=")))
