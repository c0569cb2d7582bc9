"""The sorted route: running sums along one axis, for every kernel but the Gaussian."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from parzen.compiled.jit import Floats, Integers, Matrix, OutMatrix, OutVector, Vector, inline, loop
from parzen.compiled.lanes import Lanes, fma, load, splat, total, where
from parzen.compiled.threads import lazy, run
from parzen.engine.mixture import Mixture
from parzen.kernels import Kernel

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
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            if self._mixture.kernel.compact:
                out = np.log(_in_order(queries, lambda line: self._windows(line, rtol, False)))
            else:
                out = _in_order(queries, lambda line: np.logaddexp(*self._decays(line)[:2]))
        return np.asarray(out + self._mixture.log_factor)

    def masses_below(self, queries: Floats, rtol: float) -> Floats:
        """How much of the mass lies below each query, with NaN as in `log_sums`."""

        def exponential(line: Floats) -> Floats:
            left, right, after = self._decays(line)
            return np.asarray(self._masses_before[after] + (np.exp(right) - np.exp(left)) / 2)

        if self._mixture.kernel.compact:
            return _in_order(queries, lambda line: self._windows(line, rtol, True))
        with np.errstate(over="ignore"):
            return _in_order(queries, exponential)

    @lazy
    def _masses_before(self) -> Floats:
        """The mass of the first k sorted points, for k from 0 to n."""
        line, weights = self._sorted
        return np.r_[0.0, np.cumsum(weights)] if len(weights) else np.arange(len(line) + 1.0)

    @lazy
    def _sorted(self) -> tuple[Floats, Floats]:
        line, weights = self._mixture.points[:, 0], self._mixture.weights
        if weights is None:
            return np.sort(line), np.empty(0)
        order = np.argsort(line)
        return line[order], weights[order]

    def _windows(self, queries: Floats, rtol: float, cumulative: bool) -> Floats:
        kernel, (width,) = self._mixture.kernel, self._mixture.widths
        radius, (line, weights) = width * kernel.radius, self._sorted
        sums, errors = np.zeros(len(queries)), np.zeros(len(queries))
        before = self._masses_before if cumulative else np.empty(0)
        # Each job starts by summing a whole window, so there are few of them.
        step = max(-(-len(queries) // 8), 2048)

        def sweep(start: int) -> None:
            part = slice(start, start + step)
            for (lower, upper), table in _pieces(kernel, cumulative):
                passed = before if lower < 0 else before[:0]
                lower, upper = lower * radius, upper * radius or math.ulp(0.0)
                first = int(
                    np.searchsorted(line, np.nextafter(queries[start] - radius * 1.01, -np.inf))
                )
                window = (first, lower, upper, 1 / radius, table, float(np.abs(table).sum()))
                _window_loop(*table.shape)(
                    line, weights, passed, queries[part], *window, sums[part], errors[part]
                )

        run(sweep, range(0, len(queries), step), seconds(self._mixture, len(queries)) / 2)
        return np.where(errors <= rtol * sums, sums, np.nan)

    @lazy
    def _from_each_side(self) -> Floats:
        """At each point, the log sum over the points up to it, and over those from it on."""
        (line, weights), (width,) = self._sorted, self._mixture.widths
        sides = np.empty((2, len(line)))
        sides[:] = weights if len(weights) else 1.0
        _carry(np.exp(np.diff(line) / -width), sides)
        return np.log(sides)

    def _decays(self, queries: Floats) -> tuple[Floats, Floats, Integers]:
        """The exponential's log sums from the left and from the right, and the points passed.

        A sum from one side only decays until the next point.
        """
        line, (width,) = self._sorted[0], self._mixture.widths
        after = np.searchsorted(line, queries)
        left, right = (
            side.take(at, mode="clip") - np.abs(queries - line.take(at, mode="clip")) / width
            for side, at in zip(self._from_each_side, (after - 1, after), strict=True)
        )
        left[after == 0], right[after == len(line)] = -np.inf, -np.inf
        return left, right, after


def _in_order(queries: Floats, function: Callable[[Floats], Floats]) -> Floats:
    line, out = queries[:, 0], np.empty(len(queries))
    order = slice(None) if (line[1:] >= line[:-1]).all() else np.argsort(line)
    out[order] = function(line[order])
    return out


@cache
def _pieces(kernel: Kernel, cumulative: bool) -> list[tuple[tuple[float, float], Floats]]:
    """The ranges of u on which the profile, or its mass beyond u, is a polynomial p(u).

    Each has a table, whose entry [j, k] is the coefficient of sʲ·tᵏ in p(t − s).
    """
    half = kernel.half_profile()
    mirrored = half(np.polynomial.Polynomial([0, -1]))
    shapes = {(-1.0, 1.0): half} if half == mirrored else {(-1.0, 0.0): mirrored, (0.0, 1.0): half}
    pieces = []
    for span, shape in shapes.items():
        powers = (0.5 - shape.integ() / half.integ()(1) / 2 if cumulative else shape).coef
        table = np.zeros((len(powers), -(-len(powers) // 8) * 8))
        for degree, coefficient in enumerate(powers.astype(float)):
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
        passed: Vector,  # none, or what to add once the window has passed k points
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
            out[i] += total(factors * (sums + lost)) + (passed[first] if len(passed) else 0.0)
            errors[i] += seen * magnitude * 2e-15

    return slide


@loop
def _carry(decays: Vector, sides: OutMatrix) -> None:
    for i in range(len(decays)):
        sides[0, i + 1] += sides[0, i] * decays[i]
        j = len(decays) - 1 - i
        sides[1, j] += sides[1, j + 1] * decays[j]
