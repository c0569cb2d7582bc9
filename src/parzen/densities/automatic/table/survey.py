"""Settle each column's coding from what is found in that column alone."""

import math

import numpy as np
from numpy.typing import NDArray

from parzen.compiled.jit import Floats
from parzen.data.sample import Sample
from parzen.densities.automatic.findings import find
from parzen.densities.automatic.table.coding import Choices, Coding, Heaps
from parzen.densities.automatic.table.warp import Warp, warps_for
from parzen.densities.automatic.wishes import Wishes
from parzen.selection.recording.tally import tally_of

_FEW_VALUES, _ROWS_EACH = 6, 5
_LEAST_ATOM = 0.01  # rarer ties are as likely to be a recurring mistake
_LEAST_HEAPS = 3
_MOST_SLOTS, _ROWS_FOR_A_SLOT = 512, 3
_ARCS = 24


def survey(sample: Sample, axis: int, wishes: Wishes) -> Coding:
    """Its warp, if it needs one, holds only the walls so far."""
    findings, remainder = find(sample, axis, wishes)
    lattice, low, high, periodic, atoms, shares, _ = findings
    coding = Coding(findings, 1.0, 0.5 / (sample.size + 1), None, None, None)
    if sample.columns[axis].kind == "c":
        return coding._replace(choices=_choices(atoms, shares * sample.size))
    if periodic:
        folded = coding.folded(sample.points[:, axis], low)
        sample, axis = sample._replace(points=folded[:, None]), 0
    values, masses, rows = tally_of(sample, axis)[:3]
    if lattice or len(values) > 1:
        gaps = np.diff(values[:: 1 + len(values) // 4096]) / (1 + len(values) // 4096)
        coding = coding._replace(unit=lattice.step if lattice else float(np.median(gaps)))
    if remainder is None:
        return coding._replace(choices=_choices(atoms, shares * sample.size))

    inner = ~(coding.matches(values[:1], atoms) | coding.matches(values[-1:], atoms))
    heaped = inner & (inner.sum() >= _LEAST_HEAPS)
    chosen = ~heaped & ((shares >= _LEAST_ATOM) | (wishes.atoms is not None))
    few = len(values) <= min(_FEW_VALUES, rows.sum() / _ROWS_EACH) and wishes == Wishes()
    if few or len(values) - chosen.sum() < 2:
        ends = (low, high) if periodic else (float(values[0]), float(values[-1]))
        findings = findings._replace(
            low=ends[0], high=ends[1], atoms=values, shares=masses / masses.sum()
        )
        return coding._replace(findings=findings, choices=_choices(values, masses))
    kept = chosen | heaped
    coding = coding._replace(findings=findings._replace(atoms=atoms[kept], shares=shares[kept]))
    if chosen.any():
        coding = coding._replace(choices=_choices(atoms[chosen], np.full(chosen.sum(), np.inf)))
        rest = ~coding.chosen(values)[1]
        values, masses = values[rest], masses[rest]
    walls = _walls(coding, values, masses)
    if heaped.any():
        coding = coding._replace(heaps=_heaps(coding, atoms[heaped], values, masses))
    return coding._replace(warp=Warp(0.0, 0.0, *walls, *walls))


def strays(coding: Coding, x: Floats, weights: Floats) -> NDArray[np.bool_]:
    """The rows at a rare, tied value far beyond all others, such as a size recorded as 0.

    They are left out of the fit, or they would get a component and vouch for one another.
    """
    found = np.zeros(len(x), bool)
    spread = np.subtract(*np.quantile(x, [0.75, 0.25]))
    for end in (x.min(), x.max()):
        on = x == end
        rare = on.sum() > 1 and weights[on].sum() < _LEAST_ATOM * weights.sum()
        if rare and end not in coding.findings.atoms and np.abs(x[~on] - end).min() > spread / 2:
            found |= on
    return found


def blurred(coding: Coding, x: Floats, chances: Floats) -> Floats:
    """Values of the continuous part as they may have been before rounding; NaN for the others."""
    assert coding.warp
    lattice = coding.findings.lattice
    x = coding.folded(x, coding.findings.low)
    spread = lattice.nearest(x) + lattice.step * (chances - 0.5) if lattice else x
    if heaps := coding.heaps:
        at, _ = heaps.around(x)
        gathered = heaps.starts[at] + chances * (heaps.ends - heaps.starts)[at]
        spread = np.where(coding.matches(x, heaps.values[at]), gathered, spread)
    spread = coding.folded(spread, coding.warp.low)
    return np.where(coding.chosen(x)[1], np.nan, spread) if coding.choices else spread


def candidates(coding: Coding, x: Floats, weights: Floats, scale: str) -> list[Warp]:
    """The warps to choose from, given blurred values."""
    assert coding.warp
    known = ~np.isnan(x)
    x, weights = x[known], weights[known]
    low, high = coding.warp.low, coding.warp.high
    if not len(x) or x.min() == x.max():  # the rows in hand have missed the rare other values
        anchor = x[0] if len(x) else coding.findings.atoms[0]
        x, weights = anchor + coding.unit * np.array([-0.5, 0.5]), np.ones(2)
    return warps_for(x, weights, low, high, scale)


def _choices(values: Floats, masses: Floats) -> Choices:
    least = np.sort(masses)[-_MOST_SLOTS] if len(masses) > _MOST_SLOTS else 0.0
    own = (masses > least) & ((masses > _ROWS_FOR_A_SLOT - 0.5) | (len(masses) <= _FEW_VALUES))
    shares = np.ones(len(values))
    shares[~own] = masses[~own] / masses[~own].sum()
    return Choices(values, np.where(own, own.cumsum() - 1.0, own.sum()), shares)


def _walls(coding: Coding, values: Floats, masses: Floats) -> tuple[float, float]:
    """Where the continuous part ends, which for rounded values is between two steps."""
    lattice, low, high, periodic, *_ = coding.findings
    if periodic:  # the cycle is cut where it is emptiest
        arcs = np.histogram(values, _ARCS, (low, high), weights=masses)[0]
        crowding = 2 * arcs + np.roll(arcs, 1) + np.roll(arcs, -1)
        cut = low + (crowding.argmin() + 0.5) * (high - low) / _ARCS
        cut = float(lattice.nearest(cut) + lattice.step / 2 if lattice else cut)
        return cut, cut + high - low
    if lattice is None:
        return low, high
    walls = []
    for sign, bound in (-1, low), (1, high):
        if math.isfinite(bound):
            outermost = coding.line.rounded(np.array([bound]))
            taken = coding.choices is not None and coding.chosen(outermost)[1][0]
            bound = float(outermost[0] + (-sign if taken else sign) * lattice.step / 2)
        walls.append(bound)
    return walls[0], walls[1]


def _heaps(coding: Coding, places: Floats, values: Floats, masses: Floats) -> Heaps:
    """Each heap draws from half-way to the next, but from no more than a quarter of the IQR."""
    before = np.append(0, masses.cumsum())
    lower, upper = values[before[1:].searchsorted(before[-1] * np.array([0.2501, 0.7501]))]
    lattice, low, high, *_ = coding.findings
    reach, middles = max((upper - lower) / 4, 2 * coding.unit), places[:-1] / 2 + places[1:] / 2
    starts = np.maximum(np.append(low, middles), places - reach)
    ends = np.minimum(np.append(middles, high), places + reach)
    if lattice:  # no step is split
        starts, ends = (
            lattice.nearest(edges - 0.49 * lattice.step) + lattice.step / 2
            for edges in (starts, ends)
        )
    held = before[values.searchsorted(ends, "right")] - before[values.searchsorted(starts)]
    own = masses[(values[:-1] / 2 + values[1:] / 2).searchsorted(places)]
    anyway = np.minimum(coding.unit / (ends - starts), 0.999) if lattice else 0.0
    return Heaps(places, starts, ends, ((own / (held + 1) - anyway) / (1 - anyway)).clip(0))
