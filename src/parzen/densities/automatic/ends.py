"""Decide how a column ends: in a tail, at an edge, or at a bound that nothing can pass."""

import math
from typing import NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.densities.automatic.bulk import Bulk

_GAPS_TO_BOUND = 10.0  # a new value passes it with a chance of about 1e-4 / n
_GAPS_TO_SNAP = 5.0
_MISSED_ROWS = 7.0  # so many expected in the next cell, and none seen, mark an edge
_SHARP, _SURE = 2.0, 6.0  # in log-likelihood


class End(NamedTuple):
    """Places are measured outwards, so the low end's are negated."""

    bound: float
    reach: float
    """Where the fitted cells stop."""
    fade: float
    """The length over which the density dies away beyond them, or 0 if it already has."""


def find_end(
    bulk: Bulk, sign: int, given: float | None, cap: float | None, zero: float, outermost: float
) -> End:
    """One end. `cap` is a spike on the `outermost` value. `zero` is NaN if values lie on both
    sides of it. All are measured outwards."""
    last = bulk.high if sign > 0 else -bulk.low
    sharp, sure, gap = _edge(bulk, sign)
    bound = given if given is not None else cap
    if bound is None:
        margin = _GAPS_TO_BOUND * gap
        margin = bulk.step * math.ceil(margin / bulk.step - 0.01) if bulk.step else margin
        bound = max(last + margin, outermost) if sure else math.inf
        if outermost <= zero:
            bound = min(bound, zero)
        elif sharp and zero < outermost:
            ceiling = zero + 10.0 ** math.ceil(math.log10(outermost - zero) - 1e-12)
            near = ceiling <= last + _GAPS_TO_SNAP * gap
            bound = ceiling if near and bulk.step <= (ceiling - zero) / 100 else bound
    # A spike on the bound has its whole rounding step to itself.
    wall = max(bound - bulk.step / 2, last) if bound == cap and last <= bound else bound
    if not sharp:
        reach = min(last + (bulk.high - bulk.low), wall)
    else:
        reach = wall if wall <= last + _GAPS_TO_SNAP * gap else last
    return End(
        bound, reach, bulk.step / 1000 if reach == wall else (gap or bulk.step / 1000) * sharp
    )


def _edge(bulk: Bulk, sign: int) -> tuple[bool, bool, float]:
    """Whether the density seems to stop abruptly; whether it surely does; the gap between rows."""
    outer, inner = bulk.masses[::-sign][:2]
    if bulk.step and outer >= _MISSED_ROWS:
        sure = bool(outer * min(outer / inner, 1) ** 2 >= _MISSED_ROWS)
        return sure, sure, 0.0
    usual = int(min(bulk.size / 4, 3 * math.sqrt(bulk.size)))
    if usual < 5:
        return False, False, 0.0
    ranks = np.append(0, np.arange(1.5, min(4 * usual, max(bulk.size / 3, usual)) + 1))
    gaps = np.abs(np.diff(bulk.at(bulk.size - ranks if sign > 0 else ranks)))
    if not (gap := float(gaps[: max(5, usual // 3)].mean())):
        return False, False, 0.0
    scores = [_evenness(gaps[: max(int(usual * share), 5)]) for share in (1, 0.25, 0.5, 2, 4)]
    unbroken = gaps[:usual].max() < 10 * gaps[:usual].mean()
    sure = bool(
        max(scores) > _SURE and min(scores) > -min(max(scores) - _SURE, 15) / 5 and unbroken
    )
    return sure or (scores[0] > _SHARP and min(scores[:3]) > -0.5), sure, gap


def _evenness(gaps: Floats) -> float:
    """The log-likelihood of even gaps, less that of gaps that widen outwards as in a short tail."""
    rates = (np.arange(len(gaps)) + 0.8) ** 0.6
    return float(len(gaps) * math.log(gaps @ rates / gaps.sum()) - np.log(rates).sum())
