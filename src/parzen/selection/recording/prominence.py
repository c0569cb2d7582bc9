"""Of a column's atoms, those that are beyond doubt, in the order in which they surprise."""

import math
from typing import NamedTuple

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.selection.recording.tally import Tally

_FALSE_ALARMS = 1e-4  # for each column
_LEAST_RATIO, _TOWERING = 1.6, 2.5
_SIDE, _WINDOW, _LEAST_ROWS = 8, 25, 7
_STEEPEST = 0.93  # of a pole's power
_CROWDED = 1e-9
_REACHES = np.array([0.5, 8.5, 64.5])  # steps
_TOUCHING = 12  # steps
_FEW, _NOTICEABLE = 3, 0.001
_MOST_RANKED = 2000


class Spikes(NamedTuple):
    places: Integers
    """In the tally, from the most surprising."""
    towering: int
    """How many of the first also stand far above every other spike near them."""


def rank_spikes(tally: Tally, step: float, atoms: Integers, quartiles: Floats) -> Spikes:
    """A spike is judged against its rivals nearby, so one in a thin tail can come first."""
    values, _, rows = tally
    if len(values) <= _SIDE or not len(atoms):
        return Spikes(atoms[:0], 0)
    # Beside a pole, values can be too close for arithmetic to keep apart.
    spacings = np.diff(values[np.clip(atoms[:, None] + np.array([-1, 0, 1]), 0, len(values) - 1)])
    atoms = atoms[
        spacings.max(axis=1) > _CROWDED * np.ptp(values[[len(values) // 4, -len(values) // 4]])
    ]
    levels, bar = _smooth_levels(tally, step, atoms), math.log(len(values) / _FALSE_ALARMS)
    # A value is here because it occurred once, so only its repeats are evidence.
    sure = (rows[atoms] > _LEAST_RATIO * levels) & (_surprise(rows[atoms] - 1, levels - 1) > bar)
    sure &= rows[atoms] >= _LEAST_ROWS
    places, rivals = atoms[sure], levels[sure]
    own, (first, median, third) = rows[places], quartiles
    reach = np.maximum((third - first) / 2, np.abs(values[places] - median) / 4)
    starts, stops = values[places].searchsorted(values[places] + np.outer([-1, 1], reach))
    ranked = np.argsort(-own, kind="stable")[:_MOST_RANKED]
    nearest = own.copy()
    for at in ranked.tolist():
        nearest[at] = max(
            own[starts[at] : at].max(initial=0), own[at + 1 : stops[at]].max(initial=0)
        )
    surprise = _surprise(own - 1, np.maximum(rivals, nearest) - 1)
    towers = (own > _TOWERING * nearest) & (surprise > bar)
    if len(places) > _FEW:  # among so many, a small one is no news
        towers &= own >= _NOTICEABLE * rows.sum()
    order = np.lexsort([-own, -surprise * towers])
    return Spikes(places[order], int(towers.sum()))


def _surprise(observed: Floats, expected: Floats) -> Floats:
    """About −log of the Poisson chance of so many."""
    observed = np.maximum(observed, expected)
    deviance = observed * np.log(observed / expected) - observed + expected
    return np.asarray(deviance + 0.5 * np.log1p(2 * math.pi * observed))


def _smooth_levels(tally: Tally, step: float, at: Integers) -> Floats:
    """The most rows that a smooth density would give each value, even one with a pole there.

    Neighbours are the next distinct values, so rounding to significant digits makes no spike.
    """
    (values, _, rows), nearest, rises = tally, [], []
    before = np.append(0, rows.cumsum())
    # Poles are usual at an end and rare inside, so an end gets more benefit of the doubt.
    at_an_end = (at == 0) | (at == len(rows) - 1)
    doubt = np.where(at_an_end, 2.5, 0.5)
    for way in (-1, 1):
        others = at[:, None] + way * np.arange(1, _SIDE + 1)
        present = (others >= 0) & (others < len(rows))
        side = np.where(present, rows[others % len(rows)], 0.0)
        near, far = side[:, :2].sum(axis=1), side[:, 2:].sum(axis=1)
        # Each ratio of near to far counts bounds the power a of a pole, x^−a.
        fall = _at_most(side[:, 0], side[:, 1], doubt)
        power = np.minimum(
            np.log(fall) / math.log(5 / 3), np.log(3 * _at_most(near, far, doubt)) / 1.1
        )
        if step:  # small counts show their trend only over many steps
            reached = before[values.searchsorted(values[at, None] + way * step * _REACHES)]
            near, far = np.abs(np.diff(reached)).T
            power = np.minimum(power, np.log(7 * _at_most(near, far, doubt)) / 2.2)
        # Counts of 1 far away are those of values that happen to occur, and show no trend.
        touching = np.abs(values[others[:, 0] % len(rows)] - values[at]) < _TOUCHING * step
        trending = (side[:, 0] > 1) | (touching & at_an_end)
        power = np.where(trending, power, 0.0)
        rise = np.maximum(fall / 2 * (power > _STEEPEST), 1) / (
            2 ** (1 - power.clip(0, _STEEPEST)) - 1
        )
        level = np.maximum(side[:, 0], np.median(side[:, :5], axis=1)).clip(1)
        nearest.append(level + 1.5 * np.sqrt(level - 1 + at_an_end * trending))
        rises.append(np.where(present[:, 0], rise, np.inf))
    tied = np.append(0, np.cumsum(rows > 1))
    low, high = np.maximum(at - _WINDOW, 0), np.minimum(at + _WINDOW + 1, len(rows))
    ties = 2 * (tied[high] - tied[low]) / (high - low)
    return np.asarray(np.maximum(np.maximum(*nearest) * np.minimum(*rises), 1 + ties))


def _at_most(first: Floats, second: Floats, errors: Floats) -> Floats:
    """A ratio of counts, raised by so many standard errors."""
    first, second = first + 0.5, second + 0.5
    return np.asarray(first / second * np.exp(errors * np.sqrt(1 / first + 1 / second)))
