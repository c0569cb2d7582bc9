"""The mass below each query on every axis, by the quickest route, for a bandwidth without shear."""

import math

import numpy as np

from parzen.compiled.jit import Floats
from parzen.compiled.threads import lazy
from parzen.data.extent import Box, extent
from parzen.engine import sweep
from parzen.engine.cumulative.direct import TERM_SECONDS, Terms
from parzen.engine.lattice import design
from parzen.engine.lattice.plan import Plan, plan_lattice
from parzen.engine.lattice.route import Lattice
from parzen.engine.mixture import Accuracy, Mixture, by_octave
from parzen.engine.routes import dense_parts, some_rows
from parzen.kernels import GAUSSIAN


class Orthants:
    """Its masses are those of the weights times exp(log_factor)."""

    def __init__(self, mixture: Mixture, rtol: float) -> None:
        self._mixture, self._rtol = mixture, rtol

    def is_small(self, queries: int) -> bool:
        """Whether term by term is the way for so many queries in all."""
        count, dimension = self._mixture.points.shape
        seconds = count * dimension * queries * TERM_SECONDS
        if dimension == 1:
            return bool(count * queries < 1e5 and count < 1e4)
        return seconds < 1e-3 or self._core is None or seconds < self._core[0].seconds

    def below(self, queries: Floats, queries_in_all: int, floors: Floats | None = None) -> Floats:
        """`queries` may be infinite. `queries_in_all` share the cost of what is built.

        A mass below its entry in `floors` need only be accurate relative to that entry.
        """
        mixture = self._mixture
        if self.is_small(queries_in_all):
            return self.by_terms(None, queries)
        if parts := self._parts:
            return np.asarray(sum(part.below(queries, queries_in_all, floors) for part in parts))
        if mixture.factors is not None:
            return self.by_terms(None, queries)
        if mixture.kernel is GAUSSIAN and self._core:
            least = mixture.mass * math.exp(mixture.log_factor) * self._core[0].design.trusted_share
            logs = self._lattice.log_sums(queries, 0.0, 0.0)[0]
            masses = np.exp(logs, out=logs)
            left = np.flatnonzero(masses < least)
            left = left if floors is None else left[floors[left] < least]
        elif mixture.kernel is not GAUSSIAN and self._rtol >= sweep.TIGHTEST_RTOL:
            masses = self._sweep.masses_below(queries.clip(-1e308, 1e308), self._rtol)
            masses *= math.exp(mixture.log_factor)
            left = np.flatnonzero(np.isnan(masses))
        else:
            return self.by_terms(None, queries)
        if len(left):
            masses[left] = self._in_the_tail(queries[left])
        return masses

    def by_terms(self, low: Floats | None, high: Floats, shift: Floats | None = None) -> Floats:
        shift = np.zeros(high.shape[1]) if shift is None else shift
        return self._terms.masses(low, high, shift) * math.exp(self._mixture.log_factor)

    def _in_the_tail(self, queries: Floats) -> Floats:
        """Term by term, over just the points that reach so far down."""
        mixture, masses = self._mixture, np.zeros(len(queries))
        reach = 1.001 * mixture.kernel.reach(700.0) * np.array(mixture.widths)
        reached = (mixture.box.low - queries < reach).all(axis=1)
        if reached.any():
            near = np.flatnonzero(
                (mixture.points <= queries[reached].max(axis=0) + reach).all(axis=1)
            )
            if len(near):
                few = len(near) < len(mixture.points) / 4
                masses[reached] = (Orthants(mixture.part(near), 0.0) if few else self).by_terms(
                    None, queries[reached]
                )
        return masses

    @lazy
    def _parts(self) -> list["Orthants"]:
        """Groups of the points that are quicker taken apart, if there are any."""
        mixture = self._mixture
        if mixture.factors is None:
            return self._core[1] if mixture.kernel is GAUSSIAN and self._core else []
        groups = by_octave(mixture.factors)
        return [Orthants(mixture.part(rows), self._rtol) for _, rows in groups if not rows.all()]

    @lazy
    def _core(self) -> tuple[Plan, list["Orthants"]] | None:
        """A lattice for all the points; or one for a dense part, and then both parts."""
        mixture, dimension = self._mixture, len(self._mixture.widths)
        if dimension > 3 or mixture.factors is not None or self._rtol < design.TIGHTEST_RTOL:
            return None
        if plan := self._affordable(mixture.box):
            return plan, []
        with np.errstate(over="ignore", invalid="ignore"):
            boxes = list(dense_parts(some_rows(mixture.points, 1024), np.array(mixture.widths)))
        for low, high, _ in boxes:
            if plan := self._affordable(Box(low.tolist(), high.tolist())):
                inside = ((mixture.points >= low) & (mixture.points <= high)).all(axis=1)
                if not 0.1 < inside.mean() < 1:
                    break
                parts = [mixture.part(inside), mixture.part(~inside)]
                parts = [part._replace(box=extent(part.points) or part.box) for part in parts]
                return plan, [Orthants(part, self._rtol) for part in parts]
        return None

    def _affordable(self, box: Box) -> Plan | None:
        count, dimension = self._mixture.points.shape
        everywhere = Box([-math.inf] * dimension, [math.inf] * dimension)
        plan = plan_lattice(
            self._mixture._replace(box=box), everywhere, count, Accuracy(self._rtol)
        )
        most_cells = 16_000_000 if dimension > 1 else 20_000 + 2 * count
        return plan if plan and math.prod(plan.shape) <= most_cells else None

    @lazy
    def _lattice(self) -> Lattice:
        assert self._core
        return Lattice(self._mixture, self._core[0], cumulative=True)

    @lazy
    def _sweep(self) -> sweep.Sweep:
        return sweep.Sweep(self._mixture)

    @lazy
    def _terms(self) -> Terms:
        return Terms(self._mixture)
