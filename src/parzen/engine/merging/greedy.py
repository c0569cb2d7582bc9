"""The one greedy loop. A method gives it groups, a cost, and the pairs that it permits."""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from parzen.compiled.jit import Floats, Indices, Integers, OutVector, inline, loop
from parzen.compiled.threads import run
from parzen.engine.merging.costs import CELLS, LIKELIHOOD, PEARSON, absorb, cost_of
from parzen.engine.merging.nearest import AXES, move, nearest, planted
from parzen.engine.merging.offers import cheapest, fetch, no_offers, offer, rank, tied_with
from parzen.engine.merging.siblings import enter, leave, with_hierarchy
from parzen.engine.merging.state import CHANGED, OFFERED, PARTNER, PLACE, AnyState, State
from parzen.engine.merging.tree import Tree

ADJACENT, ANY, NEAREST, SIBLINGS = range(4)
"""`NEAREST` is a quicker `ANY` for the cost `SQUARES`."""

_GONE = 1 << 62
_WORK_PER_CALL = 1 << 26  # values compared, so that Ctrl-C is heard


class Hierarchy(NamedTuple):
    leaf_parents: Integers
    parents: Integers
    """Of the inner nodes. The first is the root."""


class Run:
    """Merges of `groups`, a row for each, made on demand. Ties go to the first pair."""

    def __init__(
        self,
        groups: Floats,
        cost: int,
        pairs: int,
        prior: float = 0.0,
        hierarchy: Hierarchy | None = None,
    ) -> None:
        count, self._axes = len(groups), groups.shape[1] - 1
        multiple = AXES if pairs == NEAREST else CELLS if cost in (PEARSON, LIKELIHOOD) else 1
        rows = np.zeros((count, 1 + self._axes + -self._axes % multiple))
        rows[:, : 1 + self._axes] = groups
        links = np.zeros((count, 4 if pairs in (ANY, NEAREST) else 2), np.int64)
        state = State(cost, prior, rows, links, *no_offers(count))
        if hierarchy:
            state = with_hierarchy(state, *hierarchy)
        elif pairs == NEAREST:
            state = planted(state, np.arange(count), self._axes)
        else:
            links[:, PLACE] = np.arange(count) + (1 if pairs == ANY else -1)
        self._state, self._pairs, self._done = state, pairs, 0
        kept, absorbed = np.empty((2, count - 1), np.int64)
        self._tree = Tree(kept, absorbed, np.empty(count - 1))
        each = rows.size if pairs in (ANY, NEAREST) else 64
        self._batch = max(256, _WORK_PER_CALL // each)
        share = count if hierarchy else min(self._batch, 256 if each > 64 else count)
        begin, self._merge = _loops(pairs)
        run(
            lambda first: begin(state, first, min(first + share, count)),
            range(0, count, share),
            count * each * 2e-10,
        )
        rank(state)

    def advance(self, steps: int) -> float:
        """Make `steps` merges, and tell the cost of the next, which is infinite at the end."""
        first, self._done = self._done, self._done + steps
        return self._merge(self._state, *self._tree, first, self._done)

    def upcoming(self) -> tuple[int, int]:
        """The pair whose cost `advance` told."""
        return int(self._tree.kept[self._done]), int(self._tree.absorbed[self._done])

    def finish(self) -> Tree:
        """Merge down to one group."""
        in_tree = len(self._state.groups)
        while left := len(self._tree.costs) - self._done:
            if self._pairs == NEAREST and 64 < left < 0.8 * in_tree:
                alive = np.flatnonzero(self._state.links[:, CHANGED] != _GONE)
                self._state, in_tree = planted(self._state, alive, self._axes), len(alive)
            self.advance(min(left, self._batch, max(64, in_tree // 8)))
        return self._tree


@cache
def _loops(pairs: int) -> tuple[Callable[..., None], Callable[..., float]]:
    @loop
    def begin(state: AnyState, first: int, last: int) -> None:
        for index in range(first, last):
            group, cost, partner = index, math.inf, index + 1
            if pairs == SIBLINGS:
                enter(state, group)
                continue
            if pairs == NEAREST:
                group = state.members[index]
                cost, partner = nearest(state, group)
            elif pairs == ANY:
                cost, partner = _best_later(state, group)
            elif partner < len(state.groups):
                cost = cost_of(state, group, partner)
            state.offers[state.first_offer + group], state.links[group, PARTNER] = cost, partner

    @loop
    def merge(
        state: AnyState, kept: Indices, absorbed: Indices, costs: OutVector, step: int, last: int
    ) -> float:
        links = state.links
        while step < len(costs):
            group = cheapest(state)
            partner = links[group, PARTNER]
            # An offer whose partner has changed is a lower bound, and is renewed when it leads.
            if (pairs == ANY or pairs == NEAREST) and (  # noqa: SIM109
                links[partner, CHANGED] > links[group, OFFERED]
            ):
                if pairs == ANY:
                    cost, partner = _best_later(state, group)
                else:
                    cost, partner = nearest(state, group)
                links[group, PARTNER], links[group, OFFERED] = partner, step
                offer(state, group, cost)
                continue
            if pairs == ADJACENT:
                fetch(state, partner)
                fetch(state, links[group, PLACE])
                fetch(state, links[partner, PARTNER])
            a, b = min(group, partner), max(group, partner)
            kept[step], absorbed[step], costs[step] = a, b, state.offers[state.first_offer + group]
            if step == last:
                return float(costs[step])
            step += 1
            if pairs == SIBLINGS:
                leave(state, a)
            absorb(state, a, b)
            offer(state, b, math.inf)
            if pairs == ADJACENT:
                _close_chain(state, a, b)
            elif pairs == SIBLINGS:
                enter(state, a)
            else:
                links[a, CHANGED], links[b, CHANGED], links[a, PARTNER] = step, _GONE, b
                if pairs == ANY:
                    _tell_earlier(state, a, b, step)
                else:
                    move(state, a, b)
        return math.inf

    return begin, merge


@inline
def _close_chain(state: State, a: int, b: int) -> None:
    before, after = state.links[a, PLACE], state.links[b, PARTNER]
    state.links[a, PARTNER], cost = after, math.inf
    if after < len(state.groups):
        state.links[after, PLACE], cost = a, cost_of(state, a, after)
    if before >= 0:
        offer(state, before, cost_of(state, before, a))
    offer(state, a, cost)


@inline
def _best_later(state: State, group: int) -> tuple[float, int]:
    best, partner, other = math.inf, group, state.links[group, PLACE]
    while other < len(state.groups):
        cost = cost_of(state, group, other)
        if tied_with(cost) < best:
            best, partner = cost, other
        other = state.links[other, PLACE]
    return best, partner


@inline
def _tell_earlier(state: State, a: int, b: int, step: int) -> None:
    """The merged group may be a cheaper partner than either part was."""
    links, group = state.links, 0
    while group < b:
        if group < a:
            cost, old = cost_of(state, group, a), state.offers[state.first_offer + group]
            partner = links[group, PARTNER]
            if tied_with(cost) < old or (cost <= tied_with(old) and a < partner):
                links[group, PARTNER], links[group, OFFERED] = a, step
                offer(state, group, cost)
        if links[group, PLACE] == b:
            links[group, PLACE] = links[b, PLACE]
        group = links[group, PLACE]
    offer(state, a, -1e300)  # to be renewed at once
