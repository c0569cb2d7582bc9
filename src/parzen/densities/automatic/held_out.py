"""The log-density of each row of one column, without that row's own help."""

import math

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.sample import Sample
from parzen.densities.automatic.bulk import Bulk
from parzen.densities.automatic.ends import find_end
from parzen.densities.automatic.findings import Remainder, find
from parzen.densities.automatic.line import Line
from parzen.densities.automatic.line_fitting import fit_remainder
from parzen.densities.automatic.wishes import Wishes

_ISOLATED = 0.15  # a row that raises its own log-density by more gets a fit of its own
_MOST_REFITS = 16


def shares_of_others(sample: Sample, shares: Floats) -> Floats:
    """What is left of the share that holds each row, once one of its observations is gone."""
    remaining = sample.masses_without_one()
    if not remaining.all():
        raise ValueError("leave_one_out needs at least 2 observations with some weight; there is 1")
    left = shares * sample.mass - (sample.mass - remaining)
    return np.asarray(np.where(left > 1e-12 * shares * sample.mass, left, 0) / remaining)


def held_out(line: Line, sample: Sample, wishes: Wishes, atom_shares: Floats) -> Floats:
    """`atom_shares` is the share of the atom that each row is on, or 0."""
    findings, x = line.findings, line.folded(sample.points[:, 0])
    remainder = find(sample, 0, wishes)[1]
    assert remainder
    assert line.influence
    bulk, (edges, leverages) = remainder.bulk, line.influence
    on_atoms = shares_of_others(sample, atom_shares)
    own = (1 - sample.masses_without_one() / sample.mass) * sample.size
    own = np.where(atom_shares > 0, 0.0, own)
    lifts = own * leverages[edges[1:-1].searchsorted(x, "right")]
    logs = (
        line.logpdf(x) - np.minimum(lifts / np.maximum(1 - lifts / 2, 0.25), 20) + own / bulk.size
    )

    # A step of Newton's method is not enough for a row that stands alone, or at an end.
    alone_at_an_end = ((x == x.min()) | (x == x.max())) & (lifts > _ISOLATED / 10)
    lonely = np.flatnonzero((lifts > _ISOLATED) | alone_at_an_end)
    lonely = lonely[np.lexsort((x[lonely], -lifts[lonely]))]
    for value in [*dict.fromkeys(x[lonely].tolist())][:_MOST_REFITS]:
        rows, masses = lonely[x[lonely] == value], bulk.masses.copy()
        masses[np.abs(bulk.values - value).argmin()] -= own[rows].max()
        if (kept := masses > 1e-9).sum() >= 2:
            others = Bulk(bulk.values[kept], masses[kept], bulk.step)
            ends = None
            if remainder.ends:
                low, high = (
                    find_end(others, sign, end.bound, None, math.nan, math.nan)
                    for sign, end in zip((-1, 1), remainder.ends, strict=True)
                )
                ends = low, high
            logs[rows] = fit_remainder(findings, Remainder(others, ends), wishes.scale).logpdf(
                x[rows]
            )
    return line.scores(logs, on_atoms)
