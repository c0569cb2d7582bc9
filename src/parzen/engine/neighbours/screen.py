"""In many dimensions, pick candidates in float32 and measure only those in float64.

The points are centred and scaled first. An answer stands only if the rounding, at its worst, could
not have hidden a nearer point.
"""

import math

import numpy as np

from parzen.compiled.jit import Floats, Indices, Integers, Matrix, OutMatrix, loop
from parzen.compiled.lanes import largest, load, splat, total
from parzen.compiled.threads import lazy, run
from parzen.engine.neighbours.walk import Receiver, Walk, nearest_first
from parzen.engine.pairs.distances import CHEBYSHEV, MANHATTAN, accumulate
from parzen.engine.routes import middle_of, some_rows

_ROUNDING = 1.1 * 2.0**-24  # of one float32 operation, with room for second-order terms
_EXACT_INTEGERS = 2.0**23
_FARTHEST = 1e15  # clipping here can only shorten distances, and keeps their squares finite
_UNDERFLOW = 1e-18
_VALUES_PER_JOB = 1 << 16


def candidates_for(k: int) -> int:
    return k + 3 + k // 64


def spread_exponent(points: Floats) -> int:
    """The binary exponent of a typical difference between the points, on their widest axis."""
    with np.errstate(invalid="ignore"):
        gaps = np.abs(np.diff(some_rows(points, 32) / 2, axis=0)).max(axis=1)
    gaps = np.sort(gaps[gaps > 0])
    spread = gaps[len(gaps) // 2] if len(gaps) else np.abs(points).max()
    return min(max(math.frexp(spread)[1], -1000), 1000)


class Screen:
    def __init__(self, points: Floats, norm: int, ordered: bool) -> None:
        self._points, self._norm = points, norm
        self._centre, self._scale = middle_of(points), 2.0 ** -spread_exponent(points)
        self._walk = Walk(self._centred(points), None, norm, ordered, single=True)

    def search(self, queries: Floats, k: int, receive: Receiver) -> Integers:
        """As `Walk.search`. Returns the queries that it could not vouch for."""
        centred, count = self._centred(queries), candidates_for(k)
        dimension, unsure = queries.shape[1], np.zeros(len(queries), bool)
        power = 1 if self._norm == MANHATTAN else 2

        def check(part: Integers, cuts: Floats, distances: Floats, rows: Integers) -> None:
            _measure(self._points, queries, part, rows.reshape(-1), self._norm, distances)
            distances, rows = nearest_first(distances, rows, k)
            radii = distances[:, -1]
            # A point at distance r from a query q is within |q| + r of the centre.
            lengths = np.linalg.norm(centred[part], power, axis=1)
            others = cuts ** (1 / power) * (1 - _ROUNDING * (dimension / power + 4))
            others -= 2 * _ROUNDING * lengths + _UNDERFLOW * dimension
            unsure[part] = ~(radii ** (1 / power) <= np.maximum(others, 0.0) / self._scale)
            if unsure[part].any() and self._whole and _are_whole(queries[part]):
                # Small integers tie often, but float32 holds them and their sums exactly.
                sizes = np.maximum(lengths / self._scale, cuts / self._scale**power)
                unsure[part] &= ~(sizes < _EXACT_INTEGERS)
            receive(part, radii, distances, rows)

        self._walk.search(centred, count, count, True, check)
        return np.flatnonzero(unsure)

    @lazy
    def _whole(self) -> bool:
        ordinary = 1 / _EXACT_INTEGERS < self._scale < 8
        return ordinary and _are_whole(self._centre) and _are_whole(self._points)

    def _centred(self, points: Floats) -> Floats:
        out, rows = np.empty(points.shape), _VALUES_PER_JOB // points.shape[1] + 1

        def centre(start: int) -> None:
            part = out[start : start + rows]
            with np.errstate(over="ignore", invalid="ignore"):
                np.subtract(points[start : start + rows], self._centre, out=part)
                part *= self._scale
            part.clip(-_FARTHEST, _FARTHEST, out=part)

        run(centre, range(0, len(points), rows), points.size * 1e-9)
        return out


def _are_whole(values: Floats) -> bool:
    return np.array_equal(values, np.rint(values))


@loop
def _measure(
    points: Matrix, queries: Matrix, part: Indices, rows: Indices, norm: int, out: OutMatrix
) -> None:
    dimension, width = points.shape[1], out.shape[1]
    whole = dimension - dimension % 8
    for i in range(len(part)):
        for j in range(width):
            row, lanes = rows[i * width + j], splat(0.0, 8)
            for axis in range(0, whole, 8):
                offsets = load(points, row * dimension + axis, 8)
                offsets -= load(queries, part[i] * dimension + axis, 8)
                lanes = accumulate(lanes, offsets, norm)
            distance = splat(largest(lanes) if norm == CHEBYSHEV else total(lanes), 1)
            for axis in range(whole, dimension):
                offset = splat(points[row, axis] - queries[part[i], axis], 1)
                distance = accumulate(distance, offset, norm)
            out[i, j] = total(distance)
