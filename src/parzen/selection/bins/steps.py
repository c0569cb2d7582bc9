"""Bins for rounded values. Each must span as many possible values as the next, or bars comb."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.sample import Sample
from parzen.selection.bins.edges import decimal
from parzen.selection.recording.lattices import bulk_lattice, heaps_in_steps
from parzen.selection.recording.rounding import Lattice
from parzen.selection.recording.tally import Tally, tally_of

_MOST_STEPS = 1e300
_SPARSE = 1.5  # steps between values, beyond which chance hides any comb
_MONTH, _MONTH_SLACK = 2_629_746.0, 4 * 86_400.0  # seconds
_FEWEST_MONTHS = 5
_SLACK = Fraction(1, 10**6)  # steps


class Steps(NamedTuple):
    """The values that could have been recorded: how far apart they are, and how many."""

    first_edge: Fraction
    """Half a step before the first."""
    size: Fraction
    values: int


def steps_of(sample: Sample, ends: tuple[float, float]) -> Steps | None:
    """The steps between the `ends`, if the column was rounded."""
    tally, (column,) = tally_of(sample, 0), sample.columns
    lattice = (column.kind == "M" and _months(tally.values)) or bulk_lattice(tally)
    size, anchor = map(decimal, lattice[:2] if lattice else (0.0, 0.0))
    # If many rows were rounded more coarsely, each bin must hold as many heaps as the next.
    if unit := heaps_in_steps(tally, float(size), column.kind != "f").unit:
        nudge = size / 2 * (size and round(unit / size) % 2 == 0)  # keeps edges off values
        size, anchor = decimal(unit), decimal(tally.values[tally.rows.argmax()]) - nudge
    elif _is_sparse(tally, _SPARSE * float(size)):
        return None
    if not size or ends[1] - ends[0] > _MOST_STEPS * float(size):
        return None
    low, high = ((decimal(end) - anchor) / size for end in ends)
    least, most = (round((decimal(end) - anchor) / size) for (end,) in sample.box)
    first, last = min(math.ceil(low - _SLACK), least), max(math.floor(high + _SLACK), most)
    return Steps(anchor + (first - Fraction(1, 2)) * size, size, last - first + 1)


def _months(times: Floats) -> Lattice | None:
    """Mean months, or quarters or years, if the times keep to the calendar's uneven ones."""
    if len(times) < _FEWEST_MONTHS or times[1] - times[0] < _MONTH / 2:
        return None
    monthly = Lattice(_MONTH, float(times[0]))
    gaps = np.diff(monthly.codes(times)).astype(np.int64)
    if not gaps.all() or np.abs(times - monthly.nearest(times)).max() > _MONTH_SLACK:
        return None
    return monthly._replace(step=_MONTH * float(np.gcd.reduce(gaps)))


def _is_sparse(tally: Tally, reach: float) -> bool:
    """Whether most rows have no other value within `reach`."""
    near = np.r_[False, np.diff(tally.values) <= reach, False]
    return bool(tally.masses[near[:-1] | near[1:]].sum() < tally.masses.sum() / 2)
