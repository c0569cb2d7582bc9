"""The compiled loop that sums a kernel over pairs of points.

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
    polynomial,
    prefetch,
    smallest,
    splat,
    sqrt,
    store,
    total,
    where,
)
from parzen.compiled.memory import scratch
from parzen.engine.kdtree import LEAF, weights_position
from parzen.engine.pairs.distances import (
    CHEBYSHEV,
    EUCLIDEAN,
    MANHATTAN,
    PACKET,
    accumulate,
    across_box,
    child_toward,
    divide,
    squared_angle,
    to_box,
)
from parzen.kernels import Kernel

_STACK = PACKET + 64
_PARTIALS = PACKET * LEAF
_AXES_AT_ONCE = 32  # so that a slice of a leaf stays in the first-level cache
_HEADROOM = 16.0  # terms may reach 2¹⁶ times the unit in which a sum is kept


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
def _offset(queries: Floats, row: int, tiles: Floats, tile: int, axis: int) -> Lanes:
    return queries[np.uint64(row), np.uint64(axis)] - load(tiles, tile + axis * LEAF, LEAF)


@cache
def pair_loop(kernel: Kernel, scaled: bool, adaptive: bool, sloped: bool) -> Callable[..., None]:
    """The loop for one kernel.

    If `scaled`, offsets are sheared and divided by `widths`. If `adaptive`, each point multiplies
    its squared distances by its `narrowing`. If `sloped`, the loop also finds the mean of the
    unscaled offsets, each times −profile′(r) / (r · profile(r)).
    """
    compact, spherical = kernel.compact, kernel.metric == "haversine"
    norm = {"manhattan": MANHATTAN, "chebyshev": CHEBYSHEV}.get(kernel.metric, EUCLIDEAN)
    unsquared = norm == MANHATTAN
    rooted = kernel.name in ("exponential", "linear")
    profile = kernel.polynomial or (0.0,)
    steepness = (*(2.0 * k * a for k, a in enumerate(profile) if k), 0.0)
    # A node that lies wholly inside a constant or quadratic kernel is summed from its moments.
    by_moments = 0 < len(kernel.polynomial) <= (2 if norm == EUCLIDEAN else 1)
    by_moments &= not (spherical or adaptive or sloped)
    constant, slope = (*profile, 0.0)[:2]

    @loop
    def sum_pairs(
        tiles: Matrix,
        weights: Vector,  # their base-2 logarithms unless the kernel is compact
        nodes: Matrix,  # none, for the direct route
        split_axes: Indices,
        narrowing: Vector,  # for each slot of the tiles, and then the least for each node
        box_scales: Vector,
        widths: Vector,
        shear: Matrix,
        unit: float,  # the bandwidth, in the units of the offsets
        first_limit: float,
        log2_negligible: float,  # the share of a sum below which one term may be left out
        precise: bool,
        log_factor: float,
        queries: Matrix,
        left_out: Indices,  # none, or for each query the slot of a point that it ignores
        out: OutVector,
        slopes: OutMatrix,
        rows: Indices,
        packet: OutMatrix,
    ) -> None:
        limits, shifts = scratch(PACKET, np.float64), scratch(PACKET, np.float64)
        sums, partials = scratch(PACKET, np.float64), scratch(_PARTIALS, np.float64)
        waiting_nodes, waiting_lanes = scratch(_STACK, np.int64), scratch(_STACK, np.int64)
        dimension, first_leaf = len(widths), len(split_axes)
        rate = 1.0 / (LN2 * unit) if rooted else 0.5 / (LN2 * unit * unit)
        for start in range(0, len(rows), PACKET):
            size = len(rows) - start if len(rows) - start < PACKET else PACKET
            store(limits, 0, splat(first_limit, PACKET))
            store(shifts, 0, splat(0.0 if compact else -math.inf, PACKET))
            store(sums, 0, splat(0.0, PACKET))
            waiting_nodes[0] = 1 if first_leaf else 0
            waiting_lanes[0] = -1 if size == 64 else (1 << size) - 1
            waiting_nodes[1], waiting_lanes[1] = 0, 0  # no lanes: start the sums afresh
            top = 2
            for i in range(size if first_leaf else 0):
                for axis in range(dimension):
                    packet[axis, i] = queries[rows[start + i], axis]
                if not compact and dimension <= 4 * _AXES_AT_ONCE:
                    # Visit its own leaf first, only to find a limit to prune with.
                    home = _home(nodes, split_axes, queries, rows[start + i])
                    if waiting_nodes[top - 1] != home:
                        waiting_nodes[top], waiting_lanes[top] = home, 0
                        top += 1
                    waiting_lanes[top - 1] |= 1 << i

            while top:
                top -= 1
                node, active = waiting_nodes[top], waiting_lanes[top]
                if not active:
                    store(sums, 0, splat(0.0, PACKET))
                    for i in range(size if sloped else 0):
                        for axis in range(dimension):
                            slopes[rows[start + i], axis] = 0.0
                    continue
                if first_leaf:
                    mass = nodes[node, 3 * dimension]
                    if not mass:
                        continue
                    # With many axes, a box near the leaves costs as much as it saves.
                    if dimension <= _AXES_AT_ONCE or 4 * node < first_leaf:
                        gaps = to_box(packet, nodes, node, box_scales, norm)
                        if unsquared:
                            gaps *= gaps
                        if spherical:
                            gaps = squared_angle(gaps) * (1 - 1e-14)
                        if adaptive:
                            gaps *= narrowing[len(tiles) * LEAF + node]
                        active &= less(gaps, load(limits, 0, PACKET))
                    if by_moments and active and not len(shear) and not len(left_out):
                        corner, centroid = across_box(packet, nodes, node, box_scales, norm)
                        whole = active & less(
                            corner * corner if unsquared else corner, 0.99 * first_limit
                        )
                        squares = fma(centroid, mass, nodes[node, 3 * dimension + 1]) * (
                            1.0 / first_limit
                        )
                        gained = fma(mass - squares, slope, constant * mass)
                        store(sums, 0, load(sums, 0, PACKET) + where(whole, gained, 0.0))
                        active &= ~whole
                    if not active:
                        continue
                    if node < first_leaf:
                        child = child_toward(nodes, split_axes, node, packet, lowest_bit(active))
                        waiting_nodes[top], waiting_nodes[top + 1] = child ^ 1, child
                        waiting_lanes[top] = waiting_lanes[top + 1] = active
                        top += 2
                        continue
                elif node + 1 < len(tiles):
                    waiting_nodes[top] = node + 1
                    top += 1

                leaf = node - first_leaf
                tile = leaf * dimension * LEAF
                weights_at = weights_position(weights, len(tiles), leaf)
                for first in range(0, dimension, _AXES_AT_ONCE):
                    last = first + _AXES_AT_ONCE if first + _AXES_AT_ONCE < dimension else dimension
                    remaining = active
                    while remaining:
                        i = lowest_bit(remaining)
                        remaining &= remaining - 1
                        row = rows[np.uint64(start + i)]
                        so_far = load(partials, i * LEAF, LEAF) if first else splat(0.0, LEAF)
                        for axis in range(first, last):
                            offset = _offset(queries, row, tiles, tile, axis)
                            if scaled:
                                for other in range(axis if len(shear) else 0):
                                    across = _offset(queries, row, tiles, tile, other)
                                    offset = fma(across, shear[axis, other], offset)
                                if compact:
                                    offset = divide(offset, widths[axis])
                                else:
                                    offset *= 1.0 / widths[axis]
                            so_far = accumulate(so_far, offset, norm)
                        squares = so_far * so_far if unsquared else so_far
                        if spherical:
                            squares = squared_angle(squares)
                        if adaptive:
                            squares *= load(narrowing, leaf * LEAF, LEAF)
                        if last < dimension:
                            store(partials, i * LEAF, so_far)
                            for line in range(0, _AXES_AT_ONCE, 8):
                                prefetch(tiles, tile + last * LEAF + i * _AXES_AT_ONCE + line)
                                prefetch(queries, row * dimension + last + line)
                            active ^= (smallest(squares) >= limits[i]) << i
                            continue
                        if len(left_out) and left_out[row] // LEAF == leaf:
                            squares = where(1 << left_out[row] % LEAF, math.inf, squares)

                        weight = load(weights, weights_at, LEAF)
                        if compact:
                            inside = less(squares, first_limit)
                            depth = (first_limit - squares) * (1.0 / first_limit)
                            height = (
                                (unit - sqrt(squares)) * (1.0 / unit)
                                if rooted
                                else polynomial(depth, profile)
                            )
                            sums[i] += total(where(inside, height * weight, 0.0))
                            if sloped:
                                pull = where(
                                    inside,
                                    weight if rooted else weight * polynomial(depth, steepness),
                                    0.0,
                                )
                        else:
                            nearest = smallest(squares)
                            if not nearest < limits[i]:
                                continue
                            exponents = fma(sqrt(squares) if rooted else squares, -rate, weight)
                            bound = -rate * (math.sqrt(nearest) if rooted else nearest)
                            if bound - shifts[i] >= _HEADROOM and largest(exponents) > shifts[i]:
                                shrink = math.exp((shifts[i] - largest(exponents)) * LN2)
                                sums[i], shifts[i] = sums[i] * shrink, largest(exponents)
                                for axis in range(dimension if sloped else 0):
                                    slopes[row, axis] *= shrink
                            pull = exp2(exponents - shifts[i], precise)
                            sums[i] += total(pull)
                            reach = (shifts[i] + _log2_below(sums[i]) + log2_negligible) * (
                                -1.0 / rate
                            )
                            limit = (reach * reach if rooted else reach) * (1 + 1e-14)
                            limits[i] = limit if limit < limits[i] else limits[i]
                        if sloped:
                            if rooted:
                                pull = where(less(0.0, squares), pull * unit / sqrt(squares), 0.0)
                            if adaptive:
                                pull *= load(narrowing, leaf * LEAF, LEAF)
                            for axis in range(dimension):
                                slopes[row, axis] += total(
                                    pull * _offset(queries, row, tiles, tile, axis)
                                )

            for i in range(size):
                row = rows[start + i]
                out[row] = math.log(sums[i]) + shifts[i] * LN2 + log_factor
                for axis in range(dimension if sloped else 0):
                    slopes[row, axis] /= sums[i]

    return sum_pairs
