"""Merge the rows or columns of a table of counts that predict the rest alike."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from parzen.abstract.categories import Categories, CategoryMerging, check_pairs
from parzen.abstract.crosstabs import Crosstab, as_given, counted
from parzen.abstract.results import Trace, check_choice, checked_k
from parzen.abstract.rows import as_sizes
from parzen.abstract.suggestion import chance_cost
from parzen.abstract.wording import subject
from parzen.compiled.jit import Integers
from parzen.compiled.threads import lazy
from parzen.data.ranges import is_sequence
from parzen.data.tables import Array, table_of
from parzen.engine.merging.costs import LIKELIHOOD, PEARSON
from parzen.engine.merging.greedy import ADJACENT, ANY, Run
from parzen.engine.merging.interleaving import interleaved, slices, summed
from parzen.engine.merging.tree import Tree

_COSTS = {"chi2": PEARSON, "likelihood": LIKELIHOOD}
_MOST_WORK = 3e11  # cells compared


class TableMerging(CategoryMerging[tuple[Crosstab, int]]):
    """The levels of one axis of a table, merged."""

    @property
    def table(self) -> Array:
        """The counts, with this axis merged."""
        crosstab, axis = self._fit[1]
        return as_sizes(summed(crosstab.counts, axis, self._codes), crosstab.weighted)

    def _subject(self) -> str:
        crosstab, axis = self._fit[1]
        kind = ("rows", "columns")[axis] if crosstab.counts.ndim == 2 else f"axis {axis}"
        return subject(f"merged {kind}", self._fit[0].column.name)


class JointMerging:
    """Several axes of a table, merged in turn. It reads as a `Merging`, with one answer an axis."""

    def __init__(
        self, crosstab: Crosstab, rules: dict[int, int], cost: int, k: list[int | None]
    ) -> None:
        self._crosstab, self._rules, self._cost = crosstab, rules, cost
        self.n, self.missing, shape = crosstab.n, crosstab.missing, crosstab.counts.shape
        wanted = zip(rules, k, self.suggested_k if None in k else k, strict=True)
        targets = {axis: min(own or auto or 1, shape[axis]) for axis, own, auto in wanted}
        counts, unit = crosstab.scaled()
        trees, self._turns = interleaved(counts, cost, rules, targets)
        trees = {axis: tree._replace(costs=tree.costs * unit) for axis, tree in trees.items()}
        self.axes = tuple(
            _along(crosstab, axis, rules[axis], cost, trees[axis], targets[axis]) for axis in rules
        )
        """A `TableMerging` for each merged axis."""
        self._costs = np.empty(len(self._turns))
        for axis in rules:
            self._costs[self._turns == axis] = trees[axis].costs

    @property
    def k(self) -> tuple[int, ...]:
        return self._each("k")

    @property
    def labels(self) -> tuple[tuple[str, ...], ...]:
        return self._each("labels")

    @property
    def groups(self) -> tuple[Any, ...]:
        return self._each("groups")

    @property
    def mapping(self) -> tuple[dict[Any, str], ...]:
        return self._each("mapping")

    @property
    def sizes(self) -> tuple[Array, ...]:
        return self._each("sizes")

    @property
    def total_cost(self) -> float:
        return float(sum(self._each("total_cost")))

    @lazy
    def suggested_k(self) -> tuple[int, ...]:
        """What each axis would have if it were merged alone."""
        rules = self._rules.items()
        return tuple(_alone(self._crosstab, *rule, self._cost, None).k for rule in rules)

    @property
    def table(self) -> Array:
        """The merged counts."""
        counts = self._crosstab.counts
        for axis, part in zip(self._rules, self.axes, strict=True):
            counts = summed(counts, axis, part._codes)
        return as_sizes(counts, self._crosstab.weighted)

    @property
    def trace(self) -> Trace:
        """Every merge, the last first. k counts the groups of all the merged axes."""
        return Trace(self.shapes[:, [*self._rules]].sum(axis=1), self._costs[::-1].copy())

    @property
    def shapes(self) -> Integers:
        """The table's shape after each merge of `trace`."""
        shape = self._crosstab.counts.shape
        made = (self._turns[:, None] == np.arange(len(shape))).cumsum(axis=0)
        return np.asarray(shape - made[::-1])

    def cut(self, k: Any) -> "JointMerging":
        """A new run to one k for each merged axis, since the order of merges depends on them."""
        k = [k] * len(self.axes) if isinstance(k, str) else k
        if not is_sequence(k) or len(k) != len(self.axes):
            raise ValueError(f"k={k!r} does not fit; give one for each of {len(self.axes)} axes")
        return JointMerging(self._crosstab, self._rules, self._cost, [*map(checked_k, k)])

    def transform(self, data: Any, *, unseen: str = "missing") -> Integers:
        """As for one axis, with a column for each."""
        return self._by_column("transform", data, unseen)

    def label(self, data: Any, *, unseen: str = "missing") -> Array:
        """As for one axis, with a column for each."""
        return self._by_column("label", data, unseen)

    def __repr__(self) -> str:
        return "\n".join(map(repr, self.axes))

    def _each(self, name: str) -> tuple[Any, ...]:
        return tuple(getattr(part, name) for part in self.axes)

    def _by_column(self, method: str, data: Any, unseen: str) -> Array:
        table = table_of(data, "data")
        names = {self._crosstab.columns[axis].name for axis in self._rules}
        columns = [data] * len(self.axes) if names <= set(table.names or ()) else table.columns
        if len(columns) != len(self.axes):
            raise ValueError(
                f"data has {len(columns)} columns; give one for each of {len(self.axes)} axes"
            )
        pairs = zip(self._each(method), columns, strict=True)
        return np.stack([apply(column, unseen=unseen) for apply, column in pairs], axis=-1)


