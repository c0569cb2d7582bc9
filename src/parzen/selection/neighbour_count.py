"""How many neighbours a kNN estimate should reach."""

from numbers import Real
from typing import Any

from parzen.data.sample import Sample

_FEWEST = 3  # with fewer, the estimate's variance is infinite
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


def _observations(size: float) -> int:
    return size if isinstance(size, int) else int(size * (1 + 1e-13))
