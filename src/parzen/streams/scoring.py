"""One number for each row of a Dask collection, computed only when it is asked for."""

from collections.abc import Callable
from typing import Any

import numpy as np

from parzen.streams.partitions import Delayed, blocks_of, require_rows, task


def for_each_row(points: Any, dimension: int, answer: Callable[[Delayed], Delayed]) -> Any:
    """An array for an array, or else a series with the same index. `answer` takes a partition."""
    require_rows(points, "points")
    if points.ndim == 1 and dimension > 1:
        raise ValueError(
            f"points has one column but the data are {dimension}-dimensional; give a Dask "
            f"collection of shape (m, {dimension}), with a row for each point"
        )
    if hasattr(points, "chunks"):
        import dask.array as da

        blocks = zip(blocks_of(points), points.chunks[0], strict=True)
        return da.concatenate([da.from_delayed(answer(b), (rows,), float) for b, rows in blocks])
    import dask.dataframe as dd

    parts = [task(_indexed)(answer(block), block) for block in blocks_of(points)]
    meta = _indexed(np.empty(0), points._meta)
    divisions = points.divisions if points.known_divisions else None
    return dd.from_delayed(parts, meta, divisions)


def _indexed(values: Any, frame: Any) -> Any:
    import pandas as pd  # type: ignore[import-untyped, unused-ignore]

    return pd.Series(values, frame.index)
