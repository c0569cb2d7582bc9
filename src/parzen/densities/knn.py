"""The k-nearest-neighbour estimate."""

from typing import Any, NoReturn

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.columns import decode_rows
from parzen.data.extent import Box, extent
from parzen.data.sample import Sample, sample_of
from parzen.data.tables import Array
from parzen.densities.balls import Balls
from parzen.densities.density import Density
from parzen.densities.grids import even_axis
from parzen.densities.regions import Region
from parzen.densities.storage import State
from parzen.densities.wording import joined, one_line, sizes
from parzen.engine.neighbours.search import NORMS
from parzen.selection.neighbour_count import count_for, scale_for

_MARGIN = 0.1  # of the data's range, on each side of a grid
_EVEN_POINTS, _QUANTILE_POINTS = 512, 1024


def knn(
    data: Any,
    k: Any = "auto",
    *,
    metric: str = "euclidean",
    scale: Any = "auto",
    weights: Any = None,
    counts: Any = None,
) -> "NeighbourDensity":
    """The estimate k / (n · volume of the ball that reaches the k-th neighbour).

    Neighbours are exact. Where ties would shrink the ball onto a few values, it is widened, so
    the estimate is finite everywhere. Its integral is infinite: it has `pdf`, `logpdf`, `grid`
    and `plot`, but no probabilities, moments or draws. A query costs about log n in one
    dimension, k + log n in a few, and up to n·d in many.

    Parameters
    ----------
    data
        n values, or a table of shape (n, d). Rows with a missing value are left out and counted.
    k
        A whole number from 1 to n, or "auto" for 0.4·n^(4/(d + 4)).
    metric
        "euclidean", "manhattan" or "chebyshev".
    scale
        The length that counts as 1 on each axis: numbers or durations, in order or by name, or
        "spread" for each column's robust deviation. "auto" is "spread" if k is automatic and the
        spreads differ more than twofold, and otherwise 1. The result is always a density in the
        data's units.
    weights, counts
        For each row, its importance or else how often it occurred. Either may name a column.
        With weights, n is the effective sample size, and the ball holds k/n of the weight.

    >>> d = knn([4, 5, 5, 6, 12, 14, 15, 15, 16, 17], k=3)
    >>> d.pdf([3, 10, 15]).round(6).tolist()
    [0.075, 0.0375, 0.15]
    """
    sample = sample_of(data, weights, counts)
    automatic = isinstance(k, str)
    k = count_for(sample, k)
    return NeighbourDensity(sample, k, metric, scale_for(sample, scale, not automatic), automatic)


def restore(state: State) -> "NeighbourDensity":
    """The inverse of `NeighbourDensity._state`. It checks all that `knn` would."""
    settings, arrays = state.settings, state.arrays
    sample = sample_of(arrays["points"], arrays.get("weights"), arrays.get("counts"))
    if sample.kept is not None or len(state.columns) != len(sample.columns):
        raise ValueError("its arrays do not match")
    sample = sample._replace(columns=state.columns, missing=state.missing)
    k, scale = count_for(sample, settings["k"]), scale_for(sample, arrays["scale"], True)
    return NeighbourDensity(sample, k, settings["metric"], scale, bool(settings["automatic"]))


def _refuse(question: str) -> NoReturn:
    raise ValueError(
        f"a knn estimate has no {question}, because its integral is infinite; "
        "use kde or density for that"
    )


