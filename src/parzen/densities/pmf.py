"""The share of the observations that have each value."""

from typing import Any

import numpy as np

from parzen.compiled.jit import Floats
from parzen.compiled.threads import lazy
from parzen.data.columns import Column
from parzen.data.extent import Box
from parzen.data.queries import queries_of
from parzen.data.sample import sample_of
from parzen.data.tables import Array, were_single
from parzen.densities.discrete import Atoms, Discrete
from parzen.densities.storage import State
from parzen.densities.wording import counted, one_line, sizes
from parzen.engine.alias import Picker
from parzen.engine.distinct import RowIndex, totals_by_value

_PAIRS_PER_BLOCK = 1 << 20


def pmf(data: Any, *, weights: Any = None, counts: Any = None) -> "Pmf":
    """The probability mass function: the share of the observations that equal each value.

    `data` has shape (n,) or (n, d), and each column holds numbers, times or categories. `weights`
    are importances, and `counts` say how often each row occurred. Integers that floats cannot
    tell apart, such as 64-bit identifiers, count as categories. The cost is at most a sort.

    >>> colours = pmf(["red", "blue", "red", "red"])
    >>> colours.prob(["red", "green"]).tolist(), colours.modes().tolist()
    ([0.75, 0.0], ['red'])
    """
    sample = sample_of(data, weights, counts, categories="exact")
    masses = sample.weights if sample.counts is None else sample.counts
    tallied = _tallied(sample.points, masses, sample.box)
    return Pmf(sample.columns, sample.n, sample.missing, *tallied)


def restore(state: State) -> "Pmf":
    points, masses = state.arrays["points"], state.arrays["masses"]
    if (
        points.shape != (len(masses), len(state.columns))
        or not 0 < masses.min() <= masses.sum() < np.inf
    ):
        raise ValueError("its values and probabilities do not match")
    for column, line in zip(state.columns, points.T, strict=True):
        known = (
            np.isin(line, range(len(column.levels))) if column.kind == "c" else np.isfinite(line)
        )
        if not known.all():
            raise ValueError("it has values that its columns cannot hold")
    return Pmf(state.columns, state.n, state.missing, points, masses)


def _tallied(points: Floats, masses: Floats | None, box: Box) -> tuple[Floats, Floats]:
    if points.shape[1] == 1:
        values, totals = totals_by_value(points[:, 0], masses, box.low[0], box.high[0])
        return values[:, None], totals
    ranks = RowIndex(points).ranks
    totals = np.bincount(ranks, masses).astype(np.float64)
    examples = np.empty(len(totals), np.int64)
    examples[ranks] = np.arange(len(ranks))
    return points[examples] + 0.0, totals


def _box(points: Floats) -> Box:
    return Box(points.min(axis=0).tolist(), points.max(axis=0).tolist())


