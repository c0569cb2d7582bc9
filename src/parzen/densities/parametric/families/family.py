"""What a family of distributions supplies."""

import math
from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.densities.parametric.cells import Cells
from parzen.densities.parametric.newton import Parameters, Score, climb_by_differences
from parzen.engine.means import POWERS, means

CANCELLING = 0.999  # of a mean square: the most that subtracting a squared mean may remove

Fitted = tuple[Parameters, float]
"""Parameters, and the mean log-likelihood that they give."""


class Points(NamedTuple):
    """Exact values."""

    values: Floats
    weights: Floats | None
    low: float
    high: float
    moments: tuple[float, float] | None = None
    """The mean and the deviation, if they are known already."""

    def means(self, kind: int, origin: float, factor: float, df: float = 1.0) -> list[float]:
        return means(kind, self.values, self.weights, origin, factor, df)

    def mean(self) -> float:
        if self.moments:
            return self.moments[0]
        span = self.high - self.low
        return self.low + span * self.means(POWERS, self.low, 1 / span)[0] if span else self.low

    def mean_and_deviation(self) -> tuple[float, float]:
        if self.moments:
            return self.moments
        span, centre = self.high - self.low, float(self.values[0])
        for _ in range(3):  # again only if the centre was so far out that squares cancel
            shift, square, *_ = self.means(POWERS, centre, 1 / span)
            centre += shift * span
            if shift**2 <= CANCELLING * square:
                break
        return centre, span * math.sqrt(square - shift**2)


def plain_points(data: Any) -> Points | None:
    """An array of ordinary floats, with its range and moments from one pass and no copy."""
    if not (type(data) is np.ndarray and data.ndim == 1 and data.dtype == np.float64 and len(data)):
        return None
    values, first = np.ascontiguousarray(data), data.item(0)
    shift, square, _, low, high, _ = means(POWERS, values, None, first, 1.0)
    if not (1e-200 < square < 1e200 and shift**2 <= CANCELLING * square):
        return None
    return Points(values, None, low, high, (first + shift, math.sqrt(square - shift**2)))


class Family(ABC):
    """Formulas take values inside the support, and parameters that broadcast against them."""

    name: str
    parameters: tuple[str, ...]
    places: tuple[str, ...] = ()
    """The parameters that are positions among the data."""
    support = (-math.inf, math.inf)
    closed = False
    """Whether an exact value may lie at an end of the support."""
    discrete = False
    fixed = 0
    """How many parameters `move` leaves alone."""
    least_range = 0.0
    """Data with a smaller range, as a share of their distance from 0, are not ranked with it."""

    @property
    def free(self) -> int:
        return len(self.parameters) - self.fixed

    @abstractmethod
    def fit(self, points: Points) -> Fitted: ...

    @abstractmethod
    def logpdf(self, x: Floats, parameters: Parameters) -> Any: ...

    @abstractmethod
    def cdf(self, x: Floats, parameters: Parameters) -> Any: ...

    @abstractmethod
    def sf(self, x: Floats, parameters: Parameters) -> Any: ...

    @abstractmethod
    def in_scipy(self, parameters: Parameters) -> tuple[str, Parameters, float, float]:
        """Its name in `scipy.stats`, and its shapes, location and scale there."""

    def move(self, parameters: Parameters, *steps: Any) -> Parameters:
        """See `newton.Move`. This one is for a location and a scale."""
        location, scale = parameters[:2]
        return location + scale * steps[0], scale * np.exp(steps[1])

    def fit_cells(self, start: Parameters, cells: Cells, score: Score) -> Parameters:
        return climb_by_differences(start, self.move, self.free, score)

    def modes(self, parameters: Parameters) -> list[float]:
        return [parameters[0]]

    def limit(self, parameters: Parameters) -> str | None:
        """The simpler family that these parameters amount to, if any."""
        return None
