"""The automatic estimate of one variable from a summary's cells."""

from typing import Any

import numpy as np

from parzen.compiled.jit import Floats
from parzen.densities.automatic.bulk import Bulk
from parzen.densities.automatic.findings import Findings, Remainder, find_ends
from parzen.densities.automatic.fitting import of_line
from parzen.densities.automatic.line import Line
from parzen.densities.automatic.line_fitting import fit_line, fit_remainder
from parzen.densities.automatic.wishes import Wishes, wishes_of
from parzen.densities.density import Density
from parzen.selection.recording.rounding import given_lattice
from parzen.selection.recording.tally import Tally
from parzen.selection.stand_ins import (
    lattice_of,
    require_shape,
    rows_for_rules,
    without_copies,
    without_spikes,
)
from parzen.streams.digest import Digest, digest_of
from parzen.streams.partitions import Partitions
from parzen.streams.summary import Summary, digest_in
from parzen.streams.surveys import TOTALS, cells_along


class _Spread(Bulk):
    """Each cell's mass lies evenly between its ends."""

    def __init__(self, cells: Digest, step: float) -> None:
        masses = cells.masses * (cells.size / cells.masses.sum())
        super().__init__(cells.means[:, 0], masses, step)
        self._starts, self._stops = cells.lows[:, 0] - step / 2, cells.highs[:, 0] + step / 2
        self.low, self.high = float(self._starts[0]), float(self._stops[-1])

    def at(self, ranks: Any) -> Floats:
        which = self._before.searchsorted(ranks).clip(1, len(self.values)) - 1
        along = ((ranks - self._before[which]) / self.masses[which]).clip(0, 1)
        return np.asarray(self._starts[which] + (self._stops - self._starts)[which] * along)

    def counts(self, edges: Floats) -> Floats:
        which = self._stops.searchsorted(edges[1:-1]).clip(max=len(self.values) - 1)
        past, width = edges[1:-1] - self._starts[which], (self._stops - self._starts)[which]
        along = np.divide(past, width, out=(past > 0) * 1.0, where=width > 0).clip(0, 1)
        before = self._before[which] + self.masses[which] * along
        return np.asarray(np.diff(np.r_[0.0, before, self.size]).clip(0))


def fit_streamed(data: Any, weights: Any, counts: Any, *settings: Any) -> Density:
    """`settings` are those of `wishes_of`."""
    if isinstance(data, Summary):
        return _fitted(digest_in(data, weights, counts), settings)

    def conclusion(found: list[Any], missing: int) -> Density:
        totals, table = found
        return _fitted(digest_of(table, totals.columns, missing), settings)

    partitions = Partitions(data, weights, counts)
    _require_one(partitions.dimension)
    return partitions.conclude(conclusion, TOTALS, cells_along(0))


def _fitted(digest: Digest, settings: tuple[Any, ...]) -> Density:
    _require_one(len(digest.columns))
    (wishes,) = wishes_of(digest.sample(), *settings)
    if digest.exact:
        line = fit_line(rows_for_rules(digest, True), 0, wishes)
    else:
        line = _fit_cells(digest, wishes)
    return of_line(line, digest.columns, digest.n, digest.missing)


def _require_one(dimension: int) -> None:
    if dimension > 1:
        raise ValueError(
            f"data has {dimension} columns, and density takes only one from a Summary or a Dask "
            "collection; choose a column, or use kde or histogram"
        )


def _fit_cells(digest: Digest, wishes: Wishes) -> Line:
    (least,), (most,), (column,) = *digest.box, digest.columns
    if not most / 2 - least / 2 < 1e300:
        raise ValueError("data spans more than 1e300; make fill values NaN, or change the unit")
    lattice = lattice_of(digest, 0) if wishes.step is None else None
    if wishes.step:
        lattice = given_lattice(wishes.step, Tally(digest.lows[:, 0], digest.masses, digest.rows))
    stated = None if wishes.atoms is None else np.array(wishes.atoms)
    rest, spikes = without_spikes(without_copies(digest), stated)
    require_shape(rest, "density")
    atoms, shares = spikes.means[:, 0], spikes.masses / digest.masses.sum()
    bulk = _Spread(rest, lattice.step if lattice else 0.0)
    if cycle := wishes.period:
        if least < cycle.low or most > cycle.high:
            raise ValueError(
                f"period is from {cycle.low} to {cycle.high}, and a summary's cells cannot be "
                "wrapped; reduce the values to one cycle before they are summarised"
            )
        findings = Findings(lattice, cycle.low, cycle.high, True, atoms, shares)
        return fit_remainder(findings, Remainder(bulk, None), wishes.scale)
    extremes = np.array([least, most])
    ends, bounds, certain = find_ends(bulk, extremes, [*np.isin(extremes, atoms)], column, wishes)
    findings = Findings(lattice, *bounds, False, atoms, shares, certain)
    return fit_remainder(findings, Remainder(bulk, ends), wishes.scale)
