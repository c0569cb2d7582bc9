"""Everything about a column that is settled before its curve is fitted."""

import math
from typing import NamedTuple

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.data.columns import Column
from parzen.data.sample import Sample
from parzen.densities.automatic.bulk import Bulk
from parzen.densities.automatic.ends import End, find_end
from parzen.densities.automatic.wishes import Wishes
from parzen.selection.recording.dispersion import dispersion
from parzen.selection.recording.heaps import find_heaps
from parzen.selection.recording.lattices import bulk_lattice
from parzen.selection.recording.months import monthly_lattice
from parzen.selection.recording.rounding import Lattice, given_lattice
from parzen.selection.recording.spikes import adjacent_rows, find_spikes
from parzen.selection.recording.tally import NOISE, Tally, tally_of
from parzen.selection.ties import effective_size

_ENOUGH_VALUES = 12  # to tell ragged counts from a curved shape
_TOLERATED = 2.0  # dispersion, as the blend charges double for a parameter


class Findings(NamedTuple):
    lattice: Lattice | None
    low: float
    high: float
    periodic: bool
    atoms: Floats
    """In order."""
    shares: Floats
    """What each atom holds of the whole, apart from the continuous part's mass in its step."""
    certain: tuple[float, float] = (-math.inf, math.inf)
    """The bounds that were given or are 0. A new value may pass one that was inferred."""


class Remainder(NamedTuple):
    """What the atoms leave."""

    bulk: Bulk
    ends: tuple[End, End] | None
    """None on a cycle."""
    heaping: float | None = None
    """The round amount, if heaps on such amounts hide the shape."""
    calmed: Bulk | None = None
    """If the curve will follow counts that jump from value to value, fewer rows that will not."""


def find(sample: Sample, axis: int, wishes: Wishes) -> tuple[Findings, Remainder | None]:
    column, cycle = sample.columns[axis], wishes.period
    if column.kind == "c":
        totals = np.bincount(sample.points[:, axis].astype(np.int64), sample.weights)
        codes = np.arange(float(len(totals)))
        return Findings(None, 0.0, float(codes[-1]), False, codes, totals / totals.sum()), None
    if cycle:
        sample, axis = sample._replace(points=cycle.fold(sample.points[:, axis])[:, None]), 0
    tally, zero = tally_of(sample, axis), -float(column.origin)
    dated = column.kind == "M" and not cycle
    lattice = monthly_lattice(tally.values, zero, wishes.step) if dated else None
    if lattice is None and wishes.step != 0:
        lattice = given_lattice(wishes.step, tally) if wishes.step else bulk_lattice(tally)
    strays = np.empty(0)
    if lattice:
        tally, strays = _snapped(tally, lattice, wishes)
    values, size = tally.values, float(tally.masses.sum())

    heaping = None
    if wishes.atoms is None:
        spikes = np.union1d(find_spikes(tally, lattice), values.searchsorted(strays))
        heaps, heaping = find_heaps(tally, lattice, zero, column.kind != "f")
        atoms = np.union1d(spikes, heaps)
        if len(values) - len(atoms) < 3 and tally.rows.sum() > 2 * len(values):
            atoms = np.arange(len(values))
    else:
        spikes = atoms = _places_of(wishes.atoms, tally, lattice)
    masses = _without_atoms(tally, lattice, atoms, spikes)
    rest = np.flatnonzero(masses) if len(atoms) else slice(None)
    if len(values[rest]) < 2 or len(atoms) == len(values):
        low, high = cycle[:2] if cycle else (float(values[0]), float(values[-1]))
        return Findings(lattice, low, high, bool(cycle), values, tally.masses / size), None
    shares = (tally.masses[atoms] - masses[atoms]) / size
    atoms, shares = atoms[shares > 0], shares[shares > 0]
    rows = tally.rows * (masses / tally.masses) if len(atoms) else tally.rows
    bulk, calmed = _bulks(Tally(values, masses, rows).take(rest), lattice)
    if cycle:
        return Findings(lattice, *cycle[:2], True, values[atoms], shares), Remainder(
            bulk, None, heaping, calmed
        )

    at_ends = [at in spikes for at in (0, len(values) - 1)]
    ends, bounds, certain = find_ends(bulk, values[[0, -1]], at_ends, column, wishes)
    findings = Findings(lattice, *bounds, False, values[atoms], shares, certain)
    return findings, Remainder(bulk, ends, heaping, calmed)