class Pmf(Discrete):
    """What `pmf` returns."""

    def __init__(
        self, columns: tuple[Column, ...], n: int, missing: int, points: Floats, masses: Floats
    ) -> None:
        super().__init__(columns, n, missing)
        self._points, self._masses = points, masses
        self._shares: Floats = masses / masses.sum()

    @property
    def values(self) -> Array:
        """The distinct values in order: shape (k,) for one variable, or else (k, d)."""
        return self._shown(self._points.copy())

    @property
    def probabilities(self) -> Floats:
        """The probability of each of `values`."""
        return self._shares.copy()

    def pdf(self, points: Any) -> Any:
        """The probability of exactly each point."""
        queries, shape = queries_of(points, self._columns, "points")
        return self._look_up(self._shares, 0.0, queries).reshape(shape)[()]

    def __repr__(self) -> str:
        top = int(self._shares.argmax())
        values = [self._decode(axis, x[None]) for axis, x in enumerate(self._points[top])]
        commonest = ", ".join(f"{v[0]!r:.40}" if v.dtype == object else str(v[0]) for v in values)
        kinds = counted(len(self._shares), "value")
        found = f"{kinds}, most often {commonest} ({100 * self._shares[top]:.3g}%)"
        return one_line("pmf", self._columns, found, sizes(self.n, self.missing))

    @lazy
    def _index(self) -> RowIndex:
        return RowIndex(self._points)

    @lazy
    def _picker(self) -> Picker:
        return Picker(self._shares)

    @lazy
    def _single_precision(self) -> list[int]:
        singles = were_single(self._points)
        return [axis for axis, column in enumerate(self._columns) if column.plain and singles[axis]]

    def _as_stored(self, queries: Floats) -> Floats:
        """So that a query of 0.1 finds data that were 0.1 in float32."""
        if axes := self._single_precision:
            queries = queries.copy()
            queries[:, axes] = queries[:, axes].clip(-3.4e38, 3.4e38).astype(np.float32)
        return queries

    def _look_up(self, table: Floats, absent: float, queries: Floats) -> Floats:
        found = np.append(table, absent)[self._index.find(self._as_stored(queries))]
        found[np.isnan(queries).any(axis=1)] = np.nan
        return np.asarray(found)

    def _atoms(self) -> Atoms:
        return Atoms(self._points, self._shares)

    def _logpdf(self, queries: Floats) -> Floats:
        return self._look_up(np.log(self._shares), -np.inf, queries)

    def _probability(self, low: Floats | None, high: Floats | None) -> Floats:
        low, high = (None if end is None else self._as_stored(end) for end in (low, high))
        if self.dimension > 1:
            corners = np.broadcast_arrays(
                -np.inf if low is None else low, np.inf if high is None else high
            )
            return self._mass_in_boxes(*corners) / float(self._masses.sum())
        values, masses = self._points[:, 0], self._masses
        first = 0 if low is None else values.searchsorted(low[:, 0], "right")
        last = len(values) if high is None else values.searchsorted(high[:, 0], "right")
        below, above = np.r_[0, np.cumsum(masses)], np.r_[np.cumsum(masses[::-1])[::-1], 0]
        in_upper_tail = above[first] < below[last]
        inside = np.where(in_upper_tail, above[first] - above[last], below[last] - below[first])
        return np.asarray(np.maximum(inside, 0) / below[-1])

    def _mass_in_boxes(self, low: Floats, high: Floats) -> Floats:
        out, rows = np.empty(len(low)), max(1, _PAIRS_PER_BLOCK // self._points.size)
        for start in range(0, len(low), rows):
            part = slice(start, start + rows)
            inside = (low[part, None] < self._points) & (self._points <= high[part, None])
            out[part] = np.einsum("ij,j->i", inside.all(axis=2), self._masses)
        return out

    def _bulk(self, depth: float) -> Box:
        return Box([-np.inf] * self.dimension, self._support().high)

    def _draw(self, rng: np.random.Generator, count: int) -> Floats:
        return self._points.take(self._picker.pick(rng, count), axis=0)

    def _support(self) -> Box:
        return _box(self._points)

    def _marginal(self, axes: list[int]) -> "Pmf":
        return self._part(axes, slice(None))

    def _conditional(self, axes: list[int], values: Floats) -> "Pmf":
        given = np.zeros((1, self.dimension))
        given[0, axes] = values
        rows = (self._points == self._as_stored(given))[:, axes].all(axis=1)
        if not rows.any():
            raise ValueError("given has values that no observation has; choose some from .values")
        return self._part([axis for axis in range(self.dimension) if axis not in axes], rows)

    def _part(self, axes: list[int], rows: Any) -> "Pmf":
        points = self._points[rows][:, axes]
        columns = tuple(self._columns[axis] for axis in axes)
        tallied = _tallied(points, self._masses[rows], _box(points))
        return Pmf(columns, self.n, self.missing, *tallied)

    def _state(self) -> State:
        arrays = {"points": self._points, "masses": self._masses}
        return State("pmf", self._columns, self.n, self.missing, {}, arrays)
