"""A rising map that takes each quantile of a column to the same quantile of the mixture's axis."""

from typing import NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.densities.automatic.drawing import TAIL_POWER
from parzen.engine.log_linear import LogLinear

_LAYER = 1e-3  # of the IQR
_LEAST_MASS, _MOST_MASS = 1e-9, 1e-3


class Match(NamedTuple):
    """With it the column's margin is `values`, and the mixture supplies only the dependence."""

    values: LogLinear
    places: LogLinear

    def forward(self, x: Floats) -> tuple[Floats, Floats]:
        """The places, and the logarithm of the ratio of the two densities there."""
        values, (first, last) = self.values, self.values.nodes[[0, -1]]
        # In a thin layer at each end the place stays put, so that a value on a bound is ordinary.
        layer = _LAYER * np.diff(values.inverse_below(np.array([0.25, 0.75])))
        least = np.r_[values.below(first + layer), values.above(last - layer)]
        places = _carried(x, values, self.places, *least.clip(_LEAST_MASS, _MOST_MASS))
        half = last / 2 - first / 2
        beyond = np.maximum(first / 2 - x / 2, x / 2 - last / 2).clip(0)
        drops = TAIL_POWER * (np.log(beyond + half) - np.log(half))
        return places, values.logpdf(x.clip(first, last)) - drops - self.places.logpdf(places)

    def inverse(self, places: Floats) -> Floats:
        return _carried(places, self.places, self.values, 0.0, 0.0)


def _carried(x: Floats, source: LogLinear, goal: LogLinear, below: float, above: float) -> Floats:
    """The same quantiles of `goal`, with at least these masses on each side."""
    masses = source.below(x)
    out, far = goal.inverse_below(np.maximum(masses, below)), masses > 0.99
    out[far] = goal.inverse_above(np.maximum(source.above(x[far]), above))
    return out
