"""The rules for latitudes and longitudes. They see unit vectors, so no place is special."""

import math

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.sample import Sample, sample_of
from parzen.engine.sphere import unit_vectors
from parzen.selection.criteria import in_proportion, likelihood_loss
from parzen.selection.joint import (
    QUICK_ROWS,
    THOROUGH_ROWS,
    log_floor,
    margin_of,
    minimise,
    normal_guess,
    require_neighbours,
    temper,
)
from parzen.selection.outliers import CONTAMINATION
from parzen.selection.rows import distinct_rows
from parzen.selection.spread import unshared
from parzen.selection.ties import LEAST_STEPS, distinct_values

_SAME_PLACE = 1e-14


def deviation(sample: Sample) -> float:
    """The standard deviation along either direction of the surface, from the chords."""
    vectors = unit_vectors(sample.points)
    offsets = vectors - np.average(vectors, axis=0, weights=sample.weights)
    if np.ptp(vectors, axis=0).max() < _SAME_PLACE:
        raise ValueError(
            "data is constant, all at one place on the sphere, so a rule has no spread to work "
            "from; give the bandwidth as a number"
        )
    variance = np.average(np.square(offsets).sum(axis=1), weights=sample.weights) / 2
    return math.sqrt(variance / unshared(sample))


def likelihood(sample: Sample, quick: bool, device: str) -> float:
    """The width of the von Mises–Fisher kernel of greatest leave-one-out likelihood.

    `quick` looks at fewer rows, and is tempered as `auto` is in flat space.
    """
    least, rounded = _rounding(sample)
    # Rounded, so that all the ways to write a pole or the date line give the same row.
    vectors = sample._replace(points=unit_vectors(sample.points).round(14))
    most = QUICK_ROWS if quick else THOROUGH_ROWS
    rows = distinct_rows(vectors, np.zeros(3), np.ones(3), rounded, most)
    require_neighbours(rows)
    normal, guess = normal_guess(np.array(_spreads(rows.points))[:, None], rows, 2)
    background = np.full(len(rows.points), math.log(CONTAMINATION / (4 * math.pi * rows.size)))
    loss = in_proportion(np.zeros(3), likelihood_loss(rows, background, device, _volume))
    floor = log_floor(np.array([least]))
    if quick:
        # The loss is for one axis of three, so the rows say three times as much as it shows.
        (found,) = np.exp(temper(loss, 3 * rows.size, guess, normal, floor))
    else:
        (found,) = np.exp(minimise(loss, normal, floor))
    return min(max(float(found) * rows.narrowing(2), least), math.pi)


def _spreads(vectors: Floats) -> tuple[float, float]:
    """A robust deviation of all the rows, and that within clusters. No rotation changes them."""
    pulls = np.ones(len(vectors))
    for _ in range(30):  # towards the geometric median
        chords = np.linalg.norm(vectors - np.average(vectors, axis=0, weights=pulls), axis=1)
        pulls = 1 / (chords + _SAME_PLACE)
    overall = float(np.median(chords)) / 1.177  # a round normal's median, in deviations
    # Seen from the edge of the bulk, distance is much like a coordinate.
    edge = vectors[np.where(chords < 5 * overall, chords, 0).argmax()]
    local = margin_of(sample_of(np.linalg.norm(vectors - edge, axis=1))).spread
    return overall, min(local, overall)


def _rounding(sample: Sample) -> tuple[float, bool]:
    """The least bandwidth that hides a grid of coordinates, and whether there is one."""
    varied = np.flatnonzero(np.subtract(sample.box.high, sample.box.low) > _SAME_PLACE)
    found = [distinct_values(sample, axis) for axis in varied.tolist()]
    if any(d.copies or not d.step or len(d.column.values) < 3 for d in found):
        return 0.0, False
    return LEAST_STEPS * min(d.step for d in found), True


def _volume(log_widths: Floats) -> tuple[float, Floats]:
    """Of exp(−chord² / 2h²) over the sphere, which is 2πh²·(1 − exp(−2/h²))."""
    far = 2 * math.exp(-2 * log_widths[0])
    inside = -math.expm1(-far)
    growth = 2 - 2 * far * math.exp(-far) / inside
    return math.log(4 * math.pi * inside / far), np.full(3, growth / 3)
