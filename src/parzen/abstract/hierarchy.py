"""Cut a concept hierarchy into categories of similar volume."""

from collections import Counter
from collections.abc import Hashable
from operator import getitem
from typing import Any

import numpy as np

from parzen.abstract.categories import gathered
from parzen.abstract.concepts import Concepts, concepts_of
from parzen.abstract.results import MISSING, UNSEEN, Merging, check_choice, checked_k
from parzen.abstract.rows import all_coded, as_sizes
from parzen.abstract.suggestion import MOST_SUGGESTED
from parzen.abstract.wording import joined, subject
from parzen.compiled.jit import Integers
from parzen.compiled.threads import lazy
from parzen.data.categories import Levels
from parzen.data.tables import Array, Table, table_of
from parzen.engine.distinct import RowIndex
from parzen.engine.merging.costs import ENTROPY, PRODUCT, SUM
from parzen.engine.merging.greedy import SIBLINGS, Hierarchy, Run

_RULES = {"quadratic": PRODUCT, "entropy": ENTROPY, "smallest": SUM}


class Balance(Merging[Concepts]):
    """Bins of a hierarchy's leaves. Each is made of whole children of one node."""

    @property
    def sizes(self) -> Array:
        return as_sizes(np.bincount(self._codes, self._fit.volumes), not self._fit.whole)

    @lazy
    def groups(self) -> tuple[Levels, ...]:
        """The leaves in each bin: their names, or their paths if two have one name."""
        return gathered(self._keys, self._codes)

    @property
    def mapping(self) -> dict[Hashable, str]:
        """Each leaf's label."""
        labels = map(self.labels.__getitem__, self._codes.tolist())
        return dict(zip(self._keys, labels, strict=True))

    @lazy
    def labels(self) -> tuple[str, ...]:
        """The highest nodes that each bin covers, with its path if another has its name."""
        concepts, bins = self._fit, self._bin_of_nodes
        if self.k == 1:
            return ("all",)
        tops = np.flatnonzero((bins >= 0) & (bins[concepts.parents] < 0))
        uses = Counter(concepts.names[1:])
        texts = [self._text(node, uses) for node in tops.tolist()]
        return tuple(map(joined, gathered(texts, bins[tops])))

    def _text(self, node: int, uses: Counter[Hashable]) -> str:
        names, parents = self._fit[:2]
        if names[node] is None:
            return f"other {self._text(parents[node], uses)}" if parents[node] else "other"
        path = (names[node],) if uses[names[node]] == 1 else self._fit.path(node)
        return " / ".join("other" if step is None else str(step) for step in path)

    @lazy
    def _keys(self) -> list[Hashable]:
        concepts, keys = self._fit, []
        for node in concepts.leaves.tolist():
            while node and concepts.names[node] is None:
                node = concepts.parents[node]
            keys.append(concepts.names[node])
        if len(set(keys)) < len(keys):
            return [*map(concepts.path, concepts.leaves.tolist())]
        return keys

    @lazy
    def _bin_of_nodes(self) -> Integers:
        """The bin that holds all of each node, or `UNSEEN`."""
        parents, found = self._fit.parents.tolist(), np.full(len(self._fit.names), MISSING)
        found[self._fit.leaves] = self._codes
        bins = found.tolist()
        for node in range(len(bins) - 1, 0, -1):
            parent = parents[node]
            bins[parent] = bins[node] if bins[parent] in (MISSING, bins[node]) else UNSEEN
        return np.array(bins)

    @lazy
    def _children(self) -> dict[tuple[int, Hashable], int]:
        steps = zip(self._fit.parents.tolist()[1:], self._fit.names[1:], strict=True)
        return {step: node for node, step in enumerate(steps, 1)}

    def _suggest(self) -> int:
        """The most bins that are still even: the greatest (effective number)² / k."""
        volumes = self._fit.volumes / (self._fit.volumes.sum() or 1.0)
        sizes = range(1, min(MOST_SUGGESTED, len(volumes)) + 1)
        spreads = [k * np.square(np.bincount(self._tree.cut(k), volumes)).sum() ** 2 for k in sizes]
        return next(k for k in sizes if spreads[k - 1] <= min(spreads) * (1 + 1e-9))

    def _subject(self) -> str:
        return subject("balanced categories", *(self._fit.columns or [None]))

    def _locate(self, data: Any) -> Integers:
        if isinstance(data, str):
            return self._locate([data]).reshape(())
        columns, lines = zip(*all_coded(self._level_columns(data), True), strict=True)
        codes = np.nan_to_num(np.stack(lines, axis=1), nan=-1)
        if not len(codes):
            return np.empty(0, np.int64)
        places = RowIndex(codes).ranks
        distinct = np.empty((places.max() + 1, len(lines)), np.int64)
        distinct[places] = codes
        levels = [(*column.levels, None) for column in columns]
        paths = [tuple(map(getitem, levels, path)) for path in distinct.tolist()]
        if len(lines) > 1:
            return np.array([*map(self._follow, paths)])[places]
        if self._keys[0] == self._fit.path(self._fit.leaves[0]):
            raise ValueError(
                "data has one column, but leaves of one name lie under different nodes; "
                "give a column for each level of the hierarchy"
            )
        bins = dict(zip(self._keys, self._codes.tolist(), strict=True)) | {None: MISSING}
        return np.array([bins.get(name, UNSEEN) for (name,) in paths])[places]

    def _level_columns(self, data: Any) -> Table:
        """By name, all of them or else the finest. Without those names, whatever there is."""
        table, wanted = table_of(data, "data"), self._fit.columns
        found = dict(zip(table.names or (), table.columns, strict=False))
        if not set(wanted) & set(found):
            return table
        if wanted[-1] not in found:
            raise ValueError(f"data has no column {wanted[-1]!r}; give the columns {[*wanted]}")
        names = wanted if set(wanted) <= set(found) else wanted[-1:]
        return Table(names, [found[name] for name in names])

    def _follow(self, path: Levels) -> int:
        """A new leaf belongs to the bin that holds all of its nearest known node."""
        node = 0
        for name in path:
            if (node, name) not in self._children:
                break
            node = self._children[node, name]
        else:
            while (node, None) in self._children:
                node = self._children[node, None]
        if not node:
            return MISSING if path[0] is None else UNSEEN
        return int(self._bin_of_nodes[node])


