"""The compiled loop that finds each query's nearest points.

Queries go through the tree in packets, one lane each. Each has a shortlist, and a `limit` that a
point must beat to get on it. Distances are squared, except for Manhattan's.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from parzen.compiled.jit import (
    Floats,
    Indices,
    Integers,
    Matrix,
    OutMatrix,
    OutVector,
    Singles,
    Vector,
    inline,
    loop,
)
from parzen.compiled.lanes import Lanes, less, load, lowest_bit, splat, store, widened
from parzen.compiled.memory import scratch
from parzen.engine.kdtree import LEAF
from parzen.engine.neighbours.shortlist import STRIDE, append, cut_back
from parzen.engine.pairs.distances import PACKET, accumulate, to_box

_STACK = PACKET + 64
_FOUND = PACKET * LEAF
_BOXES_PAY = 16  # with more axes, a box near the leaves costs as much as it saves
_SLOTS = np.arange(float(LEAF))


def shortlist_capacity(most: int) -> int:
    """Room for one query, if `most` points always hold the needed mass."""
    return -(-(2 * most + 8 + 2 * LEAF + STRIDE) // 8) * 8


@inline
def _home(nodes: Floats, split_axes: Integers, queries: Floats, row: int, need: float) -> int:
    """The least node around a query that holds well over the needed mass."""
    node, mass = 1, nodes.shape[1] - 2
    while node < len(split_axes):
        axis = split_axes[node]
        child = 2 * node + (queries[row, axis] >= nodes[2 * node + 1, axis])
        if nodes[child, mass] < 1.5 * need:
            break
        node = child
    return node


@inline
def _note(found: Floats, limits: Floats, i: int, distances: Lanes) -> int:
    """The bit of lane `i`, if the leaf has a point for its shortlist."""
    if not less(distances, limits[np.uint64(i)]):
        return 0
    store(found, i * LEAF, widened(distances))
    return 1 << i


@inline
def _singly(
    tiles: Floats, leaf: int, lines: Floats, active: int, limits: Floats, found: Floats, norm: int
) -> int:
    dimension, near = lines.shape[1], 0
    while active:
        i = lowest_bit(active)
        active &= active - 1
        distances = splat(0.0, LEAF)
        for axis in range(dimension):
            values = load(tiles, (leaf * dimension + axis) * LEAF, LEAF)
            distances = accumulate(distances, values - lines[np.uint64(i), np.uint64(axis)], norm)
        store(found, i * LEAF, distances)
        near |= (less(distances, limits[np.uint64(i)]) != 0) << i
    return near


@inline
def _in_fours(
    tiles: Any, leaf: int, lines: Any, active: int, limits: Floats, found: Floats, norm: int
) -> int:
    """In float32, where four queries fit in the registers and can share each load."""
    dimension, near = lines.shape[1], 0
    while active:
        second = active & active - 1 or active
        third = second & second - 1 or second
        fourth = third & third - 1 or third
        a, b, c, d = lowest_bit(active), lowest_bit(second), lowest_bit(third), lowest_bit(fourth)
        active = fourth & fourth - 1
        to_a = to_b = to_c = to_d = splat(np.float32(0.0), LEAF)
        for axis in range(dimension):
            values = load(tiles, (leaf * dimension + axis) * LEAF, LEAF)
            to_a = accumulate(to_a, values - lines[np.uint64(a), np.uint64(axis)], norm)
            to_b = accumulate(to_b, values - lines[np.uint64(b), np.uint64(axis)], norm)
            to_c = accumulate(to_c, values - lines[np.uint64(c), np.uint64(axis)], norm)
            to_d = accumulate(to_d, values - lines[np.uint64(d), np.uint64(axis)], norm)
        near |= _note(found, limits, a, to_a) | _note(found, limits, b, to_b)
        near |= _note(found, limits, c, to_c) | _note(found, limits, d, to_d)
    return near


@cache
def neighbour_loop(norm: int, weighted: bool, single: bool) -> Callable[..., None]:
    """The loop for one metric. If `single`, the tiles and the queries' lines are float32."""

    @loop
    def find(
        tiles: Singles if single else Matrix,  # type: ignore[valid-type]
        weights: Vector,
        nodes: Matrix,  # none, to visit every leaf
        split_axes: Indices,
        ones: Vector,
        count: int,
        need: float,  # a number of points, or a sum of weights
        queries: Matrix,
        rows: Indices,
        packet: OutMatrix,
        lines: Singles if single else OutMatrix,  # type: ignore[valid-type]
        values: OutVector,
        tags: OutVector,
        radii: OutVector,  # this and the next two are in the order of `rows`
        distances: OutMatrix,  # none, if only the radii are wanted
        slots: OutMatrix,
    ) -> None:
        limits, homes = scratch(PACKET, np.float64), scratch(PACKET, np.float64)
        ends, due = scratch(PACKET, np.int64), scratch(PACKET, np.int64)
        waiting_nodes, waiting_lanes = scratch(_STACK, np.int64), scratch(_STACK, np.int64)
        found = scratch(_FOUND, np.float64)
        dimension, first_leaf, lanes = len(ones), len(split_axes), len(lines)
        capacity, slack = len(values) // lanes, 0.0 if weighted else 2 + 0.125 * need
        for start in range(0, len(rows), lanes):
            size = len(rows) - start if len(rows) - start < lanes else lanes
            store(limits, 0, splat(math.inf, PACKET))
            waiting_nodes[0] = 1 if first_leaf else 0
            waiting_lanes[0] = -1 if size == 64 else (1 << size) - 1
            top = 1
            for i in range(size):
                row = rows[start + i]
                ends[i], due[i] = i * capacity, i * capacity + (1 if weighted else int(need))
                for axis in range(dimension):
                    lines[i, axis] = packet[axis, i] = queries[row, axis]
                # Its home comes first, so that it has a limit when it meets the other nodes.
                home = _home(nodes, split_axes, queries, row, need) if first_leaf else 1
                homes[i] = home if home > 1 else 0
                if home > 1:
                    at = top - 1
                    while at and waiting_nodes[at] != home:
                        at -= 1
                    if not at:
                        at, top = top, top + 1
                        waiting_nodes[at], waiting_lanes[at] = home, 0
                    waiting_lanes[at] |= 1 << i

            at_home = True
            while top:
                top -= 1
                node, active = waiting_nodes[top], waiting_lanes[top]
                at_home &= top > 0
                if first_leaf:
                    if not nodes[node, 3 * dimension]:
                        continue
                    if not at_home:
                        own = load(homes, 0, PACKET)
                        active &= less(own, node) | less(node, own)
                    if dimension <= _BOXES_PAY or 4 * node < first_leaf:
                        gaps = to_box(packet, nodes, node, ones, norm)
                        active &= less(gaps, load(limits, 0, PACKET))
                    if not active:
                        continue
                    if node < first_leaf:
                        axis = split_axes[node]
                        right = packet[axis, lowest_bit(active)] >= nodes[2 * node + 1, axis]
                        waiting_nodes[top] = 2 * node + 1 - right
                        waiting_nodes[top + 1] = 2 * node + right
                        waiting_lanes[top] = waiting_lanes[top + 1] = active
                        top += 2
                        continue
                elif node + 1 < len(tiles):
                    waiting_nodes[top] = node + 1
                    top += 1

                leaf = node - first_leaf
                if single:
                    near = _in_fours(tiles, leaf, lines, active, limits, found, norm)
                else:
                    near = _singly(tiles, leaf, lines, active, limits, found, norm)
                real = count - leaf * LEAF
                real = -1 if real >= LEAF else (1 << real) - 1
                while near:
                    i = lowest_bit(near)
                    near &= near - 1
                    new = load(found, i * LEAF, LEAF)
                    if weighted:
                        new_tags = load(weights, leaf * LEAF, LEAF)
                    else:
                        new_tags = load(_SLOTS, 0, LEAF) + leaf * LEAF
                    end = append(values, tags, ends[i], less(new, limits[i]) & real, new, new_tags)
                    if end >= due[i]:
                        first = i * capacity
                        end, limits[i] = cut_back(values, tags, first, end, need, slack, weighted)
                        due[i] = end + (end - first) // 2 + 4
                    ends[i] = end

            for i in range(size):
                first = i * capacity
                end, radii[start + i] = cut_back(values, tags, first, ends[i], need, 0.0, weighted)
                for j in range(distances.shape[1]):
                    distances[start + i, j] = values[first + j] if first + j < end else math.inf
                    slots[start + i, j] = tags[first + j] if first + j < end else 0.0

    return find
