"""A family with its parameters, and its likelihood on exact values or on cells."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.densities.parametric.cells import Cells
from parzen.densities.parametric.families.counting import MOST_COUNT
from parzen.densities.parametric.families.family import Family, Points
from parzen.densities.parametric.newton import Parameters

_FITTED_CELLS, _INTEGRATED_CELLS = 128, 1024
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
            model.standard(points.values), points.weights, *map(model.standard, points[2:])
        )
    low, high = family.support
    inside = low < points.low and points.high < high
    if not (inside or (family.closed and low <= points.low and points.high <= high)):
        raise Unsuitable(_domain(model))
    if family.discrete and not (is_whole(points.values) and points.high <= MOST_COUNT):
        raise Unsuitable(_domain(model))
    if points.low == points.high and not family.discrete and len(family.parameters) > 1:
        raise Unsuitable("needs values that differ")
    with _arithmetic():
        parameters, height = family.fit(points)
    return _checked(model, parameters, height), height - math.log(model.span)


def fit_cells(model: Model, cells: Cells) -> tuple[Model, float]:
    """The best parameters for cells, and the mean log-probability of a cell."""
    family = model.family
    if family.places:  # so that narrow cells keep their edges beside an offset
        model = model._replace(origin=float(cells.values[cells.masses.argmax()]))
    cells = cells.standardised(model.origin, model.span)
    pilot = cells.merged(_FITTED_CELLS)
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
    with _arithmetic():
        parameters, _ = family.fit(Points(values, pilot.masses, *values[[0, -1]].tolist()))
        if not is_points:
            parameters = family.fit_cells(parameters, pilot, _Likelihood(family, pilot))
        height = float(_Likelihood(family, cells)(parameters))
    return _checked(model, parameters, height), height


def is_whole(values: Floats) -> bool:
    return bool((values == np.floor(values)).all())


class _Likelihood:
    """The mean log-probability of the cells, given that an observation is in no hole."""

    def __init__(self, family: Family, cells: Cells) -> None:
        self._family, self._shares = family, cells.masses / cells.masses.sum()
        self._rest = None
        if (count := len(cells.values)) > _INTEGRATED_CELLS:
            # Among so many, only the heaviest and the outermost are wide enough to curve.
            rank = count - _INTEGRATED_CELLS // 2
            least = max(np.partition(cells.masses, rank)[rank], 2 * cells.masses.min())
            wide = cells.masses > least
            wide[:32] = wide[-32:] = True
            narrow, shares = cells.take(np.flatnonzero(~wide)), self._shares[~wide]
            widths = float((shares * np.log(narrow.below + narrow.above)).sum())
            self._rest = narrow.values, shares, widths
            cells, self._shares = cells.take(np.flatnonzero(wide)), self._shares[wide]
        self._edges, self._widths = np.concatenate(cells.edges()), cells.below + cells.above
        self._open = np.r_[-np.inf, cells.holes[1], cells.holes[0], np.inf]

    def __call__(self, parameters: Parameters) -> Floats:
        family = self._family
        inside, tails = between(family, self._edges, parameters)
        logs, rough = np.log(inside), ~(inside > np.maximum(_NARROW * tails, 1e-290))
        if rough.any():
            rows = np.flatnonzero(np.atleast_2d(rough).any(axis=0))
            logs[..., rows] = self._from_density(rows, parameters)
        heights = np.einsum("...j,j->...", logs, self._shares)
        if self._rest is not None:
            values, shares, widths = self._rest
            heights += (shares * family.logpdf(values, parameters)).sum() + widths
        if len(self._open) > 2:
            heights -= np.log(between(family, self._open, parameters)[0].sum(axis=-1))
        return np.asarray(heights)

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


_NO_MAXIMUM = "has no maximum of the likelihood that floats can hold"


@contextmanager
def _arithmetic() -> Iterator[None]:
    """Trial parameters may overflow, and data at the limits of floats may leave no answer."""
    try:
        with np.errstate(all="ignore"):
            yield
    except (ArithmeticError, ValueError) as error:
        raise Unsuitable(_NO_MAXIMUM) from error


def _checked(model: Model, parameters: Parameters, height: float) -> Model:
    if not all(map(math.isfinite, (*parameters, height))):
        raise Unsuitable(_NO_MAXIMUM)
    return Model(*model[:3], tuple(map(float, parameters)))
