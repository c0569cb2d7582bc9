"""Families of values above 0."""

import math
from typing import Any

import numpy as np
from scipy import special

from parzen.compiled.jit import Floats
from parzen.densities.parametric.cells import Cells
from parzen.densities.parametric.families.family import CANCELLING, Family, Fitted, Points
from parzen.densities.parametric.families.gammas import (
    LOG_ROOT_TAU,
    digamma,
    log_beta,
    log_peak,
    log_unit_gamma,
    trigamma,
)
from parzen.densities.parametric.families.unbounded import fit_maxima
from parzen.densities.parametric.newton import Parameters, Score, climb_by_differences
from parzen.engine.means import LOGARITHMS

_AS_NORMAL = 0.005  # so narrow a range leaves no skew that a sample could show


class Positive(Family):
    support, least_range = (0.0, math.inf), 1e-10


class Lognormal(Positive):
    name, parameters, least_range = "lognormal", ("median", "sigma"), _AS_NORMAL

    def fit(self, points: Points) -> Fitted:
        median = math.sqrt(points.low) * math.sqrt(points.high)
        for _ in range(3):  # again only if the guess was so far out that squares cancel
            shift, square, *_ = points.means(LOGARITHMS, 0.0, 1 / median)
            median *= math.exp(shift)
            if shift**2 <= CANCELLING * square:
                break
        sigma = math.sqrt(square - shift**2)
        return (median, sigma), -math.log(sigma) - math.log(median) - LOG_ROOT_TAU - 0.5

    def move(self, parameters: Parameters, *steps: Any) -> Parameters:
        median, sigma = parameters
        return median * np.exp(sigma * steps[0]), sigma * np.exp(steps[1])

    def logpdf(self, x: Floats, parameters: Parameters) -> Any:
        median, sigma = parameters
        logs = np.log(x / median)
        return -logs * (logs / (2 * sigma**2) + 1) - (np.log(sigma * median) + LOG_ROOT_TAU)

    def cdf(self, x: Floats, parameters: Parameters) -> Any:
        return special.ndtr(np.log(x / parameters[0]) / parameters[1])

    def sf(self, x: Floats, parameters: Parameters) -> Any:
        return special.ndtr(np.log(x / parameters[0]) / -parameters[1])

    def in_scipy(self, parameters: Parameters) -> tuple[str, Parameters, float, float]:
        return "lognorm", parameters[1:], 0.0, parameters[0]

    def modes(self, parameters: Parameters) -> list[float]:
        return [parameters[0] * math.exp(-(parameters[1] ** 2))]


class Gamma(Positive):
    name, least_range = "gamma", _AS_NORMAL
    parameters: tuple[str, ...] = ("shape", "scale")

    def as_gamma(self, parameters: Parameters) -> Parameters:
        return parameters

    def fit(self, points: Points) -> Fitted:
        mean = points.mean()
        logs, _, gap, *_ = points.means(LOGARITHMS, 0.0, 1 / mean)
        # log(shape) − ψ(shape) = gap. The guess is exact to rounding when the gap is small.
        shape = (3 - gap + math.sqrt((gap - 3) ** 2 + 24 * gap)) / (12 * gap)
        for _ in range(5 if gap > 1e-4 else 0):
            excess = math.log(shape) - digamma(shape) - gap
            shape = 1 / (1 / shape + excess / (shape - shape**2 * trigamma(shape)))
            if abs(excess) < 1e-7 * gap:
                break
        return (shape, mean / shape), log_peak(shape) - shape * gap - logs - math.log(mean)

    def move(self, parameters: Parameters, *steps: Any) -> Parameters:
        shape, scale = parameters
        return shape * np.exp(steps[1]), scale * np.exp(steps[0] / np.sqrt(shape) - steps[1])

    def logpdf(self, x: Floats, parameters: Parameters) -> Any:
        shape, scale = self.as_gamma(parameters)
        return log_unit_gamma(x / (shape * scale), shape) - np.log(shape * scale)

    def cdf(self, x: Floats, parameters: Parameters) -> Any:
        shape, scale = self.as_gamma(parameters)
        return special.gammainc(shape, x / scale)

    def sf(self, x: Floats, parameters: Parameters) -> Any:
        shape, scale = self.as_gamma(parameters)
        return special.gammaincc(shape, x / scale)

    def in_scipy(self, parameters: Parameters) -> tuple[str, Parameters, float, float]:
        return "gamma", parameters[:1], 0.0, parameters[1]

    def modes(self, parameters: Parameters) -> list[float]:
        shape, scale = self.as_gamma(parameters)
        return [max(shape - 1, 0) * scale]


