"""A k-d tree with large leaves, held in flat arrays.

Node 1 is the root and node k has the children 2k and 2k + 1. The leaves are the last half of the
nodes, and are filled from the left with `LEAF` points each, so the order of the points alone
defines the tree.
"""

import math
from typing import NamedTuple

import numpy as np

from parzen.compiled.jit import (
    Floats,
    Indices,
    Integers,
    Matrix,
    OutMatrix,
    Vector,
    inline,
    loop,
)
from parzen.compiled.lanes import largest, load, smallest, total
from parzen.compiled.memory import aligned_empty
from parzen.compiled.threads import run

LEAF = 64
_SUBTREE = 32768  # points that one job orders completely
_VALUES_PER_JOB = 1 << 17


class Tiles(NamedTuple):
    """Points cut into leaves, and the tree above them if they were ordered."""

    coordinates: Floats
    """(leaves, d · LEAF): each leaf axis by axis. The last is padded with a point of weight 0."""
    weights: Floats
    """The weights of the last leaves. Earlier leaves have those of the first one here."""
    nodes: Floats
    """For each node: low corner, high corner, centroid less the low corner, mass and scatter."""
    split_axes: Integers
    order: Integers
    """The row in each slot, if they were ordered."""


def ordering_seconds(count: int) -> float:
    return (2.5e-9 * count + 3e-6) * math.log2(1 + count / LEAF)


def tree_seconds(count: int, queries: int) -> float:
    """The cost of building a tree and sending queries down it, without the work at its leaves."""
    return 6e-5 + ordering_seconds(count) + ordering_seconds(queries) + queries * 1e-7


