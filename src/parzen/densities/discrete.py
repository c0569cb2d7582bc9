"""What a density whose mass all sits on separate values can answer."""

import math
from abc import abstractmethod
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.columns import decode_rows, label_of
from parzen.data.extent import Box
from parzen.data.ranges import ranges_of
from parzen.data.tables import Array
from parzen.densities.density import Density, check_share
from parzen.densities.grids import Grid, check_fits, points_of
from parzen.densities.moments import moments_of
from parzen.densities.regions import Region
from parzen.densities.wording import counted

_ROUNDING = 1e-12  # probabilities that differ by a smaller share than this are equal


class Atoms(NamedTuple):
    points: Floats
    """(k, d), distinct and in order."""
    shares: Floats


@dataclass(frozen=True, eq=False, repr=False)
class DiscreteRegion(Region):
    """The values whose probability is at least `level`."""

    _values: Array = field(repr=False)

    @property
    def values(self) -> Array:
        """Those values, in order."""
        return self._values.copy()

    @property
    def intervals(self) -> Array:
        """For one numeric variable, the first and last value of each unbroken run."""
        if self._intervals is None:
            raise ValueError("only the region of one numeric variable has intervals; use values")
        return self._intervals.copy()

    def __repr__(self) -> str:
        count = counted(len(self._values), "value")
        return f"<region of mass {self.mass:.4g}: {count} of probability ≥ {self.level:.4g}>"


class Discrete(Density):
    """A density against counting: `pdf` and `prob` both give the probability of a value."""

    def prob(self, points: Any) -> Any:
        """The probability of exactly each point. It is 0 for a value that cannot occur."""
        return self.pdf(points)

    def cdf(self, points: Any, lower: Any = None) -> Any:
        """P(X ≤ point) on every axis at once or, with `lower`, P(lower < X ≤ point)."""
        self._refuse_categories("cdf")
        return super().cdf(points, lower)

    def sf(self, points: Any) -> Any:
        """P(X > point) on every axis at once."""
        self._refuse_categories("sf")
        return super().sf(points)

    def quantile(self, p: Any) -> Any:
        """For one variable, the least value whose `cdf` reaches each share `p`."""
        self._refuse_categories("quantiles")
        found = super().quantile(p)
        known = np.isfinite(found).all() if self._columns[0].plain else False
        return self._with_integers(found) if known else found

    def sample(self, n: int, rng: Any = None) -> Array:
        """`n` draws, as integers if all values are whole. `rng` is a seed or generator."""
        return self._with_integers(super().sample(n, rng))

    def grid(self, size: Any = None, limits: Any = None) -> Grid:
        """The probability of each value or, for several variables, of each combination.

        `limits` is (low, high), or one such pair for each axis. There is no `size` to choose.
        """
        if size is not None:
            raise ValueError(
                f"size={size!r} has no meaning for a discrete density, whose grid is its own "
                "values; leave it out"
            )
        pairs = ranges_of(limits, self._columns, "limits")
        axes = [self._values_between(axis, *pair) for axis, pair in enumerate(pairs)]
        check_fits(math.prod(map(len, axes)), self.dimension, size)
        values = np.exp(self._logpdf(points_of(axes))).reshape([*map(len, axes)])
        return Grid(tuple(map(self._decode, range(self.dimension), axes)), values)

    def mean(self) -> Any:
        """The mean: one value, or one for each axis."""
        self._refuse_categories("mean")
        return super().mean()

    def var(self) -> Any:
        """The variance: one number, or one for each axis."""
        self._refuse_categories("variance")
        return super().var()

    def entropy(self) -> float:
        """Shannon's entropy −Σ p·log p, in nats."""
        shares = self._atoms().shares
        return abs(float((shares * np.log(shares)).sum()))

    def modes(self) -> Array:
        """The most probable values, in order: shape (k,) for one variable, or else (k, d)."""
        points, shares = self._atoms()
        return self._shown(points[shares >= shares.max() * (1 - _ROUNDING)])

    def region(self, mass: float) -> DiscreteRegion:
        """The most probable values that together hold `mass`, and any that tie with the last."""
        check_share(mass, "mass")
        points, shares = self._atoms()
        falling = np.sort(shares)[::-1]
        last = min(int(np.cumsum(falling).searchsorted(mass * (1 - _ROUNDING))), len(shares) - 1)
        level = falling[last] * (1 - _ROUNDING)
        inside, intervals = shares >= level, None
        if self.dimension == 1 and self._columns[0].kind != "c":
            turns = np.flatnonzero(np.diff(inside, prepend=False, append=False))
            intervals = self._decode(0, points[:, 0][np.c_[turns[::2], turns[1::2] - 1]])
        held = min(float(shares[inside].sum()), 1.0)
        values = self._shown(points[inside])
        return DiscreteRegion(held, math.log(level), self.logpdf, intervals, values)

    def _quantiles(self, levels: Floats) -> Floats:
        points, shares = self._atoms()
        # Each half is summed from its own end, so that both tails are accurate.
        rising = np.cumsum(shares).searchsorted(levels * (1 - _ROUNDING))
        falling = np.cumsum(shares[::-1]).searchsorted((1 - levels) * (1 + _ROUNDING), "right")
        places = np.where(levels <= 0.5, rising, len(shares) - 1 - falling)
        found = points[places.clip(0, len(shares) - 1), 0]
        (first,), (last,) = self._support()
        found[levels == 0], found[levels == 1] = first, last
        found[np.isnan(levels)] = np.nan
        return np.asarray(found)

    def _refuse_categories(self, wanted: str) -> None:
        for axis, column in enumerate(self._columns):
            if column.kind == "c":
                raise ValueError(
                    f"{label_of('data', column.name, axis, self.dimension)} holds categories, "
                    f"which have no {wanted}; use prob, modes or region, or give numbers"
                )

    def _values_between(self, axis: int, low: float | None, high: float | None) -> Floats:
        values = np.unique(self._atoms().points[:, axis])
        first = 0 if low is None else values.searchsorted(low)
        return values[first : None if high is None else values.searchsorted(high, "right")]

    def _is_whole(self, axis: int) -> bool:
        values = self._atoms().points[:, axis]
        whole = (values == np.floor(values)) & (np.abs(values) <= 2.0**53)
        return self._columns[axis].plain and bool(whole.all())

    def _decode(self, axis: int, coordinates: Floats) -> Array:
        if self._is_whole(axis):
            return coordinates.astype(np.int64)
        return self._columns[axis].decode(coordinates)

    def _shown(self, rows: Floats) -> Array:
        decoded = decode_rows(self._columns, rows)
        return self._with_integers(decoded) if np.isfinite(rows).all() else decoded

    def _with_integers(self, decoded: Array) -> Array:
        whole = [*filter(self._is_whole, range(self.dimension))]
        if len(whole) == self.dimension:
            return decoded.astype(np.int64)
        if decoded.dtype == object and whole:
            decoded[:, whole] = decoded[:, whole].astype(np.int64)
        return decoded

    def _moments(self) -> tuple[Floats, Floats]:
        return moments_of(*self._atoms())

    def _logpdf_on_grid(self, points: Floats, box: Box) -> Floats:
        return self._logpdf(points)

    def _axis_by_mass(self, low: float, high: float) -> Floats:
        return self._values_between(0, low, high)

    @abstractmethod
    def _atoms(self) -> Atoms:
        """The values of positive probability; if they are endless, all that matter."""
