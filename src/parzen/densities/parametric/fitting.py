"""From data and a family's name to a fitted density."""

import math
from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np

from parzen.data.columns import Column
from parzen.data.ranges import length_of, range_of
from parzen.data.sample import Sample, sample_of
from parzen.densities.histogram.estimate import Histogram
from parzen.densities.parametric.estimate import Fit, Parametric, density_of, shown
from parzen.densities.parametric.families import FAMILIES, family_named
from parzen.densities.parametric.families.counting import MOST_COUNT, Binomial
from parzen.densities.parametric.families.family import Family, Points, plain_points
from parzen.densities.parametric.model import Model, Unsuitable, fit_cells, fit_points
from parzen.densities.parametric.recording import Recording, of_histogram, of_values
from parzen.densities.storage import State
from parzen.engine.distinct import totals_by_value
from parzen.selection.recording.tally import tally_of

Bounds = tuple[float | None, float | None]

_UNNAMED = Column()


def parametric(
    data: Any,
    family: str,
    *,
    weights: Any = None,
    counts: Any = None,
    bounds: Any = None,
    step: Any = None,
    trials: int | None = None,
) -> Parametric:
    """The member of `family` under which the data are most likely.

    `data` is one column, or a histogram, whose bins' probabilities are then fitted. With `step`,
    each value stands for the interval that rounds to it. `bounds=(low, None)` moves the start of a
    positive family from 0, and `bounds=(low, high)` stretches the beta. `trials` fixes the
    binomial's. The cost is a few passes over the data, which are not kept.

    >>> fit = parametric([2.0, 4.0, 4.0, 6.0], "normal")
    >>> fit
    <normal fit of 1 variable: mean 4, sd 1.414; log-likelihood -7.1; n = 4>
    >>> fit.parameters["mean"], float(fit.scipy.median())
    (4.0, 4.0)
    """
    chosen = with_trials(family_named(family, "family"), trials)
    if trials is not None and not isinstance(chosen, Binomial):
        raise ValueError(f"trials={trials!r} is for the binomial family; leave it out")
    plain = weights is counts is bounds is step is None and not chosen.discrete
    if plain and (points := plain_points(data)):
        with suppress(Unsuitable):  # which is explained below
            model, height = fit_points(Model(chosen), points)
            return density_of(Fit(model, _UNNAMED, len(data), 0, height * len(data)))
    source = source_of(data, weights, counts, step)
    column = source.column if isinstance(source, Recording) else source.columns[0]
    ends: Bounds = range_of(bounds, column, "bounds")
    if bounds is not None:
        _check_bounds(chosen, ends, bounds)
    try:
        model = placed(chosen, column, ends)
        if isinstance(source, Recording):
            return density_of(fit_recording(model, source))
        if step is not None and (width := step_of(step, column)):
            return density_of(fit_recording(model, of_values(source, tally_of(source, 0), width)))
        (low,), (high,) = source.box
        points = Points(source.points[:, 0], source.weights, low, high)
        if chosen.discrete:
            points = Points(*totals_by_value(*points[:4]), low, high)
        model, height = fit_points(model, points)
    except Unsuitable as error:
        raise ValueError(f"family={family!r} {error}{_remedy(chosen, source)}") from None
    return density_of(Fit(model, column, source.n, source.missing, height * source.size))


def restore(state: State) -> Parametric:
    settings, (column,) = state.settings, state.columns
    family = with_trials(FAMILIES[settings["family"]], settings["trials"])
    parameters = tuple(map(float, settings["parameters"]))
    if len(parameters) != len(family.parameters):
        raise ValueError("its parameters are not its family's")
    model = Model(family, float(settings["origin"]), float(settings["span"]), parameters)
    fit = density_of(Fit(model, column, state.n, state.missing, float(settings["log_likelihood"])))
    if np.isnan(fit.scipy.support()).any():
        raise ValueError("its parameters are outside its family's limits")
    return fit


def source_of(data: Any, weights: Any, counts: Any, step: Any) -> Sample | Recording:
    """One column, or a histogram's bins."""
    if isinstance(data, Histogram):
        if any(option is not None for option in (weights, counts, step)):
            raise ValueError(
                "data is a histogram, which has its own counts and bins; "
                "leave out weights, counts and step"
            )
        return of_histogram(data)
    sample = sample_of(data, weights, counts)
    if len(sample.columns) > 1:
        raise ValueError(f"data has {len(sample.columns)} columns, and a family has one; give one")
    (low,), (high,) = sample.box
    if low < high and not 1e-290 < high - low < 1e300:
        raise ValueError(
            f"{sample.label(0)} runs from {low:.4g} to {high:.4g}, at the limits of floats; "
            "remove placeholders for missing values, or change its unit"
        )
    return sample


def step_of(step: Any, column: Column) -> float:
    if not 0 <= (width := length_of(step, column, "step")) < math.inf:
        raise ValueError(f"step={step!r} is not a rounding step; give a finite number from 0")
    return width


def with_trials(family: Family, trials: Any) -> Family:
    if trials is None:
        return family
    if not (isinstance(trials, Real) and 1 <= float(trials) <= MOST_COUNT and not trials % 1):
        raise ValueError(f"trials={trials!r} is not a number of trials; give a whole one, 1 to 1e9")
    return Binomial(int(float(trials))) if isinstance(family, Binomial) else family


def placed(family: Family, column: Column, bounds: Bounds) -> Model:
    """The family, moved to those of the `bounds` that it has."""
    low, high = bounds
    if family.places or (family.discrete and column.plain):
        return Model(family)
    if family.discrete:
        raise Unsuitable("needs counts")
    if low is None:
        if column.origin or column.kind == "M":
            raise Unsuitable("needs bounds=(low, None), as these values have no natural zero")
        low = 0.0
    return Model(family, low, high - low if high is not None and family.support[1] == 1 else 1.0)


def fit_recording(model: Model, recording: Recording) -> Fit:
    cells = recording.counted if model.family.discrete else recording.cells
    if cells is None:
        raise Unsuitable("needs whole numbers")
    if cells.exact:
        weights = None if cells.masses.min() == cells.masses.max() else cells.masses
        ends = cells.values[[0, -1]].tolist()
        model, height = fit_points(model, Points(cells.values, weights, *ends))
    else:
        model, height = fit_cells(model, cells)
    return Fit(model, *recording[:3], height * float(cells.masses.sum()) + recording.per_unit())


def _check_bounds(family: Family, ends: Bounds, given: Any) -> None:
    if family.places or family.discrete:
        remedy = "leave them out"
    elif family.support[1] == 1:
        remedy = "" if all(e is not None and math.isfinite(e) for e in ends) else "give (low, high)"
    else:
        remedy = "" if ends[1] in (None, math.inf) and ends[0] != -math.inf else "give (low, None)"
    if remedy:
        raise ValueError(f"bounds={given!r} do not suit the {family.name} family; {remedy}")


def _remedy(family: Family, source: Sample | Recording) -> str:
    if isinstance(source, Recording):
        return "; choose another family, or other bins"
    (low,), (high,) = source.box
    first, last = (shown(end, 12) for end in source.columns[0].decode(np.array([low, high])))
    found = f", and {source.label(0)} " + (
        f"is all {first}" if low == high else f"runs from {first} to {last}"
    )
    if family.places or family.discrete or low == high:
        return found + "; choose another family, or use pmf"
    return found + (
        "; give its bounds, or its step if it was rounded, or use rank_families, which sets "
        "point masses aside"
    )
