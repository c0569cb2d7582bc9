"""A tournament that finds the first group whose offer ties with the cheapest.

Eight entries share a cache line and a comparison. Entry i is the least of those from 8(i + 1) on.
"""

import math

import numpy as np

from parzen.compiled.jit import Floats, inline
from parzen.compiled.lanes import less, load, lowest_bit, prefetch, smallest, where
from parzen.compiled.memory import aligned_empty
from parzen.engine.merging.state import TIE, State

_WAYS = 8
_ALL = (1 << _WAYS) - 1


def no_offers(count: int) -> tuple[Floats, int]:
    """A tournament for `count` groups, and the position of the first one's offer."""
    first, room = 0, _WAYS
    while room < count:
        first, room = first + room, room * _WAYS
    offers = aligned_empty((first + count + -count % _WAYS,))
    offers.fill(np.inf)
    return offers, first


def rank(state: State) -> None:
    """Fill in the tournament above offers that were written directly."""
    offers, start, stop = state.offers, state.first_offer, len(state.offers)
    while start:
        least = offers[start:stop].reshape(-1, _WAYS).min(axis=1)
        start, stop = start // _WAYS - 1, start
        offers[start : start + len(least)] = least


@inline
def tied_with(cost: float) -> float:
    """The greatest cost that counts as equal."""
    return cost + TIE * abs(cost)


@inline
def offer(state: State, group: int, cost: float) -> None:
    offers, sums, position = state.offers, state.sums, state.first_offer + group
    offers[position] = cost
    while position >= _WAYS:
        block, position = position & -_WAYS, (position >> 3) - 1
        costs = load(offers, block, _WAYS)
        least = smallest(costs)
        if len(sums):
            dearer = less(tied_with(least), costs)
            sums[position] = smallest(where(dearer, math.inf, load(sums, block, _WAYS)))
        elif offers[position] == least:
            break
        offers[position] = least


@inline
def cheapest(state: State) -> int:
    """There must be an offer."""
    bound, block = tied_with(smallest(load(state.offers, 0, _WAYS))), 0
    while True:
        losers = less(bound, load(state.offers, block, _WAYS))
        if len(state.sums):
            sums = where(losers, math.inf, load(state.sums, block, _WAYS))
            losers = less(tied_with(smallest(sums)), sums)
        position = block + lowest_bit(losers ^ _ALL)
        if position >= state.first_offer:
            return int(position - state.first_offer)
        block = _WAYS * (position + 1)
        if block >= state.first_offer:  # these groups' rows will be wanted next
            for group in range(block - state.first_offer, block - state.first_offer + 9, 4):
                fetch(state, group)


@inline
def fetch(state: State, group: int) -> None:
    """Start to bring what is known of a group into the cache."""
    prefetch(state.groups, group * state.groups.shape[1])
    prefetch(state.links.view(np.float64), group * state.links.shape[1])
    prefetch(state.offers, state.first_offer + group)