def merge_table(
    data: Any,
    k: Any = "auto",
    *,
    response: Any = None,
    index: str | bool | None = None,
    ordered: Any = False,
    cost: str = "chi2",
    weights: Any = None,
    counts: Any = None,
) -> TableMerging | JointMerging:
    """Merge the two slices of a table of counts whose proportions differ least, and repeat.

    An unordered axis of L levels takes time about L × the cells. With several axes, the cheapest
    merge of any comes next, and each makes the others' costs be found again.

    Parameters
    ----------
    data
        A table of counts with two or more axes: an array, or a frame. A last row or column of
        totals is left out. With a `response`, n rows of categories instead.
    k
        The number of groups on the first axis; or one for each axis, in order or by name, where
        None leaves an axis alone. "auto" takes the last, up to 10, before the cost jumps, and
        counts no cost that chance might give.
    response
        The category to predict, or the name of its column. It becomes the table's last axis.
    index
        The column that names the rows of a frame of counts, or False if none does. By default it
        is a first column of text, or else the frame's own index.
    ordered
        Whether only neighbours merge: for all axes, or for each in order or by name. Levels in
        alphabetical order are sorted by the numbers in them, with "5-9" before "10-14".
    cost
        "chi2" is Pearson's statistic for the two slices alone, and "likelihood" is half of G².
    weights, counts
        With a `response`: for each row, its importance or else how often it occurred.

    >>> found = merge_table([[20, 5], [3, 30], [41, 9]])
    >>> found.groups, found.table.tolist()
    (((0, 2), (1,)), [[61, 14], [3, 30]])
    """
    check_choice(cost, "cost", _COSTS)
    if response is None and not (weights is None and counts is None):
        raise ValueError("weights and counts are for rows of categories; give a response too")
    if response is not None and index is not None:
        raise ValueError("index is for a table of counts; leave out index or response")
    crosstab = (
        as_given(data, index) if response is None else counted(data, response, weights, counts)
    )
    shape = crosstab.counts.shape
    sizes = _for_axes(k, crosstab, "k") or [k]
    wanted = {axis: checked_k(size) for axis, size in enumerate(sizes) if size is not None}
    if not wanted:
        raise ValueError(f"k={k!r} merges no axis; give a whole number from 1, or 'auto'")
    flags, rules, work = _for_axes(ordered, crosstab, "ordered") or [ordered] * len(shape), {}, 0.0
    for axis in wanted:
        check_choice(False if flags[axis] is None else flags[axis], "ordered", (False, True))
        rules[axis] = ADJACENT if flags[axis] else ANY
        if flags[axis]:
            crosstab = crosstab.ordered(axis)
        else:
            check_pairs(crosstab.columns[axis], "ordered=True")
        restarts = 4 + sum(shape[other] for other in wanted if other != axis) / 3
        work += restarts * crosstab.counts.size * (16 if flags[axis] else shape[axis] / 2)
    if work > _MOST_WORK:
        raise ValueError(
            f"merging a table of shape {shape} would compare {work:.0e} cells, and the limit is "
            f"{_MOST_WORK:.0e}; merge one axis at a time, or pool the rare levels first"
        )
    if len(wanted) > 1:
        return JointMerging(crosstab, rules, _COSTS[cost], [*wanted.values()])
    ((axis, size),) = wanted.items()
    return _alone(crosstab, axis, rules[axis], _COSTS[cost], size)


def _for_axes(given: Any, crosstab: Crosstab, argument: str) -> list[Any] | None:
    """A setting or None for each axis, unless `given` is just one setting."""
    names = [column.name for column in crosstab.columns]
    if isinstance(given, Mapping):
        places: dict[Any, int] = {axis: axis for axis in range(len(names))}
        places |= {name: axis for axis, name in enumerate(names)}
        if unknown := [key for key in given if key is None or key not in places]:
            known = [axis if name is None else name for axis, name in enumerate(names)]
            raise ValueError(f"{argument} names the axis {unknown[0]!r}; give some of {known}")
        by_axis = {places[key]: value for key, value in given.items()}
        return [by_axis.get(axis) for axis in range(len(names))]
    if given is None or not is_sequence(given):
        return None
    if not 0 < len(given) <= len(names):
        raise ValueError(
            f"{argument}={given!r} does not fit; give one for each of {len(names)} axes"
        )
    return [*given, *[None] * (len(names) - len(given))]


def _alone(crosstab: Crosstab, axis: int, pairs: int, cost: int, k: int | None) -> TableMerging:
    counts, unit = crosstab.scaled()
    tree = Run(slices(counts, axis), cost, pairs).finish()
    return _along(crosstab, axis, pairs, cost, tree._replace(costs=tree.costs * unit), k)


def _along(
    crosstab: Crosstab, axis: int, pairs: int, cost: int, tree: Tree, k: int | None
) -> TableMerging:
    rows, ordered = slices(crosstab.counts, axis), pairs == ADJACENT
    freedom = int(rows[:, 1:].any(axis=0).sum()) - 1
    chance = chance_cost(len(rows), freedom, ordered) / (2 if cost == LIKELIHOOD else 1)
    known = None if crosstab.worth is None else chance
    column, leaves = crosstab.columns[axis], np.arange(len(rows))
    levels = Categories(column, leaves, rows[:, 0].copy(), crosstab.weighted, ordered, known)
    return TableMerging((levels, (crosstab, axis)), tree, k, crosstab.n, crosstab.missing)
