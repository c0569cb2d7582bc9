"""The kernel estimate of a Dask collection: the mixture of the estimates of its partitions."""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, NoReturn

import numpy as np

from parzen.compiled.jit import Floats
from parzen.compiled.threads import lazy
from parzen.data.extent import Box, extent
from parzen.data.queries import queries_of
from parzen.densities.density import Density
from parzen.densities.kde import layout
from parzen.densities.kde.domain import fold
from parzen.densities.kde.estimate import KernelDensity
from parzen.densities.kde.model import Model
from parzen.engine.mixture import Accuracy
from parzen.streams.chunks import Chunk
from parzen.streams.digest import digest_of
from parzen.streams.partitions import Delayed, Partitions, Reduction, task
from parzen.streams.surveys import cells_along

Question = Callable[..., Any]
"""It is given a partition's estimate, the logarithm of its share of the mass, and its number."""


class Piece(NamedTuple):
    """How a chunk becomes its part of the estimate."""

    whole: Model
    """Its points are only the corners of the data's box."""
    mass: float
    axes: list[int]
    """Those of the marginal, or else all."""

    def ask(self, question: Question, chunk: Chunk, index: int, *arguments: Any) -> Any:
        whole, sample = self.whole, chunk.sample
        if whole.domain and any(axis.periodic for axis in whole.domain):
            points = fold(whole.domain, sample.points, periodic_only=True)
            sample = sample._replace(points=points, box=extent(points) or sample.box)
        part = KernelDensity(self.seen(whole._replace(sample=sample)))
        return question(part, math.log(chunk.mass) - math.log(self.mass), index, *arguments)

    def seen(self, model: Model) -> Model:
        return (
            model if self.axes == [*range(len(model.sample.columns))] else model.marginal(self.axes)
        )


class PartitionedKernelDensity(KernelDensity):
    """It refers to the collection, and each answer is one or more passes over it."""

    def __init__(self, partitions: Partitions, piece: Piece) -> None:
        super().__init__(piece.seen(piece.whole))
        self._partitions, self._piece = partitions, piece

    def _needs_the_rows(self, *arguments: Any, **options: Any) -> NoReturn:
        raise ValueError(
            "the estimate of a Dask collection leaves the rows on the workers, so it has no data, "
            "rows, leave_one_out, gradient, band, conditional or save, and modes only for one "
            "variable; call kde on data.compute(), or on a Summary of the data"
        )

    leave_one_out = gradient = band = _conditional = _state = _needs_the_rows
    data = rows = property(_needs_the_rows)

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}; in {len(self._partitions):,} Dask partitions>"

    def __reduce__(self) -> tuple[Any, ...]:
        return PartitionedKernelDensity, (self._partitions, self._piece)

    def _total(self, question: Question, combine: Callable[[Any, Any], Any]) -> Any:
        return self._partitions.reduce(Reduction(partial(self._piece.ask, question), combine))[0][0]

    def _logpdf(self, queries: Floats) -> Floats:
        return np.array(self._total(partial(_logs, queries=queries), _add_logs))

    def _logpdf_later(self) -> Callable[[Delayed], Delayed]:
        reduction = Reduction(partial(self._piece.ask, _logs), _add_logs)
        read = task(partial(queries_of, columns=self._columns, argument="points"))
        return lambda block: self._partitions.later([reduction], read(block)[0])[0][0]

    def _logpdf_on_grid(self, points: Floats, box: Box) -> Floats:
        if self.metric == "haversine":
            return self._logpdf(points)
        # A partition's share of its own peak is at most the peak of the whole.
        accuracy = Accuracy(1e-4 / len(self._partitions), of_peak=True)
        return np.array(self._total(partial(_grid_logs, points, box, accuracy), _add_logs))

    def _probability(self, low: Floats | None, high: Floats | None) -> Floats:
        self._needs_gaussian("cdf or sf")
        return np.array(self._total(partial(_probabilities, low, high), operator.add))

    def _draws(self, count: int, rng: Any) -> Floats:
        rng = np.random.default_rng(rng)
        indices, shares = np.array(self._total(_share, operator.add)).T
        counts = rng.multinomial(count, shares / shares.sum())
        wanted = dict(zip(indices.tolist(), counts.tolist(), strict=True))
        found = self._total(partial(_some_draws, wanted, int(rng.integers(2**63))), operator.add)
        return np.asarray(rng.permutation(np.concatenate(found)))

    def _moments(self) -> tuple[Floats, Floats]:
        shares, means, variances = map(
            np.array, zip(*self._total(_own_moments, operator.add), strict=True)
        )
        mean = means[0] + shares @ (means - means[0])
        return mean, shares @ (variances + np.square(means - mean))

    def _modes(self) -> Floats:
        return super()._modes() if self.dimension == 1 else self._needs_the_rows()

    def _marginal(self, axes: list[int]) -> Density:
        self._needs_gaussian("marginal")
        kept = [self._piece.axes[axis] for axis in axes]
        return PartitionedKernelDensity(self._partitions, self._piece._replace(axes=kept))

    def _axis_by_mass(self, low: float, high: float) -> Floats:
        return layout.axis_by_mass(self._sketch, low, high)

    def _kinks(self) -> Floats:
        return layout.kinks(self._sketch)

    @lazy
    def _sketch(self) -> Model:
        """For one variable, points that lie wherever rows do."""
        (table,), _ = self._partitions.reduce(cells_along(self._piece.axes[0]))
        model, digest = self._model, digest_of(table, self._columns, 0)
        points = np.unique(digest[:3])[:, None]
        points = fold(model.domain, points, periodic_only=True) if model.domain else points
        return model._replace(sample=model.sample._replace(points=points))


def _logs(part: KernelDensity, log_share: float, index: int, queries: Floats) -> Floats:
    return part._logpdf(queries) + log_share


def _grid_logs(
    points: Floats, box: Box, accuracy: Accuracy, part: KernelDensity, log_share: float, index: int
) -> Floats:
    return part._built.sums.log_sums(points, accuracy, box) + log_share


def _add_logs(one: Floats, other: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.asarray(np.logaddexp(one, other))


def _probabilities(
    low: Floats | None, high: Floats | None, part: KernelDensity, log_share: float, index: int
) -> Floats:
    return part._probability(low, high) * math.exp(log_share)


def _share(part: KernelDensity, log_share: float, index: int) -> list[tuple[int, float]]:
    return [(index, math.exp(log_share))]


def _some_draws(
    wanted: dict[int, int], seed: int, part: KernelDensity, log_share: float, index: int
) -> list[Floats]:
    return [part._draws(wanted[index], [seed, index])]


def _own_moments(part: KernelDensity, log_share: float, index: int) -> list[tuple[Any, ...]]:
    return [(math.exp(log_share), *part._moments())]
