"""Read a concept hierarchy from a nested mapping, or from level columns."""

from collections.abc import Hashable, Mapping
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from parzen.abstract.rows import all_coded, rows_from, separated
from parzen.compiled.jit import Floats, Integers
from parzen.data.columns import Column, label_of
from parzen.engine.distinct import RowIndex


class Concepts(NamedTuple):
    """Nodes in depth-first order, from the root. A name of None is its parent's own volume."""

    names: list[Hashable]
    parents: Integers
    leaves: Integers
    """Which nodes are leaves."""
    volumes: Floats
    """For each leaf."""
    columns: tuple[Hashable, ...]
    """The names of the level columns, if there were any."""
    whole: bool
    """Whether volumes are counts."""
    n: int
    missing: int = 0

    def path(self, node: int) -> tuple[Hashable, ...]:
        return path_to(node, self.names, self.parents)


def path_to(node: int, names: list[Hashable], parents: Any) -> tuple[Hashable, ...]:
    steps = []
    while node:
        steps.append(names[node])
        node = parents[node]
    return tuple(steps[::-1])


def concepts_of(data: Any, weights: Any, counts: Any) -> Concepts:
    nested = isinstance(data, Mapping) and any(
        isinstance(value, Mapping | Real | Decimal) for value in data.values()
    )
    if not (nested or _is_summary(data)):
        return _from_columns(data, weights, counts)
    if weights is not None or counts is not None:
        raise ValueError("data holds its own volumes; leave out weights and counts")
    if nested:
        return _from_mapping(data)
    volumes = (None, data) if data.dtype.kind in "iu" else (data, None)
    return _from_columns(data.index.to_frame(), *volumes)


def _is_summary(data: Any) -> bool:
    """Whether this is a pandas series of volumes by name, as from `groupby` or `value_counts`."""
    if not (hasattr(data, "iloc") and data.ndim == 1 and data.dtype.kind in "iuf"):
        return False
    index = data.index
    return bool(index.is_unique and (index.name is not None or index.dtype.kind == "O"))


def _from_mapping(root: Mapping[Any, Any]) -> Concepts:
    names: list[Hashable] = [None]
    parents, leaves, volumes = [0], [], []
    stack, above = [(0, root, iter(root.items()))], {id(root)}
    while stack:
        for name, value in stack[-1][2]:
            node = len(names)
            names.append(name)
            parents.append(stack[-1][0])
            if type(value) not in (int, float) and isinstance(value, Mapping):
                if id(value) in above:
                    raise ValueError(
                        f"data has a cycle: {path_to(node, names, parents)} contains itself; "
                        "give a tree"
                    )
                if value:
                    stack.append((node, value, iter(value.items())))
                    above.add(id(value))
                    break
                value = 0
            is_number = type(value) in (int, float) or isinstance(value, Real | Decimal)
            if not (is_number and 0 <= value < 1e150):
                raise ValueError(
                    f"data has {value!r:.40} at {path_to(node, names, parents)}; "
                    "give a finite volume from 0, or a mapping of children"
                )
            leaves.append(node)
            volumes.append(value)
        else:
            above.remove(id(stack.pop()[1]))
    amounts = np.array(volumes, np.float64)
    whole = bool((amounts == amounts.round()).all())
    n = int(amounts.sum()) if whole else len(leaves)
    return Concepts(names, np.array(parents), np.array(leaves), amounts, (), whole, n)


def _from_columns(data: Any, weights: Any, counts: Any) -> Concepts:
    """A row whose finer levels are missing belongs to the node above them."""
    table, (weights, counts) = separated(data, weights=weights, counts=counts)
    lines = all_coded(table, True)
    finest = lines[-1][0]
    unweighted = weights is None and counts is None
    if unweighted and any(isinstance(level, float) and level % 1 for level in finest.levels):
        raise ValueError(
            f"{label_of('data', finest.name, len(lines) - 1, len(lines))} holds fractions; "
            "give it as weights if it is the volume, or convert it to text if it is a level"
        )
    for axis, (column, codes) in enumerate(lines[1:], 1):
        padded = Column(column.name, "c", levels=(*column.levels, None))
        lines[axis] = padded, np.nan_to_num(codes, nan=len(column.levels))
    rows = rows_from(lines, weights, counts)
    sample, places = rows.sample, RowIndex(rows.sample.points).ranks
    volumes = np.bincount(places, rows.masses).astype(float)
    paths = np.empty((len(volumes), len(lines)), np.int64)
    paths[places] = sample.points
    # A path makes new nodes from where it first differs from the one before.
    new = np.logical_or.accumulate(np.diff(paths, axis=0, prepend=-1) != 0, axis=1)
    nodes = np.maximum.accumulate(new.cumsum().reshape(new.shape) * new, axis=0)
    parents = np.c_[np.zeros(len(paths), np.int64), nodes[:, :-1]][new]
    levels = [column.levels for column in sample.columns]
    steps = zip(new.nonzero()[1].tolist(), paths[new].tolist(), strict=True)
    names = [None, *(levels[axis][code] for axis, code in steps)]
    columns, whole = tuple(column.name for column in sample.columns), not rows.weighted
    return Concepts(
        names, np.r_[0, parents], nodes[:, -1], volumes, columns, whole, sample.n, sample.missing
    )
