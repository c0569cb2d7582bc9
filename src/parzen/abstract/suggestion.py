"""Suggest a number of groups from the trace, where `costs[k - 1]` is the cost of reaching k."""

import math

import numpy as np

from parzen.compiled.jit import Floats

MOST_SUGGESTED = 10
_FALSE_ALARMS = 0.05
_NEGLIGIBLE = 1e-3  # of the dearest merge


def before_jump(costs: Floats, chance: float | None = None) -> int:
    """The k at which the next merge costs the most times more than any so far.

    If it is known what `chance` alone might cost, that is the least that counts. The answer may
    then be one group, or all that there were.
    """
    dearest = np.maximum.accumulate(costs[::-1])[::-1][:MOST_SUGGESTED]
    if not len(costs) or dearest[0] <= (chance or 0.0):
        return 1
    if chance is not None:
        dearest = np.r_[dearest, 0.0][:MOST_SUGGESTED]
    if len(dearest) == 1:
        return 2
    so_far = np.maximum(dearest[1:], max(chance or 0.0, _NEGLIGIBLE * dearest[0]))
    jumps = costs[: len(so_far)] / so_far
    return int((jumps >= jumps.max() * (1 - 1e-9)).argmax()) + 2


def chance_cost(levels: int, freedom: int, ordered: bool) -> float:
    """A χ² that merges of alike levels seldom pass, if each has `freedom` degrees of freedom.

    Ordered levels have few places to part. Unordered ones can be sorted by their noise, so the
    bound is that of the best contrast: about the greatest root of a Wishart matrix.
    """
    from scipy.special import chdtri

    contrasts, freedom = max(levels - 1, 1), max(freedom, 1)
    if ordered:
        return float(chdtri(freedom, _FALSE_ALARMS / contrasts))
    fewer, more = sorted((contrasts, freedom))
    return (math.sqrt(chdtri(more, _FALSE_ALARMS)) + math.sqrt(fewer) - 1) ** 2
