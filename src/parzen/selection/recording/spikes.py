"""Find the values that occur more often than any smooth density would have them."""

import math

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.selection.recording.rounding import Lattice
from parzen.selection.recording.tally import Tally

_FALSE_ALARMS = 0.002  # for each column
_LEAST_RATIO = 1.6
_LONE_ROWS = 10
_STRANDED_ROWS, _STRANDED_STEPS = 5, 9.5
_SIDE, _WINDOW = np.arange(1, 6), 25
_MANY_VALUES = 4096


def adjacent_rows(tally: Tally, lattice: Lattice | None, at: Integers, side: int) -> Floats:
    """How many rows lie `side` steps from each of these values."""
    if lattice is None:
        return np.zeros(len(at))
    wanted = tally.values[at] + side * lattice.step
    found = tally.values.searchsorted(wanted - lattice.step / 4).clip(max=len(tally.values) - 1)
    return np.where(np.abs(tally.values[found] - wanted) < lattice.step / 4, tally.rows[found], 0.0)


def find_spikes(tally: Tally, lattice: Lattice | None) -> Integers:
    """The values that stand out by themselves."""
    rows, count = tally.rows, len(tally.rows)
    at = np.flatnonzero(rows >= (3 if count <= _MANY_VALUES else 5))  # fewer cannot stand out
    if count > _MANY_VALUES:  # most are plainly like their neighbours
        around = rows.take(at + np.array([[-2], [-1], [1], [2]]), mode="wrap")
        usual = np.minimum(around[0] + around[1], around[2] + around[3]) / 2
        plain = (rows[at] < usual + 3 * np.sqrt(usual)) & (usual > 1)
        touching = tally.values[at] - tally.values[at - 1] < (1.5 * lattice.step if lattice else 0)
        at = at[~(plain & (touching | (rows[at] < _LONE_ROWS))) | (at == 0)]
    if not len(at):
        return at
    own, levels, beside = rows[at], [], np.zeros(len(at))
    for side in (-1, 1):
        others = at[:, None] + side * _SIDE
        missing = (others < 0) | (others >= count)
        level = np.sort(rows[np.where(missing, 2 * at[:, None] - others, others) % count])[:, 2]
        # Where the counts are large, their trend says more: a narrow peak is no spike.
        first, second = (adjacent_rows(tally, lattice, at, side * k) for k in (1, 2))
        beside, second, level = (
            beside + first + second,
            np.maximum(second, 1),
            np.maximum(level, first),
        )
        level = np.where(level > 1, level + 0.7 * np.sqrt(level), 0.0)
        trend = (
            first * first / second * np.exp(1.5 * np.sqrt(4 / np.maximum(first, 1) + 1 / second))
        )
        trend = np.where((at == 0) | (at == count - 1), trend, np.maximum(trend, first))
        levels.append(np.where(missing[:, 0], 0.0, np.where(first >= 5, trend, level)))
    expected = np.maximum(*levels)
    # Among values that mostly occur once, the share that do not gives the rate of ties.
    tied = np.append(0, np.cumsum(rows > 1))
    low, high = np.maximum(at - _WINDOW, 0), np.minimum(at + _WINDOW + 1, count)
    rate = -2 * np.log1p(-(tied[high] - tied[low] - 0.5) / (high - low))
    expected = np.where(expected > 0, expected, rate)
    surprise = own * np.log(own / expected) - own + expected + 0.5 * np.log(2 * math.pi * own)
    surprise += np.log(-np.expm1(-expected))  # given that the value occurs at all
    stands_out = (own > _LEAST_RATIO * expected) & (surprise > math.log(count / _FALSE_ALARMS))
    common, lone = own >= _LONE_ROWS, own > 10 * beside + 6 * (beside > 0)
    # If most common values are alone, the others touch by accident.
    scattered = count <= _MANY_VALUES and (common & lone).sum() > max(common.sum() / 2, 5)
    if lattice and count <= _MANY_VALUES:  # a code such as -999, where the other values touch
        gaps = np.diff(tally.values, prepend=-np.inf, append=np.inf) / lattice.step
        stranded = (own >= _STRANDED_ROWS) & (np.minimum(gaps[at], gaps[at + 1]) > _STRANDED_STEPS)
        stands_out |= stranded & ((gaps < 1.5).sum() > (count - 1) / 2)
    return np.asarray(at[stands_out | (common & (lone | scattered))])
