"""The compiled loops of the lattice route.

A `frame` places the lattice. It has a row for each axis: a coordinate, the position of that
coordinate in cells, cells per unit, the open range of accepted positions, and the flat
distance between neighbouring cells. A point at position x touches the cells from ⌊x⌋ on.

In one dimension points are taken as they come. In more, they are taken bucket by bucket, so that
the cells in use stay in the cache and threads can own separate parts of the lattice.
"""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from parzen.compiled.elementary import log
from parzen.compiled.jit import (
    Floats,
    Indices,
    Integers,
    Matrix,
    OutVector,
    Vector,
    inline,
    loop,
)
from parzen.compiled.lanes import (
    Lanes,
    floor,
    fma,
    lane,
    largest,
    less,
    load,
    maximum,
    splat,
    store,
    total,
    where,
)
from parzen.compiled.memory import scratch
from parzen.engine.lattice.design import lanes_for

BLOCK = 128  # points that are located before any is used
BAND = 16  # cells across a bucket; no spline is wider
_FRACTIONS = 3 * BLOCK
STRIP = 64  # cells that the filter takes at once


@inline
def _locate(
    points: Floats,
    members: Integers,
    start: int,
    count: int,
    frame: Floats,
    cells: Integers,
    fractions: Floats,
    axes: int,
) -> None:
    """Find each point's flat cell, which is negative if it is not accepted, and its place in it."""
    in_place = points.shape[1] == 1 and count == BLOCK
    if not in_place:
        for k in range(np.uint64(count)):
            row = np.uint64(start) + k
            row = np.uint64(members[row]) if len(members) else row
            for axis in range(axes):
                fractions[np.uint64(axis * BLOCK) + k] = points[row, axis]
    for k in range(0, count, 32):
        flat = splat(0.0, 32)
        for axis in range(axes):
            at = axis * BLOCK + k
            values = load(points, start + k, 32) if in_place else load(fractions, at, 32)
            position = fma(values - frame[axis, 0], frame[axis, 2], frame[axis, 1])
            cell = floor(position)
            store(fractions, at, position - cell)
            flat = where(less(frame[axis, 3], position), fma(cell, frame[axis, 5], flat), -math.inf)
            flat = where(less(position, frame[axis, 4]), flat, -math.inf)
        store(cells, k, maximum(flat, -1.0))


@cache
def bucket_loop(axes: int) -> Callable[..., None]:
    @loop
    def bucket(
        points: Matrix,
        start: int,
        frame: Matrix,
        keys: Indices,
        members: Indices,
        ends: Indices,
    ) -> None:
        """Counting sort of the rows from `start` into `members`, with the rejected ones first.

        The frame's cells are the buckets. `ends` comes in as zeros.
        """
        fractions = scratch(_FRACTIONS, np.float64)
        count = len(points) - start if len(points) - start < len(keys) else len(keys)
        for first in range(0, count, BLOCK):
            size = count - first if count - first < BLOCK else BLOCK
            _locate(points, keys[:0], start + first, size, frame, keys[first:], fractions, axes)
            for k in range(np.uint64(first), np.uint64(first + size)):
                ends[np.uint64(keys[k] + 1)] += 1
        filled = start
        for key in range(len(ends)):
            ends[key], filled = filled, filled + ends[key]
        for k in range(count):
            slot = np.uint64(keys[k] + 1)
            members[np.uint64(ends[slot])] = start + k
            ends[slot] += 1

    return bucket


