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
from parzen.compiled.lanes import (
    Lanes,
    bit_count,
    lane,
    less,
    load,
    lowest_bit,
    splat,
    store,
    where,
    widened,
)
from parzen.compiled.memory import scratch
from parzen.compiled.sorting import insert, keep_least
from parzen.engine.kdtree import LEAF
from parzen.engine.neighbours.shortlist import FEW, STRIDE, append, arrange, cut_back
from parzen.engine.pairs.distances import PACKET, accumulate, child_toward, to_box

_STACK = PACKET + 64
_FOUND, _LEAST = PACKET * LEAF, PACKET * FEW
_BOXES_PAY = 16  # with more axes, a box near the leaves costs as much as it saves
SLACK = 0.125  # the spare share of mass that a shortlist may keep until its last cut
_ONE_BY_ONE = 4  # so few new points are inserted sooner than the whole leaf is sorted
_SLOTS = np.arange(float(LEAF))


def shortlist_capacity(most: int) -> int:
    """Room for one query, if `most` points always hold the needed mass and its `SLACK`."""
    return -(-(2 * most + 8 + 2 * LEAF + STRIDE) // 8) * 8


@inline
def _find_homes(
    nodes: Floats, split_axes: Integers, packet: Floats, size: int, need: float, homes: Floats
) -> None:
    """The least node around each query that holds well over the needed mass.

    The queries descend in step, so that one's wait for memory does not hold up the next.
    """
    places, mass = scratch(PACKET, np.uint64), np.uint64(nodes.shape[1] - 2)
    for i in range(size):
        places[i] = 1
    level = 1
    while level < len(split_axes):
        for i in range(np.uint64(size)):
            node = places[i]
            axis, left = np.uint64(split_axes[node]), node + node
            child = left + np.uint64(packet[axis, i] >= nodes[left + np.uint64(1), axis])
            places[i] = child if nodes[child, mass] >= 1.5 * need else node
        level *= 2
    for i in range(size):
        homes[i] = places[i] if places[i] > 1 else 0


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
        found, least = scratch(_FOUND, np.float64), scratch(_LEAST, np.float64)
        dimension, first_leaf, lanes = len(ones), len(split_axes), len(lines)
        capacity = len(values) // lanes
        few = not weighted and need <= FEW  # then `least` holds the nearest distances, in order
        slack = 0.0 if few else SLACK * need
        first_due = 1 if weighted else capacity - LEAF - STRIDE if few else int(need)
        for start in range(0, len(rows), lanes):
            size = len(rows) - start if len(rows) - start < lanes else lanes
            store(limits, 0, splat(math.inf, PACKET))
            waiting_nodes[0] = 1 if first_leaf else 0
            waiting_lanes[0] = -1 if size == 64 else (1 << size) - 1
            top = 1
            for i in range(size):
                row = rows[start + i]
                ends[i], due[i] = i * capacity, i * capacity + first_due
                store(least, i * FEW, splat(math.inf, FEW))
                for axis in range(dimension):
                    lines[i, axis] = packet[axis, i] = queries[row, axis]
            # A query's home comes first, so that it has a limit when it meets the other nodes.
            _find_homes(nodes, split_axes, packet, size, need, homes)
            for i in range(size):
                home = int(homes[i])
                if home:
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
                        child = child_toward(nodes, split_axes, node, packet, lowest_bit(active))
                        waiting_nodes[top], waiting_nodes[top + 1] = child ^ 1, child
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
                    chosen = less(new, limits[i]) & real
                    end, best = ends[i], load(least, i * FEW, FEW)
                    if few and bit_count(chosen) <= _ONE_BY_ONE:
                        while chosen:
                            slot = lowest_bit(chosen)
                            chosen &= chosen - 1
                            distance = found[np.uint64(i * LEAF + slot)]
                            best = insert(best, distance)
                            values[np.uint64(end)] = distance
                            tags[np.uint64(end)] = leaf * LEAF + slot
                            end += 1
                    elif few:
                        best = keep_least(best, where(chosen, new, math.inf))
                        chosen &= ~less(lane(best, int(need) - 1), new) if distances.size else 0
                    if few:
                        store(least, i * FEW, best)
                        limits[i] = least[np.uint64(i * FEW + int(need) - 1)]
                    if chosen and weighted:
                        end = append(
                            values, tags, end, chosen, new, load(weights, leaf * LEAF, LEAF)
                        )
                    elif chosen:
                        end = append(
                            values, tags, end, chosen, new, load(_SLOTS, 0, LEAF) + leaf * LEAF
                        )
                    if few and not distances.size:
                        continue
                    if end >= due[i]:
                        first = i * capacity
                        end, limits[i] = cut_back(values, tags, first, end, need, slack, weighted)
                        due[i] = end + (end - first) // 2 + 4
                    ends[i] = end

            for i in range(size):
                first = i * capacity
                if few:
                    radii[start + i], best = limits[i], load(least, i * FEW, FEW)
                    if distances.size:
                        arrange(values, tags, first, ends[i], best, distances, slots, start + i)
                    continue
                end, radii[start + i] = cut_back(values, tags, first, ends[i], need, 0.0, weighted)
                for j in range(distances.shape[1]):
                    distances[start + i, j] = values[first + j] if first + j < end else math.inf
                    slots[start + i, j] = tags[first + j] if first + j < end else 0.0

    return find
