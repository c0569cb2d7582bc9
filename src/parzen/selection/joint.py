"""The rules for several variables that look at the data's shape."""

import math
from typing import NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.sample import Sample
from parzen.selection.criteria import (
    Criterion,
    drawn_to,
    in_proportion,
    least_squares_loss,
    likelihood_loss,
)
from parzen.selection.limits import within_limits
from parzen.selection.line import choose_on_line, column_of
from parzen.selection.outliers import log_background
from parzen.selection.plug_in import local_sheather_jones
from parzen.selection.plug_in_matrix import plug_in_matrix
from parzen.selection.rows import Rows, distinct_rows
from parzen.selection.search import NoAnswer, descend
from parzen.selection.spread import deviations

QUICK_ROWS, THOROUGH_ROWS = 2000, 10_000
_MATRIX_ROWS = 4000
_MOST_FREE_AXES = 4
_QUICK_WORK = 2e8  # pairs times axes
_PRIOR = 20.0  # the inverse variance of a log width about its first guess
_LEEWAY = 0.05
_MOST_NARROWING = math.log(4)
_FARTHEST_GUESS = math.log(1e80)  # beyond it, squared offsets in widths overflow
_FAR_BELOW, _FAR_ABOVE = math.log(1e4), math.log(30)


class Margin(NamedTuple):
    """What one column says by itself."""

    centre: float
    unit: float
    """A robust deviation."""
    spread: float
    """The deviation of the normal that would get this column's own bandwidth."""
    least: float
    """The least bandwidth that keeps the column's ties from passing for structure."""
    rounded: bool
    levels: Floats | None = None
    """The distinct values, if arithmetic has blurred them."""
    originals: float = math.inf
    """If the column's ties are copies, the effective number of values that were copied."""

    @property
    def for_originals(self) -> float:
        """The bandwidth that those alone would get, or 0 if there are no copies."""
        return float(1.06 * self.spread * self.originals**-0.2)


def margin_of(column: Sample) -> Margin:
    try:
        width, line = choose_on_line(column, local_sheather_jones)
    except NoAnswer:  # as a rule, two values
        (deviation,) = deviations(column)
        return Margin(column.box.low[0], deviation, deviation, deviation * column.size**-0.2, True)
    distinct = line.distinct
    least = width if distinct.cut > 0.1 else line.least * line.unit
    rounded = distinct.step > 0 and not distinct.copies
    levels = distinct.column.values if distinct.blurred else None
    return Margin(
        line.centre,
        line.unit,
        width * line.size**0.2 / 1.06,
        least,
        rounded,
        levels,
        line.size if distinct.copies else math.inf,
    )


def _on_levels(sample: Sample, margins: list[Margin]) -> Sample:
    """With blurred ties made exact, so that equal rows are seen to be equal."""
    if all(margin.levels is None for margin in margins):
        return sample
    points = sample.points.copy()
    for line, margin in zip(points.T, margins, strict=True):
        if margin.levels is not None:
            line[:] = margin.levels[margin.levels.searchsorted(line, "right") - 1]
    return sample._replace(points=points)


class Joint:
    """Standardised rows, with a first guess and a lower limit for each axis's width."""

    def __init__(self, sample: Sample, most_rows: int) -> None:
        margins = [margin_of(column_of(sample, axis)) for axis in range(len(sample.columns))]
        centres, self.units, spreads, self.least, rounded = np.array([m[:5] for m in margins]).T
        if not (
            within_limits(np.r_[self.units, spreads])
            and np.abs(np.log(spreads) - np.log(self.units)).max() < _FARTHEST_GUESS
        ):
            raise NoAnswer("cannot span so many powers of ten")
        sample = _on_levels(sample, margins)
        self.rows = distinct_rows(sample, centres, self.units, bool(rounded.all()), most_rows)
        for axis, margin in enumerate(margins):
            # A value copied across different rows, as for each subject of a panel, is no structure.
            if margin.originals < self.rows.size / self.rows.thinning / 2:
                self.least[axis] = margin.for_originals
        self.guess = normal_guess(spreads / self.units, self.rows, len(margins))
        self.floor = log_floor(self.least / self.units)

    def widths(self, log_widths: Floats) -> Floats:
        """From the standardised rows to the sample."""
        found = np.exp(log_widths) * self.rows.narrowing(len(log_widths))
        return np.asarray(np.maximum(found * self.units, self.least))

    def likelihood(self, device: str = "cpu") -> Criterion:
        return likelihood_loss(self.rows, log_background(self.rows.points, self.rows.size), device)


