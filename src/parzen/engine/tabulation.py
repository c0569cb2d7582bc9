"""Evaluate a costly smooth function at many points, through a polynomial on each of many panels."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from parzen.compiled.jit import Floats, Integers, Matrix, OutVector, Vector, loop
from parzen.compiled.threads import run
from parzen.engine.mixture import Mixture
from parzen.engine.routes import some_rows
from parzen.kernels import GAUSSIAN

NODES = 10  # on each panel. Eight terms are used, and the last two show the error
_TERMS = 8
_CHUNK = 1 << 16
_MOST_PANELS = 8192
FEW_QUERIES = 1000  # never worth a table

Function = Callable[[Floats], Floats]


class Table:
    """Polynomials between evenly spaced `edges`, kept only where they are good.

    `tolerance` takes the values at the nodes, a row for each panel, and gives the errors allowed.
    """

    def __init__(
        self, function: Function, edges: Floats, tolerance: Callable[[Floats], Floats | float]
    ) -> None:
        places, to_chebyshev, to_powers = _panel()
        self._low, self._width = edges[0], (edges[-1] - edges[0]) / (len(edges) - 1)
        values = function((edges[:-1, None] + self._width * places).ravel()).reshape(-1, NODES)
        with np.errstate(invalid="ignore"):
            series = (values - values[:, :1]) @ to_chebyshev
            self._powers = series[:, :_TERMS] @ to_powers
            self._powers[:, 0] += values[:, 0]
            self._powers[~(4 * np.abs(series[:, _TERMS:]).sum(axis=1) <= tolerance(values))] = (
                np.nan
            )

    def evaluate(self, x: Floats, function: Function) -> Floats:
        """`function` serves the points that no good polynomial covers."""
        out = np.empty(len(x))

        def look_up(start: int) -> Integers:
            part = slice(start, start + _CHUNK)
            _look_up(self._powers, self._low, 1 / self._width, x[part], out[part])
            return start + np.flatnonzero(np.isnan(out[part]))

        left = np.concatenate(run(look_up, range(0, len(x), _CHUNK), len(x) * 2e-9))
        if len(left):
            out[left] = function(x[left])
        return out


class LineTable:
    """A function of a 1-D mixture, read from a table over the bulk of the data when that pays."""

    def __init__(self, mixture: Mixture, rtol: float, cumulative: bool) -> None:
        """The function is the mixture's logarithm or, if `cumulative`, the mass on one side."""
        self._rtol, self._cumulative = rtol, cumulative
        self._table: Table | None = None
        self._edges = np.empty(0)
        bandwidth = mixture.widths[0] * (1 if mixture.factors is None else mixture.factors.min())
        # Narrow enough that no term hides between two nodes.
        width = bandwidth / (2 if mixture.kernel is GAUSSIAN else 32)
        probes = np.sort(some_rows(mixture.points, 1000)[:, 0])
        for skipped in (0, len(probes) // 100, len(probes) // 10) if rtol >= 1e-10 else ():
            low, high = probes[skipped] - 4 * bandwidth, probes[-1 - skipped] + 4 * bandwidth
            if (
                high - low < _MOST_PANELS * width
                and math.ulp(max(-low, high)) < 1e-3 * rtol * width
            ):
                self._edges = np.linspace(low, high, math.ceil((high - low) / width) + 1)
                break
        # With factors there is no other route that is linear in the number of queries.
        nodes = len(self._edges) * NODES or math.inf
        self._least_queries = max(FEW_QUERIES, 10 * nodes if mixture.factors is None else nodes / 4)

    def evaluate(self, queries: Floats, function: Function) -> Floats:
        def on_line(x: Floats) -> Floats:
            return function(x[:, None])

        if len(queries) < self._least_queries:
            return function(queries)
        self._table = self._table or Table(on_line, self._edges, self._tolerance)
        return self._table.evaluate(queries[:, 0], on_line)

    def _tolerance(self, values: Floats) -> Floats | float:
        if not self._cumulative:
            return self._rtol / 2
        # Well below rtol, as a kink can hide part of an error.
        return np.asarray(self._rtol / 100 * np.minimum(values, 1 + 1e-7 - values).min(axis=1))


@cache
def _panel() -> tuple[Any, Any, Any]:
    """Chebyshev's nodes on (0, 1), and the maps from values to his series and on to powers."""
    chebyshev = np.polynomial.chebyshev
    # With both ends, so that nothing starts unseen at a panel's edge.
    nodes = chebyshev.chebpts2(NODES)
    powers = [
        np.pad(chebyshev.cheb2poly(np.eye(k + 1)[k]), (0, _TERMS - 1 - k)) for k in range(_TERMS)
    ]
    return (
        (nodes + 1) / 2,
        np.linalg.inv(chebyshev.chebvander(nodes, NODES - 1)).T,
        np.array(powers),
    )


@loop
def _look_up(table: Matrix, low: float, scale: float, x: Vector, out: OutVector) -> None:
    for i in range(len(x)):
        position, value = (x[i] - low) * scale, math.nan
        if 0 <= position < len(table):
            panel = np.uint64(int(position))
            t, value = 2 * (position - int(position)) - 1, table[panel, _TERMS - 1]
            for power in range(_TERMS - 2, -1, -1):
                value = value * t + table[panel, power]
        out[i] = value