@cache
def spline_loops(
    dimension: int, order: int, weighted: bool
) -> tuple[Callable[..., None], Callable[..., int]]:
    """The loops that spread points onto a lattice, and that read it at points."""
    width = lanes_for(order)
    entries = order * width
    indirect = dimension > 1
    rows = order if dimension > 1 else 1
    planes = order if dimension > 2 else 1
    row_axis = max(dimension - 2, 0)

    @loop
    def spread(
        points: Matrix,
        weights: Vector,
        members: Indices,
        runs: Indices,
        frame: Matrix,
        table: Matrix,
        lattice: OutVector,
    ) -> None:
        """Add the points in each run, given as a start and a stop."""
        cells, fractions = scratch(BLOCK, np.int64), scratch(_FRACTIONS, np.float64)
        splines = _local(table, scratch(entries, np.float64), width)
        plane_stride, row_stride = int(frame[0, 5]), int(frame[row_axis, 5])
        for run in range(len(runs) // 2):
            stop = runs[2 * run + 1]
            for start in range(runs[2 * run], stop, BLOCK):
                count = stop - start if stop - start < BLOCK else BLOCK
                _locate(points, members, start, count, frame, cells, fractions, dimension)
                for k in range(count):
                    cell = cells[k]
                    if cell < 0:
                        continue
                    along = _spline(splines, fractions[(dimension - 1) * BLOCK + k], order, width)
                    down = _spline(splines, fractions[row_axis * BLOCK + k], order, width)
                    across = _spline(splines, fractions[k], order, width)
                    if weighted:
                        along *= weights[members[start + k] if indirect else start + k]
                    for plane in range(planes):
                        line = along * lane(across, plane) if dimension > 2 else along
                        for row in range(rows):
                            at = cell + plane * plane_stride + row * row_stride
                            old = load(lattice, at, width)
                            new = fma(line, lane(down, row), old) if indirect else old + line
                            store(lattice, at, new)

    @loop
    def read(
        queries: Matrix,
        members: Indices,
        first: int,
        stop: int,
        frame: Matrix,
        table: Matrix,
        lattice: Vector,
        outside: float,
        least_trusted: float,
        log_factor: float,
        out: OutVector,
    ) -> int:
        """Write the log sums, or NaN where they cannot be trusted. Returns how many are NaN."""
        cells, fractions = scratch(BLOCK, np.int64), scratch(_FRACTIONS, np.float64)
        splines = _local(table, scratch(entries, np.float64), width)
        plane_stride, row_stride = int(frame[0, 5]), int(frame[row_axis, 5])
        untrusted = 0
        for start in range(first, stop, BLOCK):
            count = stop - start if stop - start < BLOCK else BLOCK
            _locate(queries, members, start, count, frame, cells, fractions, dimension)
            for k in range(count):
                cell = cells[k]
                if cell < 0:
                    fractions[k] = outside
                    continue
                along = _spline(splines, fractions[(dimension - 1) * BLOCK + k], order, width)
                down = _spline(splines, fractions[row_axis * BLOCK + k], order, width)
                across = _spline(splines, fractions[k], order, width)
                line = splat(0.0, width)
                for plane in range(planes):
                    at = cell + plane * plane_stride
                    part = load(lattice, at, width)
                    part = part * lane(down, 0) if indirect else part
                    for row in range(1, rows):
                        part = fma(
                            load(lattice, at + row * row_stride, width), lane(down, row), part
                        )
                    line = fma(part, lane(across, plane), line) if dimension > 2 else part
                fractions[k] = total(line * along)
            for k in range(0, count, 16):
                sums = maximum(0.0, load(fractions, k, 16))
                store(
                    fractions, k, where(less(sums, least_trusted), math.nan, log(sums) + log_factor)
                )
            for k in range(np.uint64(count)):
                slot = np.uint64(start) + k
                out[np.uint64(members[slot]) if indirect else slot] = fractions[k]
                untrusted += fractions[k] != fractions[k]
        return untrusted

    return spread, read


@inline
def _local(table: Floats, copy: Floats, width: int) -> Floats:
    """A copy on the stack, which LLVM can keep in registers while the lattice is written."""
    for at in range(0, len(copy), width):
        store(copy, at, load(table, at, width))
    return copy


@inline
def _spline(table: Floats, fraction: float, order: int, width: int) -> Lanes:
    weights = load(table, (order - 1) * width, width)
    for power in range(order - 2, -1, -1):
        weights = fma(weights, fraction, load(table, power * width, width))
    return weights


@loop
def filter_lines(
    lattice: OutVector,
    taps: Vector,
    length: int,
    inner: int,
    first: int,
    last: int,
    padded: OutVector,
) -> float:
    """Filter in place along the middle axis of a lattice of shape (any, `length`, `inner`).

    It takes the strips from `first` to `last`, and returns their highest value. A strip is
    `STRIP` lines side by side or, if `inner` is 1, one line. `padded` comes in as zeros.
    """
    step, lines = (STRIP, length) if inner > 1 else (1, 1)
    strips, margin = (inner + STRIP - 1) // STRIP, len(taps) * step
    highest = splat(0.0, 8)
    for strip in range(first, last):
        column = strip % strips * STRIP
        base = strip // strips * length * inner + column
        width = length if inner == 1 else inner - column if inner - column < STRIP else STRIP
        seen = splat(0.0, 8)
        for line in range(lines):
            for k in range(0, width, 8):
                values = load(lattice, base + line * inner + k, 8)
                store(padded, STRIP + margin + line * STRIP + k, values)
                seen = maximum(seen, values)
        for line in range(lines if largest(seen) else 0):
            for k in range(0, width, STRIP):
                at = STRIP + margin + line * STRIP + k
                sums = load(padded, at, STRIP) * taps[0]
                for tap in range(1, len(taps)):
                    pair = load(padded, at - tap * step, STRIP) + load(
                        padded, at + tap * step, STRIP
                    )
                    sums = fma(pair, taps[np.uint64(tap)], sums)
                store(padded, 0, sums)
                for piece in range(0, width - k if width - k < STRIP else STRIP, 8):
                    values = load(padded, piece, 8)
                    store(lattice, base + line * inner + k + piece, values)
                    highest = maximum(highest, values)
    return float(largest(highest))
