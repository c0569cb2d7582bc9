"""One column's fit, in coordinates: its atoms, and a curve for the rest."""

import math
from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.densities.automatic import drawing
from parzen.densities.automatic.findings import Findings
from parzen.densities.kde.domain import Axis
from parzen.engine.log_linear import LogLinear
from parzen.selection.recording.rounding import Lattice
from parzen.selection.recording.tally import NOISE

_PAST_A_BOUND = 40.0  # off the log-density: finite, but too little mass for a float to add up


class Line(NamedTuple):
    findings: Findings
    curve: LogLinear | None
    """The continuous part, as a density by itself. None if the atoms hold everything."""
    size: float = 0.0
    """The effective number of observations under the curve."""
    logarithmic: bool = False
    outline: tuple[LogLinear, float] | None = None
    """Where heaps or a half step at a bound hide the shape, a curve without them, and its rows."""
    influence: tuple[Floats, Floats] | None = None
    """Edges of cells, and how much one row in each raises the log-density. It is not saved."""
    unit: float = 1.0
    """The length over which scores spread a point mass: the step, or the typical gap."""

    @property
    def share(self) -> float:
        """The continuous part's share of the mass."""
        return max(1 - float(self.findings.shares.sum()), 0.0) if self.curve else 0.0

    @property
    def shape(self) -> tuple[LogLinear, float]:
        """The curve that best shows where the column's values lie, and the rows behind it."""
        assert self.curve
        return self.outline or (self.curve, self.size)

    def folded(self, x: Floats) -> Floats:
        """On a cycle, each value's place in it."""
        _, low, high, periodic, *_ = self.findings
        return Axis(low, high, periodic).fold(x) if periodic else x

    @property
    def slack(self) -> Floats:
        """How far from each atom other arithmetic, or single precision, may leave a value."""
        lattice, sizes = self.findings.lattice, np.abs(self.findings.atoms)
        if lattice is None:
            return NOISE * sizes
        return np.minimum(2e-7 * sizes + 1e-12 * lattice.step, 1e-3 * lattice.step)

    def on_atoms(self, x: Floats) -> Floats:
        """The atom that each value is on, or else the value."""
        x, atoms, slack = self.folded(x), self.findings.atoms, self.slack
        passed = (atoms - slack).searchsorted(x, "right")
        return np.where(
            x <= np.append(np.nan, atoms + slack)[passed], np.append(0.0, atoms)[passed], x
        )

    def logpdf(self, x: Floats) -> Floats:
        """Of the continuous part by itself: finite however far out, within the certain bounds."""
        assert self.curve
        if self.findings.periodic:
            return np.where(np.isinf(x), -np.inf, self.curve.logpdf(self.folded(x)))
        logs, (first, last) = self.curve.logpdf(x), self.curve.nodes[[0, -1]]
        if len(beyond := np.flatnonzero((x < first) | (x > last))):
            far = x[beyond]
            ratios = np.log(np.maximum(first - far, far - last) + (last - first)) - math.log(
                last - first
            )
            drops = drawing.TAIL_POWER * ratios + _PAST_A_BOUND
            possible = (far >= self.findings.certain[0]) & (far <= self.findings.certain[1])
            logs[beyond] = np.where(possible, logs[beyond] - drops, -np.inf)
        return logs

    def scores(self, logs: Floats, atom_shares: Floats) -> Floats:
        """Log-densities of the curve by itself, with each value's point mass added to them."""
        with np.errstate(divide="ignore", invalid="ignore"):
            spread = np.log(atom_shares / self.unit)
            return np.asarray(np.logaddexp(logs + math.log(self.share), spread))

    def rounded(self, x: Floats) -> Floats:
        """Values of the continuous part as they would be recorded."""
        if (lattice := self.findings.lattice) is None:
            return x
        codes, (first, last) = lattice.codes(x), self._outer_codes(lattice)
        if self.findings.periodic:
            codes = np.where(codes > last, first, np.where(codes < first, last, codes))
        return np.asarray(lattice.values(codes.clip(first, last)))

    def chances(self, x: Floats) -> Floats:
        """The probability that a draw from the curve is `rounded` to each value."""
        assert self.curve
        if (lattice := self.findings.lattice) is None:
            return np.zeros(len(x))
        codes, (first, last) = lattice.codes(x), self._outer_codes(lattice)
        starts = lattice.anchor + (codes - 0.5) * lattice.step
        ends = lattice.anchor + (np.array([first, last + 1]) - 0.5) * lattice.step
        outside = self.curve.below(ends)[0], self.curve.above(ends)[1]
        to_first, to_last = outside[::-1] if self.findings.periodic else outside
        masses = self.curve.between(starts, starts + lattice.step)
        masses += to_first * (codes == first) + to_last * (codes == last)
        with np.errstate(invalid="ignore"):
            return np.where(lattice.holds(x) & (codes >= first) & (codes <= last), masses, 0.0)

    def _outer_codes(self, lattice: Lattice) -> tuple[float, float]:
        """Of the least and the greatest value that can be recorded."""
        _, low, high, periodic, *_ = self.findings
        first, last = codes = lattice.codes(np.array([low, high]))
        (least, greatest), slack = lattice.values(codes), 1e-6 * lattice.step
        return first + (least < low - slack), last - (
            greatest > (high - slack if periodic else high + slack)
        )

    def saved(self) -> tuple[dict[str, Any], dict[str, Floats]]:
        """Settings for JSON, and arrays."""
        lattice, low, high, periodic, atoms, shares, certain = self.findings
        settings = {
            "lattice": lattice,
            "periodic": periodic,
            "size": self.size,
            "logarithmic": self.logarithmic,
            "unit": self.unit,
        }
        arrays = {"bounds": np.array([low, high, *certain]), "atoms": atoms, "shares": shares}
        if self.curve:
            arrays |= {"nodes": self.curve.nodes, "logs": self.curve.logs}
        if self.outline:
            outline, settings["outline_size"] = self.outline
            arrays |= {"outline_nodes": outline.nodes, "outline_logs": outline.logs}
        return settings, arrays


def restore_line(settings: dict[str, Any], arrays: dict[str, Floats]) -> Line:
    """The inverse of `Line.saved`."""
    lattice = Lattice(*settings["lattice"]) if settings["lattice"] else None
    (low, high, first, last), atoms, shares = (
        arrays["bounds"].tolist(),
        arrays["atoms"],
        arrays["shares"],
    )
    curve, outline = (
        LogLinear(*_table(arrays[part + "nodes"], arrays[part + "logs"], 2))
        if part + "nodes" in arrays
        else None
        for part in ("", "outline_")
    )
    atoms, shares = _table(atoms, shares, 0)
    periodic = bool(settings["periodic"])
    findings = Findings(lattice, low, high, periodic, atoms, shares, (first, last))
    line = Line(findings, curve, float(settings["size"]), bool(settings["logarithmic"]))
    line = line._replace(unit=float(settings["unit"]))
    return line._replace(outline=(outline, float(settings["outline_size"]))) if outline else line


def _table(places: Floats, amounts: Floats, least: int) -> tuple[Floats, Floats]:
    matched = places.shape == amounts.shape == (max(len(places), least),)
    if not (matched and (np.diff(places) > 0).all() and np.isfinite(amounts).all()):
        raise ValueError("its arrays do not match")
    return places, amounts
