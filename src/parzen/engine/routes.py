"""The cost model: which route answers a set of queries soonest.

Costs are rough seconds on one core. They depend on the job alone, not on the machine or on
earlier calls, so the same call always gives the same bits.
"""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.extent import Box
from parzen.engine.lattice.plan import Plan, plan_lattice
from parzen.engine.mixture import Accuracy, Mixture
from parzen.engine.pairs.route import pair_seconds

Route = Literal["direct", "tree", "lattice", "sorted"]

_GOLDEN = 0.6180339887498949
_WORTH_SAMPLING = 2e-3


def some_rows(points: Floats, count: int) -> Floats:
    """About `count` rows, in a fixed pattern that does not beat with a grid or a period."""
    if len(points) <= count:
        return points
    return points[(np.arange(count) * _GOLDEN % 1 * len(points)).astype(np.intp)]


def middle_of(points: Floats) -> Floats:
    """A point in the thick of the data, whatever the outliers."""
    return np.asarray(np.median(some_rows(points, 101), axis=0))


def lattice_if_quicker(
    mixture: Mixture, queries: Floats, box: Box, accuracy: Accuracy
) -> Plan | None:
    """A lattice for all the queries or for a dense part of them, unless pairs are quicker."""
    count = len(queries)
    best = plan_lattice(mixture, box, count, accuracy)
    if best and best.seconds < 1e-4:
        return best if len(mixture.points) * count > 1e5 else None
    least = pair_seconds(mixture, count, 0.0)
    if best and best.seconds < least and best.lean:
        return best
    most = pair_seconds(mixture, count, 1.0)
    if most < _WORTH_SAMPLING:
        return best if best and best.seconds < most else None

    with np.errstate(over="ignore", invalid="ignore"):
        probes = some_rows(queries, 256)
        offsets = (probes.T[:, :, None] - some_rows(mixture.points, 128).T[:, None]) / np.array(
            mixture.widths
        )[:, None, None]
        near = ((offsets**2).sum(axis=0) < 40).mean(axis=1)
        parts = list(dense_parts(probes, np.array(mixture.widths)))
    seconds = pair_seconds(mixture, count, near.mean())
    best, seconds = (best, best.seconds) if best and best.seconds < seconds else (None, seconds)
    for low, high, unseen in parts:
        region = Box(np.maximum(low, box.low).tolist(), np.minimum(high, box.high).tolist())
        plan = plan_lattice(mixture, region, count, accuracy)
        if plan and plan.seconds < seconds:
            left = ((probes < low) | (probes > high)).any(axis=1)
            rest = int(count * (left.mean() + unseen))
            cost = plan.seconds + pair_seconds(
                mixture, rest, near[left].mean() if left.any() else 0.0
            )
            best, seconds = (plan, cost) if cost < seconds else (best, seconds)
    return best


def dense_parts(probes: Floats, widths: Floats) -> Iterator[tuple[Floats, Floats, float]]:
    """Boxes in the thick of the probes, each with a guess of the unseen share outside."""
    middle = np.sort(probes, axis=0)[len(probes) // 2]
    centre = probes[np.abs((probes - middle) / widths).max(axis=1).argmin()]
    ranked = probes[np.abs((probes - centre) / widths).max(axis=1).argsort()]
    lows, highs = np.minimum.accumulate(ranked), np.maximum.accumulate(ranked)
    choices = [(1.0, 8.0), (1.0, 2.0), (0.98, 2.0), (0.98, 0.5)]
    for share, growth in choices + [(share, 0.2) for share in (1, 0.9, 0.7, 0.4, 0.2, 0.07, 0.02)]:
        last = int(share * (len(probes) - 1))
        margin = growth * (highs[last] - lows[last]) + widths
        yield lows[last] - margin, highs[last] + margin, 1 / (len(probes) * (1 + 2 * growth))
