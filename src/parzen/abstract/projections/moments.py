"""Passes over the rows: means, covariances and scores, all accurate beside a large offset."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.compiled.threads import run

_VALUES_PER_BLOCK = 1 << 15
_BLOCKS_PER_JOB = 16
_WIDE = 96  # columns, from which BLAS shares a product between cores itself
_NEAR = 50.0  # deviations from the origin, within which subtracting afterwards loses 3 digits


class Centre(NamedTuple):
    """A mean in two parts, which one float would round if the offset were large."""

    origin: Floats
    shift: Floats


class Moments(NamedTuple):
    centre: Centre
    covariance: Floats
    """With the total weight as divisor."""


@np.errstate(over="ignore", invalid="ignore")
def moments_of(points: Floats, weights: Floats | None, chosen: Integers | None = None) -> Moments:
    """Of the `chosen` rows, or of all. A constant column has a variance of exactly 0.

    A gap or an overflow gives a variance that is not finite.
    """
    count = len(points if chosen is None else chosen)
    few = slice(None, None, max(count // 63, min(count // 15, 16), 1))
    pilot = np.sort(points[few if chosen is None else chosen[few]], axis=0)
    origin = pilot[len(pilot) // 2]
    if chosen is None and (np.abs(origin) <= 8 * (pilot[-1] - pilot[0])).all():
        origin = np.zeros(len(origin))
    found = _moments_about(origin, points, weights, chosen)
    if (np.square(found.centre.shift / _NEAR) > found.covariance.diagonal()).any():
        return _moments_about(origin + found.centre.shift, points, weights, chosen)
    return found


def centred(points: Floats, weights: Floats | None) -> tuple[Centre, Floats]:
    """The mean, and a copy of the rows with it taken off."""
    origin = points[0 if weights is None else weights.argmax()].copy()
    offsets = points - origin
    shift = np.average(offsets, axis=0, weights=weights)
    offsets -= shift
    return Centre(origin, shift), offsets


def scores_of(points: Floats, centre: Centre, axes: Floats) -> Floats:
    """(points − centre) @ axes."""
    scores, axes = np.empty((len(points), axes.shape[1])), np.ascontiguousarray(axes)
    size, jobs, seconds = _plan(*points.shape)
    origins, shifts = (
        _tiled(centre.origin, size, _order(points)),
        _tiled(centre.shift @ axes, size, "C"),
    )

    def score(starts: range) -> None:
        with np.errstate(invalid="ignore"):  # new rows may be infinite
            for start in starts:
                block, out = points[start : start + size], scores[start : start + size]
                np.matmul(_less(block, origins), axes, out=out)
                if shifts is not None:
                    out -= shifts[: len(out)]

    run(score, jobs, seconds)
    return scores


def _moments_about(
    origin: Floats, points: Floats, weights: Floats | None, chosen: Integers | None
) -> Moments:
    size, jobs, seconds = _plan(len(points if chosen is None else chosen), len(origin))
    origins, ones = _tiled(origin, size, _order(points)), np.ones(size)

    def sums(start: int) -> tuple[float, Floats, Floats]:
        part = slice(start, start + size)
        rows = part if chosen is None else chosen[part]
        block = _less(points[part] if chosen is None else points.take(chosen[part], 0), origins)
        roots = ones[: len(block)] if weights is None else np.sqrt(weights[rows])
        block = block if weights is None else block * roots[:, None]
        # `dot` lets other threads run however small its result; `@` does not copy a strided block.
        product = np.dot if block.flags.c_contiguous else np.matmul
        return float(roots @ roots), product(roots, block), product(block.T, block)

    @np.errstate(over="ignore", invalid="ignore")
    def add_up(starts: range) -> tuple[float, Floats, Floats]:
        return _total(map(sums, starts))

    mass, first, second = _total(iter(run(add_up, jobs, seconds)))
    shift = first / mass
    second /= mass
    second -= shift[:, None] * shift
    return Moments(Centre(origin, shift), second)


def _total(parts: Iterator[tuple[float, Floats, Floats]]) -> tuple[float, Floats, Floats]:
    mass, first, second = next(parts)
    for part in parts:
        mass += part[0]
        first += part[1]
        second += part[2]
    return mass, first, second


def _plan(count: int, dimension: int) -> tuple[int, list[range], float]:
    """The rows in a block, the first rows of each job's blocks, and the time to share out."""
    wide = dimension >= _WIDE
    size = max(min(count, 1 << 12 if wide else _VALUES_PER_BLOCK // dimension), 1)
    starts = range(0, count, size)
    jobs = [starts[at : at + _BLOCKS_PER_JOB] for at in range(0, len(starts), _BLOCKS_PER_JOB)]
    return size, jobs, 0.0 if wide else count * dimension * 1e-9


def _tiled(row: Floats, count: int, order: Literal["C", "F"]) -> Floats | None:
    """Whole rows, as NumPy broadcasts slowly along a short axis. None stands for zeros."""
    if not row.any():
        return None
    return row[None].repeat(count if len(row) < _WIDE and order == "C" else 1, axis=0)


def _order(points: Floats) -> Literal["C", "F"]:
    return "F" if points.flags.f_contiguous else "C"


def _less(block: Floats, origins: Floats | None) -> Floats:
    return block if origins is None else block - origins[: len(block)]
