"""The bin rules by name: from one column to its edges."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.data.sample import Sample, sample_of
from parzen.engine.blocks import best_blocks
from parzen.engine.distinct import totals_by_value
from parzen.selection.bins import widths
from parzen.selection.bins.edges import (
    MOST_BINS,
    RESOLUTION,
    around,
    edges_at,
    is_constant,
    joined,
    occupied,
)
from parzen.selection.bins.steps import Steps, steps_of
from parzen.selection.line import choose_on_line
from parzen.selection.search import NoAnswer
from parzen.selection.spread import (
    Sorted,
    deviations,
    quartile_range,
    rounding_noise,
    sorted_column,
    unblurred,
)
from parzen.selection.ties import Distinct, distinct_values

RULES = ("auto", "sturges", "scott", "fd", "wand", "knuth", "cv", "blocks", "quantile")
_CRITERIA = {"knuth": widths.knuth, "cv": widths.cross_validation}
_FEW_BINS = 50
_FAR = 1e6  # bins
_PROBES = 4096
_FULL_BAR = 20  # observations
_SEARCH_REACH = 6  # how many times narrower than the automatic width a search goes
_MOST_CHANGE_POINTS = 1 << 16
_FALSE_ALARMS = 0.05


class Task(NamedTuple):
    rule: str
    sample: Sample
    """One column."""
    limits: tuple[float | None, float | None]
    """Where the bins must start and stop. None leaves that to the data."""
    dimension: int
    smooth: float = 0.0
    """For an estimate that joins the bars, its best width for a normal, times n^(1/(d + 4))."""

    @property
    def box(self) -> tuple[float, float]:
        return self.sample.box.low[0], self.sample.box.high[0]

    @property
    def ends(self) -> tuple[float, float]:
        (low, high), (least, most) = self.limits, self.box
        return least if low is None else low, most if high is None else high

    @property
    def widening(self) -> float:
        """The factor from the best width for this column's own histogram."""
        size, dimension = self.sample.size, self.dimension
        best = widths.normal_reference(size, dimension)
        if self.smooth and self.rule == "auto":
            best = self.smooth * size ** (-1 / (dimension + 4))
        return best / widths.normal_reference(size)


def edges_by_rule(task: Task) -> Floats:
    rule, sample, ends = task.rule, task.sample, task.ends
    if is_constant(*ends):
        return np.array(around(*ends))
    if rule == "sturges" or is_constant(*task.box):
        return _equal(task, (ends[1] - ends[0]) / math.ceil(math.log2(sample.size) + 1 - 1e-9))
    if rule == "scott":
        return _equal(task, _scott(sample) * task.widening)
    task = task._replace(sample=_with_ties_counted(sample))
    if rule == "fd":
        return _freedman_diaconis(task)
    if rule in ("blocks", "quantile"):
        return _uneven(task)
    width, distinct, steps = _plug_in(task)
    if rule in _CRITERIA:
        distinct = distinct_values(task.sample)
        least = max(width / _SEARCH_REACH, distinct.step * (1 - 1e-6))
        width = widths.best_width(_CRITERIA[rule], distinct.column, ends, steps, least)
    width *= task.widening
    if steps:
        return _aligned(task, width, distinct.column, steps)
    if rule == "wand" and None in task.limits:  # it keeps its width, by reaching past the data
        (low, high), spare = ends, (ends[0] - ends[1]) % width
        limits = (low, high + spare) if task.limits[1] is None else (low - spare, high)
        task = task._replace(limits=limits)
    return _equal(task, width, distinct.column)


