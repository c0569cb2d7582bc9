"""Add rows and records to a hash table of cells.

A cell's record is its mass; for each axis its least value, its greatest value and the weighted sum
of the distances from the least; and, if rows have weights, their number and their squared weights.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from parzen.compiled.jit import Floats, Indices, Matrix, OutMatrix, Vector, inline, loop
from parzen.compiled.lanes import lowest_bit, prefetch
from parzen.compiled.memory import scratch
from parzen.engine.cells.rulers import FRACTION_BITS, MAGNITUDE, Rulers, bits_of, corner, float_of

MASS, LOW, HIGH, SUM, ROWS, SQUARES = 0, 1, 2, 3, -2, -1
_DROPPED, _LEVEL, _TURN, _SCALE, _FIRST, _SETTINGS = range(6)
BLOCK, _RING, _WIDEST = 64, 128, 12
_GOLDEN = 0x9E3779B97F4A7C15 - (1 << 64)


def plan_for(rulers: Rulers, values: Floats) -> Indices:
    """The rulers, and what numbers their cells nearly in a row.

    Beyond the size `turn`, the even ruler is the finer one.
    """
    dropped, level = rulers
    turn = min(max(level - dropped, 1), 2046) << FRACTION_BITS if dropped else MAGNITUDE
    scale = np.float64(math.ldexp(1.0, min(1075 - level, 1023)) if dropped else 0.0)
    least = int(np.abs(values).min(where=values != 0, initial=math.inf).view(np.int64))
    first = (min(least, turn) >> dropped) + (1 << FRACTION_BITS >> dropped) * bool(dropped)
    return np.array([dropped, level, turn, scale.view(np.int64), first])


@inline
def _mixed(code: int, value: float, plan: Indices, at: int) -> int:
    """`code` with the number of this value's cell hashed into it."""
    bits, turn = bits_of(value), plan[at + _TURN]
    size = bits & MAGNITUDE
    steps = float_of(max(size, turn) if plan[at + _SCALE] else 0) * float_of(plan[at + _SCALE])
    even = bits_of(np.floor(steps) + 2.0**52) - bits_of(2.0**52)
    number = (min(size, turn) >> plan[at + _DROPPED]) + even - plan[at + _FIRST]
    return int(_scrambled(code) + (number ^ (bits >> 63)))


@inline
def _scrambled(code: int) -> int:
    product = (code ^ (code >> 32)) * _GOLDEN
    return product ^ (product >> 36)


@inline
def _slot(code: int, table: OutMatrix) -> int:
    """Cells that are numbered in a row lie in a row, so they neither clash nor waste the cache."""
    return (code + _scrambled((code + (len(table) >> 1)) & -len(table))) & (len(table) - 1)


@inline
def _next(slot: int, code: int, table: OutMatrix) -> int:
    return (slot + (_scrambled(code) >> 8 | 1)) & (len(table) - 1)


@inline
def _absorb(record: Vector, code: int, plan: Indices, table: OutMatrix, dimension: int) -> int:
    """Add a record to that of its cell. Returns 1 if the cell is new."""
    slot = _slot(code, table)
    while table[slot, MASS]:
        same = True
        for axis in range(dimension):
            rulers = plan[_SETTINGS * axis + _DROPPED], plan[_SETTINGS * axis + _LEVEL]
            at = 3 * axis + LOW
            same &= corner(record[at], *rulers) == corner(table[slot, at], *rulers)
        if same:
            cell = table[slot]
            for at in range(0, 3 * dimension, 3):
                low = min(cell[at + LOW], record[at + LOW])
                cell[at + SUM] += record[at + SUM] + record[MASS] * (record[at + LOW] - low)
                cell[at + SUM] += cell[MASS] * (cell[at + LOW] - low)
                cell[at + LOW], cell[at + HIGH] = low, max(cell[at + HIGH], record[at + HIGH])
            cell[MASS] += record[MASS]
            for at in range(1 + 3 * dimension, len(cell)):
                cell[at] += record[at]
            return 0
        slot = _next(slot, code, table)
    for at in range(table.shape[1]):
        table[slot, at] = record[at]
    return 1


@cache
def absorber(dimension: int, width: int) -> Callable[..., int]:
    @loop
    def absorb(records: Matrix, plan: Indices, table: OutMatrix) -> int:
        codes, filled = scratch(BLOCK, np.int64), 0
        for start in range(0, len(records), BLOCK):
            count = min(BLOCK, len(records) - start)
            for row in range(count):
                code = 0
                for axis in range(dimension):
                    code = _mixed(
                        code, records[start + row, 3 * axis + LOW], plan, _SETTINGS * axis
                    )
                codes[row] = code
                prefetch(table, _slot(code, table) * width)
            for row in range(count):
                filled += _absorb(records[start + row], codes[row], plan, table, dimension)
        return filled

    return absorb


