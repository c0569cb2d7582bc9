"""Bins for rounded values. Each must span as many possible values as the next, or bars comb."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from parzen.selection.bins.edges import decimal
from parzen.selection.ties import Distinct

_MOST_STEPS = 1e10  # in the bulk; far beyond that, any float is a whole number of them


class Steps(NamedTuple):
    """The values that could have been recorded: how far apart they are, and how many."""

    first_edge: Fraction
    """Half a step before the first."""
    size: Fraction
    values: int


def steps_of(
    distinct: Distinct, box: tuple[float, float], ends: tuple[float, float]
) -> Steps | None:
    """The steps between the `ends`, if the values, which span `box`, were rounded."""
    values, masses, _ = distinct.column
    if len(values) < 2:
        return None
    totals = masses.cumsum()
    quartiles = values[totals.searchsorted(totals[-1] * np.array([0.25, 0.5, 0.75]))].tolist()
    gaps, middle = np.diff(values), quartiles[1]
    reach = max((quartiles[2] - quartiles[0]) / _MOST_STEPS, (ends[1] - ends[0]) * 1e-300)
    # Ties vouch for a step that most values keep to. Without them, all must keep to it.
    for step, slack, share in [(distinct.step, 0.1, 0.8), (float(gaps.min()), 1e-3, 1 - 1e-9)]:
        if step <= reach:
            continue
        step = float(gaps[np.abs(gaps - step) <= 2 * slack * step].mean())
        places = (values - middle) / step
        if masses[np.abs(places - places.round()) < slack].sum() < share * masses.sum():
            continue
        step, middle = float(f"{step:.11g}"), round(middle, 7 - math.floor(math.log10(step)))
        low, high = ((end - middle) / step for end in ends)
        least, most = (round((end - middle) / step) for end in box)
        first, last = min(math.ceil(low - 1e-6), least), max(math.floor(high + 1e-6), most)
        first_edge = decimal(middle) + (first - Fraction(1, 2)) * decimal(step)
        return Steps(first_edge, decimal(step), last - first + 1)
    return None
