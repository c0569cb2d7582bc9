"""A query's candidates: a stretch of distances, and beside each a slot or else a weight.

Candidates are appended in no order. Now and then the list is cut back to the nearest ones that
hold the needed mass. The cut is found by counting on lanes, which has no branch to mispredict.
"""

import math

import numpy as np

from parzen.compiled.jit import Floats, inline
from parzen.compiled.lanes import (
    Lanes,
    bit_count,
    lane,
    largest,
    less,
    load,
    lowest_bit,
    maximum,
    minimum,
    smallest,
    splat,
    store,
    store_chosen,
    total,
    where,
)
from parzen.compiled.memory import scratch

STRIDE = 16
FEW = 16  # up to this many distances are kept in order, in registers
_PLACES = FEW + 1


@inline
def append(
    values: Floats, tags: Floats, end: int, mask: int, new_values: Lanes, new_tags: Lanes
) -> int:
    store_chosen(values, end, mask, new_values)
    store_chosen(tags, end, mask, new_tags)
    return int(end + bit_count(mask))


@inline
def _split(
    values: Floats, tags: Floats, start: int, end: int, pivot: float, weighted: bool
) -> tuple[float, float, float]:
    """The mass up to `pivot`, the last value up to it, and the first past it."""
    mass, last, first = splat(0.0, STRIDE), splat(0.0, STRIDE), splat(math.inf, STRIDE)
    count = 0
    for at in range(start, end, STRIDE):
        part = load(values, at, STRIDE)
        past = less(pivot, part)
        last = where(past, last, maximum(part, last))
        first = where(past, minimum(part, first), first)
        if weighted:
            mass = where(past, mass, mass + load(tags, at, STRIDE))
        count += STRIDE - bit_count(past)
    return total(mass) if weighted else float(count), largest(last), smallest(first)


@inline
def _halfway_in_bits(low: float, high: float) -> float:
    bits = np.float64(low).view(np.int64) // 2 + np.float64(high).view(np.int64) // 2
    return float(np.int64(bits).view(np.float64))


@inline
def cut_back(
    values: Floats, tags: Floats, start: int, end: int, need: float, slack: float, weighted: bool
) -> tuple[int, float]:
    """Keep the nearest candidates, with a mass of `need` or up to `slack` more.

    Returns the new end and the greatest value kept, which is infinite if there is too little mass.
    """
    store(values, end, splat(math.inf, STRIDE))
    within, high, _ = _split(values, tags, start, end, 1.7976931348623157e308, weighted)
    if within < need:
        return end, math.inf
    # The cut lies from `low` to `high`. `below` is the mass before that, and `within` includes it.
    low = below = 0.0
    step = 0
    while low < high and within > need + slack:
        step += 1
        pivot = low + (high - low) * ((need + 0.5 * slack - below) / (within - below))
        pivot = pivot if step % 3 else _halfway_in_bits(low, high)  # safe on any distribution
        mass, last, first = _split(
            values, tags, start, end, pivot if low < pivot < high else low, weighted
        )
        if mass < need:
            low, below = first, mass
        else:
            high, within = last, mass
    kept = start
    if within > need + slack:  # several candidates may share the last place
        for at in range(np.uint64(start), np.uint64(end)):
            value, tag = values[at], tags[at]
            tied = (value == high) & (below < need)
            below += (tag if weighted else 1.0) * tied
            values[np.uint64(kept)], tags[np.uint64(kept)] = value, tag
            kept += (value < high) | tied
        return kept, high
    for at in range(start, end, STRIDE):
        part = load(values, at, STRIDE)
        mask = less(high, part) ^ (2**STRIDE - 1)
        kept = append(values, tags, kept, mask, part, load(tags, at, STRIDE))
    return kept, high


@inline
def arrange(
    values: Floats,
    tags: Floats,
    start: int,
    end: int,
    least: Lanes,
    distances: Floats,
    slots: Floats,
    row: int,
) -> None:
    """Write out the candidates in the order of `least`, which holds the least of their values."""
    places = scratch(_PLACES, np.float64)
    store(places, 0, splat(0.0, FEW))
    free = -1
    for at in range(np.uint64(start), np.uint64(end)):
        # Its place is the first free one with its value, or else a spare one past them all.
        equal = ~(less(least, values[at]) | less(values[at], least))
        place = lowest_bit(equal & free | 1 << FEW)
        places[np.uint64(place)], free = tags[at], free & ~(1 << place)
    for place in range(distances.shape[1]):
        distances[row, place], slots[row, place] = lane(least, place), places[place]
