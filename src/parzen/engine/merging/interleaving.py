"""Merge along several axes of a table. A merge on one axis changes the costs on the others."""

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.engine.merging.greedy import Run
from parzen.engine.merging.state import TIE
from parzen.engine.merging.tree import Tree


def slices(counts: Floats, axis: int) -> Floats:
    """A row for each level of an axis: its total, then its counts."""
    rows = np.moveaxis(counts, axis, 0).reshape(counts.shape[axis], -1)
    return np.hstack([rows.sum(axis=1, keepdims=True), rows])


def summed(counts: Floats, axis: int, codes: Integers) -> Floats:
    """With the levels of an axis added up by their codes."""
    order = codes.argsort(kind="stable")
    starts = np.flatnonzero(np.diff(codes[order], prepend=-1))
    return np.add.reduceat(counts.take(order, axis), starts, axis)


def interleaved(
    counts: Floats, cost: int, pairs: dict[int, int], targets: dict[int, int]
) -> tuple[dict[int, Tree], Integers]:
    """The tree of each axis in `pairs`, and the axis of each merge. The earlier axis wins a tie.

    An axis waits at its target until all have reached theirs. `counts` is overwritten.
    """
    alive = [np.arange(size) for size in counts.shape]
    made: dict[int, list[tuple[int, int, float]]] = {axis: [] for axis in pairs}
    runs: dict[int, tuple[Run, Integers, float]] = {}
    turns = []
    for goals in (targets, dict.fromkeys(pairs, 1)):
        while axes := [axis for axis in pairs if len(alive[axis]) > goals[axis]]:
            for axis in set(axes) - set(runs):
                run = Run(slices(counts, axis), cost, pairs[axis])
                runs[axis] = run, alive[axis], run.advance(0)
            least = min(runs[axis][2] for axis in axes)
            axis = next(axis for axis in axes if runs[axis][2] <= least * (1 + TIE))
            run, leaves, price = runs[axis]
            pair = leaves[[*run.upcoming()]]
            made[axis].append((pair[0], pair[1], price))
            turns.append(axis)
            a, b = alive[axis].searchsorted(pair)
            counts.swapaxes(0, axis)[a] += counts.swapaxes(0, axis)[b]
            counts, alive[axis] = np.delete(counts, b, axis), np.delete(alive[axis], b)
            runs = {axis: (run, leaves, run.advance(1))}
    columns = {axis: np.reshape(made[axis], (-1, 3)).T.copy() for axis in pairs}
    trees = {
        axis: Tree(kept.astype(np.int64), absorbed.astype(np.int64), costs)
        for axis, (kept, absorbed, costs) in columns.items()
    }
    return trees, np.array(turns, np.int64)
