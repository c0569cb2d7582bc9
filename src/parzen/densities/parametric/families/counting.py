"""Families of whole numbers from 0."""

import math
from abc import abstractmethod
from typing import Any

import numpy as np
from scipy import special

from parzen.compiled.jit import Floats
from parzen.densities.parametric.cells import Cells
from parzen.densities.parametric.families.family import Family, Fitted, Points
from parzen.densities.parametric.families.gammas import log_beta, log_unit_gamma
from parzen.densities.parametric.newton import Parameters, Score, climb_by_differences

MOST_COUNT = 1e9
_AS_POISSON = 1e6  # trials or size, as a multiple of the largest count


def _variance(points: Points) -> float:
    return points.mean_and_deviation()[1] ** 2 if points.low < points.high else 0.0


class Counting(Family):
    """Its `logpdf` is smooth between the whole numbers, where it is the log-probability."""

    support, closed, discrete = (0.0, math.inf), True, True

    def fit(self, points: Points) -> Fitted:
        weights = np.ones(len(points.values)) if points.weights is None else points.weights
        shares = weights / weights.sum()

        def score(parameters: Parameters) -> Floats:
            logs = self.logpdf(points.values, parameters)
            return np.asarray(np.einsum("...j,j->...", logs, shares))

        parameters = self.solve(points, score)
        return parameters, float(score(parameters))

    @abstractmethod
    def solve(self, points: Points, score: Score) -> Parameters: ...

    @abstractmethod
    def draw(self, rng: np.random.Generator, count: int, parameters: Parameters) -> Any: ...


class Poisson(Counting):
    name, parameters = "poisson", ("mean",)

    def solve(self, points: Points, score: Score) -> Parameters:
        return (points.mean(),)

    def move(self, parameters: Parameters, *steps: Any) -> Parameters:
        return (parameters[0] * np.exp(steps[0] / np.sqrt(1 + parameters[0])),)

    def logpdf(self, x: Floats, parameters: Parameters) -> Any:
        return log_unit_gamma(parameters[0] / (x + 1), x + 1) - np.log1p(x)

    def cdf(self, x: Floats, parameters: Parameters) -> Any:
        return special.gammaincc(x + 1, parameters[0])

    def sf(self, x: Floats, parameters: Parameters) -> Any:
        return special.gammainc(x + 1, parameters[0])

    def draw(self, rng: np.random.Generator, count: int, parameters: Parameters) -> Any:
        return rng.poisson(parameters[0], count)

    def in_scipy(self, parameters: Parameters) -> tuple[str, Parameters, float, float]:
        return "poisson", parameters, 0.0, 1.0


