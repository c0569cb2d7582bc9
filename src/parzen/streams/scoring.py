"""One number for each row of a Dask collection, computed only when it is asked for."""

from collections.abc import Callable
from typing import Any

import numpy as np

from parzen.streams.partitions import Delayed, blocks_of, task


def for_each_row(points: Any, answer: Callable[[Delayed], Delayed]) -> Any:
    """An array for an array, or else a series with the same index. `answer` takes a partition."""
    if hasattr(points, "chunks"):
        import dask.array as da

        if points.ndim not in (1, 2):
            raise ValueError(
                f"points has shape {points.shape}; give a Dask array of shape (m,) or (m, d)"
            )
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
