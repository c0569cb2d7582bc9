"""The kNN formula k / (n·volume), and what replaces it among ties.

Where a few values hold all k neighbours, the ball's size says how far the query is from a tie and
nothing about the density. There the ball is widened to several distinct values, and all that it
holds is counted under an Epanechnikov kernel, which leaves little ripple on rounded data.
"""

import math

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.sample import Sample
from parzen.data.tables import Array
from parzen.engine.neighbours.equal_rows import equal_rows, hashes
from parzen.engine.neighbours.search import Neighbours
from parzen.engine.routes import middle_of
from parzen.kernels import kernel_named
from parzen.selection.blur import sharpened

_FEW_VALUES = 32  # with more in the ball, ties move the formula by under 1/32
_TWO_STEPS = (4, 12, 32)  # the values within about two rounding steps, in 1, 2 and more dimensions
_MOST_BLURRED_AXES = 8
_SLACK = 1e-12  # so that rounding never decides whether weights add up to k
_QUERIES_AT_ONCE = 1 << 16


class Balls:
    def __init__(self, sample: Sample, k: int, metric: str, scale: Floats | None) -> None:
        self._units = None if scale is None else (middle_of(sample.points), scale)
        points, masses = sample.points, sample.counts
        if sample.box.low == sample.box.high:
            raise ValueError(
                f"data has only one distinct {'value' if points.shape[1] == 1 else 'row'}, so no "
                "ball has a size; give at least two, or use kde with a bandwidth"
            )
        ball = kernel_named("tophat", metric, points.shape[1]).log_volume(points.shape[1])
        stretch = 0.0 if scale is None else np.log(scale).sum()
        self._k, self._log_factor = k, math.log(k / sample.size) - ball - stretch
        self._few, self._crowd = min(max(k // 2, 1), _FEW_VALUES), max(k, 2)
        if masses is None and sample.weights is not None:
            masses = sample.weights * (sample.size / sample.mass * (1 + _SLACK))
        self._tied = masses is not None and self._is_crowded(masses)
        if _may_repeat(points, self._crowd - self._few if masses is None else 1):
            distinct, held = _merged(points, masses)
            self._tied = self._is_crowded(held)
            if self._tied or masses is not None:
                points, masses = distinct, held
        if self._tied and masses is not None and points.shape[1] <= _MOST_BLURRED_AXES:
            points, masses = _merged(_unblurred(points.copy(), masses), masses)
        points = self._scaled(points)
        self._masses = np.broadcast_to(1.0, len(points)) if masses is None else masses
        self._observations = Neighbours(points, metric, masses)
        self._values = self._observations if masses is None else Neighbours(points, metric)

    def log_densities(self, queries: Floats) -> Floats:
        """For finite queries."""
        queries, places = self._scaled(queries), None
        if self._tied:  # then the queries are often the data, and as tied
            queries, places = equal_rows(queries)
        radii = self._observations.radii(queries, self._k)
        crowded = radii == 0
        if self._tied:
            reach = radii if self._k > 1 else self._observations.radii(queries, self._crowd)
            few = self._values.radii(queries, min(self._few, len(self._masses)))
            crowded |= reach <= few * (1 + 1e-6)
        rows, held = np.flatnonzero(crowded), []
        for start in range(0, len(rows), _QUERIES_AT_ONCE):
            part = rows[start : start + _QUERIES_AT_ONCE]
            radii[part], mass = self._widened(queries[part], radii[part])
            held.append(mass)
        logs = np.log(radii, out=radii)
        logs *= -queries.shape[1]
        logs += self._log_factor
        if held:
            logs[rows] += np.log(np.concatenate(held) / self._k)
        return logs if places is None else logs[places]

    def _scaled(self, points: Floats) -> Floats:
        if self._units is None:
            return points
        centre, scale = self._units
        with np.errstate(over="ignore"):
            scaled: Floats = np.nan_to_num((points - centre) / scale, copy=False)
        return scaled

    def _widened(self, queries: Floats, radii: Floats) -> tuple[Floats, Floats]:
        """The wider radii, and the mass to put in the place of k."""
        dimension, count = queries.shape[1], len(self._masses)
        wanted = _TWO_STEPS[min(dimension, 3) - 1]
        least = min(wanted, count)
        distances, rows = self._values.nearest(queries, min(max(least, self._few), count))
        # With too few values, reach as far as enough would, or all of them could lie on the rim.
        radii = np.maximum(radii, distances[:, least - 1] * (wanted / least) ** (1 / dimension))
        with np.errstate(invalid="ignore"):
            heights = np.fmax(1 - np.square(distances / radii[:, None]), 0.0)
        # Values on the rim count for nothing, and there may be no others.
        held = np.einsum("ij,ij->i", heights, self._masses[rows]) * (dimension / 2 + 1)
        return radii, np.maximum(held, self._k / 2)

    def _is_crowded(self, masses: Floats) -> bool:
        """Whether any few values hold k observations."""
        few = min(self._few, len(masses))
        return bool(np.partition(masses, -few)[-few:].sum() >= self._crowd)


def _may_repeat(points: Floats, times: int) -> bool:
    """A quick look at the first column, and then at a few."""

    def repeats(keys: Array) -> bool:
        keys.sort()
        return int(np.count_nonzero(keys[1:] == keys[:-1])) >= times

    return repeats(points[:, 0].copy()) and repeats(hashes(points, points.shape[1] // 16 + 1))


def _merged(points: Floats, masses: Floats | None) -> tuple[Floats, Floats]:
    distinct, places = equal_rows(points)
    return distinct, np.bincount(places, masses).astype(float, copy=False)


def _unblurred(points: Floats, masses: Floats) -> Floats:
    """With the ties that arithmetic has blurred made exact."""
    for line in points.T:
        order = line.argsort()
        line[order] = sharpened(line[order], masses[order])
    return points
