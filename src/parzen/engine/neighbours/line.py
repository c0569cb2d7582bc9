"""Radii in one dimension, at a cost that does not grow with k.

The nearest points are consecutive in sorted order, so bisection finds their window.
"""

import numpy as np

from parzen.compiled.jit import Floats, Indices, OutVector, Vector, loop
from parzen.compiled.memory import scratch
from parzen.compiled.threads import run

_QUERIES_PER_JOB = 1 << 15
_TOGETHER = 32  # bisections, so that their cache misses overlap


class Windows:
    """For each value, the shortest window that starts there and holds `need`."""

    def __init__(self, values: Floats, weights: Floats | None, need: float) -> None:
        if weights is None:
            values = np.sort(values)
            self._stops = values[int(need) - 1 :]
        else:
            order = np.argsort(values)
            values, masses = values[order], np.r_[0.0, np.cumsum(weights[order])]
            past = masses.searchsorted(masses[:-1] + min(need, masses[-1]))
            past = np.maximum(past, np.arange(1, len(masses)))  # if rounding swallowed `need`
            self._stops = values[past[past <= len(values)] - 1]
        self._starts = values[: len(self._stops)]

    def radii(self, queries: Floats) -> Floats:
        out = np.empty(len(queries))

        def evaluate(start: int) -> None:
            part = slice(start, start + _QUERIES_PER_JOB)
            _bisect(self._starts, self._stops, queries[part], out[part])

        run(evaluate, range(0, len(queries), _QUERIES_PER_JOB), len(queries) * 3e-8)
        return out


@loop
def _bisect(starts: Vector, stops: Vector, queries: Vector, out: OutVector) -> None:
    """Find the last window that reaches further down than up. It or the next is the best."""
    places: Indices = scratch(_TOGETHER, np.int64)
    for first in range(0, len(queries), _TOGETHER):
        size = len(queries) - first if len(queries) - first < _TOGETHER else _TOGETHER
        for i in range(size):
            places[i] = 0
        length = len(starts)
        while length > 1:
            half = length // 2
            for i in range(np.uint64(size)):
                query, at = queries[np.uint64(first) + i], np.uint64(places[i] + half)
                places[i] += half * (query - starts[at] > stops[at] - query)
            length -= half
        for i in range(size):
            query, at = queries[first + i], places[i]
            after = at + (at + 1 < len(starts))
            out[first + i] = min(
                max(query - starts[at], stops[at] - query),
                max(query - starts[after], stops[after] - query),
            )
