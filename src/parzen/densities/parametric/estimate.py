"""The densities that `parametric` returns."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np

from parzen.compiled.jit import Floats
from parzen.compiled.threads import lazy
from parzen.data.columns import Column
from parzen.data.extent import Box
from parzen.densities.density import Density, check_share
from parzen.densities.discrete import Atoms, Discrete
from parzen.densities.parametric.families.counting import Binomial, Counting
from parzen.densities.parametric.model import Model, between, tail
from parzen.densities.regions import Region
from parzen.densities.storage import State
from parzen.densities.wording import one_line, sizes

_MOST_ATOMS = 1 << 24
_NEGLIGIBLE = 1e-17
_LONGEST_TIME = 4e12  # seconds, which microsecond times can hold


class Fit(NamedTuple):
    model: Model
    column: Column
    n: int
    missing: int
    log_likelihood: float


def density_of(fit: Fit) -> "Parametric":
    return (Counted if fit.model.family.discrete else Smooth)(fit)


def shown(value: Any, digits: int = 4) -> str:
    return f"{value:.{digits}g}" if isinstance(value, float) else str(value)


class Parametric(Density):
    """A member of a named family."""

    def __init__(self, fit: Fit) -> None:
        super().__init__((fit.column,), fit.n, fit.missing)
        self._fit, self._model = fit, fit.model

    @property
    def family(self) -> str:
        return self._model.family.name

    @property
    def parameters(self) -> dict[str, Any]:
        """By name. For times, a position is a time and a scale is in seconds."""
        family, origin, _, parameters = self._model
        named: dict[str, Any] = dict(zip(family.parameters, parameters, strict=True))
        for name in family.places:
            place = self._fit.column.decode(np.array([origin + named[name]]))[0]
            named[name] = place.item() if place.dtype.kind in "fi" else place
        return named | ({"trials": int(named["trials"])} if "trials" in named else {})

    @property
    def log_likelihood(self) -> float:
        """Of the data. Weights are scaled to add up to the effective sample size."""
        return self._fit.log_likelihood

    @property
    def aic(self) -> float:
        """Akaike's criterion, 2·(fitted parameters − log-likelihood). Lower is better."""
        return 2 * (len(self._model.parameters) - (self._trials is not None) - self.log_likelihood)

    @property
    def scipy(self) -> Any:
        """The frozen SciPy distribution. Times are seconds, since 1970 for datetimes."""
        return self._frozen(self._fit.column.origin)

    def summary(self) -> str:
        """The parameters in words."""
        family, origin, span, values = self._model
        parts = []
        for name, value in self.parameters.items():
            digits = 4
            if name in family.places and isinstance(value, float) and value:
                spread = values[1] - values[0] * (len(family.places) - 1)
                digits += min(max(int(math.log10(abs(value)) - math.log10(spread)), 0), 12)
            parts.append(f"{name} {shown(value, digits)}")
        if not family.places and (origin, span) != (0, 1):
            low, high = (
                shown(end, 12) for end in self._fit.column.decode(np.r_[origin, origin + span])
            )
            parts.append(f"from {low}" + f" to {high}" * (family.support[1] == 1))
        return ", ".join(parts)

    def __repr__(self) -> str:
        likelihood = f"log-likelihood {self.log_likelihood:,.1f}"
        counts = sizes(self.n, self.missing)
        return one_line(f"{self.family} fit", self._columns, self.summary(), likelihood, counts)

    def __reduce__(self) -> tuple[object, ...]:
        return density_of, (self._fit,)

    @property
    def _trials(self) -> int | None:
        family = self._model.family
        return family.trials if isinstance(family, Binomial) else None

    def _frozen(self, shift: float) -> Any:
        from scipy import stats

        family, origin, span, parameters = self._model
        name, shapes, location, scale = family.in_scipy(parameters)
        if family.discrete:
            return getattr(stats, name)(*shapes)
        return getattr(stats, name)(*shapes, loc=shift + origin + location, scale=span * scale)

    @lazy
    def _distribution(self) -> Any:
        return self._frozen(0.0)

    def _logpdf(self, queries: Floats) -> Floats:
        family, _, span, parameters = self._model
        (low, high), x = family.support, self._model.standard(queries[:, 0])
        with np.errstate(all="ignore"):
            logs = np.fmax(family.logpdf(x, parameters) - math.log(span), -np.inf)
        logs[(x < low) | (x > high) | np.isinf(x)] = -np.inf
        if family.discrete:
            logs[x != np.floor(x)] = -np.inf
        logs[np.isnan(x)] = np.nan
        return np.asarray(logs)

    def _logpdf_on_grid(self, points: Floats, box: Box) -> Floats:
        return self._logpdf(points)

    def _probability(self, low: Floats | None, high: Floats | None) -> Floats:
        family, _, _, parameters = self._model
        edges = np.concatenate([corner[:, 0] for corner in (low, high) if corner is not None])
        with np.errstate(all="ignore"):
            edges = self._model.standard(edges)
            if low is None or high is None:
                return tail(family, edges, parameters, high is None)
            return np.maximum(between(family, edges, parameters)[0], 0)

    def _moments(self) -> tuple[Floats, Floats]:
        with np.errstate(over="ignore"):  # the mean is right even if the variance is too large
            mean, variance = self._distribution.stats("mv")
        return np.atleast_1d(mean), np.atleast_1d(variance)

    def _support(self) -> Box:
        low, high = self._distribution.support()
        return Box([float(low)], [float(high)])

    def _marginal(self, axes: list[int]) -> Density:
        return self

    def _conditional(self, axes: list[int], values: Floats) -> Density:
        raise ValueError("one variable has no other to be conditioned on")

    def _state(self) -> State:
        family, origin, span, parameters = self._model
        settings: dict[str, Any] = {
            "family": family.name,
            "trials": self._trials,
            "origin": origin,
            "span": span,
        }
        settings |= {"parameters": parameters, "log_likelihood": self.log_likelihood}
        return State("parametric", self._columns, self.n, self.missing, settings, {})


