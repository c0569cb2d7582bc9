"""Find the values that occur more often than any smooth density would have them."""

import math

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.densities.automatic.rounding import Lattice
from parzen.densities.automatic.tally import Tally

_FALSE_ALARMS = 0.002  # for each column
_LEAST_RATIO = 1.6
_LONE_ROWS = 10
_SIDE, _WINDOW = np.arange(1, 6), 25
_ROUND_TIMES = (86400.0, 3600.0, 1800.0, 900.0, 300.0, 60.0)
_PROBE = 4096


def adjacent_rows(tally: Tally, lattice: Lattice | None, at: Integers, side: int) -> Floats:
    """How many rows lie `side` steps from each of these values."""
    if lattice is None:
        return np.zeros(len(at))
    wanted = tally.values[at] + side * lattice.step
    found = tally.values.searchsorted(wanted - lattice.step / 4).clip(max=len(tally.values) - 1)
    return np.where(np.abs(tally.values[found] - wanted) < lattice.step / 4, tally.rows[found], 0.0)


def find_spikes(tally: Tally, lattice: Lattice | None, zero: float) -> Integers:
    """The values that stand out by themselves."""
    rows, count = tally.rows, len(tally.rows)
    at = np.flatnonzero(rows >= 3)
    if count > _PROBE:  # most are plainly like their neighbours
        usual = (
            np.minimum(rows[at - 1] + rows[at - 2], rows[(at + 1) % count] + rows[(at + 2) % count])
            / 2
        )
        adjacent = lattice and np.abs(tally.values[at] - tally.values[at - 1]) < 1.5 * lattice.step
        plain = (
            (rows[at] < usual + 3 * np.sqrt(usual))
            & (usual > 1)
            & (rows[at] < _LONE_ROWS if lattice is None else adjacent)
        )
        at = at[~plain | (at == 0)]
    if not len(at):
        return at
    own, levels, beside = rows[at], [], np.zeros(len(at))
    for side in (-1, 1):
        others = at[:, None] + side * _SIDE
        missing = (others < 0) | (others >= count)
        level = np.sort(rows[np.where(missing, 2 * at[:, None] - others, others) % count])[:, 2]
        level = np.where(level > 1, level + 0.7 * np.sqrt(level), 0.0)
        # Where the counts are large, their trend says more: a narrow peak is no spike.
        first, second = (adjacent_rows(tally, lattice, at, side * k) for k in (1, 2))
        beside, second = beside + first, np.maximum(second, 1)
        trend = (
            first * first / second * np.exp(1.5 * np.sqrt(4 / np.maximum(first, 1) + 1 / second))
        )
        trend = np.where((at == 0) | (at == count - 1), trend, np.maximum(trend, first))
        levels.append(np.where(missing[:, 0], 0.0, np.where(first >= 5, trend, level)))
    expected = np.maximum(*levels)
    if lattice and tally.values[0] == zero:  # only half of zero's cell is possible
        expected[at == 0] /= 2
    # Among values that mostly occur once, the share that do not gives the rate of ties.
    tied = np.append(0, np.cumsum(rows > 1))
    low, high = np.maximum(at - _WINDOW, 0), np.minimum(at + _WINDOW + 1, count)
    rate = -2 * np.log1p(-(tied[high] - tied[low] - 0.5) / (high - low))
    expected = np.where(expected > 0, expected, rate)
    surprise = own * np.log(own / expected) - own + expected + 0.5 * np.log(2 * math.pi * own)
    surprise += np.log(-np.expm1(-expected))  # given that the value occurs at all
    stands_out = (own > _LEAST_RATIO * expected) & (surprise > math.log(count / _FALSE_ALARMS))
    return np.asarray(
        at[stands_out | ((own >= _LONE_ROWS) & (own > 12 * beside + 4 * (beside > 0)))]
    )


def find_heaps(tally: Tally, lattice: Lattice | None, zero: float, times: bool) -> Integers:
    """The tied values on round amounts, if such amounts as a class are too common."""
    tied = np.flatnonzero(tally.rows > 1)
    if len(tied) < 4:
        return tied[:0]
    probe, cumulative = tally, np.cumsum(tally.rows)
    # Evenly spaced rows, which cannot miss a large heap.
    stride = cumulative[-1] / _PROBE
    if len(tally.values) > _PROBE:
        picks = cumulative.searchsorted(
            np.random.default_rng(0).random(4 * _PROBE) * cumulative[-1]
        )
        probe = Tally(tally.values[picks], *[np.full(len(picks), min(stride / 4, 1.0))] * 2)
    low, high = tally.values[cumulative.searchsorted(cumulative[-1] * np.array([0.1, 0.9]))]
    if low == high:
        return tied[:0]
    step = lattice.step if lattice else (high - low) * 1e-4
    decades = 10.0 ** np.arange(math.floor(math.log10(step)), math.log10(high - low))
    units = _ROUND_TIMES if times else np.outer(decades, (1, 2, 2.5, 5)).ravel()[::-1].tolist()
    rows, heaped = probe.rows.copy(), np.zeros(len(tied), bool)
    for unit in units:
        cells = unit / step
        if not 1.9 < cells <= (high - low) / step / 3 or (
            lattice and abs(cells - round(cells)) > 1e-6
        ):
            continue
        distances = _steps_from_round(probe.values - zero, unit, step)
        on = distances < 1e-4
        beside = (
            rows[np.abs(distances - 1) < 1e-4].sum() / (1 if cells < 2.5 else 2) if lattice else 0
        )
        # Two spikes do not make a class.
        observed = np.sort(
            np.bincount(np.unique(probe.values[on], return_inverse=True)[1], rows[on])
        )[:-2].sum()
        if observed > 1.3 * beside + 5 * math.sqrt(beside) + 5:
            heaped |= _steps_from_round(tally.values[tied] - zero, unit, step) < 1e-4
            rows[on] = 0
    return tied[heaped]


def _steps_from_round(values: Floats, unit: float, step: float) -> Floats:
    return np.asarray(np.abs(values - unit * np.rint(values / unit)) / step)
