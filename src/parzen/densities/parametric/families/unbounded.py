"""Families with a location, which suit any numbers."""

import math
from typing import Any

import numpy as np
from scipy import special

from parzen.compiled.jit import Floats
from parzen.densities.parametric.cells import Cells
from parzen.densities.parametric.families.family import Family, Fitted, Points
from parzen.densities.parametric.families.gammas import LOG_ROOT_TAU
from parzen.densities.parametric.newton import Parameters, Score
from parzen.engine.means import POWERS, means


def standard(x: Floats, parameters: Parameters) -> Any:
    return (x - parameters[0]) / parameters[1]


def median(points: Points) -> float:
    """The least value with half the weight at or below it."""
    if points.weights is None:
        middle = (len(points.values) - 1) // 2
        return float(np.partition(points.values, middle)[middle])
    order = np.argsort(points.values, kind="stable")
    rising = np.cumsum(points.weights[order])
    return float(points.values[order[rising.searchsorted(rising[-1] * (0.5 - 1e-12))]])


def fit_maxima(points: Points) -> Fitted:
    """Gumbel's location and scale. Its negative is the logarithm of a Weibull variable."""
    values, weights, low, high, _ = points
    mean, deviation = points.mean_and_deviation()
    offsets, tilted = (values - low) / (high - low), np.empty(len(values))
    mean = (mean - low) / (high - low)
    # The scale is the mean less the mean weighted by exp(−x/scale), which brackets it.
    least, most, scale = 0.0, mean, min(0.78 * deviation / (high - low), mean)
    for _ in range(100):
        np.exp(np.multiply(offsets, -1 / scale, out=tilted), out=tilted)
        if weights is not None:
            tilted *= weights
        first, second, *_, mass = means(POWERS, offsets, tilted, 0.0, 1 / scale)
        excess = mean / scale - first - 1
        step = scale * excess / (1 + second - first**2)
        if abs(step) < 1e-9 * scale:
            break
        least, most = (scale, most) if excess > 0 else (least, scale)
        scale = scale + step if least < scale + step < most else (least + most) / 2
    shift = -math.log(mass / (len(values) if weights is None else weights.sum()))
    width = scale * (high - low)
    return (low + shift * width, width), shift - mean / scale - 1 - math.log(width)


class Normal(Family):
    name, parameters, places = "normal", ("mean", "sd"), ("mean",)

    def fit(self, points: Points) -> Fitted:
        mean, deviation = points.mean_and_deviation()
        return (mean, deviation), -math.log(deviation) - LOG_ROOT_TAU - 0.5

    def logpdf(self, x: Floats, parameters: Parameters) -> Any:
        return -0.5 * standard(x, parameters) ** 2 - (np.log(parameters[1]) + LOG_ROOT_TAU)

    def cdf(self, x: Floats, parameters: Parameters) -> Any:
        return special.ndtr(standard(x, parameters))

    def sf(self, x: Floats, parameters: Parameters) -> Any:
        return special.ndtr(-standard(x, parameters))

    def in_scipy(self, parameters: Parameters) -> tuple[str, Parameters, float, float]:
        return "norm", (), parameters[0], parameters[1]


class Laplace(Family):
    name, parameters, places = "laplace", ("location", "scale"), ("location",)

    def fit(self, points: Points) -> Fitted:
        location, span = median(points), points.high - points.low
        scale = span * points.means(POWERS, location, 1 / span)[2]
        return (location, scale), -math.log(2 * scale) - 1

    def logpdf(self, x: Floats, parameters: Parameters) -> Any:
        return -np.abs(standard(x, parameters)) - np.log(2 * parameters[1])

    def cdf(self, x: Floats, parameters: Parameters) -> Any:
        z = standard(x, parameters)
        tail = np.exp(-np.abs(z)) / 2
        return np.where(z < 0, tail, 1 - tail)

    def sf(self, x: Floats, parameters: Parameters) -> Any:
        return self.cdf(-x, (-parameters[0], parameters[1]))

    def in_scipy(self, parameters: Parameters) -> tuple[str, Parameters, float, float]:
        return "laplace", (), parameters[0], parameters[1]


class Gumbel(Family):
    name, parameters, places = "gumbel", ("location", "scale"), ("location",)

    def fit(self, points: Points) -> Fitted:
        return fit_maxima(points)

    def logpdf(self, x: Floats, parameters: Parameters) -> Any:
        z = standard(x, parameters)
        return -z - np.exp(-z) - np.log(parameters[1])

    def cdf(self, x: Floats, parameters: Parameters) -> Any:
        return np.exp(-np.exp(-standard(x, parameters)))

    def sf(self, x: Floats, parameters: Parameters) -> Any:
        return -np.expm1(-np.exp(-standard(x, parameters)))

    def in_scipy(self, parameters: Parameters) -> tuple[str, Parameters, float, float]:
        return "gumbel_r", (), parameters[0], parameters[1]


class Uniform(Family):
    name, parameters, places = "uniform", ("low", "high"), ("low", "high")
    fixed = 2

    def fit(self, points: Points) -> Fitted:
        return (points.low, points.high), -math.log(points.high - points.low)

    def fit_cells(self, start: Parameters, cells: Cells, score: Score) -> Parameters:
        """Each end reaches as far into its cell as the mass there calls for."""
        (lowest, last), (first, highest) = (e.tolist() for e in cells.edges(np.array([0, -1])))
        left, right = (cells.masses[[0, -1]] / cells.masses.sum()).tolist()
        low, high = lowest, highest
        for _ in range(200):
            length = high - low
            low, high = max(lowest, first - left * length), min(highest, last + right * length)
        return low, high

    def logpdf(self, x: Floats, parameters: Parameters) -> Any:
        low, high = parameters
        return np.where((x < low) | (x > high), -np.inf, -np.log(high - low))

    def cdf(self, x: Floats, parameters: Parameters) -> Any:
        low, high = parameters
        return np.clip((x - low) / (high - low), 0, 1)

    def sf(self, x: Floats, parameters: Parameters) -> Any:
        return self.cdf(-x, (-parameters[1], -parameters[0]))

    def in_scipy(self, parameters: Parameters) -> tuple[str, Parameters, float, float]:
        return "uniform", (), parameters[0], parameters[1] - parameters[0]

    def modes(self, parameters: Parameters) -> list[float]:
        return [sum(parameters) / 2]