class ChiSquare(Gamma):
    name, parameters = "chi-square", ("df",)

    def as_gamma(self, parameters: Parameters) -> Parameters:
        return parameters[0] / 2, 2.0

    def fit(self, points: Points) -> Fitted:
        mean = points.mean()
        logs, _, gap, *_ = points.means(LOGARITHMS, 0.0, 1 / mean)
        target = logs + math.log(mean / 2)  # of ψ(shape)
        shape = math.exp(target) + 0.5 if target > -2.22 else -1 / (target + np.euler_gamma)
        for _ in range(5 if shape < 1e6 else 0):
            shape -= (digamma(shape) - target) / trigamma(shape)
        at_mean = float(log_unit_gamma(mean / (2 * shape), shape)) - math.log(2 * shape)
        return (2 * shape,), at_mean - (shape - 1) * gap

    def move(self, parameters: Parameters, *steps: Any) -> Parameters:
        return (parameters[0] * np.exp(steps[0] / np.sqrt(1 + parameters[0] / 2)),)

    def in_scipy(self, parameters: Parameters) -> tuple[str, Parameters, float, float]:
        return "chi2", parameters, 0.0, 1.0


class Weibull(Positive):
    name = "weibull"
    parameters: tuple[str, ...] = ("shape", "scale")

    def as_weibull(self, parameters: Parameters) -> Parameters:
        return parameters

    def fit(self, points: Points) -> Fitted:
        middle = math.sqrt(points.low) * math.sqrt(points.high)
        logs = np.log(middle / points.values)
        turned = Points(logs, points.weights, float(logs.min()), float(logs.max()))
        (location, scale), height = fit_maxima(turned)
        parameters = 1 / scale, middle * math.exp(-location)
        return parameters, height + turned.mean() - math.log(middle)

    def move(self, parameters: Parameters, *steps: Any) -> Parameters:
        shape, scale = parameters
        return shape * np.exp(steps[1]), scale * np.exp(steps[0] / shape)

    def logpdf(self, x: Floats, parameters: Parameters) -> Any:
        shape, scale = self.as_weibull(parameters)
        return special.xlogy(shape - 1, x / scale) - (x / scale) ** shape + np.log(shape / scale)

    def cdf(self, x: Floats, parameters: Parameters) -> Any:
        shape, scale = self.as_weibull(parameters)
        return -np.expm1(-((x / scale) ** shape))

    def sf(self, x: Floats, parameters: Parameters) -> Any:
        shape, scale = self.as_weibull(parameters)
        return np.exp(-((x / scale) ** shape))

    def in_scipy(self, parameters: Parameters) -> tuple[str, Parameters, float, float]:
        return "weibull_min", parameters[:1], 0.0, parameters[1]

    def modes(self, parameters: Parameters) -> list[float]:
        shape, scale = self.as_weibull(parameters)
        return [scale * max(1 - 1 / shape, 0) ** (1 / shape)]


class Exponential(Weibull):
    name, parameters, closed = "exponential", ("scale",), True

    def as_weibull(self, parameters: Parameters) -> Parameters:
        return 1.0, parameters[0]

    def fit(self, points: Points) -> Fitted:
        mean = points.mean()
        return (mean,), -math.log(mean) - 1

    def move(self, parameters: Parameters, *steps: Any) -> Parameters:
        return (parameters[0] * np.exp(steps[0]),)

    def in_scipy(self, parameters: Parameters) -> tuple[str, Parameters, float, float]:
        return "expon", (), 0.0, parameters[0]


