"""The record of a run of merges, and what can be read from it."""

from typing import NamedTuple

import numpy as np

from parzen.compiled.jit import Floats, Indices, Integers, OutMatrix, loop


class Tree(NamedTuple):
    """For each merge, the two groups by their lowest leaves, and the cost."""

    kept: Integers
    absorbed: Integers
    """The higher of the two."""
    costs: Floats

    def cut(self, k: int) -> Integers:
        """Each leaf's group when `k` are left. Groups are in the order of their lowest leaves."""
        codes = np.arange(len(self.costs) + 1)
        made = len(codes) - k
        codes[self.absorbed[:made]] = self.kept[:made]
        _number(codes)
        return codes

    def linkage(self) -> Floats:
        """In SciPy's form, with the costs as heights."""
        count = len(self.costs)
        rows = np.empty((count, 4))
        _link(self.kept, self.absorbed, np.arange(count + 1), rows)
        rows[:, 2] = self.costs
        return rows

    def order(self) -> Integers:
        """The leaves, so arranged that every group of every cut is one stretch."""
        count = len(self.costs) + 1
        order = np.arange(count)
        _arrange(self.kept, self.absorbed, np.zeros(count, np.int64), order)
        return order


@loop
def _number(codes: Indices) -> None:
    found = 0
    for leaf in range(len(codes)):
        if codes[leaf] == leaf:
            codes[leaf], found = found, found + 1
        else:
            codes[leaf] = codes[codes[leaf]]


@loop
def _link(kept: Indices, absorbed: Indices, names: Indices, rows: OutMatrix) -> None:
    for step in range(len(rows)):
        a, b, size = names[kept[step]], names[absorbed[step]], 0.0
        for name in (a, b):
            size += 1.0 if name < len(names) else rows[name - len(names), 3]
        rows[step, 0], rows[step, 1], rows[step, 3] = min(a, b), max(a, b), size
        names[kept[step]] = len(names) + step


@loop
def _arrange(kept: Indices, absorbed: Indices, following: Indices, order: Indices) -> None:
    last = order  # of each group, until the order overwrites it
    for step in range(len(kept)):
        following[last[kept[step]]], last[kept[step]] = absorbed[step], last[absorbed[step]]
    leaf = 0
    for place in range(len(order)):
        order[place], leaf = leaf, following[leaf]
