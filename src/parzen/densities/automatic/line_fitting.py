"""Fit one column."""

import math

import numpy as np

from parzen.data.sample import Sample
from parzen.densities.automatic import drawing
from parzen.densities.automatic.blend import blend
from parzen.densities.automatic.bulk import Bulk
from parzen.densities.automatic.cells import LEVELS, Cells, cells_of
from parzen.densities.automatic.findings import Findings, Remainder, find
from parzen.densities.automatic.line import Line
from parzen.densities.automatic.wishes import Wishes
from parzen.selection.recording.heaps import smoothed

_SKEWED = 1.2  # one tail's length over the other's
_VERY_SKEWED = 5.0  # from which normals do not help, and a log scale is worth a mention
_MANY_ATOMS = 8
_MOST_HEAPS = 100_000
_MOST_GAPS = 4096
_LEAST_HEAP = 0.5  # rows expected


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
    line = fit_remainder(findings, remainder, wishes.scale)
    if not (remainder.heaping or (_scattered(findings) and wishes.atoms is None)):
        return _with_calm_outline(line, remainder, wishes.scale)
    coarse, rest, alike = findings, None, wishes._replace(low=findings.low, high=findings.high)
    if remainder.heaping:
        alike = alike._replace(step=remainder.heaping)
        coarse, rest = find(sample, axis, alike)
    if _scattered(coarse):
        coarse, rest = find(sample, axis, alike._replace(atoms=()))
    if rest is None:
        return line
    outline = _with_calm_outline(fit_remainder(coarse, rest, wishes.scale), rest, wishes.scale)
    line = line._replace(outline=outline.shape, logarithmic=outline.logarithmic)
    return _with_smooth_heaps(line, outline, sample.size) if remainder.heaping else line


def _scattered(findings: Findings) -> bool:
    return len(findings.atoms) >= _MANY_ATOMS and findings.shares.sum() > 0.5


def _with_calm_outline(line: Line, remainder: Remainder, scale: str) -> Line:
    if remainder.calmed is None:
        return line
    calm = fit_remainder(line.findings, remainder._replace(bulk=remainder.calmed), scale)
    return line._replace(outline=calm.shape)


def _with_smooth_heaps(line: Line, coarse: Line, size: float) -> Line:
    """Smooth the heaps by the fit to all rows rounded alike. Unseen round amounts get a share."""
    lattice, (_, low, high, periodic, atoms, shares, _) = coarse.findings.lattice, line.findings
    assert lattice
    assert coarse.curve
    heaped = np.abs(lattice.nearest(atoms) - atoms) < 1e-6 * lattice.step
    heaped &= (
        ~np.isin(lattice.nearest(atoms), coarse.findings.atoms) & (atoms > low) & (atoms < high)
    )
    codes = lattice.codes(atoms[heaped])
    if periodic or len(codes) < 2 or codes[-1] - codes[0] > _MOST_HEAPS:
        return line
    places = lattice.values(np.arange(codes[0], codes[-1] + 1))
    cells = places - lattice.step / 2, places + lattice.step / 2
    assert line.curve
    whole = coarse.share * coarse.curve.between(*cells)
    expected = np.maximum(whole - line.share * line.curve.between(*cells), whole / 10)
    observed = np.zeros(len(places))
    observed[(codes - codes[0]).astype(np.int64)] = shares[heaped] * size
    wanted = (observed > 0) | ((expected * size > _LEAST_HEAP) & ~np.isin(places, atoms))
    atoms = np.append(atoms[~heaped], places[wanted])
    shares = np.append(shares[~heaped], smoothed(observed[wanted], expected[wanted]) / size)
    order = atoms.argsort()
    return line._replace(findings=line.findings._replace(atoms=atoms[order], shares=shares[order]))