class Pareto(Positive):
    name, parameters, fixed = "pareto", ("shape", "minimum"), 1

    def fit(self, points: Points) -> Fitted:
        logs = points.means(LOGARITHMS, 0.0, 1 / points.low)[0]
        return (1 / logs, points.low), -math.log(logs) - math.log(points.low) - 1 - logs

    def fit_cells(self, start: Parameters, cells: Cells, score: Score) -> Parameters:
        """The minimum reaches as far into the first cell as the mass there calls for."""
        (low,), (high,) = cells.edges(slice(1))
        beyond = cells.masses[1:].sum() / cells.masses.sum()

        def move(parameters: Parameters, step: Any) -> Parameters:
            shape = parameters[0] * np.exp(step)
            return shape, np.maximum(low, high * beyond ** (1 / shape))

        return climb_by_differences(move(start, 0.0), move, 1, score)

    def move(self, parameters: Parameters, *steps: Any) -> Parameters:
        return parameters[0] * np.exp(steps[0]), parameters[1]

    def logpdf(self, x: Floats, parameters: Parameters) -> Any:
        shape, minimum = parameters
        logs = np.log(shape / minimum) - (shape + 1) * np.log(x / minimum)
        return np.where(x < minimum, -np.inf, logs)

    def cdf(self, x: Floats, parameters: Parameters) -> Any:
        return -np.expm1(-parameters[0] * np.log(np.maximum(x / parameters[1], 1)))

    def sf(self, x: Floats, parameters: Parameters) -> Any:
        return np.maximum(x / parameters[1], 1) ** -parameters[0]

    def in_scipy(self, parameters: Parameters) -> tuple[str, Parameters, float, float]:
        return "pareto", parameters[:1], 0.0, parameters[1]

    def modes(self, parameters: Parameters) -> list[float]:
        return [parameters[1]]


class Beta(Positive):
    name, parameters, support, least_range = "beta", ("a", "b"), (0.0, 1.0), _AS_NORMAL

    def fit(self, points: Points) -> Fitted:
        mean = points.mean()
        left, _, left_gap, *_ = points.means(LOGARITHMS, 0.0, 1 / mean)
        right, _, right_gap, *_ = points.means(LOGARITHMS, 1.0, -1 / (1 - mean))
        both = 0.5 / (mean * left_gap + (1 - mean) * right_gap)  # exact when it is large
        a, b = mean * both, (1 - mean) * both
        targets = left + math.log(mean), right + math.log1p(-mean)
        for _ in range(100 if min(a, b) < 1e6 else 0):
            shared, bend = digamma(a + b), trigamma(a + b)
            up_a, up_b = targets[0] + shared - digamma(a), targets[1] + shared - digamma(b)
            bend_a, bend_b = trigamma(a) - bend, trigamma(b) - bend
            if (determinant := bend_a * bend_b - bend**2) <= 1e-12 * bend**2:
                break
            step_a = (bend_b * up_a + bend * up_b) / determinant
            step_b = (bend_a * up_b + bend * up_a) / determinant
            damping = max(1.0, -2 * step_a / a, -2 * step_b / b)
            a, b = a + step_a / damping, b + step_b / damping
            if abs(step_a) < 1e-6 * a and abs(step_b) < 1e-6 * b:
                break
        at_mean = float(log_beta(mean, 1 - mean, a, b))
        return (a, b), at_mean - (a - 1) * left_gap - (b - 1) * right_gap

    def move(self, parameters: Parameters, *steps: Any) -> Parameters:
        a, b = parameters
        odds = steps[0] * np.sqrt(1 / a + 1 / b) / (a + b)
        return a * np.exp(steps[1] + odds * b), b * np.exp(steps[1] - odds * a)

    def logpdf(self, x: Floats, parameters: Parameters) -> Any:
        return log_beta(x, 1 - x, *parameters)

    def cdf(self, x: Floats, parameters: Parameters) -> Any:
        return special.betainc(parameters[0], parameters[1], x)

    def sf(self, x: Floats, parameters: Parameters) -> Any:
        return special.betainc(parameters[1], parameters[0], 1 - x)

    def in_scipy(self, parameters: Parameters) -> tuple[str, Parameters, float, float]:
        return "beta", parameters, 0.0, 1.0

    def modes(self, parameters: Parameters) -> list[float]:
        a, b = parameters
        if a > 1 and b > 1:
            return [(a - 1) / (a + b - 2)]
        return [0.0, 1.0] if a < 1 and b < 1 else [float(a > b)]

    def limit(self, parameters: Parameters) -> str | None:
        return "gamma" if parameters[1] > 1000 * max(parameters[0], 1) else None