def balance(
    data: Any,
    k: int | str = "auto",
    *,
    rule: str = "quadratic",
    weights: Any = None,
    counts: Any = None,
) -> Balance:
    """Merge siblings in a hierarchy until `k` bins of similar volume are left.

    Two bins may merge if each is made of whole children of one node. L leaves take O(L log L).

    Parameters
    ----------
    data
        A nested mapping whose leaves are volumes, where the key None holds a node's own volume;
        a table with a column for each level, from coarse to fine; or a pandas series of volumes
        with the levels as its index.
    k
        The number of bins. "auto" takes the most, up to 10, that are still fairly even.
    rule
        The cost of merging volumes a and b. "smallest" is a + b (algorithm A). "quadratic" is the
        rise in Σ n², and "entropy" that in Σ n·ln n (algorithm B).
    weights, counts
        For a table, each row's volume, such as revenue, or its count. Either may name a column.

    >>> balance({"food": {"milk": 60, "cream": 2}, "home": {"soap": 30, "foil": 25}}, 3)
    <balanced categories: 3 groups from 4 (as suggested); n = 117>
      food  62
      soap  30
      foil  25
    """
    wanted = checked_k(k)
    check_choice(rule, "rule", _RULES)
    concepts = concepts_of(data, weights, counts)
    inner = np.ones(len(concepts.names), bool)
    inner[concepts.leaves] = False
    parents = (inner.cumsum() - 1)[concepts.parents]
    hierarchy, unit = Hierarchy(parents[concepts.leaves], parents[inner]), concepts.volumes.max()
    unit = 2.0 ** np.frexp(unit)[1]
    tree = Run(
        concepts.volumes[:, None] / unit, _RULES[rule], SIBLINGS, hierarchy=hierarchy
    ).finish()
    tree = tree._replace(costs=tree.costs * unit * (unit if rule == "quadratic" else 1.0))
    return Balance(concepts, tree, wanted, concepts.n, concepts.missing)
