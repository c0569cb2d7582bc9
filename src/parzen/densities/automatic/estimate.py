"""The automatic estimate of one variable that has a continuous part."""

import math
import sys
from typing import Any

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.data.columns import Column
from parzen.data.extent import Box
from parzen.data.queries import queries_of
from parzen.data.sample import Sample
from parzen.data.tables import Array
from parzen.densities.automatic.findings import Findings
from parzen.densities.automatic.held_out import held_out
from parzen.densities.automatic.line import Line
from parzen.densities.automatic.peaks import supported_peaks
from parzen.densities.automatic.readings import Readings
from parzen.densities.automatic.wishes import Wishes
from parzen.densities.automatic.wording import in_words
from parzen.densities.curve import Curve
from parzen.densities.density import Density, check_share
from parzen.densities.kde.domain import Axis
from parzen.densities.moments import moments_of
from parzen.densities.regions import Region
from parzen.densities.storage import State

_MOST_STEPS = 1 << 16


class Automatic(Readings, Density):
    """Point masses, and a curve for the rest. `pdf` is the curve; all else includes both."""

    def __init__(
        self,
        columns: tuple[Column, ...],
        n: int,
        missing: int,
        line: Line,
        source: tuple[Sample, Wishes] | None = None,
    ) -> None:
        super().__init__(columns, n, missing)
        assert line.curve
        self._line, self._continuous, self._share = line, line.curve, line.share
        self._sample, self._wishes = source or (None, Wishes())
        _, low, high, periodic, self._atoms, shares, _ = line.findings
        self._axis = Axis(low, high, periodic)
        self._atoms_before = np.append(0.0, shares.cumsum())
        self._atoms_after = np.append(shares[::-1].cumsum()[::-1], 0.0)

    def prob(self, points: Any) -> Any:
        """The probability that a row records exactly each value.

        It is the value's point mass, if it has one, and the curve's mass within half a step.
        """
        queries, shape = queries_of(points, self._columns, "points")
        x = self._line.folded(queries[:, 0])
        out = self._atom_shares(x) + self._share * self._line.chances(x)
        return np.where(np.isnan(queries[:, 0]), np.nan, out).reshape(shape)[()]

    def score(self, points: Any) -> Any:
        """`logpdf`, with each point mass spread over one step as in `leave_one_out`."""
        queries, shape = queries_of(points, self._columns, "points")
        x = queries[:, 0]
        return self._line.scores(self._line.logpdf(x), self._atom_shares(x)).reshape(shape)[()]

    def outline(self) -> "Automatic":
        """The column's shape as a density with no atoms, which is what `modes` and plots show.

        It is the continuous part, scaled to unit mass. But heaped rows are in it, spread over
        their round amount, and counts on a bound keep the half step that lies beyond it.
        """
        (curve, size), (_, low, high, periodic, atoms, *_) = self._line.shape, self._line.findings
        low, high = min(low, curve.nodes[0]), max(high, curve.nodes[-1])
        findings = Findings(None, low, high, periodic, atoms[:0], atoms[:0], (low, high))
        line = Line(findings, curve, size, self._line.logarithmic)
        return Automatic(self._columns, self.n, self.missing, line)

    def leave_one_out(self) -> Floats:
        """The log-density of each fitted row (see `rows`) without that row's own help.

        The findings stay as they are. A point mass counts as spread over one step or, if there is
        none, over the typical gap between values.
        """
        sample = self._fitted("leave_one_out")
        shares = self._atom_shares(sample.points[:, 0])
        return held_out(self._line, sample, self._wishes, shares)

    def sample(self, n: int, rng: Any = None) -> Array:
        """`n` draws with the column's step, atoms and bounds. `rng` is a seed or generator."""
        draws, lattice = super().sample(n, rng), self._line.findings.lattice
        whole = lattice and lattice.whole and not (self._atoms % 1).any() and self._columns[0].plain
        return draws.astype(np.int64) if whole and np.abs(draws).max(initial=0) < 2**53 else draws

    def entropy(self) -> float:
        """−∫ f·log f over the continuous part, less Σ p·log p over the point masses, in nats."""
        shares = self._line.findings.shares
        return self._share * super().entropy() - float(shares @ np.log(shares))

    def region(self, mass: float) -> Region:
        """The smallest set that holds `mass`. Point masses come first, as they need no room."""
        check_share(mass, "mass")
        shares = self._line.findings.shares
        falling = np.sort(shares)[::-1]
        enough = int(falling.cumsum().searchsorted(mass))
        least = falling[enough] if enough < len(shares) else 0.0
        held, level, intervals = (
            float(shares[shares >= least].sum()),
            sys.float_info.max,
            np.empty((0, 2)),
        )

        def inside(intervals: Floats) -> float:
            return self._share * float(self._continuous.between(*intervals.T).sum())

        if held < mass:
            level, intervals = self._curve().highest(mass - held, inside)
        atoms = self._atoms[shares >= least]
        alone = atoms[
            ~((atoms[:, None] >= intervals[:, 0]) & (atoms[:, None] <= intervals[:, 1])).any(1)
        ]
        ends = np.sort(np.vstack([intervals, np.c_[alone, alone]]), axis=0)
        score = _Rank(self, least)
        return Region(held + inside(intervals), float(level), score, self._columns[0].decode(ends))

    def __repr__(self) -> str:
        return in_words(self, self._line, self._columns[0], len(self._modes()))

    def _atoms_up_to(self, x: Floats) -> Integers:
        return (self._atoms - self._line.slack).searchsorted(x, "right")

    def _atom_shares(self, x: Floats) -> Floats:
        x = self._line.on_atoms(x)
        places = self._atoms.searchsorted(x)
        on = np.append(self._atoms, np.nan)[places] == x
        return np.asarray(np.append(self._line.findings.shares, 0.0)[places] * on)

    def _logpdf(self, queries: Floats) -> Floats:
        logs = self._line.logpdf(queries[:, 0])
        logs += math.log(self._share)
        return logs

    def _logpdf_on_grid(self, points: Floats, box: Box) -> Floats:
        return self._logpdf(points)

    def _probability(self, low: Floats | None, high: Floats | None) -> Floats:
        if low is not None and high is not None:
            if not self._axis.periodic:
                return self._between(low[:, 0], high[:, 0])
            start, end = self._axis.arc(low[:, 0], high[:, 0])
            start = np.where(low[:, 0] == -np.inf, -np.inf, start)
            past_the_cut = end - (self._axis.high - self._axis.low)
            return self._between(start, end) + self._between(
                np.full(len(end), -np.inf), past_the_cut
            )
        corner = high if low is None else low
        assert corner is not None
        x = corner[:, 0]
        if self._axis.periodic and self._columns[0].kind == "M":
            x = np.where(np.isfinite(x), self._axis.fold(x), x)
        out = (self._continuous.below if low is None else self._continuous.above)(x)
        if len(self._atoms):
            out *= self._share
            out += (self._atoms_before if low is None else self._atoms_after)[self._atoms_up_to(x)]
        return out

    def _between(self, low: Floats, high: Floats) -> Floats:
        atoms = (
            self._atoms_before[self._atoms_up_to(high)] - self._atoms_before[self._atoms_up_to(low)]
        )
        return np.asarray(self._share * self._continuous.between(low, high) + np.maximum(atoms, 0))

    def _quantiles(self, levels: Floats) -> Floats:
        passed, on_atom = self._among_atoms(levels)
        lower = self._continuous.inverse_below((levels - self._atoms_before[passed]) / self._share)
        upper = np.flatnonzero(levels > 0.99)
        left = (1 - levels[upper] - self._atoms_after[passed[upper]]) / self._share
        lower[upper] = self._continuous.inverse_above(left)
        lower[on_atom] = self._atoms[passed[on_atom]]
        lower[levels == 0], lower[levels == 1] = self._axis[:2]
        return lower

    def _among_atoms(self, levels: Floats) -> tuple[Integers, Any]:
        """How many atoms lie wholly below each level of the cdf, and whether it is in the next."""
        beneath = self._share * self._continuous.below(self._atoms)
        passed = (beneath + self._atoms_before[1:]).searchsorted(levels)
        return passed, levels > np.append(beneath + self._atoms_before[:-1], np.inf)[passed]

    def _draw(self, rng: np.random.Generator, count: int) -> Floats:
        levels = rng.random(count)
        draws = self._line.rounded(self._continuous.inverse_below(levels / self._share))
        on_atom = np.flatnonzero(levels >= self._share) if len(self._atoms) else slice(0)
        draws[on_atom] = self._atoms[
            self._atoms_before[1:-1].searchsorted(levels[on_atom] - self._share)
        ]
        return draws[:, None]

    def _moments(self) -> tuple[Floats, Floats]:
        """Those of the recorded values, so that counts keep their mean."""
        nodes, lattice = self._continuous.nodes, self._line.findings.lattice
        if lattice:
            (low,), (high,) = self._bulk(10.0)
            first, last = lattice.codes(low), lattice.codes(high)
            if last - first < _MOST_STEPS:
                steps = lattice.anchor + lattice.step * (np.arange(first, last) + 0.5)
                nodes = np.union1d(nodes, steps.clip(nodes[0], nodes[-1]))
        points, shares, _ = Curve(self._continuous.logpdf, nodes).quadrature()
        points = np.append(self._line.rounded(points), self._atoms)
        shares = np.append(shares * self._share, self._line.findings.shares)
        return moments_of(points[:, None], shares)

    def _modes(self) -> Floats:
        peaks = supported_peaks(*self._line.shape, self._axis.periodic)
        if not self._axis.periodic:  # ratings up to 5 peak at 5, though their bound is 5.5
            peaks = np.unique(peaks.clip(*self._line.rounded(np.array(self._axis[:2]))))
        return peaks[:, None]

    def _support(self) -> Box:
        return Box([self._axis.low], [self._axis.high])

    def _bulk(self, depth: float) -> Box:
        left_out = np.array([math.exp(-depth) / 16])
        (low,), (high,) = (
            self._continuous.inverse_below(left_out),
            self._continuous.inverse_above(left_out),
        )
        low, high = self._atoms.min(initial=low), self._atoms.max(initial=high)
        margin = 0.03 * (high - low)  # a bound nearby is worth showing
        return Box(
            [float(self._axis.low if low - margin <= self._axis.low else low)],
            [float(self._axis.high if high + margin >= self._axis.high else high)],
        )

    def _axis_by_mass(self, low: float, high: float) -> Floats:
        nodes = self._continuous.nodes
        return np.union1d(nodes[(nodes > low) & (nodes < high)], np.linspace(low, high, 257))

    def _marginal(self, axes: list[int]) -> Density:
        return self

    def _conditional(self, axes: list[int], values: Floats) -> Density:
        raise AssertionError("one variable has no other to be given")

    def _state(self) -> State:
        return State("automatic", self._columns, self.n, self.missing, *self._line.saved())


class _Rank:
    """The log-density, made infinite at the atoms that hold at least a given share."""

    def __init__(self, density: Automatic, least: float) -> None:
        self._density, self._least = density, least

    def __call__(self, points: Any) -> Any:
        density = self._density
        queries, shape = queries_of(points, density._columns, "points")
        shares = density._atom_shares(queries[:, 0])
        ranks = np.where((shares > 0) & (shares >= self._least), np.inf, density._logpdf(queries))
        return ranks.reshape(shape)[()]
