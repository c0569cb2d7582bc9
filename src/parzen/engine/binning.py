"""Find the cell that each row falls in, exactly as comparisons with the edges would.

Arithmetic places a value among even edges. It is monotonic, so it can err only for a value that
lands as near a whole number as some edge does. Those values, and all on uneven axes, are compared
with the few edges that a table lists for their place.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from parzen.compiled.jit import (
    Floats,
    Indices,
    Integers,
    Matrix,
    OutMatrix,
    Vector,
    inline,
    loop,
)
from parzen.compiled.lanes import (
    floor,
    fma,
    less,
    load,
    lowest_bit,
    maximum,
    minimum,
    prefetch,
    splat,
    store,
    total,
    where,
)
from parzen.compiled.threads import run

_LANES = 16
_BLOCK = 64  # rows
_AHEAD = 512  # values
_VALUES_PER_JOB = 1 << 19
_MOST_SLOTS = 1 << 15  # in an axis's table, unless it has more bins
_LOW, _SCALE, _TOP, _SURE, _STRIDE, _SLOTS, _TABLE, _FIRST_CUT = range(8)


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
        self._cells = stride = math.prod(len(axis) - 1 for axis in edges)
        layout = []
        all_cuts: list[Floats] = []
        tables: list[Integers] = []
        for axis in edges:
            bins, cuts = len(axis) - 1, axis.copy()
            moved = cuts[1:] if right else cuts[-1:]
            np.nextafter(moved, np.inf, out=moved)
            scale = min(bins / float(axis[-1] - axis[0]), 1e300)
            places = (cuts - cuts[0]) * scale
            doubt = float(np.abs(places - np.arange(bins + 1)).max()) + 1e-9
            slots = 1 if doubt < 0.25 else max(1, min(64, _MOST_SLOTS // bins))
            slotted = ((np.minimum(places, bins + 0.5) + 1) * slots).astype(np.int64)
            table = np.bincount(slotted + 1, minlength=(bins + 2) * slots + 1).cumsum()
            stride //= bins
            sure = (0.5 - doubt) ** 2 if doubt < 0.25 else -1.0
            starts = [sum(map(len, earlier)) for earlier in (tables, all_cuts)]
            layout.append([cuts[0], scale, bins, sure, stride, slots, *starts])
            all_cuts.append(cuts)
            tables.append(table + starts[1])
        # A row of this repeats the axes until each lane meets the same one again.
        tiled = np.array(layout * _LANES, float).T.copy()
        self._plan = tiled, np.concatenate(all_cuts), np.concatenate(tables), self._cells
        self._dimension = len(edges)

    def locate(self, points: Floats) -> Integers:
        """Each row's position in a `Tally`'s arrays. NaN counts as below."""
        out, rows = np.empty(len(points), np.int64), _VALUES_PER_JOB // 4 // self._dimension

        def fill(start: int) -> None:
            part = slice(start, start + rows)
            _locate(points[part], *self._plan, self._codes(), out[part])

        run(fill, range(0, len(points), rows), points.size * 1e-9)
        return out

    def tally(self, points: Floats, weights: Floats | None, whole: bool = False) -> Tally | None:
        """None if a number is not finite, or a weight is negative or should be `whole`."""
        rows = max(_VALUES_PER_JOB // self._dimension, 16 * self._cells)
        fixed = self._dimension if self._dimension < 4 else 0

        def count(start: int) -> tuple[int, Floats | Integers]:
            part = slice(start, start + rows)
            plan = points[part], *self._plan, self._codes()
            if weights is None:
                counts = np.zeros(self._cells + 2, np.int64)
                return _counter(fixed)(*plan, counts), counts
            sums = np.zeros((self._cells + 2, 2))
            return _weigher(fixed)(*plan, weights[part], whole, sums), sums

        inside, parts = zip(
            *run(count, range(0, len(points), rows), points.size * 5e-10), strict=True
        )
        if min(inside) < 0:
            return None
        with np.errstate(over="ignore"):
            sums = sum(parts[1:], parts[0])
        if weights is None:
            return Tally(sums.astype(float), None, sum(inside))
        return Tally(sums[:, 0].copy(), sums[:, 1].copy(), sum(inside))

    def _codes(self) -> Integers:
        return np.empty(_BLOCK * self._dimension, np.int64)


@inline
def _compare(
    value: float, axis: int, layout: Matrix, cuts: Vector, table: Indices, cells: int
) -> int:
    place, top = (value - layout[_LOW, axis]) * layout[_SCALE, axis], layout[_TOP, axis]
    place = place if place > -0.5 else -0.5
    place = place if place < top + 0.5 else top + 0.5
    slot = np.uint32(int(layout[_TABLE, axis]) + int((place + 1) * layout[_SLOTS, axis]))
    first, count = table[slot], table[slot + np.uint32(1)] - table[slot]
    while count > 1:
        half = count >> 1
        first += half if cuts[np.uint32(first + half - 1)] <= value else 0
        count -= half
    if count:
        first += cuts[np.uint32(first)] <= value
    index = first - int(layout[_FIRST_CUT, axis]) - 1
    inside = index * int(layout[_STRIDE, axis])
    return int(cells if index < 0 else cells + 1 if index >= top else inside)


@inline
def _code_block(
    points: Matrix,
    start: int,
    dimension: int,
    layout: Matrix,
    cuts: Vector,
    table: Indices,
    cells: int,
    codes: Indices,
) -> float:
    """What each value of a block adds to its row's position. Returns 0 if all are finite."""
    if start + _BLOCK > len(points):
        check = 0.0
        for row in range(len(points) - start):
            for axis in range(dimension):
                value = points[start + row, axis]
                codes[row * dimension + axis] = _compare(value, axis, layout, cuts, table, cells)
                check += value * 0.0
        return check
    period, poison = _LANES * dimension, splat(0.0, _LANES)
    for group in range(_BLOCK // _LANES):
        for part in range(dimension):
            phase = part * _LANES
            at = group * period + phase
            prefetch(points, start * dimension + at + _AHEAD)
            prefetch(points, start * dimension + at + _AHEAD + 8)
            values = load(points, start * dimension + at, _LANES)
            poison = fma(values, 0.0, poison)
            top = load(layout, _TOP * period + phase, _LANES)
            places = values - load(layout, _LOW * period + phase, _LANES)
            places *= load(layout, _SCALE * period + phase, _LANES)
            places = minimum(maximum(places, -0.5), top + 0.5)
            bins = floor(places)
            found = bins * load(layout, _STRIDE * period + phase, _LANES)
            found = where(less(bins, top), found, cells + 1.0)
            store(codes, at, where(less(bins, 0.0), float(cells), found))
            offsets = places - bins - 0.5
            doubts = less(load(layout, _SURE * period + phase, _LANES), offsets * offsets)
            while doubts:
                index = np.uint32(at + lowest_bit(doubts))
                row, axis = int(index // np.uint32(dimension)), int(index % np.uint32(dimension))
                value = points[np.uint64(start + row), axis]
                codes[index] = _compare(value, axis, layout, cuts, table, cells)
                doubts &= doubts - 1
    return float(total(poison))


@inline
def _position(codes: Indices, row: int, dimension: int, cells: int) -> np.uint64:
    position = codes[np.uint64(row * dimension)]
    for axis in range(1, dimension):
        position += codes[np.uint64(row * dimension + axis)]
    return np.uint64(position if dimension == 1 else min(position, cells))


@loop
def _locate(
    points: Matrix,
    layout: Matrix,
    cuts: Vector,
    table: Indices,
    cells: int,
    codes: Indices,
    out: Indices,
) -> None:
    count, dimension = points.shape
    for start in range(0, count, _BLOCK):
        _code_block(points, start, dimension, layout, cuts, table, cells, codes)
        for row in range(min(_BLOCK, count - start)):
            out[start + row] = _position(codes, row, dimension, cells)


@cache
def _counter(fixed: int) -> Callable[..., int]:
    """For `fixed` axes, or any number if that is 0. Returns the rows inside, or −1."""

    @loop
    def count_rows(
        points: Matrix,
        layout: Matrix,
        cuts: Vector,
        table: Indices,
        cells: int,
        codes: Indices,
        counts: Indices,
    ) -> int:
        dimension, check = fixed if fixed else points.shape[1], 0.0
        for start in range(0, len(points), _BLOCK):
            check += _code_block(points, start, dimension, layout, cuts, table, cells, codes)
            for row in range(min(_BLOCK, len(points) - start)):
                counts[_position(codes, row, dimension, cells)] += 1
        return len(points) - counts[cells] - counts[cells + 1] if check == 0.0 else -1

    return count_rows


@cache
def _weigher(fixed: int) -> Callable[..., int]:
    @loop
    def weigh_rows(
        points: Matrix,
        layout: Matrix,
        cuts: Vector,
        table: Indices,
        cells: int,
        codes: Indices,
        weights: Vector,
        whole: bool,
        sums: OutMatrix,
    ) -> int:
        dimension, check, inside, good = fixed if fixed else points.shape[1], 0.0, 0, True
        for start in range(0, len(points), _BLOCK):
            check += _code_block(points, start, dimension, layout, cuts, table, cells, codes)
            for row in range(min(_BLOCK, len(points) - start)):
                position = _position(codes, row, dimension, cells)
                weight = weights[np.uint64(start + row)]
                store(
                    sums,
                    2 * position,
                    fma(where(1, 1.0, splat(weight, 2)), weight, load(sums, 2 * position, 2)),
                )
                inside += (weight > 0) & (position < np.uint64(cells))
                good &= weight >= 0
                if whole:
                    good &= weight == np.floor(weight)
        return inside if good and check == 0.0 else -1

    return weigh_rows
