"""What a reader should be told of a column: only what is both certain and large enough to see."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.columns import Column
from parzen.data.sample import sample_of
from parzen.densities.automatic.drawing import normalised
from parzen.densities.automatic.line import Line
from parzen.densities.automatic.line_fitting import fit_line
from parzen.densities.automatic.peaks import supported_peaks
from parzen.densities.automatic.wishes import Wishes
from parzen.selection.recording.gaps import Gap, find_gaps, find_strays
from parzen.selection.recording.prominence import Spikes, rank_spikes
from parzen.selection.recording.tally import Tally, tally_of

_DIP = 0.8  # of a peak's height, to which the curve must fall before a higher peak
_LEAST_HILL = 0.02  # of the mass
_LOG_SKEW = 8.0  # the upper tail's length over the lower's
_RECURRING = 6  # gaps
_SINGLE_PRECISION = 2e-7


class Landmarks(NamedTuple):
    """All in the column's coordinates."""

    ordered: Floats
    """Every value."""
    tally: Tally
    line: Line
    step: float
    """0 if the values are not rounded."""
    spikes: Spikes
    gaps: list[Gap]
    singular_gaps: list[Gap]
    """Where gaps recur, as nights and weekends do, only the longer ones. Otherwise all."""
    strays: tuple[int, int]
    log_floor: float
    """The least value to show if the column is best seen on a log scale, and otherwise 0."""
    modes: Floats
    """On that scale, from the one with the most mass."""

    def quantile(self, levels: Any) -> Any:
        return _quantile(self.ordered, levels)


def landmarks_of(x: Floats, column: Column) -> Landmarks:
    """`x` is finite and not empty, and its order does not matter. The cost is that of `density`."""
    ordered = np.sort(x) + 0.0
    sample = sample_of(ordered)._replace(columns=(column,))
    line, tally = fit_line(sample, 0, Wishes()), tally_of(sample, 0)
    lattice, atoms = line.findings.lattice, line.findings.atoms
    if lattice and lattice.digits is not None:  # as written, not as single precision holds them
        written = np.round(tally.values, lattice.digits) + 0.0
        noise = np.abs(written - tally.values) <= _SINGLE_PRECISION * np.abs(written)
        tally = tally._replace(values=np.sort(np.where(noise, written, tally.values))).merged()
    values, step = tally.values, lattice.step if lattice else 0.0
    places = np.unique((values[:-1] / 2 + values[1:] / 2).searchsorted(atoms))
    # Tiny values beside a pole may have been tallied as one, though they differ many times over.
    slack = np.abs(values[places]) / 2 + step / 2
    alike = np.diff(ordered.searchsorted(values[places, None] + np.outer(slack, [-1, 1])))[:, 0]
    places = places[(2 * alike >= tally.rows[places]) | (values[places] == 0)]
    if len(values) < len(ordered) or lattice:
        ordered = np.repeat(values, tally.rows.astype(np.int64))
    quartiles, gaps = _quantile(ordered, [0.25, 0.5, 0.75]), find_gaps(tally, step)
    spikes = rank_spikes(tally, step, places, quartiles)
    strays = find_strays(tally, quartiles[1])
    floor = _log_floor(ordered, step) if line.logarithmic and column.plain else 0.0
    modes = _clear_modes(line, values, gaps, floor)
    widths = np.array([values[at + 1] - values[at] for at, _ in gaps])
    usual = np.median(widths) if len(gaps) > _RECURRING else 0.0
    singular = [gap for gap, width in zip(gaps, widths, strict=True) if width > 1.6 * usual]
    if len(modes) > 1 and not floor:
        modes = _unexplained(modes, values, spikes, singular)
    return Landmarks(ordered, tally, line, step, spikes, gaps, singular, strays, floor, modes)


def _unexplained(modes: Floats, values: Floats, spikes: Spikes, gaps: list[Gap]) -> Floats:
    """Without the modes that are a spike, or the shoulder of a gap, told a second time."""
    after = np.array([gap.after for gap in gaps], np.int64)
    towers, widths = values[spikes.places[: spikes.towering]], values[after + 1] - values[after]
    places = np.append(towers, values[after] + widths / 2)
    reaches = np.append(np.full(len(towers), np.ptp(modes) / 50), 1.5 * widths)
    told = (np.abs(modes[:, None] - places) <= np.minimum(reaches, np.ptp(modes) / 8)).any(axis=1)
    return modes[:1] if told.all() else modes[~told]


def _log_floor(ordered: Floats, step: float) -> float:
    positive = ordered[ordered.searchsorted(0, "right") :]
    if ordered[0] < 0 or not len(positive):
        return 0.0
    least, lower, median, upper, most = _quantile(positive, [0.002, 0.05, 0.5, 0.95, 0.998])
    skewed = upper - median > _LOG_SKEW * (median - lower) and most > 100 * least
    if not skewed or median < 8 * step:
        return 0.0
    return float(positive[positive.searchsorted(max(least / 10, median / 1e12))])


def _quantile(ordered: Floats, levels: Any) -> Any:
    """As a spreadsheet interpolates them."""
    places = np.asarray(levels) * (len(ordered) - 1)
    low, high = ordered[np.floor(places).astype(int)], ordered[np.ceil(places).astype(int)]
    return low + (high - low) * (places % 1)


def _clear_modes(line: Line, values: Floats, gaps: list[Gap], floor: float) -> Floats:
    """Supported peaks, less slight ones and those that are only the edge of a gap."""
    if line.curve is None:
        return np.empty(0)
    curve, size = line.shape
    if floor:
        shown = curve.nodes >= floor / 2
        nodes, values = np.log(curve.nodes[shown]), np.log(np.maximum(values, floor))
        curve = normalised(nodes, curve.logs[shown] + nodes)
    peaks, heights = supported_peaks(curve, size, False), np.exp(curve.logs - curve.logs.max())
    for gap in gaps:
        low, high = values[gap.after : gap.after + 2]
        first, last = curve.nodes.searchsorted([low - (high - low) / 2, high + (high - low) / 2])
        sides = heights[max(first - 1, 0)], heights[min(last, len(heights) - 1)]
        heights[first:last] = np.maximum(heights[first:last], min(sides))
    tops = curve.nodes.searchsorted(peaks)
    while True:
        valleys = np.array([a + heights[a:b].argmin() for a, b in pairwise(tops)], np.int64)
        masses = np.diff(np.r_[0, curve.below(curve.nodes[valleys]), 1])
        lower = np.arange(len(valleys)) + (heights[tops[1:]] < heights[tops[:-1]])
        slight = (heights[valleys] > _DIP * heights[tops[lower]]) | (masses[lower] < _LEAST_HILL)
        if not slight.any():
            found = curve.nodes[tops[np.argsort(-masses, kind="stable")]]
            found = found.clip(values[0], values[-1])
            return np.asarray(np.exp(found) if floor else found)
        tops = np.delete(tops, lower[slight][heights[tops[lower[slight]]].argmin()])