def find_ends(
    bulk: Bulk, extremes: Floats, spiked: list[bool], column: Column, wishes: Wishes
) -> tuple[tuple[End, End], tuple[float, float], tuple[float, float]]:
    """The ends of the bulk, the bounds of the whole, and those bounds that are certain.

    The `extremes` are the least and the greatest value, and either may be `spiked`.
    """
    (least, most), zero = extremes.tolist(), -float(column.origin)
    one_signed = column.kind != "M" and not least < zero < most
    ends = []
    for sign, given, at in (-1, wishes.low, 0), (1, wishes.high, -1):
        outermost, wished = sign * float(extremes[at]), None if given is None else sign * given
        cap = outermost if spiked[at] else None
        wall = sign * zero if one_signed else math.nan
        last = sign * float(bulk.values[at])
        if cap is not None and given is None and column.kind != "M" and last <= sign * zero < cap:
            # A code such as -1 beside amounts does not let the amounts be negative.
            cap, wall, outermost = None, sign * zero, last
        ends.append(find_end(bulk, sign, wished, cap, wall, outermost))
    low, high = min(0.0 - ends[0].bound, least), max(ends[1].bound + 0.0, most)
    certain = (
        (zero if one_signed and least >= zero else -math.inf) if wishes.low is None else low,
        (zero if one_signed and most <= zero else math.inf) if wishes.high is None else high,
    )
    return (ends[0], ends[1]), (low, high), certain


def _snapped(tally: Tally, lattice: Lattice, wishes: Wishes) -> tuple[Tally, Floats]:
    """The values on the lattice, and those that stay off it because they are atoms."""
    values = lattice.nearest(tally.values)
    if (values == tally.values).all():
        return tally, values[:0]
    stays = ~lattice.holds(tally.values)
    if wishes.atoms is not None:
        stays &= np.isin(tally.values, wishes.atoms)
    else:
        stays &= (tally.rows >= 3) & (wishes.step is None)
    low, high = (
        default if end is None else end
        for end, default in zip(wishes[:2], (-math.inf, math.inf), strict=True)
    )
    # Rounding must not carry a value past a given bound.
    inward = (values < low - 1e-6 * lattice.step) & (tally.values > low)
    inward = 1.0 * inward - ((values > high + 1e-6 * lattice.step) & (tally.values < high))
    values = np.where(stays, tally.values, lattice.values(lattice.codes(values) + inward))
    snapped = tally._replace(values=values.clip(low, high))
    return snapped.take(np.argsort(snapped.values, kind="stable")).merged(), values[stays]


def _places_of(atoms: tuple[float, ...], tally: Tally, lattice: Lattice | None) -> Integers:
    """Where these values are in the tally. One that does not occur has no mass, and is left out."""
    wanted = np.array(atoms)
    if lattice:
        wanted = np.where(lattice.holds(wanted), lattice.nearest(wanted), wanted)
    else:
        with np.errstate(over="ignore"):
            if (tally.values.astype(np.float32) == tally.values).all():
                wanted = np.nan_to_num(wanted.astype(np.float32)).astype(np.float64)
    slack = NOISE * np.abs(wanted)
    places = tally.values.searchsorted(wanted - slack).clip(max=len(tally.values) - 1)
    return np.unique(places[np.abs(tally.values[places] - wanted) <= slack])


def _without_atoms(
    tally: Tally, lattice: Lattice | None, atoms: Integers, spikes: Integers
) -> Floats:
    """Each value's mass in the continuous part. Under an atom it is that of the values beside."""
    if not len(atoms):
        return tally.masses
    others = tally._replace(rows=tally.rows.copy())
    others.rows[atoms] = 0
    usual = (
        adjacent_rows(others, lattice, atoms, -1) + adjacent_rows(others, lattice, atoms, 1)
    ) / 2
    usual[((atoms == 0) | (atoms == len(tally.values) - 1)) & np.isin(atoms, spikes)] = 0
    masses = tally.masses.copy()
    masses[atoms] *= np.minimum(usual / tally.rows[atoms], 1)
    return masses


def _bulks(tally: Tally, lattice: Lattice | None) -> tuple[Bulk, Bulk | None]:
    """Ties that rounding does not explain are copies, and say less than so many separate rows."""
    values, masses, rows = tally
    step = lattice.step if lattice else 0.0

    def discounted(copies: float) -> Bulk:
        kept = min(max(1 / copies, effective_size(masses) / masses.sum()), 1.0)
        return Bulk(values, masses * kept, step)

    if (copies := dispersion(values, rows, step)) > 1:
        return discounted(copies), None
    if _ENOUGH_VALUES <= len(values) < 1000:
        copies = dispersion(values, rows, step, however_few=True) / _TOLERATED
    return Bulk(values, masses, step), discounted(copies) if copies > 1 else None
