"""The sorted route: running sums along one axis, for every kernel but the Gaussian."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from parzen.compiled.jit import Floats, Matrix, OutMatrix, OutVector, Vector, inline, loop
from parzen.compiled.lanes import Lanes, fma, load, splat, total, where
from parzen.compiled.threads import lazy, run
from parzen.engine.mixture import Mixture
from parzen.kernels import LINEAR, Kernel

TIGHTEST_RTOL = 1e-11


def seconds(mixture: Mixture, queries: int) -> float:
    per_point = 8e-9 if mixture.weights is None else 2.5e-8
    return 6e-5 + len(mixture.points) * per_point + queries * 4e-8


class Sweep:
    """Sums over points that are sorted when first needed."""

    def __init__(self, mixture: Mixture) -> None:
        self._mixture = mixture

    def log_sums(self, queries: Floats, rtol: float) -> Floats:
        """The log sums, with NaN where cancellation could exceed `rtol`."""
        line = queries[:, 0]
        order = slice(None) if (line[1:] >= line[:-1]).all() else np.argsort(line)
        out = np.empty(len(line))
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            compact = self._mixture.kernel.compact
            out[order] = self._windows(line[order], rtol) if compact else self._decays(line[order])
        out += self._mixture.log_factor
        return out

    @lazy
    def _sorted(self) -> tuple[Floats, Floats]:
        line, weights = self._mixture.points[:, 0], self._mixture.weights
        if weights is None:
            return np.sort(line), np.empty(0)
        order = np.argsort(line)
        return line[order], weights[order]

    def _windows(self, queries: Floats, rtol: float) -> Floats:
        kernel, (width,) = self._mixture.kernel, self._mixture.widths
        radius, (line, weights) = width * kernel.radius, self._sorted
        sums, errors = np.zeros(len(queries)), np.zeros(len(queries))
        # Each job starts by summing a whole window, so there are few of them.
        step = max(-(-len(queries) // 8), 2048)

        def sweep(start: int) -> None:
            part = slice(start, start + step)
            for (lower, upper), table in _pieces(kernel):
                lower, upper = lower * radius, upper * radius or math.ulp(0.0)
                first = int(
                    np.searchsorted(line, np.nextafter(queries[start] - radius * 1.01, -np.inf))
                )
                window = (first, lower, upper, 1 / radius, table, float(np.abs(table).sum()))
                _window_loop(*table.shape)(
                    line, weights, queries[part], *window, sums[part], errors[part]
                )

        run(sweep, range(0, len(queries), step), seconds(self._mixture, len(queries)) / 2)
        return np.where(errors <= rtol * sums, np.log(sums), np.nan)

    @lazy
    def _from_each_side(self) -> Floats:
        """At each point, the log sum over the points up to it, and over those from it on."""
        (line, weights), (width,) = self._sorted, self._mixture.widths
        sides = np.empty((2, len(line)))
        sides[:] = weights if len(weights) else 1.0
        _carry(np.exp(np.diff(line) / -width), sides)
        return np.log(sides)

    def _decays(self, queries: Floats) -> Floats:
        """The exponential kernel: a sum from one side only decays until the next point."""
        line, (width,) = self._sorted[0], self._mixture.widths
        after = np.searchsorted(line, queries)
        left, right = (
            side.take(at, mode="clip") - np.abs(queries - line.take(at, mode="clip")) / width
            for side, at in zip(self._from_each_side, (after - 1, after), strict=True)
        )
        left[after == 0], right[after == len(line)] = -np.inf, -np.inf
        return np.asarray(np.logaddexp(left, right))


@cache
def _pieces(kernel: Kernel) -> list[tuple[tuple[float, float], Floats]]:
    """The ranges of u on which the profile is a polynomial p(u), each with a table.

    Entry [j, k] of a table is the coefficient of sʲ·tᵏ in p(t − s).
    """
    if kernel is LINEAR:
        polynomials = {(-1.0, 0.0): [1.0, 1.0], (0.0, 1.0): [1.0, -1.0]}
    else:
        powers = [0.0] * (2 * len(kernel.polynomial) - 1)
        for m, coefficient in enumerate(kernel.polynomial):
            for k in range(m + 1):
                powers[2 * k] += coefficient * math.comb(m, k) * (-1) ** k
        polynomials = {(-1.0, 1.0): powers}
    pieces = []
    for span, powers in polynomials.items():
        table = np.zeros((len(powers), -(-len(powers) // 8) * 8))
        for degree, coefficient in enumerate(powers):
            for j in range(degree + 1):
                table[j, degree - j] = coefficient * math.comb(degree, j) * (-1) ** j
        pieces.append((span, table))
    return pieces


_LANES_WITH_BIT = (0xAAAAAAAA, 0xCCCCCCCC, 0xF0F0F0F0, 0xFF00FF00, 0xFFFF0000)


@inline
def _add_powers(
    sums: Lanes, lost: Lanes, weight: float, t: float, bits: int, width: int
) -> tuple[Lanes, Lanes]:
    """Add weight·tᵏ to lane k, and keep what rounding loses."""
    terms, square = splat(weight, width), splat(t, width)
    for bit in range(bits):
        terms = where(_LANES_WITH_BIT[bit], terms * square, terms)
        square *= square
    new = sums + terms
    added = new - sums
    return new, lost + ((sums - (new - added)) + (terms - added))


@cache
def _window_loop(terms: int, width: int) -> Callable[..., None]:
    bits = (terms - 1).bit_length()

    @loop
    def slide(
        line: Vector,
        weights: Vector,
        queries: Vector,
        first: int,
        lower: float,
        upper: float,
        scale: float,
        table: Matrix,
        magnitude: float,
        out: OutVector,
        errors: OutVector,
    ) -> None:
        """Add the sum over lower < point − query < upper to `out`, and its error to `errors`.

        Powers are taken about a point half a radius past `anchor`, which follows the queries.
        """
        stop, anchor, seen = first, 0.0, 0.0
        sums = lost = splat(0.0, width)
        for i in range(len(queries)):
            query = queries[i]
            fresh = i == 0 or (query - anchor) * scale > 1
            while first < len(line) and line[first] - query <= lower:
                if first < stop and not fresh:
                    weight = weights[first] if len(weights) else 1.0
                    sums, lost = _add_powers(
                        sums, lost, -weight, (line[first] - anchor) * scale - 0.5, bits, width
                    )
                first += 1
            if fresh or first >= stop:
                stop, anchor, seen = first, query, 0.0
                sums = lost = splat(0.0, width)
            while stop < len(line) and line[stop] - query < upper:
                weight = weights[stop] if len(weights) else 1.0
                sums, lost = _add_powers(
                    sums, lost, weight, (line[stop] - anchor) * scale - 0.5, bits, width
                )
                seen += weight
                stop += 1
            factors = load(table, (terms - 1) * width, width)
            for power in range(terms - 2, -1, -1):
                factors = fma(
                    factors, (query - anchor) * scale - 0.5, load(table, power * width, width)
                )
            out[i] += total(factors * (sums + lost))
            errors[i] += seen * magnitude * 2e-15

    return slide


@loop
def _carry(decays: Vector, sides: OutMatrix) -> None:
    for i in range(len(decays)):
        sides[0, i + 1] += sides[0, i] * decays[i]
        j = len(decays) - 1 - i
        sides[1, j] += sides[1, j + 1] * decays[j]
