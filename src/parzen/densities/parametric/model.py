"""A family with its parameters, and its likelihood on exact values or on cells."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.densities.parametric.cells import Cells
from parzen.densities.parametric.families.counting import MOST_COUNT
from parzen.densities.parametric.families.family import Family, Fitted, Points
from parzen.densities.parametric.newton import Parameters

_NARROW = 1e-4  # a cell with less of its tail's mass is measured by the density


class Unsuitable(ValueError):
    """Why a family cannot be fitted to these data, to follow its name."""


class Model(NamedTuple):
    """The family is that of (x − origin) / span."""

    family: Family
    origin: float = 0.0
    span: float = 1.0
    parameters: Parameters = ()

    def standard(self, x: Any) -> Any:
        return x if (self.origin, self.span) == (0, 1) else (x - self.origin) / self.span

    def ends(self) -> list[float]:
        return [self.origin + self.span * end for end in self.family.support]


def tail(family: Family, x: Floats, parameters: Parameters, upper: bool = False) -> Floats:
    """The cdf or, if `upper`, the sf, at any standard values."""
    formula, (low, high) = family.sf if upper else family.cdf, family.support
    if not family.discrete:
        return np.asarray(formula(x.clip(low, high), parameters))
    return np.where(x < 0, float(upper), formula(np.floor(x).clip(0, 2.0**62), parameters))


def between(family: Family, edges: Floats, parameters: Parameters) -> tuple[Floats, Floats]:
    """The mass between each low edge and its high one, and that of the tail it was taken from.

    `edges` holds all the low ones and then all the high ones.
    """
    count, rising = len(edges) // 2, tail(family, edges, parameters)
    tails = rising[..., count:].copy()
    inside = tails - rising[..., :count]
    if len(upper := np.flatnonzero(np.atleast_2d(rising)[0, :count] > 0.9)):
        falling = tail(family, edges[np.concatenate([upper, upper + count])], parameters, True)
        tails[..., upper] = falling[..., : len(upper)]
        inside[..., upper] = falling[..., : len(upper)] - falling[..., len(upper) :]
    return inside, tails


def fit_points(model: Model, points: Points) -> tuple[Model, float]:
    """The best parameters for exact values, and the mean log-density."""
    family = model.family
    if (model.origin, model.span) != (0, 1):
        points = Points(
            model.standard(points.values), points.weights, *map(model.standard, points[2:4])
        )
    low, high = family.support
    inside = low < points.low and points.high < high
    if not (inside or (family.closed and low <= points.low and points.high <= high)):
        raise Unsuitable(_domain(model))
    if family.discrete and not (is_whole(points.values) and points.high <= MOST_COUNT):
        raise Unsuitable(_domain(model))
    if points.low == points.high and not family.discrete and len(family.parameters) > 1:
        raise Unsuitable("needs values that differ")
    model, height = _solved(model, lambda: family.fit(points))
    return model, height - math.log(model.span)


def fit_cells(model: Model, cells: Cells) -> tuple[Model, float]:
    """The best parameters for cells, and the mean log-probability of a cell."""
    family = model.family
    if family.places:  # so that narrow cells keep their edges beside an offset
        model = model._replace(origin=float(cells.values[len(cells.values) // 2]))
    pilot = cells.pilot.standardised(model.origin, model.span)
    (lows, highs), (first, last) = pilot.edges(), family.support
    if highs[0] <= first or lows[-1] >= last or (family.discrete and lows[-1] > MOST_COUNT):
        raise Unsuitable(_domain(model))
    is_points = family.discrete and (highs - lows == 1).all() and not pilot.holes.size
    if len(lows) <= len(family.parameters) and not is_points:
        raise Unsuitable(f"needs more than {len(family.parameters)} different values")
    values = pilot.values.copy()
    if not family.discrete:
        values[0] = max(values[0], (first + highs[0]) / 2)
        values[-1] = min(values[-1], (last + lows[-1]) / 2)
    values = values.clip(first, last)

    def fit() -> Fitted:
        parameters, _ = family.fit(Points(values, pilot.masses, *values[[0, -1]].tolist()))
        if not is_points:
            parameters = family.fit_cells(parameters, pilot, _Likelihood(family, pilot))
        return parameters, _mean_log_probability(model._replace(parameters=parameters), cells)

    return _solved(model, fit)


def _mean_log_probability(model: Model, cells: Cells) -> float:
    (family, origin, span, parameters), (wide, narrow, log_widths) = model, cells.split
    likelihood = _Likelihood(family, wide.standardised(origin, span))
    total = wide.masses.sum() * likelihood(parameters)
    if narrow:
        logs = family.logpdf(narrow.standardised(origin, span).edges()[1], parameters)
        logs -= math.log(span) + likelihood.log_open(parameters)
        total += (narrow.masses * logs).sum() + log_widths
    return float(total / cells.masses.sum())


def is_whole(values: Floats) -> bool:
    return bool((values == np.floor(values)).all())


class _Likelihood:
    """The mean log-probability of the cells, given that an observation is in no hole."""

    def __init__(self, family: Family, cells: Cells) -> None:
        self._family, self._shares = family, cells.masses / cells.masses.sum()
        self._edges, self._widths = np.concatenate(cells.edges()), cells.below + cells.above
        self._open = np.r_[-np.inf, cells.holes[1], cells.holes[0], np.inf]

    def __call__(self, parameters: Parameters) -> Floats:
        family = self._family
        inside, tails = between(family, self._edges, parameters)
        logs, rough = np.log(inside), ~(inside > np.maximum(_NARROW * tails, 1e-290))
        if rough.any():
            rows = np.flatnonzero(np.atleast_2d(rough).any(axis=0))
            logs[..., rows] = self._from_density(rows, parameters)
        return np.asarray(np.einsum("...j,j->...", logs, self._shares) - self.log_open(parameters))

    def log_open(self, parameters: Parameters) -> Any:
        """Of the mass outside the holes."""
        if len(self._open) == 2:
            return 0.0
        return np.log(between(self._family, self._open, parameters)[0].sum(axis=-1))

    def _from_density(self, rows: Any, parameters: Parameters) -> Any:
        """As if the log-density were straight across each cell."""
        family, inset = self._family, 0.5 * self._family.discrete
        low, high = self._edges[rows] + inset, self._edges[rows + len(self._widths)] - inset
        left, right = (family.logpdf(x.clip(*family.support), parameters) for x in (low, high))
        drop = np.fmin(np.abs(left - right), 1e300) + 1e-300
        return np.fmax(left, right) + np.log(self._widths[rows]) + np.log(-np.expm1(-drop) / drop)


def _domain(model: Model) -> str:
    (low, high), family = model.ends(), model.family
    if family.discrete:
        return f"needs whole numbers from 0 to {min(high, MOST_COUNT):,.0f}"
    if high < math.inf:
        return f"needs values between {low:.12g} and {high:.12g}"
    return f"needs values {'from' if family.closed else 'above'} {low:.12g}"


def _solved(model: Model, fit: Callable[[], Fitted]) -> tuple[Model, float]:
    """Trial parameters may overflow, and values that barely differ may leave no answer."""
    try:
        with np.errstate(all="ignore"):
            parameters, height = fit()
    except (ArithmeticError, ValueError):
        parameters, height = (), math.nan
    if not math.isfinite(sum(parameters) + height):
        raise Unsuitable("has no maximum of the likelihood that floats can hold")
    return Model(*model[:3], tuple(map(float, parameters))), height
