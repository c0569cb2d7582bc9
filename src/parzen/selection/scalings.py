"""Coordinates in which to compare classes. None of them depends on the units of a column.

All classes share the change of coordinates, so its Jacobian cancels in Bayes' rule.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.data.extent import extent
from parzen.selection.labelled import Labelled
from parzen.selection.outliers import standardised

_SHAPES = ("standard", "range", "relevant", "whitened", "discriminant")
SCALINGS = (*_SHAPES, *(f"asinh-{shape}" for shape in _SHAPES))

_REST = 0.3  # of the mean gain, for directions in which the class means do not differ
_HEAVY = 3.0  # a deviation in median deviations; a Gaussian's is 1.5


class Columns(NamedTuple):
    """Centres and scales the columns, drops constant ones, and averages copies of each other."""

    kept: Integers
    centres: Floats
    units: Floats
    """Negative for a copy that runs the other way."""
    starts: Integers
    """Where in `kept` each group of copies begins."""

    def apply(self, points: Floats) -> Floats:
        if not len(self.kept):
            return np.zeros((len(points), 1))
        lines = standardised(points.take(self.kept, axis=1), self.centres, self.units)
        if len(self.starts) == len(self.kept):
            return lines
        sizes = np.diff(self.starts, append=len(self.kept))
        return np.asarray(np.add.reduceat(lines, self.starts, axis=1) / sizes)


def columns_of(rows: Labelled, few: Labelled) -> Columns:
    """`few` are some of the rows: enough for medians."""
    low, high = np.array(extent(rows.points))
    kept = np.flatnonzero(high - low > 4 * np.spacing(np.abs(high)))
    lines = few.points.T[kept]
    centres = _medians(lines, np.broadcast_to(few.masses, lines.shape))
    offsets = np.abs(lines - centres[:, None])
    # Of the values off the median, as over half may be on it.
    units = _medians(offsets, few.masses * (offsets > 0))
    units = np.where(offsets.any(axis=1), units, (high - low)[kept])
    # Columns are unlikely to share a projection on an arbitrary direction, unless they are copies.
    scaled = standardised(rows.points.take(kept, axis=1), centres, units).clip(-1e3, 1e3)
    prints = np.random.default_rng(0).uniform(-1, 1, len(scaled)) @ scaled
    order = np.argsort(np.abs(prints))
    apart = np.diff(np.abs(prints[order]), prepend=-1.0) > 1e-9
    groups = np.empty(len(kept), np.int64)
    groups[order] = np.minimum.reduceat(order, np.flatnonzero(apart))[apart.cumsum() - 1]
    units = np.where(prints * prints[groups] < 0, -units, units)
    order = np.argsort(groups, kind="stable")
    starts = np.flatnonzero(np.diff(groups[order], prepend=-1))
    return Columns(kept[order], centres[order], units[order], starts)


def _medians(lines: Floats, masses: Floats) -> Floats:
    order = np.argsort(lines, axis=1)
    below = np.take_along_axis(masses, order, axis=1).cumsum(axis=1)
    sides = [(below < share * below[:, -1:]).sum(axis=1) for share in (0.5 - 1e-12, 0.5 + 1e-12)]
    each = np.arange(len(lines))
    return np.asarray(sum(lines[each, order[each, side]] / 2 for side in sides))


class Scaling(NamedTuple):
    """What is done after `Columns`."""

    name: str
    factors: Floats
    """One for each column, or a matrix."""
    freedom: float
    """How many numbers were fitted to the classes, which leaving one row out does not undo."""

    def apply(self, points: Floats) -> Floats:
        points = np.arcsinh(points) if self.name.startswith("asinh") else points
        return points * self.factors if self.factors.ndim == 1 else points @ self.factors


def scaling_named(name: str, rows: Labelled) -> Scaling:
    """The scaled columns have a mean variance of 1."""
    if name.startswith("asinh"):
        rows = rows._replace(points=np.arcsinh(rows.points))
    shape, shares = name.removeprefix("asinh-"), rows.masses / rows.masses.sum()
    centred = rows.points - shares @ rows.points
    deviations = np.sqrt(shares @ np.square(centred))
    if not deviations.any():
        return Scaling(name, np.ones(len(deviations)), 0)
    deviations[deviations == 0] = 1.0
    rows = rows._replace(points=centred / deviations)
    means, dimension = rows.means(), len(deviations)
    between = means * np.sqrt(rows.totals() / rows.masses.sum())[:, None]
    factors, freedom = np.ones(dimension), 0.0
    if shape == "range":
        factors = 1 / np.maximum(np.ptp(rows.points, axis=0), 1.0)
    elif shape == "relevant":
        # Classes may differ in their distance from the middle, though their means are the same.
        folded = np.abs(rows.points) - shares @ np.abs(rows.points)
        by_spread = rows.totals() @ np.square(rows._replace(points=folded).means())
        by_spread /= np.maximum(rows.masses @ np.square(folded), 1e-9 * rows.masses.sum())
        explained = np.maximum(np.square(between).sum(axis=0), by_spread) + 1 / len(shares)
        factors, freedom = np.sqrt(explained / np.maximum(1 - explained, 0.1)), dimension
    elif shape != "standard":
        within = (rows.points - means[rows.codes]) * np.sqrt(shares)[:, None]
        variances, axes = np.linalg.eigh(within.T @ within)
        ridge = (variances.mean() + 1e-6) * (dimension / len(shares) + 1e-6)
        factors, freedom = axes / np.sqrt(variances + ridge) @ axes.T, dimension
        if shape == "discriminant":
            apart = between @ factors
            gains, axes = np.linalg.eigh(apart.T @ apart)
            gains = gains.clip(0) / (1 + gains.clip(0)) + 1e-6
            factors = factors @ (axes * np.sqrt(gains + _REST * gains.sum() / dimension)) @ axes.T
            freedom = dimension * min(len(means) - 1, dimension)
    scaled = rows.points * factors if factors.ndim == 1 else rows.points @ factors
    factors /= np.sqrt((shares @ np.square(scaled)).mean())
    return Scaling(name, (factors.T / deviations).T, freedom)


def promising_names(rows: Labelled) -> Iterator[str]:
    """Those that there are enough rows to fit, and that differ from the others."""
    count, dimension = rows.points.shape
    shapes = _SHAPES[:1] if dimension == 1 else _SHAPES if count > 3 * dimension else _SHAPES[:3]
    yield from shapes
    if (np.square(rows.points).mean(axis=0) > _HEAVY**2).any():
        yield from (f"asinh-{shape}" for shape in shapes)
