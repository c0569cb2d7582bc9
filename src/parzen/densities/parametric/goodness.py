"""How far a fitted family is from the data, whether chance explains that, and where it fails."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from parzen.compiled.jit import Floats, Integers
from parzen.densities.parametric.cells import Cells
from parzen.densities.parametric.model import Model, tail
from parzen.densities.parametric.newton import NUDGE, Parameters

# The chance that each check fails the true family.
_SHAPE_RISK, _END_RISK, _DISTANCE_RISK = 0.005, 0.001, 0.002
_MOST_GROUPS, _LEAST_GROUP = 40, 5
_BRANCHES = 8


class Gap(NamedTuple):
    low: float
    high: float
    observed: float
    expected: float


class Judge:
    """Compares models with one set of cells."""

    def __init__(self, cells: Cells) -> None:
        self._cells, self._size = cells, float(cells.masses.sum())
        self._rising = np.r_[0, np.cumsum(cells.masses)] / self._size
        self._cuts = cuts = self._group_ends()
        shares = np.diff(np.r_[0, self._rising[cuts], 1])
        self._roots, below = np.sqrt(shares), self._rising[cuts]
        # From the groups' standard residuals to the terms of Anderson and Darling's statistic.
        weights = np.sqrt((shares[1:] + shares[:-1]) / 2 / (below * (1 - below)))
        self._terms = weights[:, None] * np.tri(len(cuts), len(shares)) * self._roots
        # What one observation weighs in each group, where 1 is usual.
        self._units = np.ones(len(shares))
        if cells.squares is not None:
            self._units = (
                np.add.reduceat(cells.squares, np.r_[0, cuts]) / shares / cells.squares.sum()
            )

    def distance(self, model: Model) -> float:
        """Kolmogorov's: the largest difference between the cdfs, at the cells' edges."""
        # Both rise, so the ends of a stretch bound the difference inside it.
        last = 2 * len(self._cells.values) - 1
        stride = _BRANCHES ** max(0, math.ceil(math.log(last / 512, _BRANCHES)))
        places, largest = np.arange(0, last + stride, stride)[None], 0.0
        while True:
            places = np.minimum(places, last)
            fitted = self._cdf(model, self._edges(model, places.ravel())).reshape(places.shape)
            seen = self._rising[(places + 1) // 2]
            largest = max(largest, float(np.abs(fitted - seen).max()))
            bounds = np.maximum(fitted[:, 1:] - seen[:, :-1], seen[:, 1:] - fitted[:, :-1])
            if stride == 1 or not len(starts := places[:, :-1][bounds > largest]):
                return largest
            stride //= _BRANCHES
            places = starts[:, None] + stride * np.arange(_BRANCHES + 1)

    def accepts(self, model: Model, distance: float) -> bool:
        size, masses = np.full(2, self._size), self._cells.masses[[0, -1]]
        if distance > math.sqrt(math.log(2 / _DISTANCE_RISK) / (2 * self._size)):
            return False
        last = 2 * len(self._cells.values) - 1
        fitted = self._cdf(model, self._edges(model, np.array([0, 1, last - 1, last]))).clip(0, 1)
        beyond, reached = np.array([fitted[0], 1 - fitted[3]]), np.array([fitted[1], 1 - fitted[2]])
        if (squares := self._cells.squares) is not None:  # count in observations like the outermost
            units = np.maximum(
                squares[[0, -1]] / squares.sum() * size / masses, self._units[[0, -1]]
            )
            size, masses = size / units, masses / units
        too_far = special.betainc(masses, size - masses + 1, np.maximum(reached, 1e-16)) < _END_RISK
        # The ends of an exact uniform or Pareto sample are where its fit ends.
        too_far &= (reached > 0) | (model.family.fixed == 0) | (not self._cells.exact)
        too_short = (1 - beyond) ** size < _END_RISK / 10
        return not (too_far | too_short).any() and self._chance_of_shape(model) >= _SHAPE_RISK

    def worst_gap(self, model: Model) -> Gap:
        """The interval whose share of the data is least likely under the model."""
        count = len(self._cells.values)
        inner = np.r_[self._cuts, 1, count - 1]
        places = np.unique(np.r_[0, 2 * inner - 1, 2 * inner, 2 * count - 1])
        fitted = np.r_[0, self._cdf(model, self._edges(model, places)), 1]
        seen = np.r_[0, self._rising[(places + 1) // 2], 1]
        edges = np.r_[-np.inf, self._edges(Model(model.family), places), np.inf]
        first, last = np.triu_indices(len(edges), 1)
        observed = (seen[last] - seen[first]).clip(0, 1)
        expected = (fitted[last] - fitted[first]).clip(0, 1)
        likely = expected.clip(1e-15, 1 - 1e-15)
        surprise = special.rel_entr(observed, likely) + special.rel_entr(1 - observed, 1 - likely)
        # An interval drawn tightly around a few values is surprising under any model.
        open_ended = np.isinf(edges[first]) | np.isinf(edges[last])
        drawn = (observed > expected) & (expected * self._size < 1) & ~open_ended
        surprise[drawn & (observed * self._size < 2 * _LEAST_GROUP)] = 0
        usual_gap = (math.log(count) + 5) / self._size  # between neighbours, at its widest
        surprise[(observed == 0) & (expected < usual_gap) & ~open_ended] = 0
        surprise[(edges[first] == edges[last]) | (observed + expected > 1)] = 0
        at = (surprise * np.where(open_ended, 1.2, 1.0)).argmax()  # a tail is easier to take in
        return Gap(*map(float, (edges[first[at]], edges[last[at]], observed[at], expected[at])))

    def in_holes(self, model: Model) -> float:
        holes = model.standard(self._cells.holes)
        return float(np.diff(tail(model.family, holes, model.parameters), axis=0).sum())

    def _group_ends(self) -> Integers:
        """How many cells come before each cut. Groups are even, but halve towards each end."""
        size = self._size
        groups = int(min(size / _LEAST_GROUP, _MOST_GROUPS)) or 1
        outer = 0.5 ** np.arange(1, 13) / groups
        cuts = np.unique(
            self._rising.searchsorted(np.r_[outer, np.arange(1, groups) / groups - 1e-9, 1 - outer])
        )
        below = self._rising[cuts]
        return np.asarray(cuts[np.minimum(below, 1 - below) * size > _LEAST_GROUP - 0.5])

    def _chance_of_shape(self, model: Model) -> float:
        """The p-value of a grouped Anderson–Darling statistic.

        What a change of parameters could explain is projected out. What remains is a known
        quadratic form in normal variables, however the data were rounded or the family fitted.
        """
        family, cuts = model.family, self._cuts
        if len(cuts) <= family.free:
            return 1.0
        edges = (self._edges(model, 2 * cuts - 1) + self._edges(model, 2 * cuts)) / 2
        steps = NUDGE * np.eye(family.free + 1)[1:, :, None]
        trials = family.move(model.parameters, *steps) if family.free else model.parameters
        fitted = np.atleast_2d(self._cdf(model, edges, trials))
        shifts = np.vstack([self._rising[cuts], fitted[1:]]) - fitted[0]
        residuals = np.diff(shifts, prepend=0, append=0) / self._roots
        if not np.isfinite(residuals).all():
            return 0.0
        explained = np.linalg.qr(np.c_[self._roots, residuals[1:].T])[0]
        terms = self._terms - self._terms @ explained @ explained.T
        statistic = self._size * np.square(terms @ residuals[0]).sum()
        # Pearson's chi-square with the same first three moments.
        form = terms * self._units @ terms.T
        first, second, third = np.trace(form), (form * form).sum(), (form @ form * form).sum()
        df = second**3 / third**2
        return float(special.chdtrc(df, max((statistic - first) * second / third + df, 0)))

    def _edges(self, model: Model, places: Integers) -> Floats:
        """In standard units. Cell i has its low edge at place 2i and its high one next."""
        cells, rows = self._cells, places // 2
        reach = np.where(places % 2, cells.above[rows], -cells.below[rows])
        return np.asarray(model.standard(cells.values[rows]) + reach / model.span)

    def _cdf(self, model: Model, edges: Floats, trials: Parameters | None = None) -> Floats:
        """Given that an observation is in no hole."""
        parameters = trials or model.parameters
        whole = fitted = tail(model.family, edges, parameters)
        left = np.ones(1)
        for hole in model.standard(self._cells.holes).T:
            ends = tail(model.family, hole, parameters)
            low, high = ends[..., :1], ends[..., 1:]
            fitted, left = fitted - (whole.clip(low, high) - low), left - (high - low)
        return fitted / left
