"""Find the cell that each row falls in, exactly as comparisons with the edges would.

Arithmetic places a value among even edges. It is monotonic, so it can err only for a value that
lands as near a whole number as some edge does, and that value is compared with the edge. On uneven
axes the same arithmetic picks a slot in a table, which leaves a few edges to search.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from parzen.compiled.gather import gather
from parzen.compiled.jit import Floats, Indices, Integers, Matrix, OutVector, Vector, inline, loop
from parzen.compiled.lanes import (
    Lanes,
    floor,
    fma,
    less,
    load,
    maximum,
    minimum,
    prefetch,
    splat,
    store,
    total,
    where,
)
from parzen.compiled.memory import scratch
from parzen.compiled.threads import run

_LANES = 16  # and so the rows in a group
_LAG, _RING = 4, 8  # groups; a load just after a wider store would wait for it
MOST_AXES = 32
_RING_SIZE = _RING * _LANES * MOST_AXES
_AHEAD = 1024  # values
_VALUES_PER_JOB = 1 << 19
_MOST_SLOTS = 1 << 15  # in an axis's table, unless it has more bins
_LOW, _SCALE, _TOP, _SURE, _STRIDE, _FIRST_CUT, _SLOTS, _FIRST_SLOT = range(8)
_LOCATE, _COUNT, _WEIGH = range(3)
_NO_FLOATS, _NO_INTEGERS = np.empty(0), np.empty(0, np.int64)


class Tally(NamedTuple):
    """Each array is flat: the cells, then all below, then all above.

    With several axes, all that is outside counts as below.
    """

    sums: Floats
    squares: Floats | None
    """The sums of the squared weights, if there were weights."""
    rows: int
    """How many rows of some weight fell in the cells."""


class Binning:
    """Bins hold their left edge or else their right one, and both outer edges are inside."""

    def __init__(self, edges: Sequence[Floats], right: bool = False) -> None:
        assert len(edges) <= MOST_AXES
        self._dimension = len(edges)
        self._cells = stride = math.prod(len(axis) - 1 for axis in edges)
        # A value is past a cut if it is not less than it.
        cuts = [axis.copy() for axis in edges]
        for axis in cuts:
            moved = axis[1:] if right else axis[-1:]
            np.nextafter(moved, np.inf, out=moved)
        scales = [min((len(axis) - 1) / float(axis[-1] - axis[0]), 1e300) for axis in edges]
        places = [(axis - axis[0]) * scale for axis, scale in zip(cuts, scales, strict=True)]
        doubts = [float(np.abs(axis - np.arange(len(axis))).max()) + 1e-9 for axis in places]
        even, leap = max(doubts) < 0.25, 0
        layout, tables = [], [_NO_FLOATS]
        for index, axis in enumerate(places):
            bins = len(axis) - 1
            stride //= bins
            sure = (0.5 - doubts[index]) ** 2 if even else -1.0
            slots, first_cut = max(1, min(64, _MOST_SLOTS // bins)), sum(map(len, cuts[:index]))
            starts = first_cut, slots, sum(map(len, tables))
            layout.append([cuts[index][0], scales[index], bins, sure, stride, *starts])
            if not even:
                slotted = ((np.minimum(axis, bins + 0.5) + 1) * slots).astype(np.int64)
                crowds = np.bincount(slotted + 1, minlength=(bins + 2) * slots)
                tables.append(crowds.cumsum(dtype=float))
                leap = max(leap, 1 << int(crowds.max()).bit_length() - 1)
        # A row of this repeats the axes until each lane meets the same one again.
        tiled = np.array(layout).T[:, None].repeat(_LANES, axis=1).reshape(len(layout[0]), -1)
        self._plan = tiled, np.concatenate(cuts), np.concatenate(tables), leap, self._cells

    def locate(self, points: Floats) -> Integers:
        """Each row's position in a `Tally`'s arrays. One with NaN may get any."""
        out, rows = np.empty(len(points), np.int64), _VALUES_PER_JOB // self._dimension

        def fill(start: int) -> None:
            part = slice(start, start + rows)
            self._sweep(_LOCATE, points[part], out[part], _NO_FLOATS, False, _NO_FLOATS)

        run(fill, range(0, len(points), rows), points.size * 1e-9)
        return out

    def tally(
        self, count: int, points: Callable[[slice], Floats], weights: Floats | None, whole: bool
    ) -> Tally | None:
        """Add up `count` rows, which `points` gives a few at a time.

        None if a number is not finite, or a weight is negative or should be `whole` and is not.
        """
        step = _VALUES_PER_JOB // self._dimension
        rows = step * max(1, 128 * self._cells // step)  # so that the jobs' own cells cost little

        def add_up(first: int) -> tuple[list[int], Floats | Integers]:
            counts = np.zeros((self._cells + 2) * (weights is None), np.int64)
            sums, insides = np.zeros(2 * (self._cells + 2 - len(counts))), []
            for start in range(first, min(first + rows, count), step):
                part = slice(start, start + step)
                mode, own = (_COUNT, _NO_FLOATS) if weights is None else (_WEIGH, weights[part])
                insides.append(self._sweep(mode, points(part), counts, own, whole, sums))
            return insides, counts if weights is None else sums

        jobs = run(add_up, range(0, count, rows), count * self._dimension * 5e-10)
        insides = [inside for found, _ in jobs for inside in found]
        if min(insides) < 0:
            return None
        sums = jobs[0][1].astype(float, copy=False)
        for _, more in jobs[1:]:
            with np.errstate(over="ignore"):
                sums += more
        if weights is None:
            return Tally(sums, None, count - int(sums[-2] + sums[-1]))
        return Tally(sums[::2], sums[1::2], sum(insides))

    def _sweep(
        self, mode: int, points: Floats, out: Integers, weights: Floats, whole: bool, sums: Floats
    ) -> int:
        dimension = self._dimension
        last = np.zeros((_LANES, dimension))
        rest = points[len(points) - len(points) % _LANES :]
        last[: len(rest)] = rest
        sweep = _sweeper(mode, dimension if dimension <= 2 else 0)
        return sweep(points, last, *self._plan, out, weights, whole, sums)


@inline
def _rulers(layout: Matrix, phase: int, period: int) -> tuple[Lanes, ...]:
    return (
        load(layout, _LOW * period + phase, _LANES),
        load(layout, _SCALE * period + phase, _LANES),
        load(layout, _TOP * period + phase, _LANES),
        load(layout, _SURE * period + phase, _LANES),
        load(layout, _STRIDE * period + phase, _LANES),
    )


@inline
def _codes(
    values: Lanes,
    rulers: tuple[Lanes, ...],
    phase: int,
    period: int,
    layout: Matrix,
    cuts: Vector,
    table: Vector,
    leap: int,
    cells: int,
) -> Lanes:
    """What each value adds to its row's position."""
    low, scale, top, sure, stride = rulers
    places = minimum(maximum((values - low) * scale, -0.5), top + 0.5)
    bins = floor(places)
    offsets = places - bins - 0.5
    if less(sure, offsets * offsets):
        first_cut = load(layout, _FIRST_CUT * period + phase, _LANES)
        if leap:
            slots = floor((places + 1) * load(layout, _SLOTS * period + phase, _LANES))
            bins = gather(table, slots + load(layout, _FIRST_SLOT * period + phase, _LANES)) - 1
        else:
            bins = floor(places + 0.5) - 1
        step = max(leap, 1)
        while step:
            tried = minimum(bins + step, top)
            bins = where(less(values, gather(cuts, first_cut + tried)), bins, tried)
            step >>= 1
    inside = bins * stride
    return where(less(bins, 0.0), float(cells), where(less(bins, top), inside, cells + 1.0))


