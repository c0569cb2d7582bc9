"""Find the points nearest to each query, by whichever exact route is quickest."""

import math
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.compiled.threads import lazy
from parzen.engine.kdtree import tree_seconds
from parzen.engine.neighbours.line import Windows
from parzen.engine.neighbours.loop import SLACK
from parzen.engine.neighbours.screen import Screen, candidates_for, spread_exponent
from parzen.engine.neighbours.walk import Receiver, Walk, pair_seconds
from parzen.engine.pairs.distances import CHEBYSHEV, EUCLIDEAN, MANHATTAN

Built = TypeVar("Built")

NORMS = {"euclidean": EUCLIDEAN, "manhattan": MANHATTAN, "chebyshev": CHEBYSHEV}
_ORDINARY_EXPONENT = 64  # spreads within 2 to this power of 1 need no scaling
_COARSER = 2.0**-500
_MANY_AXES, _MANY_QUERIES = 12, 64


class Neighbours:
    """An exact search among finite, C-ordered `points` of shape (n, d), which it does not copy.

    Queries are finite and C-ordered too. Raw coordinates are subtracted, so distances are right to
    rounding at any offset and scale; only those under about 1e-130 of the points' spread may come
    out as 0. Trees are built when first needed. It can be shared by threads.
    """

    def __init__(
        self, points: Floats, metric: str = "euclidean", weights: Floats | None = None
    ) -> None:
        self._points, self._metric, self._weights = points, metric, weights
        self._norm = MANHATTAN if points.shape[1] == 1 else NORMS[metric]
        # A power of 2 that keeps squares within the floats.
        exponent = spread_exponent(points)
        self._scale = 1.0 if abs(exponent) < _ORDINARY_EXPONENT else 2.0**-exponent
        self._built: dict[object, Any] = {}

    def nearest(self, queries: Floats, k: int) -> tuple[Floats, Integers]:
        """The distances and rows of the k ≤ n points nearest to each query, each (m, k), in order.

        Weights play no part. Among points at one distance, the same call always picks the same.
        """
        if not 1 <= k <= len(self._points):
            raise ValueError(f"k={k} must be from 1 to the number of points, {len(self._points):,}")
        distances, rows = np.empty((len(queries), k)), np.empty((len(queries), k), np.int64)

        def receive(part: Integers, _: Floats, found: Floats, among: Integers) -> None:
            distances[part], rows[part] = self._lengths(found), among

        self._search(queries, k, True, receive)
        if len(far := self._overflowed(distances[:, -1])):
            lengths, among = self._coarse.nearest(queries[far] * _COARSER, k)
            lost = np.isinf(distances[far])
            distances[far] = np.where(lost, _divided(lengths, _COARSER), distances[far])
            rows[far] = np.where(lost, among, rows[far])
        return distances, rows

    def radii(self, queries: Floats, need: float) -> Floats:
        """The radius of the least ball around each query that holds `need` points.

        With weights, `need` is a sum of those. It must not pass the total.
        """
        weights, radii = self._weights, np.empty(len(queries))
        if self._points.shape[1] == 1:
            windows = self._once(need, lambda: Windows(self._points[:, 0], weights, need))
            return windows.radii(queries[:, 0])

        def receive(part: Integers, found: Floats, *_: object) -> None:
            radii[part] = self._lengths(found)

        if weights is None:
            self._search(queries, int(need), False, receive)
        else:
            need = min(need, self._lightest[-1] * (1 - 1e-11))  # whatever the order of the sum
            enough, most = (self._lightest.searchsorted([need, need * (1 + SLACK)]) + 2).tolist()

            def weigh(part: Integers, _: Floats, found: Floats, rows: Integers) -> None:
                last = (weights[rows[:, :-1]].cumsum(axis=1) < need).sum(axis=1)
                receive(part, found[np.arange(len(part)), last])

            if self._worth_a_screen(queries, enough):
                self._search(queries, enough, True, weigh)
            elif len(queries):
                walk = self._walk(queries, weights)
                walk.search(self._scaled(queries), need, most, False, receive)
        if len(far := self._overflowed(radii)):
            radii[far] = _divided(self._coarse.radii(queries[far] * _COARSER, need), _COARSER)
        return radii

    def __reduce__(self) -> tuple[object, ...]:
        return Neighbours, (self._points, self._metric, self._weights)

    def _search(self, queries: Floats, k: int, listed: bool, receive: Receiver) -> None:
        left, queries = np.arange(len(queries)), self._scaled(queries)
        if self._worth_a_screen(queries, k):
            ordered = self._worth_a_tree(queries)
            screen = self._once(
                ("screen", ordered),
                lambda: Screen(self._scaled(self._points), self._norm, ordered),
            )
            left = screen.search(queries, k, receive)
            queries = queries[left]
        if len(left):
            self._walk(queries, None).search(
                queries, k, k, listed, lambda part, *found: receive(left[part], *found)
            )

    def _walk(self, queries: Floats, weights: Floats | None) -> Walk:
        ordered = self._worth_a_tree(queries)
        return self._once(
            (weights is None, ordered),
            lambda: Walk(self._scaled(self._points), weights, self._norm, ordered, single=False),
        )

    def _worth_a_screen(self, queries: Floats, k: int) -> bool:
        many = queries.shape[1] >= _MANY_AXES and len(queries) >= _MANY_QUERIES
        return many and 32 * candidates_for(k) <= len(self._points)

    def _worth_a_tree(self, queries: Floats) -> bool:
        (count, dimension), asked = self._points.shape, len(queries)
        saving = asked * count * pair_seconds(dimension) * (1.0 if dimension <= 8 else 0.2)
        saving += asked * min(count * 5e-10, 5e-7)  # a tree meets the nearest points first
        return bool(tree_seconds(count, asked) < saving)

    def _once(self, key: object, build: Callable[[], Built]) -> Built:
        if key not in self._built:
            self._built[key] = build()
        return cast(Built, self._built[key])

    def _scaled(self, points: Floats) -> Floats:
        return points if self._scale == 1 else _divided(points, 1 / self._scale)

    def _lengths(self, found: Floats) -> Floats:
        roots = found if self._norm == MANHATTAN else np.sqrt(found)
        return roots if self._scale == 1 else _divided(roots, self._scale)

    def _overflowed(self, radii: Floats) -> Integers:
        return np.flatnonzero(radii == math.inf)

    @lazy
    def _lightest(self) -> Floats:
        """The least weight that 1, 2, … points can have."""
        assert self._weights is not None
        return np.cumsum(np.sort(self._weights))

    @lazy
    def _coarse(self) -> "Neighbours":
        """The same points on a smaller scale, for queries whose squared distances overflow."""
        coarse = Neighbours(self._points * _COARSER, self._metric, self._weights)
        coarse._scale = self._scale
        return coarse


def _divided(values: Floats, divisor: float) -> Floats:
    with np.errstate(over="ignore"):
        return values / divisor