class NeighbourDensity(Density):
    """A kNN estimate. It answers `pdf`, `logpdf`, `grid` and `plot`."""

    __slots__ = ("_automatic", "_balls", "_k", "_metric", "_sample", "_scale")

    def __init__(
        self, sample: Sample, k: int, metric: str, scale: Floats | None, automatic: bool
    ) -> None:
        if not isinstance(metric, str) or metric not in NORMS:
            raise ValueError(f"metric={metric!r} is unknown to knn; use one of {', '.join(NORMS)}")
        super().__init__(sample.columns, sample.n, sample.missing)
        self._sample, self._k, self._metric, self._automatic = sample, k, metric, automatic
        self._scale, self._balls = scale, Balls(sample, k, metric, scale)

    @property
    def k(self) -> int:
        """The number of neighbours."""
        return self._k

    @property
    def metric(self) -> str:
        """The metric's name."""
        return self._metric

    @property
    def scale(self) -> Floats:
        """The length that counts as 1 on each axis."""
        return np.ones(self.dimension) if self._scale is None else self._scale.copy()

    def quantile(self, p: Any) -> NoReturn:
        _refuse("quantiles")

    def entropy(self) -> NoReturn:
        _refuse("entropy")

    def region(self, mass: float) -> Region:
        _refuse("region that holds a share of the mass")

    def __repr__(self) -> str:
        how = [
            f"k = {self._k:,}{' (auto)' * self._automatic}",
            f"{self._metric} metric" * (self._metric != "euclidean"),
            "columns scaled" * (self._scale is not None),
        ]
        size = sizes(self.n, self.missing, effective=self._sample.size)
        return one_line("knn", self._columns, joined(how), size)

    def __reduce__(self) -> tuple[object, ...]:
        return NeighbourDensity, (self._sample, self._k, self._metric, self._scale, self._automatic)

    def _resampled(self, count: int) -> Array:
        """Fixed draws from the data, which stand in for the estimate's own in a plot."""
        points, weights = self._sample.points, self._sample.weights
        shares = None if weights is None else weights / weights.sum()
        rows = np.random.default_rng(0).choice(len(points), count, p=shares)
        return decode_rows(self._columns, points[rows])

    def _logpdf(self, queries: Floats) -> Floats:
        if len(queries) and extent(queries):
            return self._balls.log_densities(queries)
        out = np.where(np.isnan(queries).any(axis=1), np.nan, -np.inf)
        if (finite := np.isfinite(queries).all(axis=1)).any():
            out[finite] = self._balls.log_densities(queries[finite])
        return out

    def _logpdf_on_grid(self, points: Floats, box: Box) -> Floats:
        return self._logpdf(points)

    def _bulk(self, depth: float) -> Box:
        """Around the data, as no box holds most of the mass."""
        low, high = np.array(self._sample.box)
        margins = _MARGIN * high - _MARGIN * low
        margins[margins == 0] = margins.max()
        return Box((low - margins).tolist(), (high + margins).tolist())

    def _support(self) -> Box:
        return Box([-np.inf] * self.dimension, [np.inf] * self.dimension)

    def _axis_by_mass(self, low: float, high: float) -> Floats:
        """Even points, and points between quantiles wherever those are closer."""
        values = self._sample.points[:, 0]
        values = np.unique(values[(values > low) & (values < high)])
        even = even_axis(low, high, _EVEN_POINTS)
        if len(values) < 2:
            return even
        places = np.linspace(0, len(values) - 1, _QUANTILE_POINTS)
        return np.union1d(even, np.interp(places, np.arange(len(values)), values))

    def _probability_of_any(self, low: Floats | None, high: Floats | None) -> Floats:
        return self._probability(low, high)

    def _probability(self, low: Floats | None, high: Floats | None) -> Floats:
        _refuse("cdf or sf")

    def _draw(self, rng: np.random.Generator, count: int) -> Floats:
        _refuse("sample")

    def _moments(self) -> NoReturn:
        _refuse("mean or variance")

    def _modes(self) -> NoReturn:
        raise ValueError(
            "a knn estimate is jagged, so nearly all its local maxima are noise; "
            "use kde or density for modes"
        )

    def _marginal(self, axes: list[int]) -> NoReturn:
        _refuse("marginal")

    def _conditional(self, axes: list[int], values: Floats) -> NoReturn:
        _refuse("conditional")

    def _state(self) -> State:
        sample, arrays = self._sample, {"points": self._sample.points, "scale": self.scale}
        if sample.counts is not None:
            arrays["counts"] = sample.counts
        elif sample.weights is not None:
            arrays["weights"] = sample.weights
        settings = {"k": self._k, "metric": self._metric, "automatic": self._automatic}
        return State("knn", self._columns, self.n, self.missing, settings, arrays)