def _with_ties_counted(sample: Sample) -> Sample:
    """A long column that is mostly ties, as distinct values and counts. Rules see no difference."""
    line = sample.points[:, 0]
    if len(line) < 16 * _PROBES or sample.weights is not None or sample.counts is not None:
        return sample
    if 2 * len(np.unique(line[:: len(line) // _PROBES])) > _PROBES:
        return sample
    values, counts = totals_by_value(line, None, sample.box.low[0], sample.box.high[0])
    return sample_of(values, counts=counts)._replace(columns=sample.columns)


def _freedman_diaconis(task: Task) -> Floats:
    sample, column = task.sample, sorted_column(task.sample, 0)
    spread = quartile_range(column)
    if spread < 1e-3 * (task.box[1] - task.box[0]):  # it may be a tie that arithmetic has blurred
        spread = quartile_range(unblurred(column, sample.counts is not None))
    return _equal(
        task, (2 * spread / sample.size ** (1 / 3) or _scott(sample)) * task.widening, column
    )


def _scott(sample: Sample) -> float:
    deviation = deviations(sample)[0] * math.sqrt(max(1 - 1 / sample.size, 1e-16))
    return float(deviation * widths.normal_reference(sample.size))


def _plug_in(task: Task) -> tuple[float, Distinct, Steps | None]:
    for select in [widths.local_wand] * (task.rule != "wand") + [widths.wand]:
        try:
            width, line = choose_on_line(task.sample, select)
        except NoAnswer:
            continue
        if line.finest > line.least:  # the values stand in for untied ones, on steps of their own
            return width, line.distinct, None
        distinct = line.distinct
        break
    else:
        width, distinct = _scott(task.sample), distinct_values(task.sample)
    return width, distinct, steps_of(task.sample, task.ends)


def _equal(task: Task, width: float, column: Sorted | None = None) -> Floats:
    """Equal bins that fill the range and are no wider than `width`."""
    low, high = task.ends
    width = max(width, 4 * rounding_noise(max(low, -high, 0.0)), (high - low) * 1e-307, 1e-307)
    span = high - low - rounding_noise(max(-low, high))
    count = max(1, math.ceil(span / width * (1 - 1e-12)))
    if column is None and _exceeds_rows(task, count):
        column = sorted_column(task.sample, 0)
    if column is None or not _too_many(task, count, column, low, width):
        return np.unique(np.linspace(low, high, count + 1))
    # Edges counted from a far outlier would be rounded more coarsely than the rest of the data.
    middle = _median(column)
    first = low if middle - low < _FAR * width else middle - width / 2
    outer = math.floor((low - first) / width), math.ceil((high - first) / width - 1e-6)
    edges = first + width * joined(column, first, width, outer, task.rule == "auto")
    return _between(low, edges, high, width)


def _between(low: float, edges: Floats, high: float, width: float) -> Floats:
    """The edges that leave no sliver of a bin at either end, and the ends."""
    start, stop = (max(width / 2, RESOLUTION * min(abs(end), high - low)) for end in (low, high))
    return np.unique(np.r_[low, edges[(edges > low + start) & (edges < high - stop)], high])


def _median(column: Sorted) -> float:
    totals = column.masses.cumsum()
    return float(column.values[totals.searchsorted(totals[-1] / 2)])


def _exceeds_rows(task: Task, count: int) -> bool:
    return count > max(_FEW_BINS, min(task.sample.size, MOST_BINS))


def _too_many(task: Task, count: int, column: Sorted, first: float, width: float) -> bool:
    if task.rule == "auto" and _FEW_BINS < count <= MOST_BINS:
        return count > min(_FEW_BINS + 2 * len(occupied(column, first, width)[0]), task.sample.size)
    return _exceeds_rows(task, count)


def _aligned(task: Task, width: float, column: Sorted, steps: Steps) -> Floats:
    """Bins of a whole number of steps, with edges halfway between possible values."""
    first, step, count = steps
    each = min(max(1, round(width / step)), count)
    few = count <= _FEW_BINS and task.sample.size >= _FULL_BAR * count and task.dimension == 1
    if task.rule == "auto" and few:
        each = 1
    # The last bin may reach past the values only if it is too low for that to show.
    cells, masses = occupied(column, float(first), float(each * step))
    flush = task.limits[1] is not None or (
        task.rule != "wand" and cells[-1] == count // each and masses[-1] > _FULL_BAR / 4
    )
    if flush and task.rule == "auto" and each < 10_000:
        fits = [k for k in range(-(-each // 2), 3 * each // 2 + 1) if count % k == 0]
        each = min(fits, key=lambda k: abs(math.log(k * step / width)), default=each)
    bins, width = -(-count // each), float(each * step)
    ends = float(first), float(first + step * (count if flush else bins * each))
    low, high = min(ends[0], task.box[0]), max(ends[1], task.box[1])
    if _too_many(task, bins, column, low, width):
        skipped = (Fraction(_median(column)) - first) // (each * step)
        first += skipped * each * step  # as in `_equal`, count from the middle
        places = joined(
            column, float(first), width, (-skipped, bins - skipped), task.rule == "auto"
        )
    else:
        places = np.arange(bins + 1.0)
    return _between(low, edges_at(first, each * step, places), high, float(step))


def _uneven(task: Task) -> Floats:
    """Edges chosen among the midpoints between distinct values, so that no tie is split."""
    sample, distinct = task.sample, distinct_values(task.sample)
    values, masses, size = distinct.column
    edges: Floats = np.r_[task.ends[0], values[:-1] + np.diff(values) / 2, task.ends[1]]
    if distinct.step and (steps := steps_of(task.sample, task.ends)):
        edges[0] = min(float(steps.first_edge), task.box[0])
        edges[-1] = max(float(steps.first_edge + steps.size * steps.values), task.box[1])
    if distinct.cut and not distinct.copies:  # a point mass is real, and these bins can show it
        given = sample.weights if sample.counts is None else sample.counts
        cells = edges[1:-1].searchsorted(sample.points[:, 0])
        masses, size = np.bincount(cells, given, len(values)).astype(float), sample.size
    if task.rule == "quantile":
        count = math.ceil((2 * size**0.4) ** (1 / task.dimension) - 1e-9)
        return edges.take(_equal_shares(masses, min(count, math.ceil(size / 2))))
    penalty = 4 - math.log(73.53 * _FALSE_ALARMS * len(values) ** -0.478)  # Scargle's prior
    if len(values) > _MOST_CHANGE_POINTS:
        # Even in rank, and at the widest gaps so as to keep the tails and the gaps between modes.
        half = _MOST_CHANGE_POINTS // 2
        wide = np.argpartition(np.diff(edges), -half)[-half:]
        kept = np.union1d(_equal_shares(masses, half), np.r_[wide, wide + 1])
        edges, masses = edges[kept], np.add.reduceat(masses, kept[:-1])
    return edges.take(best_blocks(edges, masses * (size / masses.sum()), penalty))


def _equal_shares(masses: Floats, count: int) -> Integers:
    """The boundaries between cells that come nearest to dividing the mass into `count` parts."""
    middles = (masses.cumsum() - masses / 2) / masses.sum()
    inner = middles.searchsorted(np.arange(1, count) / count + 1e-12)
    return np.unique(np.r_[0, inner, len(masses)])
