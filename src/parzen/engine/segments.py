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


def best_starts(values: Floats, masses: Floats, k: int) -> Integers:
    """Where each run starts. `values` rise strictly, and there are `k` or more."""
    if k in (1, len(values)):
        return np.arange(k)
    ends = _certain_cuts(values, masses, k)
    if len(ends) > 2:
        shares = _shares([(values[a:b], masses[a:b]) for a, b in pairwise(ends)], k)
    else:
        shares, count = [k // 2, k - k // 2], len(values)
        sides = [(values, masses, shares[0]), (values[::-1], masses[::-1], shares[1])]
        rising, falling = run(lambda side: _layers(*side)[0], sides, count * k * 1e-8)
        totals = rising + falling[::-1]
        ends = [0, int((totals <= totals.min() * (1 + 1e-13)).argmax()), count]

    def solve(part: int) -> Integers:
        a, b = ends[part : part + 2]
        return a + best_starts(values[a:b], masses[a:b], shares[part])

    return np.concatenate(run(solve, range(len(shares)), len(values) * (k - 2) * 1e-8))


def _scatter(values: Floats, masses: Floats) -> float:
    offsets = values - values[len(values) // 2]
    weighted = masses * offsets
    return float(np.einsum("i,i", weighted, offsets - weighted.sum() / masses.sum()))


def _certain_cuts(values: Floats, masses: Floats, k: int) -> list[int]:
    """The ends, and gaps so wide that running sums across them would lose the detail.

    To span one of them would cost more than a whole solution does.
    """
    gaps, count = np.diff(values), len(values)
    if gaps.max() * 4 * k < values[-1] - values[0]:  # no k − 1 gaps hold most of the range
        return [0, count]
    whole = _scatter(values, masses)
    cuts = np.sort(np.argpartition(gaps, 1 - k)[1 - k :]) + 1
    enough = sum(_scatter(values[a:b], masses[a:b]) for a, b in pairwise([0, *cuts, count]))
    spanning = np.square(gaps[cuts - 1]) / (1 / masses[cuts - 1] + 1 / masses[cuts])
    return [0, *cuts[(spanning > enough) & (whole > _MOST_CANCELLATION * enough)].tolist(), count]


def _shares(pieces: list[tuple[Floats, Floats]], k: int) -> list[int]:
    """How many runs each piece gets. Each further run gains less than the one before."""
    spare = k - len(pieces)
    gains = [-np.diff(_layers(*piece, min(spare + 1, len(piece[0])))[1]) for piece in pieces]
    owners = np.repeat(np.arange(len(pieces)), [*map(len, gains)])
    chosen = owners[np.argsort(-np.concatenate(gains), kind="stable")[:spare]]
    return [int(share) + 1 for share in np.bincount(chosen, minlength=len(pieces))]


def _layers(values: Floats, masses: Floats, k: int) -> tuple[Floats, Floats]:
    """The least cost of each prefix in `k` runs, and that of all the values in 1 to `k` runs."""
    count = len(values)
    weights, sums, squares, costs, spare = np.zeros((5, count + _LANES))
    values, masses = np.ascontiguousarray(values), np.ascontiguousarray(masses)
    _first_layer(values, masses, values[count // 2], weights, sums, squares, costs)
    starts, whole = np.zeros(count + 1, np.int64), [costs[count]]
    for runs in range(2, k + 1):
        _next_layer(weights, sums, squares, costs, spare, starts, runs)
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
) -> None:
    """`starts` holds the last run's start for each end, and bounds the next layer's from below."""
    count, stride = len(starts) - 1, 1
    for end in range(runs):
        costs[end] = math.inf
    while 2 * stride <= count - runs + 1:
        stride *= 2
    while stride:
        for end in range(runs - 1 + stride, count + 1, 2 * stride):
            high = min(starts[end + stride], end - 1) if end + stride <= count else end - 1
            low = starts[end - stride] if end - stride >= runs else 0
            low = min(max(low, starts[end], runs - 1), high)
            least, found = splat(math.inf, _LANES), splat(0.0, _LANES)
            for at in range(low, high + 1, _LANES):
                first = sums[end] - load(sums, at, _LANES)
                explained = first * first / (weights[end] - load(weights, at, _LANES))
                own = maximum(squares[end] - load(squares, at, _LANES) - explained, 0.0)
                places = load(_PLACES, 0, _LANES) + at
                totals = where(less(high, places), math.inf, own + load(before, at, _LANES))
                found = where(less(totals, least), places, found)
                least = minimum(totals, least)
            costs[end] = smallest(least)
            starts[end] = int(smallest(where(less(costs[end], least), math.inf, found)))
        stride //= 2
