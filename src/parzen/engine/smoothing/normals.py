"""Mixtures of normal densities on a line, fitted to counts in cells by expectation-maximisation."""

import math
from collections.abc import Iterator

import numpy as np

from parzen.compiled.elementary import LN2, exp2, log
from parzen.compiled.jit import Floats, Matrix, OutMatrix, Vector, loop
from parzen.compiled.lanes import fma, load, splat, store, total

_LANES = 8
_MOST_PARTS = 16
_TRIAL_STEPS, _FINAL_STEPS = 15, 150
_SETTLED, _SETTLED_PER_ROW = 0.004, 2e-7  # in log-likelihood
_PRIOR_SCATTER = 20.0  # in squared cell widths, so that a part cannot collapse onto a few values
_SHARE, _MEAN, _VARIANCE = range(3)


def growing_mixtures(places: Floats, widths: Floats, counts: Floats) -> Iterator[Floats]:
    """The density at each cell under mixtures of 1, 2, 3, … normals, each grown from the last."""
    size, occupied = counts.sum(), counts > 0
    cells = np.zeros((3, -(-int(occupied.sum()) // _LANES) * _LANES))
    cells[0] = places[occupied][-1]
    cells[:, : occupied.sum()] = places[occupied], widths[occupied], counts[occupied]
    cells[1] **= 2
    shares = np.empty((_MOST_PARTS + 1, cells.shape[1]))
    parts = _moments(places, widths, counts, 1.0)[None]
    while True:
        scores = (places - parts[:, _MEAN, None]) / np.sqrt(parts[:, _VARIANCE, None])
        scores = scores.clip(-30, 30)
        squares = scores * scores
        heights = parts[:, _SHARE] / np.sqrt(2 * math.pi * parts[:, _VARIANCE])
        terms = heights[:, None] * np.exp(-0.5 * squares)
        yield (density := terms.sum(axis=0))
        if len(parts) == _MOST_PARTS:
            return
        expected = size * density * widths
        bump = slice(*_greatest_excess(counts.cumsum(), expected.cumsum()))
        share = min(max((counts[bump] - expected[bump]).sum(), 2) / size, 0.5)
        added = _moments(places[bump], widths[bump], counts[bump] + 1e-9, share)
        trials = [np.vstack([parts * (1 - share, 1, 1), added])]
        terms *= counts / density
        sizes = terms.sum(axis=1) + 1e-9
        terms *= squares
        skews, kurtoses = (terms * scores).sum(1) / sizes, (terms * squares).sum(1) / sizes - 3
        for part in np.argsort(-sizes * (4 * skews**2 + kurtoses**2))[:2]:  # Jarque and Bera's
            trials.append(_split(parts, part, skews[part], kurtoses[part]))
        parts = max(trials, key=lambda trial: _improve(cells, trial, shares, _TRIAL_STEPS))
        _improve(cells, parts, shares, _FINAL_STEPS)


def _moments(places: Floats, widths: Floats, counts: Floats, share: float) -> Floats:
    mean = counts @ places / counts.sum()
    return np.array([share, mean, counts @ ((places - mean) ** 2 + widths**2 / 12) / counts.sum()])


def _split(parts: Floats, part: int, skew: float, kurtosis: float) -> Floats:
    """A part with long tails becomes a narrow and a wide one, and any other two side by side."""
    share, mean, variance = parts[part].tolist()
    shift, first, second = (
        (math.copysign(0.3, skew), 0.4, 1.6) if kurtosis > 0 else (0.8, 0.36, 0.36)
    )
    shift *= math.sqrt(variance)
    parts = np.vstack([parts, (share / 2, mean + shift, variance * second)])
    parts[part] = share / 2, mean - shift, variance * first
    return parts


@loop
def _greatest_excess(observed: Vector, expected: Vector) -> tuple[int, int]:
    """The run of cells whose count is most above what is expected. Both are running sums."""
    best, start, stop, length, last = 0.0, 0, 2, 3, len(observed) - 1
    while length < last // 2:
        for first in range(0, last - length + 1, 1 + length // 6):
            low = first - length if first > length else 0
            high = first + 2 * length if first + 2 * length < last else last
            around = (observed[high] - observed[low] + 1) / (expected[high] - expected[low] + 1)
            count = observed[first + length] - observed[first]
            mean = expected[first + length] - expected[first] + 0.3
            mean *= around if around < 1 else 1.0
            surprise = count * math.log(count / mean) - count + mean if count > mean else 0.0
            if surprise > best:
                best, start, stop = surprise, first + 1, first + 1 + length
        length = length * 8 // 5
    return start, stop


@loop
def _improve(cells: Matrix, parts: OutMatrix, shares: OutMatrix, steps: int) -> float:
    """The log-likelihood after some steps. `cells` holds places, squared widths and counts."""
    count, width = len(parts), cells.shape[1]
    sums_at, size, before, likelihood = count * width, 0.0, -math.inf, 0.0
    for at in range(0, width, _LANES):
        size += total(load(cells, 2 * width + at, _LANES))
    for _ in range(steps):
        for at in range(0, width, _LANES):
            store(shares, sums_at + at, splat(1e-200, _LANES))
        for part in range(count):
            height = parts[part, _SHARE] / math.sqrt(parts[part, _VARIANCE])
            rate = -0.5 / LN2 / parts[part, _VARIANCE]
            for at in range(0, width, _LANES):
                offset = load(cells, at, _LANES) - parts[part, _MEAN]
                term = height * exp2(rate * offset * offset, True)
                store(shares, part * width + at, term)
                store(shares, sums_at + at, load(shares, sums_at + at, _LANES) + term)
        logs = splat(0.0, _LANES)
        for at in range(0, width, _LANES):
            counts, sums = load(cells, 2 * width + at, _LANES), load(shares, sums_at + at, _LANES)
            logs = fma(counts, log(sums), logs)
            store(shares, sums_at + at, counts / sums)
        for part in range(count):
            mass = first = second = coarseness = splat(0.0, _LANES)
            for at in range(0, width, _LANES):
                own = load(shares, part * width + at, _LANES) * load(shares, sums_at + at, _LANES)
                offset = load(cells, at, _LANES) - parts[part, _MEAN]
                mass, first = mass + own, fma(own, offset, first)
                second = fma(own * offset, offset, second)
                coarseness = fma(own, load(cells, width + at, _LANES), coarseness)
            held = total(mass) + 1e-9
            move, least = total(first) / held, total(coarseness) / held + 1e-100
            variance = (total(second) + _PRIOR_SCATTER * least) / held - move * move
            parts[part, _SHARE] = (held + 0.5) / (size + 0.5 * count)
            parts[part, _MEAN] += move
            parts[part, _VARIANCE] = variance if variance > least / 4 else least / 4
        likelihood = total(logs)
        if not abs(likelihood - before) >= _SETTLED + _SETTLED_PER_ROW * size:
            break
        before = likelihood
    return likelihood