def normal_guess(spreads: Floats, rows: Rows, dimension: int) -> Floats:
    """The log widths that suit a normal with these deviations."""
    return np.log(spreads) + math.log(4 / ((dimension + 2) * rows.size)) / (dimension + 4)


def log_floor(least: Floats) -> Floats:
    return np.log(np.maximum(least, 1e-300))


def minimise(criterion: Criterion, start: Floats, floor: Floats) -> Floats:
    low = np.maximum(start - _FAR_BELOW, floor)
    return descend(criterion, start, low, np.maximum(start + _FAR_ABOVE, low))


def temper(
    likelihood: Criterion, size: float, guess: Floats, normal: Floats, floor: Floats
) -> Floats:
    """`guess` moved towards the maximum of the likelihood, where that is to be trusted.

    Heavy tails pull the maximum wide and blur the bulk, so it stops near the log widths that suit
    a `normal`. Rows on a curve pull it down to the gaps between them, so it stops there too.
    """
    low = np.maximum(guess - _MOST_NARROWING, floor)
    high = np.maximum(np.maximum(guess, normal + _LEEWAY), low)
    return descend(drawn_to(guess, _PRIOR / size, likelihood), guess, low, high)


def require_neighbours(rows: Rows) -> None:
    if len(rows.points) < 3 or rows.size < 2:
        raise NoAnswer("needs 3 distinct rows")


def automatic(sample: Sample) -> Floats:
    """Each column's own plug-in bandwidth, moved as far as the joint likelihood gives reason to."""
    affordable = max(int(math.sqrt(_QUICK_WORK / len(sample.columns))), 300)
    joint = Joint(sample, min(QUICK_ROWS, affordable))
    try:
        require_neighbours(joint.rows)
    except NoAnswer:
        return joint.widths(joint.guess)
    normal = normal_guess(np.ones(len(joint.units)), joint.rows, len(joint.units))
    return joint.widths(
        temper(joint.likelihood(), joint.rows.size, joint.guess, normal, joint.floor)
    )


def likelihood(sample: Sample, device: str = "cpu") -> Floats:
    joint = Joint(sample, THOROUGH_ROWS)
    require_neighbours(joint.rows)
    return joint.widths(minimise(joint.likelihood(device), joint.guess, joint.floor))


def least_squares(sample: Sample) -> Floats:
    joint = Joint(sample, THOROUGH_ROWS)
    require_neighbours(joint.rows)
    criterion = least_squares_loss(joint.rows)
    for widening in range(8):  # too narrow a kernel is worse than no estimate at all
        if criterion(start := np.maximum(joint.guess + widening / 2, joint.floor))[0] < math.inf:
            break
    else:
        raise NoAnswer("has no optimum")
    if len(start) <= _MOST_FREE_AXES:
        return joint.widths(minimise(criterion, start, joint.floor))
    # With more freedom, the criterion would fit the kernel to the closest pair of rows.
    floor = (joint.floor - start).max(keepdims=True)
    return joint.widths(start + minimise(in_proportion(start, criterion), np.zeros(1), floor))


def matrix(sample: Sample) -> Floats:
    joint = Joint(sample, _MATRIX_ROWS)
    found = plug_in_matrix(joint.rows)
    np.fill_diagonal(found, np.maximum(found.diagonal(), np.square(joint.least / joint.units)))
    if not 1e-140 < joint.units.min() <= joint.units.max() < 1e140:
        raise NoAnswer("needs units whose squares fit in a float")
    return np.asarray(found * np.outer(joint.units, joint.units))