class Binomial(Counting):
    name, parameters, fixed = "binomial", ("trials", "p"), 1

    def __init__(self, trials: int | None = None) -> None:
        self.trials = trials
        self.support = (0.0, math.inf if trials is None else float(trials))

    def solve(self, points: Points, score: Score) -> Parameters:
        mean = points.mean()
        if self.trials is None and _variance(points) >= mean > 0:  # the likelihood rises for ever
            trials = _AS_POISSON * math.ceil(points.high)
            return trials, mean / trials
        return self._best_trials(mean, points.high, score)

    def _best_trials(self, mean: float, largest: float, score: Score) -> Parameters:
        if self.trials is not None:
            return float(self.trials), mean / self.trials
        low = max(math.ceil(largest), math.ceil(mean), 1.0)
        high = _AS_POISSON * low
        while True:
            trials = np.unique(np.round(low * (high / low) ** np.linspace(0, 1, 16)))
            best = int(score((trials[:, None], mean / trials[:, None])).argmax())
            if len(trials) > high - low or high - low < 1e-6 * low:
                return trials[best], mean / trials[best]
            low, high = trials[max(best - 1, 0)], trials[min(best + 1, len(trials) - 1)]

    def fit_cells(self, start: Parameters, cells: Cells, score: Score) -> Parameters:
        largest = cells.values[-1] - cells.below[-1]
        for _ in range(4):
            trials, p = super().fit_cells(start, cells, score)
            start = self._best_trials(trials * p, largest, score)
            if abs(start[0] - trials) <= 1e-3 * trials:
                break
        return trials, p

    def move(self, parameters: Parameters, *steps: Any) -> Parameters:
        trials, p = parameters
        rise = np.exp(steps[0] / np.sqrt(1 + trials * p * (1 - p)))
        return trials, p * rise / (1 - p + p * rise)

    def logpdf(self, x: Floats, parameters: Parameters) -> Any:
        trials, p = parameters
        logs = log_beta(p, 1 - p, x + 1, np.maximum(trials - x, 0) + 1) - np.log1p(trials)
        return np.where(x > trials, -np.inf, logs)

    def cdf(self, x: Floats, parameters: Parameters) -> Any:
        trials, p = parameters
        return np.where(x < trials, special.betainc(np.abs(trials - x), x + 1, 1 - p), 1.0)

    def sf(self, x: Floats, parameters: Parameters) -> Any:
        trials, p = parameters
        return np.where(x < trials, special.betainc(x + 1, np.abs(trials - x), p), 0.0)

    def draw(self, rng: np.random.Generator, count: int, parameters: Parameters) -> Any:
        return rng.binomial(int(parameters[0]), parameters[1], count)

    def in_scipy(self, parameters: Parameters) -> tuple[str, Parameters, float, float]:
        return "binom", (int(parameters[0]), parameters[1]), 0.0, 1.0

    def limit(self, parameters: Parameters) -> str | None:
        trials, p = parameters
        return "poisson" if self.trials is None and p < 1e-3 and trials > 1000 else None


class NegativeBinomial(Counting):
    """Its variance is mean + mean²/size."""

    name, parameters = "negative binomial", ("mean", "size")

    def solve(self, points: Points, score: Score) -> Parameters:
        mean, variance = points.mean(), _variance(points)
        if variance <= mean * (1 + 1 / _AS_POISSON):  # the likelihood rises for ever
            return mean, _AS_POISSON * max(points.high, 1)

        def move(parameters: Parameters, step: Any) -> Parameters:
            return self.move(parameters, 0.0, step)

        return climb_by_differences((mean, mean**2 / (variance - mean)), move, 1, score)

    def fit_cells(self, start: Parameters, cells: Cells, score: Score) -> Parameters:
        unit = max(start[0], 1)

        def move(parameters: Parameters, *steps: Any) -> Parameters:
            mean, size = self.move(parameters, *steps)
            return mean, np.minimum(size, 1e4 * unit)

        # The cells' middles may hide some spread, and a climb cannot leave the Poisson's plateau.
        return climb_by_differences((start[0], min(start[1], 100 * unit)), move, 2, score)

    def move(self, parameters: Parameters, *steps: Any) -> Parameters:
        mean, size = parameters
        return mean * np.exp(steps[0] * np.sqrt(1 / (1 + mean) + 1 / size)), size * np.exp(steps[1])

    def logpdf(self, x: Floats, parameters: Parameters) -> Any:
        mean, size = parameters
        p = size / (size + mean)
        return log_beta(p, mean / (size + mean), size, x + 1) + np.log(p / (x + size))

    def cdf(self, x: Floats, parameters: Parameters) -> Any:
        mean, size = parameters
        return special.betainc(size, x + 1, size / (size + mean))

    def sf(self, x: Floats, parameters: Parameters) -> Any:
        mean, size = parameters
        return special.betainc(x + 1, size, mean / (size + mean))

    def draw(self, rng: np.random.Generator, count: int, parameters: Parameters) -> Any:
        mean, size = parameters
        return rng.negative_binomial(size, size / (size + mean), count)

    def in_scipy(self, parameters: Parameters) -> tuple[str, Parameters, float, float]:
        mean, size = parameters
        return "nbinom", (size, size / (size + mean)), 0.0, 1.0

    def limit(self, parameters: Parameters) -> str | None:
        return "poisson" if parameters[1] > 1000 * max(parameters[0], 1) else None
