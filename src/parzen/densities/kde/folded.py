"""A mixture's values, gradients and probabilities on a domain, as sums over images."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.densities.kde.domain import Axis, Domain, Move, corners, fold, images
from parzen.engine.cumulative.boxes import Boxes
from parzen.engine.kernel_sum import KernelSum
from parzen.engine.mixture import Accuracy, Mixture

Image = tuple[Integers, Move]

_VALUES_PER_BATCH = 1 << 21


class Folded:
    """Answers the questions that `KernelSum` does, with the mass folded into a domain."""

    def __init__(self, mixture: Mixture, domain: Domain) -> None:
        self._mixture, self._domain, self._plain = mixture, domain, KernelSum(mixture)
        self._low, self._high = map(np.array, corners(domain))
        widest, self._log_top = 1.0, mixture.log_factor + math.log(mixture.mass)
        if mixture.factors is not None:
            widest = float(mixture.factors.max())
            self._log_top -= len(domain) * math.log(mixture.factors.min())
        self._widths = [width * widest for width in mixture.widths]

    def log_sums(self, queries: Floats, accuracy: Accuracy, box: object = None) -> Floats:
        accuracy = Accuracy(0.9 * accuracy.rtol)
        queries, outside = self._placed(queries)
        out = self._plain.log_sums(queries, accuracy)
        for batch in _batches(self._images(queries, out, accuracy), queries.shape[1]):
            moved = np.concatenate([move(queries[rows]) for rows, move in batch])
            _add_logs(out, batch, self._plain.log_sums(moved, accuracy))
        out[outside] = -np.inf
        return out

    def leave_one_out(self, accuracy: Accuracy) -> Floats:
        accuracy, points = Accuracy(0.9 * accuracy.rtol), self._mixture.points
        out = self._plain.leave_one_out(accuracy)
        if len(points) == 1:
            return out
        for batch in _batches(self._images(points, out, accuracy), points.shape[1]):
            moved = np.concatenate([move(points[rows]) for rows, move in batch])
            own = np.concatenate([rows for rows, _ in batch])
            _add_logs(out, batch, self._plain.log_sums_without(moved, own, accuracy))
        return out

    def slopes(self, queries: Floats, accuracy: Accuracy) -> tuple[Floats, Floats]:
        queries, outside = self._placed(queries)
        logs, slopes = self._plain.slopes(queries, accuracy)
        slopes[logs == -np.inf] = 0.0
        for batch in _batches(self._images(queries, logs, accuracy), queries.shape[1]):
            more, pulls = self._plain.slopes(
                np.concatenate([move(queries[rows]) for rows, move in batch]), accuracy
            )
            pulls *= np.concatenate([np.tile(move.sign, (len(rows), 1)) for rows, move in batch])
            reached, before = more > -np.inf, logs.copy()
            rows = np.concatenate([rows for rows, _ in batch])[reached]
            _add_logs(logs, batch, more)
            changed = np.unique(rows)
            slopes[changed] *= np.exp(before[changed] - logs[changed])[:, None]
            np.add.at(slopes, rows, np.exp(more[reached] - logs[rows])[:, None] * pulls[reached])
        logs[outside] = -np.inf
        return logs, slopes

    def probabilities(self, boxes: Boxes, low: Floats | None, high: Floats | None) -> Floats:
        ends = np.broadcast_arrays(
            -np.inf if low is None else low, np.inf if high is None else high
        )
        arcs = map(Axis.arc, self._domain, ends[0].T, ends[1].T)
        low, high = (np.stack(corner, axis=1) for corner in zip(*arcs, strict=True))
        out = boxes.probabilities(low, high)
        reaches = np.where(
            (low < high).all(axis=1), self._reaches(-np.log(np.maximum(out, 1e-300)), 1e-9), -np.inf
        )
        for rows, move in images(self._domain, low, high, self._mixture.box, self._widths, reaches):
            ends = move(low[rows]), move(high[rows])
            out[rows] += boxes.probabilities(np.minimum(*ends), np.maximum(*ends), out[rows])
        return out

    def _placed(self, queries: Floats) -> tuple[Floats, Integers]:
        """The queries inside the domain, and the rows of those that were beyond a bound."""
        beyond = ((queries < self._low) | (queries > self._high)).any(axis=1)
        if not beyond.any():
            return queries, np.flatnonzero(beyond)
        queries = fold(self._domain, queries, periodic_only=True)
        beyond = ((queries < self._low) | (queries > self._high)).any(axis=1)
        return queries.clip(self._low, self._high), np.flatnonzero(
            beyond & ~np.isnan(queries).any(axis=1)
        )

    def _images(self, queries: Floats, logs: Floats, accuracy: Accuracy) -> Iterator[Image]:
        reaches = self._reaches(self._log_top - logs, accuracy.rtol)
        if not self._mixture.kernel.compact:
            reaches[logs == -np.inf] = -np.inf
        return images(self._domain, queries, queries, self._mixture.box, self._widths, reaches)

    def _reaches(self, depths: Floats, rtol: float) -> Floats:
        """How far off an image may lie and still add to a sum that is exp(−depth) of the most."""
        depths = np.maximum(depths, 0.0) - math.log(max(1e-4 * rtol, 1e-17))
        return np.asarray(np.full(len(depths), 1 + 1e-9) * self._mixture.kernel.reach(depths))


def _batches(found: Iterable[Image], dimension: int) -> Iterator[list[Image]]:
    """Images are evaluated together, so that a lattice is built once for many."""
    batch, size = [], 0
    for image in found:
        batch.append(image)
        size += len(image[0]) * dimension
        if size > _VALUES_PER_BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _add_logs(out: Floats, batch: list[Image], logs: Floats) -> None:
    start = 0
    with np.errstate(invalid="ignore"):
        for rows, _ in batch:
            out[rows] = np.logaddexp(out[rows], logs[start : start + len(rows)])
            start += len(rows)
