"""How many neighbours a kNN estimate should reach, and in what units."""

from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.extent import Box
from parzen.data.sample import Sample
from parzen.kernels import GAUSSIAN
from parzen.selection.bandwidths import bandwidth_for
from parzen.selection.spread import robust_deviations

_FEWEST = 3  # with fewer, the estimate's variance is infinite
_COMPARABLE = 2.0  # a ratio of spreads that costs a round ball little accuracy
_MOST = 1000  # for several variables, where cost grows with k; the noise is then down to 3%


def automatic_count(size: float, dimension: int) -> int:
    """0.4·n^(4/(d + 4)), the rate that balances bias and variance.

    The factor gives nearly the least error of the log-density on normal, heavy-tailed, skewed and
    clustered samples of 100 to 10,000 rows in 1 to 16 dimensions.
    """
    k = max(round(0.4 * size ** (4 / (dimension + 4))), _FEWEST)
    return min(k if dimension == 1 else min(k, _MOST), _observations(size))


def count_for(sample: Sample, k: Any) -> int:
    """A user's `k`, checked or chosen."""
    if isinstance(k, str) and k == "auto":
        return automatic_count(sample.size, len(sample.columns))
    most = _observations(sample.size)
    if isinstance(k, bool) or not (isinstance(k, Real) and 1 <= float(k) <= most and k % 1 == 0):
        effective = "effective " * (sample.size != sample.n)
        raise ValueError(
            f"k={k!r} is not a number of neighbours; give 'auto', or a whole number from 1 to "
            f"{most:,}, the {effective}number of observations"
        )
    return int(float(k))


def scale_for(sample: Sample, scale: Any, k_is_given: bool) -> Floats | None:
    """The length that counts as 1 on each axis, or None to keep the data's units."""
    dimension = len(sample.columns)
    if isinstance(scale, str) and scale in ("auto", "spread"):
        if dimension == 1 or (scale == "auto" and k_is_given):
            return None
        spreads = _spreads(sample)
        comparable = spreads.max() / _COMPARABLE <= spreads.min()
        return None if comparable and scale == "auto" else spreads
    lengths = None
    if not isinstance(scale, str):
        with suppress(TypeError, ValueError):  # lengths are stated as bandwidths are
            lengths = np.array(bandwidth_for(sample, scale, GAUSSIAN).value, ndmin=1)
    if lengths is None or lengths.ndim > 1:
        raise ValueError(
            f"scale={scale!r} is not a scale; give 'auto', 'spread', 1 for the data's units, or a "
            f"positive length for each of the {dimension} columns"
        )
    return None if (lengths == 1).all() else np.resize(lengths, dimension)


def _spreads(sample: Sample) -> Floats:
    """A constant column takes the largest spread of the others."""
    low, high = np.array(sample.box)
    spreads, varying = np.zeros(len(low)), low < high
    box = Box((low[varying] / 2).tolist(), (high[varying] / 2).tolist())  # no range overflows
    halved = sample._replace(points=sample.points[:, varying] / 2, box=box)
    spreads[varying] = 2 * robust_deviations(halved)
    return np.where(spreads > 0, spreads, spreads.max() or 1.0)


def _observations(size: float) -> int:
    return size if isinstance(size, int) else int(size * (1 + 1e-13))
