"""The exact k-means of one variable: sorted values cut into k runs of least sum of squares.

Dynamic programming from both ends finds the middle cut, and each half is then solved alone, so
memory is O(n). The best start of a run never falls as its end rises, so a layer takes O(n log n).
"""

import math
from itertools import pairwise

import numpy as np

from parzen.compiled.jit import Floats, Indices, Integers, OutVector, Vector, loop
from parzen.compiled.lanes import less, load, maximum, minimum, smallest, splat, where
from parzen.compiled.threads import run

_LANES = 8
_PLACES = np.arange(float(_LANES))
_MOST_CANCELLATION = 1e4
_BLOCK = 4096
_LUMPS = 1024


def best_starts(values: Floats, masses: Floats, k: int, ceiling: float = math.inf) -> Integers:
    """Where each run starts. `values` rise, and there are `k` or more.

    A `ceiling` on the sum of squares lets the search pass over longer prefixes.
    """
    if k in (1, len(values)):
        return np.arange(k)
    ends = _certain_cuts(values, masses, k)
    if len(ends) > 2:
        shares = _shares([(values[a:b], masses[a:b]) for a, b in pairwise(ends)], k)
        ceilings = [math.inf] * len(shares)
    else:
        shares, count = [k // 2, k - k // 2], len(values)
        if ceiling == math.inf and count > 16 * _LUMPS > 16 * k:
            ceiling = _rough_cost(values, masses, k)
        sides = [
            (values, masses, shares[0], ceiling),
            (values[::-1], masses[::-1], shares[1], ceiling),
        ]
        rising, falling = run(lambda side: _layers(*side)[0], sides, count * k * 1e-8)
        totals = rising + falling[::-1]
        ends = [0, int((totals <= totals.min() * (1 + 1e-13)).argmax()), count]
        ceilings = [ceiling - falling[count - ends[1]], ceiling - rising[ends[1]]]

    def solve(part: int) -> Integers:
        a, b = ends[part : part + 2]
        return a + best_starts(values[a:b], masses[a:b], shares[part], ceilings[part])

    return np.concatenate(run(solve, range(len(shares)), len(values) * (k - 2) * 1e-8))


def _scatter(values: Floats, masses: Floats) -> float:
    offsets = values - values[len(values) // 2]
    weighted = masses * offsets
    return float(np.einsum("i,i", weighted, offsets - weighted.sum() / masses.sum()))


def _cost(values: Floats, masses: Floats, cuts: Integers) -> float:
    return sum(_scatter(values[a:b], masses[a:b]) for a, b in pairwise([0, *cuts, len(values)]))


def _rough_cost(values: Floats, masses: Floats, k: int) -> float:
    """A little over the cost of the best cuts among a few, which are even in rank or in value."""
    by_value = values.searchsorted(np.linspace(values[0], values[-1], _LUMPS))
    firsts = np.union1d(by_value, np.arange(_LUMPS) * len(values) // _LUMPS)
    lumps = np.add.reduceat(masses, firsts)
    middles = values[(firsts + np.r_[firsts[1:], len(values)]) // 2]
    cuts = firsts[best_starts(middles, lumps, k)[1:]]
    return _cost(values, masses, cuts) + 1e-9 * _scatter(values, masses)  # room for rounding


def _certain_cuts(values: Floats, masses: Floats, k: int) -> list[int]:
    """The ends, and gaps so wide that running sums across them would lose the detail.

    To span one of them would cost more than a whole solution does.
    """
    gaps, count = np.diff(values), len(values)
    if gaps.max() * 4 * k < values[-1] - values[0]:  # no k − 1 gaps hold most of the range
        return [0, count]
    whole = _scatter(values, masses)
    cuts = np.sort(np.argpartition(gaps, 1 - k)[1 - k :]) + 1
    enough = _cost(values, masses, cuts)
    spanning = np.square(gaps[cuts - 1]) / (1 / masses[cuts - 1] + 1 / masses[cuts])
    return [0, *cuts[(spanning > enough) & (whole > _MOST_CANCELLATION * enough)].tolist(), count]


def _shares(pieces: list[tuple[Floats, Floats]], k: int) -> list[int]:
    """How many runs each piece gets. Each further run gains less than the one before."""
    spare = k - len(pieces)
    gains = [
        -np.diff(_layers(*piece, min(spare + 1, len(piece[0])), math.inf)[1]) for piece in pieces
    ]
    owners = np.repeat(np.arange(len(pieces)), [*map(len, gains)])
    chosen = owners[np.argsort(-np.concatenate(gains), kind="stable")[:spare]]
    return [int(share) + 1 for share in np.bincount(chosen, minlength=len(pieces))]


def _layers(values: Floats, masses: Floats, k: int, ceiling: float) -> tuple[Floats, Floats]:
    """The least cost of each prefix in `k` runs, and that of all the values in 1 to `k` runs."""
    count = len(values)
    weights, sums, squares, costs, spare = np.zeros((5, count + _LANES))
    values, masses = np.ascontiguousarray(values), np.ascontiguousarray(masses)
    _first_layer(values, masses, values[count // 2], weights, sums, squares, costs)
    starts, whole = np.zeros(count + 1, np.int64), [costs[count]]
    for runs in range(2, k + 1):
        _next_layer(weights, sums, squares, costs, spare, starts, runs, ceiling)
        costs, spare = spare, costs
        whole.append(costs[count])
    return costs[: count + 1], np.array(whole)


@loop
def _first_layer(
    values: Vector,
    masses: Vector,
    centre: float,
    weights: OutVector,
    sums: OutVector,
    squares: OutVector,
    costs: OutVector,
) -> None:
    weight = first = second = 0.0
    costs[0] = math.inf
    for i in range(len(values)):
        offset = values[i] - centre
        weight += masses[i]
        first += masses[i] * offset
        second += masses[i] * offset * offset
        weights[i + 1], sums[i + 1], squares[i + 1] = weight, first, second
        costs[i + 1] = max(second - first * (first / weight), 0.0)


@loop
def _next_layer(
    weights: Vector,
    sums: Vector,
    squares: Vector,
    before: Vector,
    costs: OutVector,
    starts: Indices,
    runs: int,
    ceiling: float,
) -> None:
    """`starts` holds the last run's start for each end, and bounds the next layer's from below.

    Ends are visited at halving strides: the long ones overall, then the rest block by block.
    """
    stop, top = len(starts), 1  # prefixes from `stop` on cost more than the ceiling
    while 2 * top <= stop - runs:
        top *= 2
    base, last, latest = runs - 1, stop, stop
    stride, finest = top, _BLOCK
    while base < stop:
        while stride >= finest:
            for end in range(base + stride, min(last, stop), 2 * stride):
                high = min(starts[end + stride] if end + stride < stop else latest, end - 1)
                low = starts[end - stride] if end - stride >= runs else 0
                low = min(max(low, starts[end], runs - 1), high)
                least, found = splat(math.inf, _LANES), splat(float(high), _LANES)
                for at in range(low, high + 1, _LANES):
                    first = sums[end] - load(sums, at, _LANES)
                    explained = first * first / (weights[end] - load(weights, at, _LANES))
                    own = maximum(squares[end] - load(squares, at, _LANES) - explained, 0.0)
                    places = load(_PLACES, 0, _LANES) + at
                    totals = where(less(high, places), math.inf, own + load(before, at, _LANES))
                    found = where(less(totals, least), places, found)
                    least = minimum(totals, least)
                cost = smallest(least)
                start = int(smallest(where(less(cost, least), math.inf, found)))
                if cost > ceiling:
                    stop, latest = end, start
                    break
                costs[end], starts[end] = cost, start
            stride //= 2
        base += _BLOCK if finest == 1 else 0
        last, stride, finest = base + _BLOCK, min(top, _BLOCK // 2), 1
    for end in range(runs):
        costs[end] = math.inf
    for end in range(stop, len(starts)):
        costs[end] = math.inf
