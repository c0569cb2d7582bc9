"""Evaluate a costly smooth function at many points, through a polynomial on each of many panels."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from parzen.compiled.jit import Floats, Matrix, OutVector, Vector, loop
from parzen.compiled.threads import run
from parzen.engine.mixture import Mixture
from parzen.engine.routes import some_rows
from parzen.kernels import GAUSSIAN

NODES = 10  # on each panel. Eight terms are used, and the last two show the error
_TERMS = 8
_CHUNK = 1 << 16


def tabulated(
    function: Callable[[Floats], Floats],
    x: Floats,
    edges: Floats,
    tolerance: Callable[[Floats], Floats | float],
) -> Floats:
    """`function(x)`, from the polynomials between evenly spaced `edges` wherever they are good.

    `tolerance` is given the values at the nodes, a row for each panel, and returns the errors
    allowed. Points elsewhere go to `function` itself.
    """
    places, to_chebyshev, to_powers = _panel()
    width = (edges[-1] - edges[0]) / (len(edges) - 1)
    values = function((edges[:-1, None] + width * places).ravel()).reshape(-1, NODES)
    with np.errstate(invalid="ignore"):
        series = (values - values[:, :1]) @ to_chebyshev
        table = series[:, :_TERMS] @ to_powers
        table[:, 0] += values[:, 0]
        table[~(4 * np.abs(series[:, _TERMS:]).sum(axis=1) <= tolerance(values))] = np.nan
    out = np.empty(len(x))

    def look_up(start: int) -> None:
        part = slice(start, start + _CHUNK)
        _look_up(table, edges[0], 1 / width, x[part], out[part])

    run(look_up, range(0, len(x), _CHUNK), len(x) * 2e-9)
    if len(left := np.flatnonzero(np.isnan(out))):
        out[left] = function(x[left])
    return out


def tabulated_if_many(
    logarithm: Callable[[Floats], Floats], queries: Floats, mixture: Mixture, rtol: float
) -> Floats:
    """`logarithm(queries)` for a 1-D mixture with factors, which has no other linear-time route."""
    if len(queries) < 4000 or rtol < 1e-11 or mixture.factors is None:
        return logarithm(queries)
    probes = np.sort(some_rows(queries, 1000)[:, 0])
    tolerance = rtol / (
        2 if mixture.kernel is GAUSSIAN else 100
    )  # a kink can hide part of an error
    # No term may hide between two nodes.
    widest = 0.5 * mixture.widths[0] * mixture.factors.min()
    for skipped in (0, 10, 100):
        low, high = float(probes[skipped]), float(probes[-1 - skipped])
        panels = (high - low) / widest
        if (
            0 < panels < len(queries) / (3 * NODES)
            and math.ulp(max(-low, high)) < 1e-3 * rtol * widest
        ):
            edges = np.linspace(low, high, max(math.ceil(panels), 2) + 1)
            return tabulated(
                lambda x: logarithm(x[:, None]), queries[:, 0], edges, lambda _: tolerance
            )
    return logarithm(queries)


@cache
def _panel() -> tuple[Any, Any, Any]:
    """Chebyshev's nodes on (0, 1), and the maps from values to his series and on to powers."""
    chebyshev = np.polynomial.chebyshev
    nodes = chebyshev.chebpts1(NODES)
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
