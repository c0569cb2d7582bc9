"""Bounds that reflect and axes that wrap.

Both fold the whole line onto an interval. The folded density at a point is the sum of the plain
one over the point's images: all the places that fold onto it.
"""

import math
from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.data.columns import Column
from parzen.data.extent import Box
from parzen.data.ranges import for_each_axis, is_sequence, length_of, range_of, ranges_of
from parzen.data.sample import Sample

MOST_IMAGES = 20_000


class Axis(NamedTuple):
    low: float = -math.inf
    high: float = math.inf
    periodic: bool = False

    @property
    def free(self) -> bool:
        return self == _FREE

    def fold(self, x: Floats) -> Floats:
        """Where each value ends up. Those inside stay exactly as they are."""
        low, high, periodic = self
        out, rows = x.copy(), np.flatnonzero((x < low) | (x >= high))
        x = x[rows]
        with np.errstate(invalid="ignore"):
            if periodic:
                out[rows] = np.minimum(low + (x - low) % (high - low), np.nextafter(high, low))
            elif high - low < math.inf:
                out[rows] = (high - np.abs((x - low) % (2 * (high - low)) - (high - low))).clip(
                    low, high
                )
            else:
                wall = low if low > -math.inf else high
                out[rows] = wall - (x - wall)
        return out

    def signs(self, x: Floats) -> Floats:
        """−1 where `fold` reverses the direction, and otherwise 1."""
        low, high, periodic = self
        if periodic or high - low == math.inf:
            return np.where(((x < low) | (x > high)) & (not periodic), -1.0, 1.0)
        return np.asarray(1 - 2 * (np.floor((x - low) / (high - low)) % 2))

    def arc(self, start: Floats, end: Floats) -> tuple[Floats, Floats]:
        """The part of the axis from `start` up to `end`. On a cycle it may run on past the cut."""
        low, high, periodic = self
        first, last = start.clip(low, high), end.clip(low, high)
        if periodic:
            turning = (
                np.isfinite(start)
                & np.isfinite(end)
                & ((first != start) | (last != end) | (end < start))
            )
            lengths = end[turning] - start[turning]
            first[turning] = self.fold(start[turning])
            last[turning] = first[turning] + np.where(
                lengths < 0, lengths % (high - low), np.minimum(lengths, high - low)
            )
        return first, np.maximum(first, last)

    def moves(self) -> list[Iterator["Move"]]:
        """The maps from a value to its other images, in runs that lead ever further away."""
        if self.periodic:
            return [self._turns(1), self._turns(-1)]
        return [
            self._bounces(wall, other)
            for wall, other in (self[:2], self[1::-1])
            if math.isfinite(wall)
        ]

    def _turns(self, direction: int) -> Iterator["Move"]:
        return (Move(1.0, 0.0, direction * k * (self.high - self.low)) for k in count(1))

    def _bounces(self, wall: float, other: float) -> Iterator["Move"]:
        yield Move(-1.0, wall, 0.0)
        for k in count(1) if math.isfinite(other) else ():
            yield Move(1.0, 0.0, 2 * k * (wall - other))
            yield Move(-1.0, wall, 2 * k * (wall - other))


_FREE = Axis()
Domain = tuple[Axis, ...]


class Move(NamedTuple):
    """A reflection about `pivot` if `sign` is −1, and a shift. Each may be one for each axis."""

    sign: Any
    pivot: Any
    shift: Any

    def __call__(self, x: Floats) -> Floats:
        return np.asarray(self.pivot + self.sign * (x - self.pivot) + self.shift)