@inline
def _position(codes: Indices, row: int, dimension: int, cells: int) -> np.uint64:
    position = codes[np.uint64(row * dimension)]
    for axis in range(1, dimension):
        position += codes[np.uint64(row * dimension + axis)]
    return np.uint64(position if dimension == 1 else min(position, cells))


@cache
def _sweeper(mode: int, fixed: int) -> Callable[..., int]:
    """For `fixed` axes, or any number if that is 0."""

    @loop
    def sweep(
        points: Matrix,
        last: Matrix,
        layout: Matrix,
        cuts: Vector,
        table: Vector,
        leap: int,
        cells: int,
        out: Indices,
        weights: Vector,
        whole: bool,
        sums: OutVector,
    ) -> int:
        """Returns −1 for a bad number, and otherwise the weighed rows that were inside."""
        count, dimension = len(points), fixed if fixed else points.shape[1]
        period, poison, inside, good = _LANES * dimension, splat(0.0, _LANES), 0, True
        codes = scratch(_RING_SIZE, np.int64)
        full, rulers = count // _LANES, _rulers(layout, 0, period)
        for group in range(full + 1 + _LAG):
            if group <= full:
                for part in range(dimension):
                    phase = part * _LANES
                    if group < full:
                        prefetch(points, group * period + phase + _AHEAD)
                        prefetch(points, group * period + phase + _AHEAD + 8)
                        values = load(points, group * period + phase, _LANES)
                    else:
                        values = load(last, phase, _LANES)
                    poison = fma(values, 0.0, poison)
                    if not fixed:  # one or two axes meet the same lanes every time
                        rulers = _rulers(layout, phase, period)
                    found = _codes(values, rulers, phase, period, layout, cuts, table, leap, cells)
                    store(codes, (group & (_RING - 1)) * period + phase, found)
            if group < _LAG:
                continue
            start, held = (group - _LAG) * _LANES, ((group - _LAG) & (_RING - 1)) * _LANES
            if mode == _COUNT and group - _LAG < full:  # a fixed length is unrolled
                for row in range(_LANES):
                    out[_position(codes, held + row, dimension, cells)] += 1
                continue
            for row in range(min(_LANES, count - start)):
                position = _position(codes, held + row, dimension, cells)
                if mode == _LOCATE:
                    out[np.uint64(start + row)] = position
                elif mode == _COUNT:
                    out[position] += 1
                else:
                    weight, at = weights[np.uint64(start + row)], 2 * int(position)
                    store(sums, at, load(sums, at, 2) + where(1, 1.0, splat(weight, 2)) * weight)
                    inside += (weight > 0) & (position < np.uint64(cells))
                    good &= weight >= 0
                    if whole:
                        good &= weight == np.floor(weight)
        return inside if good and total(poison) == 0.0 else -1

    return sweep
