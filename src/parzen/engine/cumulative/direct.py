"""Masses in boxes, term by term. Each comes from its kernel's tail, so small ones are exact."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from parzen.compiled.elementary import LN2, exp2
from parzen.compiled.jit import Floats, Indices, Matrix, OutVector, Vector, inline, loop
from parzen.compiled.lanes import (
    Lanes,
    less,
    load,
    maximum,
    minimum,
    polynomial,
    splat,
    total,
    where,
)
from parzen.compiled.threads import run
from parzen.engine.mixture import Mixture
from parzen.kernels import Kernel

_LANES = 32
_GAUSSIAN, _EXPONENTIAL, _COMPACT = range(3)
TERM_SECONDS = 8e-10  # for each axis


class Terms:
    """A mixture laid out axis by axis. One axis is sorted, so that far terms can be skipped."""

    def __init__(self, mixture: Mixture) -> None:
        count, dimension = mixture.points.shape
        order = np.argsort(mixture.points[:, 0]) if dimension == 1 else slice(None)
        spare, ones = (0, -count % _LANES), np.ones(count)
        self._kernel, self._widths = (
            mixture.kernel,
            np.array(mixture.widths) * min(mixture.kernel.radius, 1),
        )
        self._columns = np.ascontiguousarray(
            np.pad(mixture.points[order].T, ((0, 0), spare), "edge")
        )
        self._weights = np.pad((ones if mixture.weights is None else mixture.weights)[order], spare)
        self._narrowing = np.pad(
            1 / (ones if mixture.factors is None else mixture.factors)[order], spare, "edge"
        )
        self._before = np.r_[0.0, self._weights.reshape(-1, _LANES).sum(axis=1).cumsum()]
        self._least = float(self._narrowing.min())

    def masses(self, low: Floats | None, high: Floats, shift: Floats) -> Floats:
        """The sum of weight × P(low < X ≤ high), with each kernel moved by `shift` widths."""
        count, (dimension, points) = len(high), self._columns.shape
        firsts = np.empty(0, np.int64)
        if dimension == 1 and low is None:
            far = 1.001 * self._widths[0] * max(self._kernel.reach(38.0), 1) / self._least
            block_ends = self._columns[0, _LANES - 1 :: _LANES]
            firsts = block_ends.searchsorted(np.nextafter(high[:, 0] - far, -np.inf))
        low, out = high[:0] if low is None else low, np.empty(count)
        terms = (
            self._columns,
            self._weights,
            self._narrowing,
            self._least,
            self._before,
            self._widths,
            shift,
        )
        one_query, add_terms = points * dimension * TERM_SECONDS, _term_loop(self._kernel)
        step = max(
            1, min(int(0.2 / one_query), -(-count // 16) if count * one_query > 1e-3 else count)
        )

        def evaluate(start: int) -> None:
            part = slice(start, start + step)
            add_terms(*terms, low[part], high[part], firsts[part], out[part])

        run(evaluate, range(0, count, step), count * one_query)
        return out


@inline
def _tail(z: Lanes, kind: int, coefficients: tuple[float, ...]) -> Lanes:
    """P(U > z) for z ≥ 0. A compact kernel ends at 1."""
    if kind == _COMPACT:
        return polynomial(maximum(1.0 - z, 0.0), coefficients)
    z = minimum(z, 1e3)
    if kind == _GAUSSIAN:
        t = 4.0 / (4.0 + z)
        exponent, factor = z * z * (-0.5 / LN2), t * polynomial(t + t - 1.0, coefficients)
    else:
        exponent, factor = z * (-1.0 / LN2), z * 0.0 + 0.5
    return where(less(-1000.0, exponent), factor * exp2(exponent, True), 0.0)


def _tail_series(kernel: Kernel) -> tuple[int, Any]:
    if kernel.name == "exponential":
        return _EXPONENTIAL, np.zeros(1)
    if kernel.compact:  # in powers of the distance from the edge
        depth = Polynomial([0, 2, -1])
        tail = (
            Polynomial(kernel.polynomial)(depth) if kernel.polynomial else Polynomial([0, 1])
        ).integ()
        return _COMPACT, (tail / (2 * tail(1))).coef
    from scipy.special import erfcx

    # The tail over the density is smooth in t = 4 / (4 + z), all the way to infinity.
    series = Chebyshev.interpolate(lambda s: erfcx((8 / (s + 1) - 4) / math.sqrt(2)) / (s + 1), 22)
    return _GAUSSIAN, series.convert(kind=Polynomial).coef


@cache
def _term_loop(kernel: Kernel) -> Callable[..., None]:
    kind, series = _tail_series(kernel)
    coefficients = tuple(series.tolist())

    @loop
    def add_terms(
        columns: Matrix,
        weights: Vector,
        narrowing: Vector,
        least_narrowing: float,
        before: Vector,  # the mass before each block
        widths: Vector,
        shift: Vector,
        low: Matrix,
        high: Matrix,
        firsts: Indices,  # none, or for each query the first block that is not wholly below it
        out: OutVector,
    ) -> None:
        dimension, count = columns.shape
        for query in range(len(out)):
            first = firsts[query] if len(firsts) else 0
            mass = before[first]
            for start in range(first * _LANES, count, _LANES):
                if len(firsts) and columns[0, start] > high[query, 0]:
                    nearest = (columns[0, start] - high[query, 0]) * least_narrowing / widths[0]
                    if (
                        total(_tail(splat(nearest, 1), kind, coefficients)) * before[-1]
                        <= 1e-17 * mass
                    ):
                        break
                product = load(weights, start, _LANES)
                for axis in range(dimension):
                    values = load(columns, axis * count + start, _LANES)
                    scales = load(narrowing, start, _LANES) * (1.0 / widths[axis])
                    upper = (high[query, axis] - values) * scales - shift[axis]
                    beyond = _tail(maximum(upper, 0.0 - upper), kind, coefficients)
                    share = where(less(0.0, upper), 1.0 - beyond, beyond)
                    if len(low):
                        lower = (low[query, axis] - values) * scales - shift[axis]
                        short = _tail(maximum(lower, 0.0 - lower), kind, coefficients)
                        share = maximum(where(less(0.0, lower), short - beyond, share - short), 0.0)
                    product *= share
                mass += total(product)
            out[query] = mass

    return add_terms
