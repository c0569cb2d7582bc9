"""The local maxima of an array, where equal neighbours make one flat top."""

import numpy as np

from parzen.compiled.jit import Floats, Integers

_FLAT = 1e-9  # a smaller change in the logarithm is rounding


def plateaus(logs: Floats) -> tuple[Integers, Integers, Integers]:
    """Each top's first cell, and its least and greatest index on each axis, as (d, tops)."""
    from scipy.ndimage import maximum_filter
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    high = (logs > -np.inf) & (logs >= maximum_filter(logs, 3, mode="nearest") - _FLAT)
    flat = np.flatnonzero(high)
    cells = np.array(np.unravel_index(flat, logs.shape))
    pairs, stride = [], logs.size
    for indices, size in zip(cells, logs.shape, strict=True):
        stride //= size
        found = flat.searchsorted(flat + stride).clip(max=len(flat) - 1)
        touching = (flat[found] == flat + stride) & (indices < size - 1)
        pairs.append([np.flatnonzero(touching), found[touching]])
    rows, columns = np.hstack(pairs)
    graph = coo_array((np.ones(len(rows)), (rows, columns)), shape=(len(flat),) * 2)
    labels = connected_components(graph, directed=False)[1]
    order = np.argsort(labels, kind="stable")
    starts = np.flatnonzero(np.diff(labels[order], prepend=-1))
    # A level stretch that goes on to a cell with a higher neighbour is a shoulder.
    beside = maximum_filter(np.where(high, -np.inf, logs), 3, mode="nearest")
    shoulders = (beside >= logs - _FLAT).ravel()[flat[order]]
    tops = ~np.logical_or.reduceat(shoulders, starts)
    cells = cells[:, order]
    least, most = (end.reduceat(cells, starts, axis=1) for end in (np.minimum, np.maximum))
    return cells[:, starts][:, tops], least[:, tops], most[:, tops]
