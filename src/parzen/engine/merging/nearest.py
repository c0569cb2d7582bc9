"""Every pair, for the sum of squares: a k-d tree over the means finds a group's cheapest partner.

A merged group is never nearer to a third than both its parts were, so old offers stay lower
bounds. It keeps its slot and stretches the boxes above it, until the tree is planted again.
"""

import math
from typing import Any

import numpy as np

from parzen.compiled.jit import Integers, inline
from parzen.compiled.lanes import (
    fma,
    less,
    load,
    lowest_bit,
    maximum,
    smallest,
    splat,
    total,
    where,
    widened,
)
from parzen.compiled.memory import aligned_empty, scratch
from parzen.engine.kdtree import LEAF, least_by_node, tile
from parzen.engine.merging.offers import tied_with
from parzen.engine.merging.state import PLACE, State

AXES = 4  # means are padded with zeros to a multiple of this
_MANY_AXES = 10


def planted(state: State, alive: Integers, dimension: int) -> State:
    """A tile has the axes, then 1/mass. A box has two corners, then the greatest 1/mass."""
    rows, padded = state.groups[alive], state.groups.shape[1] - 1
    tree = tile(
        np.ascontiguousarray(rows[:, 1 : dimension + 1]), rows[:, 0], np.ones(dimension), True
    )
    leaves, spare = len(tree.coordinates), -len(alive) % LEAF
    masses = np.r_[rows[tree.order, 0], np.full(spare, np.inf)]
    tiles = aligned_empty((leaves, (dimension + 1) * LEAF))
    tiles[:, :-LEAF], tiles[:, -LEAF:] = tree.coordinates, 1 / masses.reshape(-1, LEAF)
    tiles[-1, LEAF - spare : LEAF] = np.inf
    boxes = np.zeros((len(tree.nodes), 2 * padded + 1))
    boxes[:, :dimension] = tree.nodes[:, :dimension]
    boxes[:, padded : padded + dimension] = tree.nodes[:, dimension : 2 * dimension]
    boxes[:, -1] = 1 / least_by_node(masses, len(boxes) // 2)
    members = alive[tree.order]
    state.links[members, PLACE] = np.arange(len(alive))
    sketched = leaves if dimension >= _MANY_AXES else 0
    sketches = aligned_empty((sketched, dimension * LEAF // 2)).view(np.float32)
    with np.errstate(over="ignore"):
        sketches[:] = tiles[:sketched, :-LEAF]
    return state._replace(members=members, tiles=tiles, boxes=boxes, sketches=sketches)


@inline
def nearest(state: State, group: int) -> tuple[float, int]:
    """The least cost of merging `group`, and the first partner at that cost."""
    tiles, first_leaf, own = state.tiles, len(state.boxes) // 2, state.links[group, PLACE]
    width, lightness = tiles.shape[1], 1.0 / state.groups[group, 0]
    waiting, floors = scratch(128, np.int64), scratch(128, np.float64)
    home, depth, held = first_leaf + own // LEAF, 0, 0
    while home >> depth > 1:
        depth += 1
    for level in range(depth - 1, -1, -1):
        waiting[held] = home >> level ^ 1
        floors[held] = _floor(state, group, waiting[held], lightness)
        held += 1
    waiting[held], floors[held] = home, 0.0
    best, partner, blur = 1e300, -1, _blur(state, group) if len(state.sketches) else 0.0
    while held >= 0:
        node, reach = waiting[held], tied_with(best)
        held -= 1
        if floors[held + 1] > reach:
            continue
        if node < first_leaf:
            left = _floor(state, group, 2 * node, lightness)
            right = _floor(state, group, 2 * node + 1, lightness)
            waiting[held + 1], floors[held + 1] = 2 * node + (left < right), max(left, right)
            waiting[held + 2], floors[held + 2] = waiting[held + 1] ^ 1, min(left, right)
            held += 2
            continue
        leaf, squares = node - first_leaf, splat(0.0, LEAF)
        divisors = load(tiles, (leaf + 1) * width - LEAF, LEAF) + lightness
        if len(state.sketches) and _surely_beyond(state, group, leaf, divisors * reach + blur):
            continue
        for axis in range(width // LEAF - 1):
            offsets = load(tiles, leaf * width + axis * LEAF, LEAF) - state.groups[group, axis + 1]
            squares = fma(offsets, offsets, squares)
        beyond = less(divisors * reach, squares) | (1 << own % LEAF if node == home else 0)
        if beyond == -1:
            continue
        costs = where(beyond, math.inf, squares / divisors)
        least = smallest(costs)
        if tied_with(least) < best:
            partner = -1
        best = min(best, least)
        tied = ~less(tied_with(best), costs)
        while tied:
            other = state.members[leaf * LEAF + lowest_bit(tied)]
            partner = other if partner < 0 else min(partner, other)
            tied &= tied - 1
    return best, partner


@inline
def move(state: State, a: int, b: int) -> None:
    """Bring the tree up to date after `a` has absorbed `b`."""
    tiles, boxes, padded = state.tiles, state.boxes, state.groups.shape[1] - 1
    tiles[state.links[b, PLACE] // LEAF, state.links[b, PLACE] % LEAF] = math.inf
    if len(state.sketches):
        state.sketches[state.links[b, PLACE] // LEAF, state.links[b, PLACE] % LEAF] = math.inf
    leaf, lane = divmod(state.links[a, PLACE], LEAF)
    dimension = tiles.shape[1] // LEAF - 1
    tiles[leaf, dimension * LEAF + lane] = 1.0 / state.groups[a, 0]
    for axis in range(dimension):
        value = tiles[leaf, axis * LEAF + lane] = state.groups[a, axis + 1]
        if len(state.sketches):
            state.sketches[leaf, axis * LEAF + lane] = value
        node = len(boxes) // 2 + leaf
        while node and not boxes[node, axis] <= value <= boxes[node, padded + axis]:
            boxes[node, axis] = min(boxes[node, axis], value)
            boxes[node, padded + axis] = max(boxes[node, padded + axis], value)
            node //= 2


@inline
def _surely_beyond(state: State, group: int, leaf: int, limits: Any) -> bool:
    """Whether every squared distance in a leaf passes its limit, from half as many bytes."""
    width, squares = state.sketches.shape[1], splat(np.float32(0.0), LEAF)
    if less(1e37, limits):  # an overflow would prove nothing
        return False
    limits = limits * (1.002 + 2e-7 * (width // LEAF))
    for axis in range(width // LEAF):
        offsets = load(state.sketches, leaf * width + axis * LEAF, LEAF)
        offsets = offsets - np.float32(state.groups[group, axis + 1])
        squares = fma(offsets, offsets, squares)
        if axis & 15 == 15 and less(limits, widened(squares)) == -1:
            return True
    return bool(less(limits, widened(squares)) == -1)


@inline
def _blur(state: State, group: int) -> float:
    """What single precision may add to a squared distance, beyond a thousandth of it.

    Rounding moves a near mean by δ = 2⁻²³ of its length, and (d + δ)² ≤ 1.001·d² + 1001·δ².
    """
    square = 0.0
    for column in range(1, state.groups.shape[1]):
        square += state.groups[group, column] ** 2
    return 2e-11 * square + 1e-36


@inline
def _floor(state: State, group: int, node: int, lightness: float) -> float:
    """No group under `node` costs less to merge with."""
    boxes, padded, squares = state.boxes, state.groups.shape[1] - 1, splat(0.0, AXES)
    for axis in range(0, padded, AXES):
        at = node * boxes.shape[1] + axis
        mean = load(state.groups, group * (padded + 1) + 1 + axis, AXES)
        below, above = load(boxes, at, AXES) - mean, mean - load(boxes, at + padded, AXES)
        gaps = maximum(maximum(below, above), 0.0)
        squares = fma(gaps, gaps, squares)
    return float(total(squares) / (lightness + boxes[node, 2 * padded]))
