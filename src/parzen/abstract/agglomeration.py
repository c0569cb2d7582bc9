"""Ward's method: merge the clusters that add least to the sum of squares."""

from typing import Any

import numpy as np

from parzen.abstract.breaks import midway
from parzen.abstract.points import Clusters, Points, points_of
from parzen.abstract.results import Merging, Trace, checked_k
from parzen.abstract.wording import subject
from parzen.compiled.jit import Floats, Integers
from parzen.engine.merging.costs import SQUARES
from parzen.engine.merging.greedy import ADJACENT, NEAREST, Run
from parzen.engine.merging.tree import Tree


class WardMerging(Clusters, Merging[Points]):
    """Ward's clusters. A cost is the rise in the sum of squares."""

    @property
    def trace(self) -> Trace:
        k, costs = super().trace
        return Trace(k, self._fit.reported(costs))

    @property
    def total_cost(self) -> float:
        return float(self._fit.reported(super().total_cost))

    def linkage(self) -> Floats:
        """The tree in SciPy's form, over the rows that were not left out. A height is √(2·cost).

        Equal rows merge first, at height 0. The heights of a series need not rise.
        """
        points, (kept, absorbed, costs) = self._fit, self._tree
        places = points.leaf_of_rows()
        firsts = np.unique(places, return_index=True)[1]
        copies = np.flatnonzero(firsts[places] != np.arange(len(places)))
        heights = np.sqrt(2 * costs * points.masses.max()) * points.unit
        return Tree(
            np.r_[firsts[places[copies]], firsts[kept]],
            np.r_[copies, firsts[absorbed]],
            np.r_[np.zeros(len(copies)), heights],
        ).linkage()

    def _leaf_codes(self) -> Integers:
        return self._codes

    def _parting(self, lows: Floats, highs: Floats) -> Floats:
        return midway(lows, highs)

    def _anchors(self) -> tuple[Floats, Integers]:
        return self._fit.leaves, self._codes

    def _subject(self) -> str:
        is_series = self._fit.line is not None and self._fit.places is not None
        names = [column.name for column in self._fit.columns]
        return subject("segments" if is_series else "Ward's clusters", *names)


def ward(
    data: Any,
    k: int | str = "auto",
    *,
    scale: bool = False,
    ordered: bool = False,
    times: Any = None,
    weights: Any = None,
    counts: Any = None,
) -> WardMerging:
    """Merge the two clusters that add least to the sum of squares, until `k` are left.

    Sizes a and b, with means a distance δ apart, cost δ²·ab/(a + b). Memory is O(n). Time is about
    O(n log n) for a series or a few columns, and grows towards O(n²) with more columns.

    Parameters
    ----------
    data
        n values, or a table of shape (n, d). Rows with a missing value are left out and counted.
    k
        The number of clusters. "auto" takes the last, from 2 to 10, before the cost jumps.
    scale
        Whether to divide each column by its standard deviation.
    ordered, times
        Merge only neighbours in the order of the rows, or else of `times`, which may name a
        column. That finds change points, and `breaks` and `transform` are then about row
        numbers or times.
    weights, counts
        For each row, its importance or else how often it occurred. Either may name a column.

    >>> found = ward([1, 2, 4, 8, 13, 15, 22], 2)
    >>> found.labels, found.breaks.tolist(), found.transform([5, 7]).tolist()
    (('1 to 4', '8 to 22'), [1.0, 6.0, 22.0], [0, 1])
    """
    wanted = checked_k(k)
    return ward_of(points_of(data, weights, counts, scale, ordered, times), wanted)


def ward_of(points: Points, k: int | None) -> WardMerging:
    pairs, sample = NEAREST if points.line is None else ADJACENT, points.rows.sample
    tree = Run(np.c_[points.weights, points.leaves], SQUARES, pairs).finish()
    return WardMerging(points, tree, k, sample.n, sample.missing)