@inline
def _add_inside(table: OutMatrix, slot: int, given: Any, row: int, shape: Any) -> int:
    """Add a row to the cell in `slot` if it lies among its earlier rows, as most do: 1 if so."""
    (dimension, width, equal), (block, masses, weighted), cell = shape, given, table.flat
    mass = 1.0 if equal else masses[np.uint64(row)]
    at = np.uint64(slot * width)
    inside = cell[at + np.uint64(MASS)] > 0
    for axis in range(dimension):
        value, ends = block[np.uint64(row * dimension + axis)], at + np.uint64(3 * axis)
        inside &= (cell[ends + np.uint64(LOW)] <= value) & (value <= cell[ends + np.uint64(HIGH)])
    if inside:
        for axis in range(dimension):
            value, ends = block[np.uint64(row * dimension + axis)], at + np.uint64(3 * axis)
            cell[ends + np.uint64(SUM)] += mass * (value - cell[ends + np.uint64(LOW)])
        cell[at + np.uint64(MASS)] += mass
        if width > 1 + 3 * dimension:
            cell[at + np.uint64(width + ROWS)] += 1.0 if weighted else mass
            cell[at + np.uint64(width + SQUARES)] += mass * mass if weighted else mass
    return int(inside)


@cache
def adder(dimension: int, width: int, equal: bool) -> Callable[..., tuple[int, int]]:
    shape = dimension, width, int(equal)

    @loop
    def add(
        values: Vector, masses: Vector, weighted: bool, plan: Indices, table: OutMatrix, room: int
    ) -> tuple[int, int]:
        """Returns how many rows it added before the room ran out, and the room that is left."""
        codes, slots = scratch(_RING, np.int64), scratch(_RING, np.int64)
        record = scratch(_WIDEST, np.float64)
        rows = len(values) // dimension
        slots[:] = 0
        # Each block is hashed a turn before it is added, so that its cells can be fetched early.
        for start in range(-BLOCK, rows, BLOCK):
            if room <= BLOCK:
                return start, 1
            now, coming = start & BLOCK, ~start & BLOCK
            block, to_codes, to_slots = (
                values[(start + BLOCK) * dimension :],
                codes[coming:],
                slots[coming:],
            )
            for row in range(min(BLOCK, rows - start - BLOCK)):
                code = 0
                for axis in range(dimension):
                    code = _mixed(code, block[row * dimension + axis] + 0.0, plan, _SETTINGS * axis)
                to_codes[row], to_slots[row] = code, _slot(code, table)
            if start < 0:
                continue
            for at in range(0, BLOCK * dimension, 8):
                prefetch(block, at + 4 * BLOCK * dimension)
            block, count = values[start * dimension :], min(BLOCK, rows - start)
            its_codes, its_slots, added = codes[now:], slots[now:], 0
            given = block, masses[start:], weighted
            for four in range(count // 4):
                # A load may wait for the address of every earlier store, so these come first.
                row = 4 * four
                a, b, c, d = (
                    its_slots[row],
                    its_slots[row + 1],
                    its_slots[row + 2],
                    its_slots[row + 3],
                )
                for ahead in range(4):
                    prefetch(table, to_slots[row + ahead] * width)
                    if width > 4:
                        prefetch(table, to_slots[row + ahead] * width + width - 1)
                added |= (
                    _add_inside(table, a, given, row, shape)
                    | _add_inside(table, b, given, row + 1, shape) << 1
                    | _add_inside(table, c, given, row + 2, shape) << 2
                    | _add_inside(table, d, given, row + 3, shape) << 3
                ) << row
            missed = ~added if count == BLOCK else ~added & ((1 << count) - 1)
            while missed:
                row, missed = lowest_bit(missed), missed & (missed - 1)
                mass, slot = 1.0 if equal else masses[start + row], its_slots[row]
                # On one axis cells seldom clash, so the row is most likely a new extreme.
                while dimension > 1 and table[slot, MASS]:
                    slot = _next(slot, its_codes[row], table)
                    if _add_inside(table, slot, given, row, shape):
                        break
                else:
                    record[MASS] = mass
                    for axis in range(dimension):
                        value = block[row * dimension + axis] + 0.0
                        record[3 * axis + LOW] = record[3 * axis + HIGH] = value
                        record[3 * axis + SUM] = 0.0
                    if width > 1 + 3 * dimension:
                        record[width + ROWS] = 1.0 if weighted else mass
                        record[width + SQUARES] = mass * mass if weighted else mass
                    room -= _absorb(record, its_codes[row], plan, table, dimension)
        return rows, room

    return add
