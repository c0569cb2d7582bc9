"""Fit every family that could hold the data, on one footing, and say whether any fits."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from parzen.data.ranges import range_of
from parzen.data.sample import Sample
from parzen.densities.parametric.estimate import Fit, density_of, shown
from parzen.densities.parametric.families import FAMILIES, family_named
from parzen.densities.parametric.families.family import Family
from parzen.densities.parametric.fitting import (
    Bounds,
    fit_recording,
    placed,
    source_of,
    step_of,
    with_trials,
)
from parzen.densities.parametric.goodness import Gap, Judge
from parzen.densities.parametric.model import Unsuitable, is_whole
from parzen.densities.parametric.recording import Recording, of_values, point_masses, snapped
from parzen.densities.parametric.verdict import Misfit, Rank, Ranking
from parzen.selection.recording.tally import Tally, tally_of

_FEWEST = 10  # observations, for a verdict
_BEATEN = 14.0  # in AIC: a thousand times less likely
_FAR = 5.0  # steps, from a point mass to the next value
_LARGE_COUNT = 1e5
_ATOM_COST = 12.0  # in AIC, as its place was chosen by looking


class _Request(NamedTuple):
    families: list[Family]
    bounds: Bounds


def rank_families(
    data: Any,
    families: Any = None,
    *,
    weights: Any = None,
    counts: Any = None,
    bounds: Any = None,
    step: Any = "auto",
    trials: int | None = None,
) -> Ranking:
    """Fit each of `families`, or all, to one column or a histogram, and rank them by AIC.

    Rounding is detected unless `step` gives it, and each family is then scored by the probability
    of the interval that rounds to each value. Point masses are set aside and reported. `bounds`
    and `trials` reach the families that take them in `parametric`. The cost is about two sorts.

    >>> waits = np.random.default_rng(0).exponential(5.0, 500).round(1)
    >>> ranking = rank_families(waits)
    >>> ranking.best.family, ranking.fits, ranking.step
    ('exponential', True, 0.1)
    """
    names = FAMILIES if families is None else families
    names = names if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    chosen = dict.fromkeys(family_named(name, "families") for name in names)
    if not chosen:
        raise ValueError(f"families={families!r} is empty; name some, or leave it out for all")
    step = None if isinstance(step, str) and step == "auto" else step
    source = source_of(data, weights, counts, step)
    column = source.column if isinstance(source, Recording) else source.columns[0]
    ends = range_of(bounds, column, "bounds")
    low, high = (None if end in (-math.inf, math.inf) else end for end in ends)
    request = _Request([with_trials(family, trials) for family in chosen], (low, high))
    if not isinstance(source, Recording):
        return _rank_values(source, None if step is None else step_of(step, column), request)
    if families is None and not is_whole(source.cells.edges()[0][1:] + 0.5):
        source = source._replace(counted=None)  # nothing says that these were counts
    return _rank(source, request, {})


def _rank_values(sample: Sample, step: float | None, request: _Request) -> Ranking:
    """With or without point masses, whichever explains the data better."""
    found, recording, strays = _recorded(sample, tally_of(sample, 0), step)
    places = np.union1d(point_masses(found, recording), strays)
    values, width = found.values, recording.step
    if len(values) == 1:
        skipped = {family.name: "needs values that differ" for family in request.families}
        return Ranking((), None, None, _shares(sample, found, [0]), 0.0, skipped)
    # A value at which positive families start is suspect, however rare.
    at_start = values[0] == (request.bounds[0] or 0.0) and len(values) > 4
    alone = values[1] - values[0] > 1.5 * width
    if at_start and (alone or not len(places)):
        places = np.union1d(places, [0])
    if not len(places):
        return _rank(recording, request, {})

    kept = np.ones(len(values), bool)
    kept[places] = False
    rest, atoms = _recorded(sample, found.take(kept), step)[1], _shares(sample, found, places)
    after = rest.cells.values.searchsorted(values[places])
    beside = rest.cells.values[np.c_[after - 1, after].clip(0, kept.sum() - 1)]
    # One that is off the others' steps, such as a mean put in for missing values, has no cell.
    clearance = np.abs(beside - values[places, None]).min(axis=1)
    in_step = clearance > 0.95 * rest.step
    towering = (clearance > _FAR * width) & (found.rows[places] >= _FEWEST)
    if not width or len(strays) or not in_step.all() or towering.all():
        holes = values[places[in_step & (rest.step > 0)]] + rest.step * np.array([[-0.5], [0.5]])
        return _rank(rest.with_cells(replace(rest.cells, holes=holes)), request, atoms)
    plain = _rank(recording, request, {})
    if plain.fits and at_start and not alone and len(places) == 1:
        return plain
    cells = replace(recording.cells, holes=np.array(recording.cells.edges(places)))
    rest = recording._replace(n=rest.n).with_cells(cells.take(np.flatnonzero(kept)))
    apart = _rank(rest, request, atoms)
    if not apart.ranks or (apart.fits is None and plain.fits):
        return plain
    masses = np.r_[found.masses[places], rest.cells.masses.sum()]
    split = (masses * np.log(masses / masses.sum())).sum() + recording.per_unit() - rest.per_unit()
    aic = apart[0].aic - 2 * split + _ATOM_COST * len(places)
    return plain if plain.ranks and plain[0].aic <= aic else apart


def _recorded(sample: Sample, tally: Tally, step: float | None) -> tuple[Tally, Recording, Any]:
    """The values, their cells, and the places of the common ones that are off the others' steps."""
    if step is not None:
        return tally, of_values(sample, tally, step), np.empty(0, np.int64)
    tally, step, strays = snapped(tally)
    return tally, of_values(sample, tally, step, detected=True), strays