class Smooth(Parametric):
    def entropy(self) -> float:
        """The differential entropy −∫ f·log f, in nats."""
        return float(self._distribution.entropy())

    def region(self, mass: float) -> Region:
        """The smallest set that holds `mass` of the probability."""
        check_share(mass, "mass")
        family, distribution = self._model.family, self._distribution
        if family.free == 0:  # it is flat
            mass, edges = 1.0, np.array(distribution.support())
        elif len(self._modes()) == 1:
            edges = self._level_ends(1 - mass, np.greater)
        else:  # a valley between two peaks is left out
            first, last = distribution.support()
            edges = np.r_[first, self._level_ends(mass, np.less), last]
        # An end of the support may be higher than the level. The middle is never lower.
        logs = self._logpdf(np.r_[edges, edges[:2].mean()][:, None])
        level = float(logs[logs > -np.inf].min()) - 1e-9
        return Region(mass, level, self.logpdf, self._fit.column.decode(edges.reshape(-1, 2)))

    def _level_ends(self, outside: float, is_beyond: Callable[..., Any]) -> Floats:
        """The two points of equal density that leave a mass of `outside` beyond them."""
        low, high = 0.0, outside
        for _ in range(9):
            left = np.linspace(low, high, 33)
            edges = np.c_[self._distribution.ppf(left), self._distribution.isf(outside - left)]
            logs = self._logpdf(edges[1:-1].reshape(-1, 1)).reshape(-1, 2)
            before = int((~is_beyond(logs[:, 0], logs[:, 1])).sum())
            low, high = left[before], left[before + 1]
        return np.asarray(edges[before + (high == outside)])

    def _modes(self) -> Floats:
        family, origin, span, parameters = self._model
        return np.array([[origin + span * mode] for mode in family.modes(parameters)])

    def _draw(self, rng: np.random.Generator, count: int) -> Floats:
        return np.asarray(self._distribution.rvs((count, 1), rng))

    def _bulk(self, depth: float) -> Box:
        share = math.exp(-depth - 5)
        with np.errstate(all="ignore"):
            low, high = self._distribution.ppf(share), self._distribution.isf(share)
        farthest = 1e300 if self._fit.column.kind == "f" else _LONGEST_TIME
        return Box([max(float(low), -farthest)], [min(float(high), farthest)])

    def _axis_by_mass(self, low: float, high: float) -> Floats:
        shares = 1 / (1 + np.exp(np.linspace(0, 4, 400) * np.linspace(2, 4, 400)))
        with np.errstate(all="ignore"):
            points = np.r_[self._distribution.ppf(shares), self._distribution.isf(shares[1:])]
        ends = np.ravel(self._support())
        jumps = np.r_[ends, np.nextafter(ends, [-np.inf, np.inf])]
        points = np.r_[points, jumps, np.linspace(low, high, 257)]
        points = np.unique(points[(points >= low) & (points <= high)])
        return np.asarray(points[self._logpdf(points[:, None]) < np.inf])


class Counted(Parametric, Discrete):
    def _atoms(self) -> Atoms:
        return self._table

    @lazy
    def _table(self) -> Atoms:
        (low,), (high,) = self._bulk(-math.log(_NEGLIGIBLE))
        values = self._values_between(0, low, high)[:, None]
        shares = np.exp(self._logpdf(values))
        return Atoms(values[shares > 0], shares[shares > 0])

    def _values_between(self, axis: int, low: float | None, high: float | None) -> Floats:
        (first,), (last,) = self._bulk(12.0)
        first = max(first if low is None else low, 0)
        last = min(last if high is None else high, self._support().high[0])
        if last - first > _MOST_ATOMS:
            raise ValueError(
                f"this {self.family} fit spreads over {last - first:.3g} values, and at most "
                f"{_MOST_ATOMS:,} can be listed; use its .scipy, or a smooth family"
            )
        return np.arange(np.ceil(first), np.floor(last) + 1)

    def _bulk(self, depth: float) -> Box:
        (mean,), (variance,) = self._moments()
        reaches = (math.sqrt(variance) + 0.1) * 1.2 ** np.arange(120)
        below = self._probability(None, (mean - reaches)[:, None]) <= math.exp(-depth)
        above = self._probability((mean + reaches)[:, None], None) <= math.exp(-depth)
        return Box([mean - reaches[below.argmax()]], [mean + reaches[above.argmax()]])

    def _is_whole(self, axis: int) -> bool:
        return True

    def _draw(self, rng: np.random.Generator, count: int) -> Floats:
        family = cast(Counting, self._model.family)
        return np.asarray(family.draw(rng, count, self._model.parameters), np.float64)[:, None]
