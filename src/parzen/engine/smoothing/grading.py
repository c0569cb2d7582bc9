"""Cut a range into cells that are small where asked, and grow gradually elsewhere."""

import numpy as np

from parzen.compiled.jit import Floats, OutVector, Vector, loop

_GROWTH = 0.15  # from one cell to the next
_MOST_CELLS = 4096


def graded_edges(places: Floats, sizes: Floats, low: float, high: float) -> Floats:
    """Edges from `low` to `high`, no further apart than `sizes` at the sorted `places`."""
    edges, growth = np.empty(_MOST_CELLS), _GROWTH
    edges[0] = low
    while not (count := _march(places, sizes.copy(), high, growth, edges)):
        growth, sizes = 2 * growth, 1.5 * sizes
    # The last step overshoots, so all are shortened alike.
    steps = count - 1 + (high - edges[count - 1]) / (edges[count] - edges[count - 1])
    edges = np.interp(np.linspace(0, steps, count + 1), np.arange(count + 1), edges[: count + 1])
    edges[-1] = high
    return edges


@loop
def _march(places: Vector, sizes: OutVector, high: float, growth: float, edges: OutVector) -> int:
    """The number of cells, or 0 if there is no room for them."""
    last = len(places) - 1
    for step in range(2 * last):  # there and back
        i = step + 1 if step < last else 2 * last - 1 - step
        other = i - 1 if step < last else i + 1
        reached = sizes[other] + growth * abs(places[i] - places[other])
        sizes[i] = reached if reached < sizes[i] else sizes[i]
    i = 0
    for count in range(1, len(edges)):
        x = edges[count - 1]
        while i < last and places[i] < x:
            i += 1
        before = i - 1 if i else 0
        ahead = sizes[i] + growth * abs(places[i] - x) / (1 + growth)
        behind = sizes[before] + growth * abs(x - places[before])
        edges[count] = x + (ahead if ahead < behind else behind)
        if edges[count] >= high:
            return count
    return 0
