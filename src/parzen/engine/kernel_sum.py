"""Evaluate a mixture by the quickest route, and pass on what that route cannot vouch for."""

import math
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.compiled.threads import lazy, run
from parzen.data.extent import Box, extent
from parzen.data.tensors import on_host
from parzen.engine import sweep
from parzen.engine.gpu.devices import place_of
from parzen.engine.kdtree import LEAF
from parzen.engine.lattice import design
from parzen.engine.lattice.plan import plan_lattice
from parzen.engine.lattice.route import Lattice
from parzen.engine.mixture import Accuracy, Mixture
from parzen.engine.pairs.route import Pairs, direct_seconds, worth_a_tree
from parzen.engine.routes import Route, lattice_if_quicker
from parzen.engine.tabulation import LineTable
from parzen.engine.whitening import Whitening, gains_from_whitening
from parzen.kernels import GAUSSIAN

if TYPE_CHECKING:
    from parzen.engine.gpu.route import GpuSum

_FEW_QUERIES = 4096
_VALUES_PER_PART = 1 << 18


class KernelSum:
    """A mixture, with whatever has been built to evaluate it. Threads may share one."""

    def __init__(self, mixture: Mixture) -> None:
        self._mixture = mixture
        self._whitened: tuple[Whitening, KernelSum] | None = None
        self._lines: dict[float, LineTable] = {}

    def log_sums(
        self,
        queries: Floats,
        accuracy: Accuracy,
        box: Box | None = None,
        route: Route | None = None,
    ) -> Floats:
        """The mixture's logarithm at each row of `queries`.

        `box` is their extent, if known. `route` overrules the cost model wherever it applies.
        """
        if not len(queries):
            return np.empty(0)
        if self._mixture.device != "cpu":
            return self._on_gpu(queries, accuracy)
        box = box or extent(queries)
        if box is None:
            out = np.where(np.isnan(queries).any(axis=1), np.nan, -np.inf)
            finite = np.isfinite(queries).all(axis=1)
            out[finite] = self.log_sums(queries[finite], accuracy, route=route)
            return out
        if gains_from_whitening(self._mixture, len(queries), accuracy):
            return self._by_whitening(queries, box, accuracy, route)
        if not accuracy.of_peak:
            return self._by_routes(queries, box, accuracy, route)[0]
        # The routes judge errors by a peak that the queries may have missed.
        out, peak = self._by_routes(queries, box, Accuracy(accuracy.rtol / 2, True), route)
        if not peak or out[out.argmax()] >= math.log(peak / 2) + self._mixture.log_factor:
            return out
        return self._by_routes(queries, box, Accuracy(accuracy.rtol), route)[0]

    def leave_one_out(self, accuracy: Accuracy) -> Floats:
        """The mixture's logarithm at each of its points, without that point's own term."""
        mixture = self._mixture
        count, dimension = mixture.points.shape
        if mixture.device != "cpu":
            return self._on_gpu(mixture.points, accuracy, np.arange(count))
        out, lonely = np.empty(count), np.ones(count, bool)
        if dimension <= 3 and count > 2000 and accuracy.rtol:
            # Subtracting the term magnifies the error at most eightfold, or it is not done.
            out = self.log_sums(mixture.points, Accuracy(accuracy.rtol / 8), mixture.box)
            own_shares = np.exp(mixture.log_heights() + mixture.log_factor - out)
            lonely = own_shares > 0.85
            out += np.log1p(-np.minimum(own_shares, 0.85))
        rows = np.flatnonzero(lonely)
        out[rows] = self.log_sums_without(mixture.points[rows], rows, accuracy)
        return out

    def log_sums_without(self, queries: Floats, rows: Integers, accuracy: Accuracy) -> Floats:
        """The logarithm at each finite query, without the term of the point in `rows`."""
        if not len(queries):
            return np.empty(0)
        if self._mixture.device != "cpu":
            return self._on_gpu(queries, accuracy, rows)
        prune = worth_a_tree(self._mixture, len(queries))
        return self._pairs.log_sums(queries, accuracy, prune, left_out=rows)

    def slopes(self, queries: Floats, accuracy: Accuracy) -> tuple[Floats, Floats]:
        """The logarithm at each finite query, and its gradient. The metric must be Euclidean."""
        slopes = np.zeros(queries.shape)
        if not len(queries):
            return np.empty(0), slopes
        if (found := self._slopes_by_ratios(queries, accuracy)) is not None:
            return found
        # Far terms pull hardest, so fewer may be left out.
        tighter, prune = Accuracy(accuracy.rtol / 10), worth_a_tree(self._mixture, len(queries))
        return self._pairs.log_sums(queries, tighter, prune, slopes=slopes), slopes

    def _slopes_by_ratios(
        self, queries: Floats, accuracy: Accuracy
    ) -> tuple[Floats, Floats] | None:
        """A Gaussian's gradient points to the mean of the points weighted by their terms.

        That mean is a ratio of two sums, which lattices give in linear time.
        """
        mixture, tight = self._mixture, Accuracy(2 * design.TIGHTEST_RTOL)
        corner = np.subtract(mixture.box.low, mixture.widths)
        offered = mixture.kernel is GAUSSIAN and mixture.factors is None and len(corner) <= 3
        if not offered or direct_seconds(mixture, len(queries)) < 0.1:
            return None
        spans = mixture.box.high - corner
        if (
            not (spans / mixture.widths).max() * tight.rtol < accuracy.rtol
            or not (corner < mixture.box.low).all()
        ):
            return None
        logs, offsets = self.log_sums(queries, tight), queries - corner
        for axis in range(len(spans)):
            weights = (mixture.points[:, axis] - corner[axis]) * (
                1 if mixture.weights is None else mixture.weights
            )
            top = float(weights.max())
            moment = mixture._replace(weights=weights / top, mass=float(weights.sum()) / top)
            offsets[:, axis] -= top * np.exp(KernelSum(moment).log_sums(queries, tight) - logs)
        return logs, mixture.pull(offsets)

    @lazy
    def gpu(self) -> "GpuSum":
        """The route for a mixture on a GPU, whose answers stay there."""
        place_of(self._mixture.device)  # an unpickled mixture may lack what it needs
        from parzen.engine.gpu.route import GpuSum

        return GpuSum(self._mixture)

    def _on_gpu(self, queries: Floats, accuracy: Accuracy, rows: Integers | None = None) -> Floats:
        return np.asarray(on_host(self.gpu.log_sums(queries, accuracy.rtol, rows), "points"))

    def _by_whitening(
        self, queries: Floats, box: Box, accuracy: Accuracy, route: Route | None
    ) -> Floats:
        if self._whitened is None:
            whitening = Whitening(self._mixture)
            if whitening.mixture is None:
                return self._by_pairs(queries, Accuracy(accuracy.rtol), route)
            self._whitened = whitening, KernelSum(whitening.mixture)
        whitening, inner = self._whitened
        tighter = accuracy._replace(rtol=0.9 * accuracy.rtol)
        out = inner.log_sums(whitening.apply(queries), tighter, route=route)
        blurred = whitening.blurred(queries, box, out, 0.1 * accuracy.rtol)
        if len(blurred):
            out[blurred] = self._by_pairs(queries[blurred], Accuracy(accuracy.rtol), route)
        return out

    def _by_routes(
        self, queries: Floats, box: Box, accuracy: Accuracy, route: Route | None
    ) -> tuple[Floats, float]:
        """The log sums, and the highest sum that was taken for the peak."""
        mixture, dimension = self._mixture, queries.shape[1]
        if mixture.factors is not None:
            if mixture.kernel is not GAUSSIAN or dimension > 1 or route:
                return self._by_pairs(queries, Accuracy(accuracy.rtol), route), 0.0
            tight = Accuracy(accuracy.rtol / 50)  # interpolation magnifies errors at its nodes
            exact = partial(self._by_pairs, accuracy=tight, route=None)
            if accuracy.rtol not in self._lines:
                self._lines[accuracy.rtol] = LineTable(mixture, accuracy.rtol, cumulative=False)
            return self._lines[accuracy.rtol].evaluate(queries, exact), 0.0
        if mixture.kernel is GAUSSIAN:
            fits = dimension <= 3 and mixture.shear is None
            if fits and accuracy.rtol >= design.TIGHTEST_RTOL and route in (None, "lattice"):
                return self._by_lattices(queries, box, accuracy, route)
        elif dimension == 1 and accuracy.rtol >= sweep.TIGHTEST_RTOL:
            quicker = sweep.seconds(mixture, len(queries)) < direct_seconds(mixture, len(queries))
            if route == "sorted" or (route is None and quicker):
                return self._by_sweep(queries, accuracy), 1.0
        return self._by_pairs(queries, accuracy, route), 1.0

    def _by_lattices(
        self, queries: Floats, box: Box, accuracy: Accuracy, route: Route | None
    ) -> tuple[Floats, float]:
        """One lattice after another, for as long as each repays itself, and then pairs."""
        mixture, peak = self._mixture, 1.0
        plan = plan_lattice(mixture, box, len(queries), accuracy) if route else None
        plan = plan or lattice_if_quicker(mixture, queries, box, accuracy)
        out, rows = None, None
        untrusted: list[Integers]
        while True:
            if plan is None:
                found, untrusted = self._by_pairs(queries, accuracy, None), []
            else:
                lattice = Lattice(mixture, plan)
                beyond_all = accuracy.of_peak and plan.region == box
                least = mixture.mass * plan.design.trusted_share
                found, untrusted = lattice.log_sums(queries, 0.0 if beyond_all else math.nan, least)
                peak = max(peak, lattice.peak)
                del lattice
            if out is None:
                out = found
            else:
                out[rows] = found
            if not untrusted:
                return out, peak
            left = np.concatenate(untrusted)
            rows, queries = left if rows is None else rows[left], queries[left]
            box = extent(queries) or box
            advanced = len(left) < 0.99 * len(found)
            plan = lattice_if_quicker(mixture, queries, box, accuracy) if advanced else None

    def _by_sweep(self, queries: Floats, accuracy: Accuracy) -> Floats:
        if len(queries) <= _FEW_QUERIES and self._parts:
            return self._by_parts(lambda part: part._by_sweep(queries, accuracy))
        out = self._sweep.log_sums(queries, accuracy.rtol)
        if (left := np.isnan(out)).any():
            out[left] = self._by_pairs(queries[left], accuracy, None)
        return out

    def _by_pairs(self, queries: Floats, accuracy: Accuracy, route: Route | None) -> Floats:
        prune = route == "tree" or (route != "direct" and worth_a_tree(self._mixture, len(queries)))
        if not prune and len(queries) <= _FEW_QUERIES and self._parts:
            share = (
                accuracy._replace(rtol=accuracy.rtol / len(self._parts))
                if accuracy.of_peak
                else accuracy
            )
            return self._by_parts(lambda part: part._pairs.log_sums(queries, share, prune=False))
        return self._pairs.log_sums(queries, accuracy, prune)

    def _by_parts(self, evaluate: Callable[["KernelSum"], Floats]) -> Floats:
        """With few queries, the cores share out the points instead."""
        logs = np.array(run(evaluate, self._parts, self._mixture.points.size * 1e-9))
        top = np.maximum(logs.max(axis=0), -1e308)
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(np.exp(logs - top).sum(axis=0)) + top)

    @lazy
    def _parts(self) -> list["KernelSum"]:
        count, dimension = self._mixture.points.shape
        rows = max(_VALUES_PER_PART // dimension // LEAF, 16) * LEAF
        starts = range(0, count, rows) if count > 2 * rows else ()
        return [KernelSum(self._mixture.part(slice(start, start + rows))) for start in starts]

    @lazy
    def _pairs(self) -> Pairs:
        return Pairs(self._mixture)

    @lazy
    def _sweep(self) -> sweep.Sweep:
        return sweep.Sweep(self._mixture)