def images(
    domain: Domain, low: Floats, high: Floats, data: Box, widths: list[float], reaches: Floats
) -> Iterator[tuple[Integers, Move]]:
    """Each image of the boxes from `low` to `high`, with the rows for which it matters.

    It matters if, on every axis, it comes within `reaches` of the `widths` of the `data`.
    """
    made = count()

    def expand(axis: int, rows: Integers | slice, chosen: list[Move]) -> Iterator[tuple[Any, Move]]:
        if axis == len(domain):
            if not isinstance(rows, slice):
                yield rows, Move(*np.array(chosen).T)
            return
        yield from expand(axis + 1, rows, [*chosen, Move(1.0, 0.0, 0.0)])
        for moves in domain[axis].moves():
            near = rows
            for move in moves:
                first, last = (high, low) if move.sign < 0 else (low, high)
                above = move(first[near, axis]) - data.high[axis]
                gaps = np.maximum(above, data.low[axis] - move(last[near, axis]))
                close = np.flatnonzero(gaps < reaches[near] * widths[axis])
                if not len(close):
                    break
                if next(made) > 5 * MOST_IMAGES:
                    raise ValueError(
                        "a point lies too far out to sum over the bounds' images; move it nearer "
                        "the data"
                    )
                near = close if isinstance(near, slice) else near[close]
                yield from expand(axis + 1, near, [*chosen, move])

    return expand(0, slice(None), [])


def fold(domain: Domain, points: Floats, periodic_only: bool = False) -> Floats:
    folded = points.copy()
    for index, axis in enumerate(domain):
        if axis.periodic or not (axis.free or periodic_only):
            folded[:, index] = axis.fold(points[:, index])
    return folded


def corners(domain: Domain) -> Box:
    return Box([axis.low for axis in domain], [axis.high for axis in domain])


def check_images(domain: Domain, reaches: list[float]) -> None:
    """Refuse a domain that would fold a kernel of these `reaches` too many times."""
    total = 1.0
    for axis, reach in zip(domain, reaches, strict=True):
        total *= 1 + len(axis.moves()) * max(1.0, reach / (axis.high - axis.low))
    if total > MOST_IMAGES:
        raise ValueError(
            f"the bounds and periods fold each kernel {total:.3g} times, and the limit is "
            f"{MOST_IMAGES:,}; "
            "bound fewer axes, or give a bandwidth that is smaller beside their ranges"
        )


def domain_of(bounds: Any, period: Any, sample: Sample) -> Domain | None:
    """The axes that `kde`'s arguments describe, or None if all are free."""
    columns = sample.columns
    is_one = not is_sequence(period) or (len(columns) == 1 and len(period) == 2)
    periods = for_each_axis(period, columns, "period", is_one)
    axes = []
    for index, (first, last) in enumerate(ranges_of(bounds, columns, "bounds")):
        axis = Axis(-math.inf if first is None else first, math.inf if last is None else last)
        least, most = sample.box.low[index], sample.box.high[index]
        if periods[index] is not None:
            if not axis.free:
                raise ValueError(
                    f"{sample.label(index)} has both bounds and a period; "
                    "give period=(low, high) to say where it wraps"
                )
            axis = _cycle(periods[index], columns[index], least, most)
        elif least < axis.low or most > axis.high:
            (value,) = columns[index].decode(np.array([least if least < axis.low else most]))
            raise ValueError(
                f"{sample.label(index)} has {value}, outside bounds={bounds!r}; widen them, or "
                "drop such rows"
            )
        axes.append(axis)
    return None if all(axis.free for axis in axes) else tuple(axes)


def _cycle(period: Any, column: Column, least: float, most: float) -> Axis:
    if is_sequence(period):
        low, high = (math.nan if end is None else end for end in range_of(period, column, "period"))
    else:
        length = length_of(period, column, "period")
        centred = not column.origin and -length / 2 <= least < 0 and most <= length / 2
        low = -length / 2 if centred else 0.0 - column.origin % length if length > 0 else 0.0
        high = low + length
    if not 0 < high - low < math.inf:
        raise ValueError(
            f"period={period!r} is not a length; give a positive number, or (low, high)"
        )
    return Axis(low, high, periodic=True)