def fit_remainder(findings: Findings, remainder: Remainder, scale: str) -> Line:
    bulk, ends, *_ = remainder
    if ends is None:
        return _fit_cycle(findings, bulk)
    low, high = 0.0 - ends[0].bound, ends[1].bound
    cells = cells_of(bulk, -ends[0].reach, ends[1].reach)
    origin = None if scale == "linear" else _log_origin(cells, remainder, scale == "log")
    cells, crowded = _with_whole_end_steps(cells, bulk.step)
    if origin is not None and cells.edges[0] < origin < cells.edges[-1]:
        origin = cells.edges[0 if origin < cells.quantiles[LEVELS // 2] else -1]
    short, long = np.diff(cells.quantiles[[3, LEVELS // 2, -4]])[:: -1 if high == 0 else 1]
    skewed = origin is not None and long > _VERY_SKEWED * max(short, bulk.step)
    fit = blend(cells, scale != "log", origin, normals=not (skewed or remainder.heaping))
    tails = (ends[0].reach < ends[0].bound, ends[1].reach < ends[1].bound)
    masses = drawing.with_floor(cells, fit.shares, tails)
    nodes, logs = drawing.curve_with_jumps(cells.edges, masses, fit.cuts)
    if tails[0]:
        before = drawing.tail(cells, nodes[0], logs[0], low, ends[0].fade)
        nodes, logs = np.append(before[0][::-1], nodes), np.append(before[1][::-1], logs)
    if tails[1]:
        after = drawing.tail(cells, nodes[-1], logs[-1], high, ends[1].fade)
        nodes, logs = np.append(nodes, after[0]), np.append(logs, after[1])
    outline = (drawing.normalised(nodes, logs), bulk.size) if any(crowded) else None
    if crowded[0]:
        nodes, logs = drawing.folded_at(nodes, logs, low)
    if crowded[1]:
        nodes, logs = drawing.folded_at(-nodes[::-1], logs[::-1], -high)
        nodes, logs = -nodes[::-1], logs[::-1]
    logarithmic = scale == "log" or bool(fit.logarithmic and skewed)
    curve, influence = drawing.normalised(nodes, logs), (cells.edges, fit.leverages)
    return Line(findings, curve, bulk.size, logarithmic, outline, influence, _unit(bulk))


def _unit(bulk: Bulk) -> float:
    values, stride = bulk.values, 1 + len(bulk.values) // _MOST_GAPS
    return bulk.step or float(np.median(values[1::stride] - values[:-1:stride]))


def _with_whole_end_steps(cells: Cells, step: float) -> tuple[Cells, list[bool]]:
    """A value on a bound has only half a step. It is given a whole one if it has the rows."""
    edges, counts, crowded = cells.edges.copy(), cells.counts, [False, False]
    for end, sign in ((0, -1), (-1, 1)) if len(counts) > 2 else ():
        outer = [end, end - sign, end - 2 * sign]
        widths = np.diff(edges)[outer]
        if abs(widths[0] - step / 2) >= 0.01 * step:
            continue
        _, first, second = counts[outer] / widths
        if counts[end] / step > 0.72 * (first * (first / second) if second > first else first):
            edges[end] += sign * step / 2
            crowded[end] = True
    return cells._replace(edges=edges), crowded


def _fit_cycle(findings: Findings, bulk: Bulk) -> Line:
    low, high = findings.low, findings.high
    start = low if bulk.low >= low and bulk.high <= high and not bulk.step else bulk.low
    cells = cells_of(bulk, start, start + (high - low))
    tiled, count = cells.tiled(), len(cells.counts)
    fit = blend(tiled, True, None, normals=False, turns=3)
    # Towards the cut each turn gives way to the next, so that the two sides meet.
    (before, shares, after), widths = fit.shares.reshape(3, count), np.diff(cells.edges)
    along = (cells.centres - start) / (high - low) - 0.5
    shares = shares + np.abs(along) * (np.where(along < 0, after, before) - shares)
    masses = shares / shares.sum() * bulk.size + widths / widths.sum()
    nodes, logs = drawing.curve_through(tiled.edges, np.tile(masses / masses.sum(), 3))
    cut = np.r_[low, nodes[(nodes > low) & (nodes < high)], high]
    logs = np.asarray(np.interp(cut, nodes, logs))
    logs[0] = logs[-1] = logs[0 if start < low else -1]
    influence = tiled.edges, np.tile(fit.leverages[count:-count], 3)
    return Line(
        findings, drawing.normalised(cut, logs), bulk.size, influence=influence, unit=_unit(bulk)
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
