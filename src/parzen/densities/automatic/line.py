"""One column's fit, in coordinates: its atoms, and a curve for the rest."""

import math
from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.sample import Sample
from parzen.densities.automatic import drawing
from parzen.densities.automatic.blend import blend
from parzen.densities.automatic.bulk import Bulk
from parzen.densities.automatic.cells import LEVELS, Cells, cells_of
from parzen.densities.automatic.findings import Findings, Remainder, find
from parzen.densities.automatic.rounding import Lattice
from parzen.densities.automatic.wishes import Wishes
from parzen.engine.log_linear import LogLinear

_SKEWED = 1.2  # one tail's length over the other's


class Line(NamedTuple):
    findings: Findings
    curve: LogLinear | None
    """The continuous part, as a density by itself. None if the atoms hold everything."""
    size: float = 0.0
    """The effective number of observations under the curve."""
    logarithmic: bool = False
    influence: tuple[Floats, Floats] | None = None
    """Edges of cells, and how much one row in each raises the log-density. It is not saved."""

    @property
    def share(self) -> float:
        """The continuous part's share of the mass."""
        return max(1 - float(self.findings.shares.sum()), 0.0) if self.curve else 0.0

    def logpdf(self, x: Floats) -> Floats:
        """Of the continuous part by itself: finite within the bounds, however far out."""
        assert self.curve
        _, low, high, periodic, *_ = self.findings
        if periodic:
            with np.errstate(invalid="ignore"):
                return self.curve.logpdf(low + (x - low) % (high - low))
        logs, (first, last) = self.curve.logpdf(x), self.curve.nodes[[0, -1]]
        if len(beyond := np.flatnonzero((x < first) | (x > last))):
            far = x[beyond]
            ratios = np.log(np.maximum(first - far, far - last) + (last - first)) - math.log(
                last - first
            )
            logs[beyond] = np.where(
                (far < low) | (far > high), -np.inf, logs[beyond] - drawing.TAIL_POWER * ratios
            )
        return logs

    def rounded(self, x: Floats) -> Floats:
        """Values of the continuous part as they would be recorded."""
        lattice, low, high, periodic, *_ = self.findings
        if lattice is None:
            return x
        first = np.ceil((low - lattice.anchor) / lattice.step - 1e-6)
        last = np.floor((high - lattice.anchor) / lattice.step + (-1e-6 if periodic else 1e-6))
        codes = lattice.codes(x)
        if periodic:
            codes = np.where(codes > last, first, np.where(codes < first, last, codes))
        return np.asarray(lattice.values(codes.clip(first, last)))

    def saved(self) -> tuple[dict[str, Any], dict[str, Floats]]:
        """Settings for JSON, and arrays."""
        lattice, low, high, periodic, atoms, shares = self.findings
        settings = {
            "lattice": lattice,
            "periodic": periodic,
            "size": self.size,
            "logarithmic": self.logarithmic,
        }
        arrays = {"bounds": np.array([low, high]), "atoms": atoms, "shares": shares}
        if self.curve:
            arrays |= {"nodes": self.curve.nodes, "logs": self.curve.logs}
        return settings, arrays


def restore_line(settings: dict[str, Any], arrays: dict[str, Floats]) -> Line:
    """The inverse of `Line.saved`."""
    lattice = Lattice(*settings["lattice"]) if settings["lattice"] else None
    (low, high), atoms, shares = arrays["bounds"].tolist(), arrays["atoms"], arrays["shares"]
    curve = LogLinear(arrays["nodes"], arrays["logs"]) if "nodes" in arrays else None
    for places, amounts, least in [
        (atoms, shares, 0),
        *([(curve.nodes, curve.logs, 2)] if curve else []),
    ]:
        matched = places.shape == amounts.shape == (max(len(places), least),)
        if not (matched and (np.diff(places) > 0).all() and np.isfinite(amounts).all()):
            raise ValueError("its arrays do not match")
    findings = Findings(lattice, low, high, bool(settings["periodic"]), atoms, shares)
    return Line(findings, curve, float(settings["size"]), bool(settings["logarithmic"]))


