"""A smooth, rising map from a column's range onto the whole line."""

import math
from typing import NamedTuple

import numpy as np

from parzen.compiled.jit import Floats

_NEAREST = 1e-4  # to a wall, in widths of its layer
_FARTHEST = 1e60
_OFFSETS = (0.003, 0.01, 0.03, 0.1, 0.2, 0.4, 1.0, 3.0)
_WIDTHS = (0.25, 0.5, 1.0, 2.0)
_LAYERS = (1.0, 0.3)
_ROWS_FOR_A_THIN_TAIL = 500


class Warp(NamedTuple):
    """asinh((x − centre) / width) from `first` to `last` and straight beyond, then standardised,
    then stretched to infinity in a layer at each wall."""

    centre: float
    width: float
    """0 stands for no bend."""
    first: float
    last: float
    low: float
    high: float
    logarithmic: bool = False
    mean: float = 0.0
    deviation: float = 1.0
    layer: float = 1.0
    reach: float = math.inf
    """A wall that is farther than this from the data has no layer, and cuts the tail off."""

    def forward(self, x: Floats) -> tuple[Floats, Floats]:
        """The places, and the logarithm of the map's slope there."""
        bent, slopes = self._bent(x)
        places, stretch = bent, 1.0
        for sign, wall in zip((1, -1), self._walls(), strict=True):
            if math.isfinite(wall):
                near = -np.expm1(-(sign * (bent - wall) / self.layer).clip(_NEAREST, 50))
                places = places + sign * self.layer * np.log(near)
                stretch = stretch + (1 / near - 1)
        return places, np.log(slopes * stretch)

    def inverse(self, places: Floats) -> Floats:
        low, high = self._walls() / self.layer
        scaled = places / self.layer
        bent = self.layer * (np.logaddexp(scaled, low) - np.logaddexp(0, scaled - high))
        offsets = bent * self.deviation + self.mean
        if self.width:
            ends = np.arcsinh((np.array([self.first, self.last]) - self.centre) / self.width)
            inner = offsets.clip(*ends)
            offsets = self.width * (np.sinh(inner) + (offsets - inner) * np.cosh(inner))
        return np.asarray((self.centre + offsets).clip(self.low, self.high))

    def skin(self, depth: float) -> Floats:
        """The values that lie `depth` standard deviations inside each wall."""
        walls = self._walls()
        inner = np.where(np.isinf(walls), 0, walls + np.array([depth, -depth]))
        values = self._replace(low=-math.inf, high=math.inf).inverse(inner)
        return np.where(np.isinf(walls), walls, values)

    def _walls(self) -> Floats:
        walls = np.array([self.low, self.high])
        near = np.abs(walls - [self.first, self.last]) < self.reach
        return np.where(near, self._bent(walls)[0], [-math.inf, math.inf])

    def _bent(self, x: Floats) -> tuple[Floats, Floats]:
        with np.errstate(over="ignore"):
            if self.width:
                inner = x.clip(self.first, self.last)
                scaled = (inner - self.centre) / self.width
                slopes = 1 / self.width / np.sqrt(1 + np.square(scaled.clip(-1e150, 1e150)))
                bent = np.arcsinh(scaled) + (x - inner) * slopes
            else:
                bent, slopes = x - self.centre, np.ones(len(x))
            bent = (bent - self.mean) / self.deviation
        return bent.clip(-_FARTHEST, _FARTHEST), slopes / self.deviation

    def standardised(self, x: Floats, weights: Floats) -> "Warp":
        bent = self._bent(x)[0]
        mean = float(np.average(bent, weights=weights))
        reach = float(np.abs(bent - mean).max())
        variance = np.average(np.square((bent - mean) / reach), weights=weights)
        unit = self.deviation
        return self._replace(mean=unit * mean, deviation=unit * reach * math.sqrt(variance))


def warps_for(x: Floats, weights: Floats, low: float, high: float, scale: str) -> list[Warp]:
    """The candidates for values that are not all equal. The first is the straightest."""
    order = np.argsort(x)
    ranks = np.cumsum(weights[order])
    levels = np.array([0.00501, 0.2501, 0.5001, 0.7501, 0.99501])
    start, lower, middle, upper, end = x[order[ranks.searchsorted(levels * ranks[-1])]].tolist()
    first, last = float(x.min()), float(x.max())
    if start == end:
        start, end = first, last
    spread = upper - lower or end - start
    shapes = []
    if scale != "log":
        shapes += [(middle, 0.0, False), *((middle, each * spread, False) for each in _WIDTHS)]
    if scale != "linear":
        edge = start if end - middle >= middle - start else end
        gap = middle - edge or math.copysign(spread, start + end - 2 * edge)
        shapes += [(edge - each * gap, each * abs(gap) / 2, True) for each in _OFFSETS[::-1]]
    # A wild value has no say in the standard deviation.
    tamed = x.clip(start - (end - start), end + (end - start))
    warps = [
        Warp(centre, width, first, last, low, high, logarithmic, 0.0, 1.0 if width else spread)
        for centre, width, logarithmic in shapes
    ]
    warps = [warp.standardised(tamed, weights) for warp in warps]
    # In a layer the far tail piles up, which would make an impossible 0 look almost ordinary.
    reach = spread if weights.sum() >= _ROWS_FOR_A_THIN_TAIL else math.inf
    layers = _LAYERS if min(first - low, high - last) < reach else _LAYERS[:1]
    return [warp._replace(layer=layer, reach=reach) for warp in warps for layer in layers]
