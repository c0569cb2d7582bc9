"""The compiled loop that sums a kernel over pairs of points, for the direct and tree routes.

Queries go through the tree together, in packets of one lane each. A query has its own `limit`:
the squared distance beyond which points cannot matter to it. For a compact kernel that is the
edge. For the others it shrinks as the query's sum grows, so the error is relative to that sum,
however small. Coordinates are subtracted as they are, before any scaling.
"""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from parzen.compiled.elementary import LN2, exp2
from parzen.compiled.jit import (
    Floats,
    IndexMatrix,
    Indices,
    Integers,
    Matrix,
    OutMatrix,
    OutVector,
    Vector,
    inline,
    loop,
)
from parzen.compiled.lanes import (
    Lanes,
    fma,
    largest,
    less,
    load,
    lowest_bit,
    maximum,
    polynomial,
    prefetch,
    smallest,
    splat,
    sqrt,
    store,
    total,
    where,
)
from parzen.engine.kdtree import LEAF, weights_position
from parzen.kernels import EXPONENTIAL, HYPERCUBE, LINEAR, Kernel

PACKET = 64
STACK = PACKET + 64

# Rows of the working matrix, which has a column for each query of the packet.
_LIMIT, _SHIFT, _SUM = 0, 1, 2
_PARTIAL = 3  # a row for each query: its squared distances to a leaf over the axes so far
WORK_ROWS = _PARTIAL + PACKET  # and then the queries, one row for each axis

_AXES_AT_ONCE = 32  # so that a slice of a leaf stays in the first-level cache
_HEADROOM = 16.0  # terms may reach 2¹⁶ times the unit in which a sum is kept
_RESTART = 0  # on the stack, in place of a node


@inline
def _accumulate(squares: Lanes, offset: Lanes, cube: bool) -> Lanes:
    return maximum(squares, offset * offset) if cube else fma(offset, offset, squares)


@inline
def _divide(a: Lanes, b: float) -> Lanes:
    """a / b, correctly rounded so that a kernel's edge stays sharp, but quicker than division."""
    quotient = a * (1.0 / b)
    return fma(fma(quotient, -b, a), 1.0 / b, quotient)


@inline
def _log2_below(x: float) -> float:
    return float(np.float64(x).view(np.int64)) * 2.0**-52 - 1023.0


@inline
def _home(nodes: Floats, split_axes: Integers, queries: Floats, row: int) -> int:
    node = 1
    while node < len(split_axes):
        axis = split_axes[node]
        node = 2 * node + (queries[row, axis] >= nodes[2 * node + 1, axis])
    return node


@inline
def _gaps(nodes: Floats, node: int, scales: Floats, work: Floats, cube: bool) -> Lanes:
    """Each query's squared distance to the nearest point of a node's box."""
    squares = splat(0.0, PACKET)
    for axis in range(len(scales)):
        query = load(work, (WORK_ROWS + axis) * PACKET, PACKET)
        gap = maximum(nodes[node, axis] - query, query - nodes[node, len(scales) + axis])
        squares = _accumulate(squares, maximum(gap, 0.0) * scales[axis], cube)
    return squares


@inline
def _covering(
    nodes: Floats, node: int, scales: Floats, work: Floats, cube: bool
) -> tuple[Lanes, Lanes]:
    """Each query's squared distance to the far corner of a node's box, and to its centroid."""
    corner = centroid = splat(0.0, PACKET)
    for axis in range(len(scales)):
        query = load(work, (WORK_ROWS + axis) * PACKET, PACKET)
        above = query - nodes[node, axis]
        far = maximum(above, nodes[node, len(scales) + axis] - query)
        corner = _accumulate(corner, far * scales[axis], cube)
        offset = (above - nodes[node, 2 * len(scales) + axis]) * scales[axis]
        centroid = fma(offset, offset, centroid)
    return corner, centroid