def fit_line(sample: Sample, axis: int, wishes: Wishes) -> Line:
    if not sample.box.high[axis] / 2 - sample.box.low[axis] / 2 < 1e300:
        raise ValueError(
            f"{sample.label(axis)} spans more than 1e300; make fill values NaN, or change the unit"
        )
    findings, remainder = find(sample, axis, wishes)
    if remainder is None:
        return Line(findings, None)
    if wishes.scale == "log" and (findings.periodic or -findings.low == findings.high == math.inf):
        raise ValueError(
            f"scale='log' needs a bound to measure from, and {sample.label(axis)} has none; give "
            "bounds, or leave the scale automatic"
        )
    return fit_remainder(findings, remainder, wishes.scale)


def fit_remainder(findings: Findings, remainder: Remainder, scale: str) -> Line:
    bulk, ends = remainder
    if ends is None:
        return _fit_cycle(findings, bulk)
    cells = cells_of(bulk, -ends[0].reach, ends[1].reach)
    origin = None if scale == "linear" else _log_origin(cells, remainder, scale == "log")
    fit = blend(cells, scale != "log", origin)
    tails = (ends[0].reach < ends[0].bound, ends[1].reach < ends[1].bound)
    nodes, logs = drawing.curve_through(cells.edges, drawing.with_floor(cells, fit.shares, tails))
    if tails[0]:
        before = drawing.tail(cells, nodes[0], logs[0], findings.low, ends[0].fade)
        nodes, logs = np.append(before[0][::-1], nodes), np.append(before[1][::-1], logs)
    if tails[1]:
        after = drawing.tail(cells, nodes[-1], logs[-1], findings.high, ends[1].fade)
        nodes, logs = np.append(nodes, after[0]), np.append(logs, after[1])
    curve, logarithmic = drawing.normalised(nodes, logs), fit.logarithmic or scale == "log"
    return Line(findings, curve, bulk.size, logarithmic, (cells.edges, fit.leverages))


def _fit_cycle(findings: Findings, bulk: Bulk) -> Line:
    low, high = findings.low, findings.high
    start = low if bulk.low >= low and bulk.high <= high and not bulk.step else bulk.low
    cells = cells_of(bulk, start, start + (high - low))
    tiled, count = cells.tiled(), len(cells.counts)
    fit = blend(tiled, True, None, turns=3)
    shares, widths = fit.shares[count:-count], np.diff(cells.edges)
    masses = shares / shares.sum() * bulk.size + widths / widths.sum()
    nodes, logs = drawing.curve_through(tiled.edges, np.tile(masses / masses.sum(), 3))
    cut = np.r_[low, nodes[(nodes > low) & (nodes < high)], high]
    logs = np.asarray(np.interp(cut, nodes, logs))
    logs[0] = logs[-1] = logs[0 if start < low else -1]
    return Line(
        findings,
        drawing.normalised(cut, logs),
        bulk.size,
        False,
        (tiled.edges, np.tile(fit.leverages[count:-count], 3)),
    )


def _log_origin(cells: Cells, remainder: Remainder, forced: bool) -> float | None:
    """The bound or edge from which a long tail leads away, if there is one."""
    low, first, middle, third, high = cells.quantiles[
        [3, LEVELS // 4, LEVELS // 2, -1 - LEVELS // 4, -4]
    ]
    assert remainder.ends
    sides = [(high - middle, -1, remainder.ends[0]), (middle - low, 1, remainder.ends[1])]
    for length, sign, end in sorted(sides, reverse=True):
        if forced or length > _SKEWED * (high - low - length):
            if end.reach >= end.bound - remainder.bulk.step or (forced and end.bound < math.inf):
                return sign * end.bound
            if end.fade:
                return float(sign * (end.reach + (third - first) / 2))
    return None