def _shares(sample: Sample, found: Tally, places: Any) -> dict[Any, float]:
    values = sample.columns[0].decode(found.values[places])
    shares = (found.masses[places] / found.masses.sum()).tolist()
    return dict(zip(values.tolist() if values.dtype.kind in "fi" else values, shares, strict=True))


def _rank(recording: Recording, request: _Request, atoms: dict[Any, float]) -> Ranking:
    cells, size = recording.cells, float(recording.cells.masses.sum())
    judges = {False: Judge(cells)}
    if counted := recording.counted:
        judges[True] = judges[False] if counted is cells else Judge(counted)
    fits, skipped = [], {}
    with np.errstate(all="ignore"):
        for family in request.families:
            try:
                fit = _fit(family, recording, request)
                room = (share := sum(atoms.values())) + 3 * math.sqrt(share / size)
                if atoms and judges[family.discrete].in_holes(fit.model) > room:
                    raise Unsuitable("would put more on the point masses than the data do")
                fits.append(density_of(fit))
            except Unsuitable as reason:
                skipped[family.name] = str(reason)
        fits.sort(key=lambda density: density.aic)
        ranks, varied = [], len(cells.values) > 3  # a curve can be bent through any three cells
        for density in fits:
            judge, aic = judges[density._model.family.discrete], density.aic
            distance = judge.distance(density._model)
            good = aic < fits[0].aic + _BEATEN and judge.accepts(density._model, distance)
            good &= varied or density._model.family.discrete
            ranks.append(Rank(density.family, density.log_likelihood, aic, distance, good, density))
        verdict, misfit = any(rank.fits for rank in ranks), None
        enough = size >= _FEWEST and (varied or verdict)
        if enough and ranks and not verdict:
            model = fits[0]._model
            gap = judges[model.family.discrete].worst_gap(model)
            misfit = _misfit(gap, recording)
    return Ranking(
        tuple(ranks), verdict if enough else None, misfit, atoms, recording.step, skipped
    )


def _fit(family: Family, recording: Recording, request: _Request) -> Fit:
    model, values = placed(family, recording.column, request.bounds), recording.cells.values
    if len(values) <= len(family.parameters) and family.name != "binomial":
        raise Unsuitable(f"needs more than {len(family.parameters)} different values")
    if values[-1] - values[0] < family.least_range * (values[0] - model.origin):
        raise Unsuitable(
            "needs bounds=(low, None), as these values are far from 0 for their spread"
        )
    has_spread = family.discrete and len(family.parameters) > 1
    if has_spread and np.average(values, weights=recording.cells.masses) > _LARGE_COUNT:
        raise Unsuitable("is the same as normal or gamma for counts this large")
    fit = fit_recording(model, recording)
    if (simpler := family.limit(fit.model.parameters)) and FAMILIES[simpler] in request.families:
        raise Unsuitable(f"is the same as {simpler} here")
    return fit


def _misfit(gap: Gap, recording: Recording) -> Misfit:
    ends = recording.column.decode(np.nan_to_num(gap[:2], posinf=0, neginf=0))
    low, high = (
        None if math.isinf(edge) else end.item() if end.dtype.kind in "fi" else end
        for edge, end in zip(gap[:2], ends, strict=True)
    )
    values = recording.cells.values
    spread = min(gap.high - gap.low, values[-1 - len(values) // 4] - values[len(values) // 4])
    size = max(abs(edge) for edge in (*gap[:2], spread) if math.isfinite(edge))
    first, last = (shown(end, min(4 + int(math.log10(size / spread)), 16)) for end in (low, high))
    if low is None or high is None:
        where = f"up to {last}" if low is None else f"from {first} up"
    else:
        where = f"between {first} and {last}"
    return Misfit(low, high, gap.observed, gap.expected, where)
