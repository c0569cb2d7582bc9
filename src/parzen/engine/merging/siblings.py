"""The pairs that a hierarchy permits: bins made of whole children of one node.

Every cost grows with both volumes, so a node offers only the two least in its heap of bins.
"""

import math

import numpy as np

from parzen.compiled.jit import Integers, inline
from parzen.engine.merging.costs import cost_of
from parzen.engine.merging.offers import offer, tied_with
from parzen.engine.merging.state import PARTNER, PLACE, State

# The columns of `nodes`. `_LEFT` counts the bins and the children that are not yet one bin.
_PARENT, _START, _HELD, _LEFT, _OFFERING = range(5)


def with_hierarchy(state: State, leaf_parents: Integers, parents: Integers) -> State:
    """Node 0 is the root, and every node has a child."""
    children = np.bincount(np.r_[leaf_parents, parents[1:]])
    nodes = np.zeros((len(parents), 5), np.int64)
    nodes[:, _PARENT], nodes[:, _START] = parents, children.cumsum() - children
    nodes[:, _LEFT], nodes[:, _OFFERING] = children, -1
    state.links[:, PLACE] = leaf_parents
    members = np.empty(children.sum(), np.int64)
    return state._replace(nodes=nodes, members=members, sums=state.offers.copy())


@inline
def enter(state: State, group: int) -> None:
    """Let a bin compete under the lowest node that it does not fill."""
    nodes, heap, node = state.nodes, state.members, state.links[group, PLACE]
    while node and nodes[node, _LEFT] == 1:
        node = nodes[node, _PARENT]
    start, at = nodes[node, _START], nodes[node, _HELD]
    state.links[group, PLACE], nodes[node, _HELD] = node, at + 1
    while at and _before(state, group, heap[start + (at - 1) // 2]):
        heap[start + at], at = heap[start + (at - 1) // 2], (at - 1) // 2
    heap[start + at] = group
    if nodes[node, _OFFERING] >= 0:
        offer(state, nodes[node, _OFFERING], math.inf)
    if nodes[node, _HELD] > 1:
        least, second = heap[start], heap[start + 1]
        if nodes[node, _HELD] > 2 and _before(state, heap[start + 2], second):
            second = heap[start + 2]
        a, b = min(least, second), max(least, second)
        nodes[node, _OFFERING], state.links[a, PARTNER] = a, b
        state.sums[state.first_offer + a] = state.groups[a, 0] + state.groups[b, 0]
        offer(state, a, cost_of(state, a, b))


@inline
def leave(state: State, group: int) -> None:
    """Take the pair that `group` offers out of its node's heap."""
    nodes, heap, node = state.nodes, state.members, state.links[group, PLACE]
    offer(state, group, math.inf)
    nodes[node, _LEFT] -= 1
    nodes[node, _OFFERING], start = -1, nodes[node, _START]
    # The root goes last, so that both are still where they were offered from.
    second = 1 if heap[start + 1] in (group, state.links[group, PARTNER]) else 2
    for at in (second, 0):
        nodes[node, _HELD] -= 1
        held = nodes[node, _HELD]
        last = heap[start + held]
        while 2 * at + 1 < held:
            child = 2 * at + 1
            if child + 1 < held and _before(state, heap[start + child + 1], heap[start + child]):
                child += 1
            if not _before(state, heap[start + child], last):
                break
            heap[start + at], at = heap[start + child], child
        heap[start + at] = last


@inline
def _before(state: State, a: int, b: int) -> bool:
    first, second = state.groups[a, 0], state.groups[b, 0]
    return bool(first <= tied_with(second) if a < b else tied_with(first) < second)