@cache
def pair_loop(kernel: Kernel, scaled: bool) -> Callable[..., None]:
    """The loop for one kernel. If `scaled`, offsets are sheared and divided by `widths`."""
    compact, cube = kernel.compact, kernel is HYPERCUBE
    rooted = kernel in (EXPONENTIAL, LINEAR)
    profile = kernel.polynomial or (0.0,)
    by_moments = len(kernel.polynomial) in (1, 2)
    constant, slope = (*profile, 0.0)[:2]

    @loop
    def sum_pairs(
        tiles: Matrix,
        weights: Vector,  # their base-2 logarithms unless the kernel is compact
        nodes: Matrix,
        split_axes: Indices,
        box_scales: Vector,
        widths: Vector,
        shear: Matrix,
        unit: float,  # the bandwidth, in the units of the offsets
        first_limit: float,
        log2_negligible: float,  # the share of a sum below which one term may be left out
        precise: bool,
        log_factor: float,
        queries: Matrix,
        rows: Indices,
        out: OutVector,
        work: OutMatrix,
        stack: IndexMatrix,
    ) -> None:
        dimension, first_leaf = len(widths), len(split_axes)
        few_axes = (
            dimension <= _AXES_AT_ONCE
        )  # with more, a box costs as much as it saves near the leaves
        rate = 1.0 / (LN2 * unit) if rooted else 0.5 / (LN2 * unit * unit)
        for start in range(0, len(rows), PACKET):
            size = len(rows) - start if len(rows) - start < PACKET else PACKET
            store(work, _LIMIT * PACKET, splat(first_limit, PACKET))
            store(work, _SHIFT * PACKET, splat(0.0 if compact else -math.inf, PACKET))
            stack[0, 0], stack[0, 1] = (
                (1 if first_leaf else 0),
                -1 if size == 64 else (1 << size) - 1,
            )
            stack[1, 0], stack[1, 1] = _RESTART, 0
            top = 2
            store(work, _SUM * PACKET, splat(0.0, PACKET))
            if first_leaf:
                for i in range(size):
                    for axis in range(dimension):
                        work[WORK_ROWS + axis, i] = queries[rows[start + i], axis]
                    if not compact and dimension <= 4 * _AXES_AT_ONCE:
                        # Visit its own leaf first, only to find a limit to prune with.
                        home = _home(nodes, split_axes, queries, rows[start + i])
                        if stack[top - 1, 0] != home:
                            stack[top, 0], stack[top, 1] = home, 0
                            top += 1
                        stack[top - 1, 1] |= 1 << i
            while top:
                top -= 1
                node, active = stack[top, 0], stack[top, 1]
                if not active:
                    store(work, _SUM * PACKET, splat(0.0, PACKET))
                    continue
                if first_leaf:
                    limits = load(work, _LIMIT * PACKET, PACKET)
                    if few_axes or 4 * node < first_leaf or not nodes[node, 3 * dimension]:
                        active &= less(_gaps(nodes, node, box_scales, work, cube), limits)
                    if by_moments and active and not len(shear):
                        corner, centroid = _covering(nodes, node, box_scales, work, cube)
                        whole = active & less(corner, 0.99 * first_limit)
                        mass, scatter = nodes[node, 3 * dimension], nodes[node, 3 * dimension + 1]
                        squares = fma(centroid, mass, scatter) * (1.0 / first_limit)
                        sums = load(work, _SUM * PACKET, PACKET)
                        added = sums + fma(mass - squares, slope, constant * mass)
                        store(work, _SUM * PACKET, where(whole, added, sums))
                        active &= ~whole
                    if not active:
                        continue
                    if node < first_leaf:
                        axis = split_axes[node]
                        right = (
                            work[WORK_ROWS + axis, lowest_bit(active)] >= nodes[2 * node + 1, axis]
                        )
                        stack[top, 0], stack[top, 1] = 2 * node + 1 - right, active
                        stack[top + 1, 0], stack[top + 1, 1] = 2 * node + right, active
                        top += 2
                        continue
                elif node + 1 < len(tiles):
                    stack[top, 0] = node + 1
                    top += 1

                leaf = node - first_leaf
                tile = leaf * dimension * LEAF
                weights_at = weights_position(weights, len(tiles), leaf)
                for first in range(0, dimension, _AXES_AT_ONCE):
                    last = first + _AXES_AT_ONCE if first + _AXES_AT_ONCE < dimension else dimension
                    waiting = active
                    while waiting:
                        i = lowest_bit(waiting)
                        waiting &= waiting - 1
                        row = np.uint64(rows[np.uint64(start + i)])
                        partial = (_PARTIAL + i) * LEAF
                        squares = load(work, partial, LEAF) if first else splat(0.0, LEAF)
                        for axis in range(first, last):
                            offset = queries[row, np.uint64(axis)] - load(
                                tiles, tile + axis * LEAF, LEAF
                            )
                            if scaled:
                                for other in range(axis if len(shear) else 0):
                                    across = queries[row, other] - load(
                                        tiles, tile + other * LEAF, LEAF
                                    )
                                    offset = fma(across, shear[axis, other], offset)
                                if compact:
                                    offset = _divide(offset, widths[axis])
                                else:
                                    offset *= 1.0 / widths[axis]
                            squares = _accumulate(squares, offset, cube)
                        if last < dimension:
                            store(work, partial, squares)
                            for line in range(0, _AXES_AT_ONCE, 8):
                                prefetch(tiles, tile + last * LEAF + i * _AXES_AT_ONCE + line)
                                prefetch(queries, np.int64(row) * dimension + last + line)
                            active ^= (smallest(squares) >= work[_LIMIT, i]) << i
                            continue

                        weight = load(weights, weights_at, LEAF)
                        if compact:
                            if rooted:
                                height = (unit - sqrt(squares)) * (1.0 / unit)
                            else:
                                height = polynomial(
                                    (first_limit - squares) * (1.0 / first_limit), profile
                                )
                            work[_SUM, i] += total(
                                where(less(squares, first_limit), height * weight, 0.0)
                            )
                            continue

                        nearest = smallest(squares)
                        if not nearest < work[_LIMIT, i]:
                            continue
                        exponents = fma(sqrt(squares) if rooted else squares, -rate, weight)
                        shift = work[_SHIFT, i]
                        if -rate * (math.sqrt(nearest) if rooted else nearest) - shift >= _HEADROOM:
                            highest = largest(exponents)
                            if highest > shift:
                                work[_SUM, i] *= math.exp((shift - highest) * LN2)
                                shift = work[_SHIFT, i] = highest
                        work[_SUM, i] += total(exp2(exponents - shift, precise))
                        reach = (shift + _log2_below(work[_SUM, i]) + log2_negligible) * (
                            -1.0 / rate
                        )
                        limit = (reach * reach if rooted else reach) * (1 + 1e-14)
                        work[_LIMIT, i] = limit if limit < work[_LIMIT, i] else work[_LIMIT, i]
            for i in range(size):
                out[rows[start + i]] = math.log(work[_SUM, i]) + work[_SHIFT, i] * LN2 + log_factor

    return sum_pairs