def spatial_order(points: Floats, scales: Floats) -> tuple[Integers, Integers]:
    """The rows in tree order, and the axis on which each inner node splits them.

    A key is a coordinate whose lowest bits are replaced by its row, so that NumPy's vectorised
    partition moves both. That blurs a split slightly, which only lets two boxes overlap.
    """
    count = len(points)
    capacity = LEAF << ((count - 1) // LEAF).bit_length()
    keys, axes = np.arange(count), np.zeros(capacity // LEAF, np.int64)

    def split(start: int) -> None:
        part, size = keys[start : start + span], span
        while size > (LEAF if span <= _SUBTREE else span // 2):
            _make_keys(points, scales, keys, axes, start, start + len(part), size, capacity - 1)
            whole = len(part) // size * size
            part[:whole].reshape(-1, size).partition(size // 2)
            if len(part) - whole > size // 2:
                part[whole:].partition(size // 2)
            size //= 2

    span = capacity
    while span > LEAF:
        run(split, range(0, count, span), ordering_seconds(count))
        span = span // 2 if span > _SUBTREE else 0
    keys &= capacity - 1
    return keys, axes


def tile(points: Floats, weights: Floats | None, scales: Floats, ordered: bool) -> Tiles:
    """Cut points into leaves. `scales` makes the axes comparable."""
    count, dimension = points.shape
    leaves = -(-count // LEAF)
    order, axes = spatial_order(points, scales) if ordered else (np.empty(0, np.int64),) * 2
    padded = np.zeros(LEAF * (min(leaves, 2) if weights is None else leaves))
    real = padded[: len(padded) - (-count % LEAF)]
    real[:] = 1.0 if weights is None else weights[order] if ordered else weights
    if dimension == 1 and not ordered and not count % LEAF:
        return Tiles(points.reshape(leaves, LEAF), padded, np.empty((0, 0)), axes, order)
    coordinates = aligned_empty((leaves, dimension * LEAF))
    step = max(1, _VALUES_PER_JOB // (dimension * LEAF))

    def gather(first: int) -> None:
        _gather(points, order, coordinates, first, min(first + step, leaves))

    run(gather, range(0, leaves, step), points.size * 1e-9)
    nodes = np.zeros((2 * len(axes), 3 * dimension + 2))
    if ordered:
        nodes[:, :dimension], nodes[:, dimension : 2 * dimension] = math.inf, -math.inf
        _summarise(coordinates, padded, scales, nodes)
    return Tiles(coordinates, padded, nodes, axes, order)


def least_by_node(values: Floats, first_leaf: int) -> Floats:
    """The least value in each node, given one for each slot."""
    least = np.full(2 * first_leaf, np.inf)
    least[first_leaf:][: len(values) // LEAF] = values.reshape(-1, LEAF).min(axis=1)
    while first_leaf := first_leaf // 2:
        children = least[2 * first_leaf : 4 * first_leaf]
        least[first_leaf : 2 * first_leaf] = np.minimum(children[::2], children[1::2])
    return least


@inline
def weights_position(weights: Floats, leaves: int, leaf: int) -> int:
    position = len(weights) - (leaves - leaf) * LEAF
    return position if position > 0 else 0


@loop
def _make_keys(
    points: Matrix,
    scales: Vector,
    keys: Indices,
    axes: Indices,
    first: int,
    last: int,
    size: int,
    row_bits: int,
) -> None:
    """Choose an axis for each node of `size` keys, and make its keys from that axis."""
    for start in range(first, last, size):
        stop = start + size if start + size < last else last
        best_axis, best_width = 0, 0.0
        for axis in range(len(scales)):  # judged on a few rows, which ignores most outliers
            low, high = math.inf, -math.inf
            for k in range(16):
                value = points[keys[start + (2 * k + 1) * (stop - start) // 32] & row_bits, axis]
                low = value if value < low else low
                high = value if value > high else high
            if (high - low) * scales[axis] > best_width:
                best_axis, best_width = axis, (high - low) * scales[axis]
        axes[(len(axes) * LEAF + start) // size] = best_axis
        origin = 0.5 * points[keys[(start + stop) // 2] & row_bits, best_axis]
        for i in range(np.uint64(start), np.uint64(stop)):
            row = keys[i] & row_bits
            offset = np.float64(0.5 * points[np.uint64(row), best_axis] - origin)  # cannot overflow
            bits = offset.view(np.int64)
            keys[i] = (bits ^ (bits >> 63 & 2**63 - 1)) & ~row_bits | row  # ordered as the floats


@loop
def _gather(points: Matrix, order: Indices, tiles: OutMatrix, first: int, last: int) -> None:
    count, dimension = points.shape
    for leaf in range(first, last):
        for slot in range(LEAF):
            at = leaf * LEAF + slot if leaf * LEAF + slot < count else count - 1
            row = np.uint64(order[at] if len(order) else at)
            axis = 0
            while axis < dimension:
                tiles[leaf, axis * LEAF + slot] = points[row, axis]
                axis += 1


@loop
def _summarise(tiles: Matrix, weights: Vector, scales: Vector, nodes: OutMatrix) -> None:
    dimension, first_leaf = len(scales), len(nodes) // 2
    high, centre, mass, scatter = dimension, 2 * dimension, 3 * dimension, 3 * dimension + 1
    for leaf in range(len(tiles)):
        node = first_leaf + leaf
        weight = load(weights, weights_position(weights, len(tiles), leaf), LEAF)
        nodes[node, mass] = total(weight)
        for axis in range(dimension):
            values = load(tiles, (leaf * dimension + axis) * LEAF, LEAF)
            nodes[node, axis], nodes[node, high + axis] = smallest(values), largest(values)
            offsets = values - nodes[node, axis]
            nodes[node, centre + axis] = total(weight * offsets) / nodes[node, mass]
            offsets = (offsets - nodes[node, centre + axis]) * scales[axis]
            nodes[node, scatter] += total(weight * offsets * offsets)
    for child in range(len(nodes) - 1, 1, -1):
        if nodes[child, mass] == 0.0:
            continue
        node = child // 2
        before = nodes[node, mass]
        nodes[node, mass] += nodes[child, mass]
        nodes[node, scatter] += nodes[child, scatter]
        share = nodes[child, mass] / nodes[node, mass]
        for axis in range(dimension):
            low = (
                nodes[child, axis] if nodes[child, axis] < nodes[node, axis] else nodes[node, axis]
            )
            old = nodes[node, axis] - low + nodes[node, centre + axis] if before else 0.0
            move = nodes[child, axis] - low + nodes[child, centre + axis] - old
            nodes[node, axis], nodes[node, centre + axis] = low, old + share * move
            nodes[node, scatter] += before * share * (move * scales[axis]) * (move * scales[axis])
            if nodes[child, high + axis] > nodes[node, high + axis]:
                nodes[node, high + axis] = nodes[child, high + axis]
