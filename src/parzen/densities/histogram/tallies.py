"""From a tally of rows, however it was made, to what a histogram keeps."""

import math

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.columns import Column
from parzen.densities.histogram.bins import Bins
from parzen.densities.histogram.request import Request, nothing_inside
from parzen.engine.binning import Tally

Edges = tuple[Floats, ...]


def bins_from(
    tally: Tally,
    requests: list[Request],
    columns: tuple[Column, ...],
    edges: Edges,
    missing: int,
    closed: str,
    unit: float = 1.0,
) -> Bins:
    """The tally has squares only if its masses are weights. They are multiples of `unit`."""
    if not tally.rows:
        raise nothing_inside()
    shape = [len(axis) - 1 for axis in edges]
    if not float(tally.sums.sum()) * unit < math.inf:
        raise ValueError("weights add up to more than a float can hold; divide them by a constant")
    sums, (below, above) = tally.sums[:-2] * unit, (tally.sums[-2:] * unit).tolist()
    errors = None if tally.squares is None else np.sqrt(tally.squares[:-2]).reshape(shape) * unit
    rules = [request.bins for request in requests if isinstance(request.bins, str)]
    return Bins(
        columns,
        edges,
        sums.reshape(shape),
        int(sums.sum()) if errors is None else tally.rows,
        missing,
        errors,
        (below, above) if len(edges) == 1 else (below,),
        closed,
        ", ".join(dict.fromkeys(rules)) or None,
    )
