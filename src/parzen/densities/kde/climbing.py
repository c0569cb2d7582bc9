"""The modes of a Gaussian estimate in several dimensions, by climbing from the data."""

from collections.abc import Callable

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.densities.kde.domain import Axis
from parzen.densities.kde.model import Model
from parzen.engine.routes import middle_of, some_rows

MOST_STARTS = 4000


class Landscape:
    """The log-density in units of the bandwidth, continued by its images beyond the domain."""

    def __init__(self, model: Model, slopes_at: Callable[[Floats], tuple[Floats, Floats]]) -> None:
        self._slopes_at, self._root = slopes_at, model.root()
        self._origin = middle_of(model.sample.points)
        self._domain = model.domain or (Axis(),) * len(self._root)
        self._factors = np.ones(1) if model.factors is None else model.factors
        self._data = self._places(model.sample.points)

    def modes(self) -> Floats:
        narrowest, places = float(self._factors.min()), self._data
        factors = np.broadcast_to(self._factors, len(places))
        if len(places) > MOST_STARTS:
            chosen = _one_in_each_cell(places)
            chosen = chosen[some_rows(np.arange(len(chosen), dtype=float), MOST_STARTS).astype(int)]
            places, factors = places[chosen], factors[chosen]
        # A nudge keeps symmetric data from resting on a saddle.
        nudges = np.random.default_rng(0).normal(0, 0.02, places.shape) * factors[:, None]
        tops = self._places(self._points(self._climb(places + nudges, factors**2, narrowest))[0])
        modes = self._points(self._distinct(tops[_one_in_each_cell(tops / (0.02 * narrowest))]))[0]
        return np.asarray(modes[np.lexsort(modes.T[::-1])])

    def _climb(self, places: Floats, rates: Floats, narrowest: float) -> Floats:
        """Gradient ascent, with each step's rate from how much the last one flattened the slope."""
        (logs, slopes), tops = self._evaluate(places), []
        settled, longest = np.zeros(len(places), bool), 0.5 * float(self._factors.max())
        for _ in range(1000):
            steepness = np.linalg.norm(slopes, axis=1)
            resting = (steepness < 1e-14 / narrowest) | (
                settled & (steepness * rates < 1e-8 * narrowest)
            )
            tops.append(places[resting])
            going = np.flatnonzero(~resting)
            going = going[_one_in_each_cell(places[going] / (0.02 * narrowest))]
            places, logs, slopes, steepness = (
                places[going],
                logs[going],
                slopes[going],
                steepness[going],
            )
            if not len(places):
                break
            rates = np.minimum(rates[going], longest / steepness)
            tried = places + rates[:, None] * slopes
            new_logs, new_slopes = self._evaluate(tried)
            better = new_logs >= logs - 1e-14 * (1 + np.abs(logs))
            flattening = 1 - (new_slopes * slopes).sum(axis=1) / steepness**2
            rates = np.where(better, rates / np.maximum(flattening, 0.25), rates / 4)
            settled = ~better | (flattening > 0.25)
            places[better], logs[better], slopes[better] = (
                tried[better],
                new_logs[better],
                new_slopes[better],
            )
        return np.concatenate([*tops, places])

    def _distinct(self, tops: Floats) -> Floats:
        """Leave out each top that no valley parts from the nearest higher one."""
        logs = self._evaluate(tops)[0]
        order = np.argsort(-logs)
        tops, logs, steps = tops[order], logs[order], np.zeros(tops.shape)
        turns = np.array(
            [(axis.high - axis.low) if axis.periodic else np.inf for axis in self._domain]
        )
        turns, wraps = turns / self._root.diagonal(), np.isfinite(turns)
        for index in range(1, len(tops)):
            ways = tops[:index] - tops[index]
            ways[:, wraps] -= turns[wraps] * np.round(ways[:, wraps] / turns[wraps])
            steps[index] = ways[np.abs(ways).max(axis=1).argmin()]
        parted = np.arange(len(tops)) == 0
        for share in (0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.75):
            parted |= self._evaluate(tops + share * steps)[0] < logs - 1e-10
        return np.asarray(tops[parted])

    def _evaluate(self, places: Floats) -> tuple[Floats, Floats]:
        points, signs = self._points(places)
        logs, slopes = self._slopes_at(points)
        return logs, (slopes * signs) @ self._root

    def _places(self, points: Floats) -> Floats:
        return np.asarray(np.linalg.solve(self._root, (points - self._origin).T).T, np.float64)

    def _points(self, places: Floats) -> tuple[Floats, Floats]:
        """The points in the domain, and −1 for each coordinate that was reflected to get there."""
        columns = list(zip(self._domain, (self._origin + places @ self._root.T).T, strict=True))
        return np.stack([axis.fold(x) for axis, x in columns], 1), np.stack(
            [axis.signs(x) for axis, x in columns], 1
        )


def _one_in_each_cell(places: Floats) -> Integers:
    return np.unique(np.floor(places), axis=0, return_index=True)[1]
