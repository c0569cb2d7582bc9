"""Each row's Gaussian sum over the other rows, and how that changes with each axis's width."""

import math

import numpy as np

from parzen.compiled.elementary import LN2, exp2
from parzen.compiled.jit import Floats, Matrix, OutMatrix, OutVector, Vector, loop
from parzen.compiled.lanes import fma, largest, less, load, maximum, splat, store, total, where
from parzen.compiled.memory import aligned_empty
from parzen.compiled.threads import run

_BLOCK = 64
_LANES = 8
_ROWS_PER_JOB = 256
_NEGLIGIBLE = 20.0  # powers of 2 below a row's largest term


class Neighbourhoods:
    def __init__(self, points: Floats, shares: Floats) -> None:
        self._count, dimension = points.shape
        blocks = -(-self._count // _BLOCK)
        padded = np.zeros((blocks * _BLOCK, dimension))
        padded[: self._count] = points
        self._blocks = padded.reshape(blocks, _BLOCK, dimension).transpose(0, 2, 1).copy()
        self._log_shares = np.full(len(padded), -math.inf)
        self._log_shares[: self._count] = np.log2(np.maximum(shares, 1e-300))

    def at(self, widths: Floats) -> tuple[Floats, Floats]:
        """For each row i, log Σ shareⱼ·exp(−|uᵢⱼ|²/2) over j ≠ i, where u is the offset in widths.

        Also the mean of u² on each axis under those terms, which is that logarithm's derivative
        with respect to the logarithm of the axis's width.
        """
        count, dimension = self._count, len(widths)
        scaled = aligned_empty(self._blocks.shape)
        np.multiply(self._blocks, (math.sqrt(0.5 / LN2) / widths)[:, None], out=scaled)
        logs, squares = np.empty(count), np.empty((count, dimension))

        def evaluate(start: int) -> None:
            part = slice(start, start + _ROWS_PER_JOB)
            powers = aligned_empty(self._log_shares.shape)
            sums = aligned_empty((dimension * _LANES,))
            _sum_others(
                scaled.reshape(-1, _BLOCK),
                self._log_shares,
                start,
                powers,
                sums,
                logs[part],
                squares[part],
            )

        run(evaluate, range(0, count, _ROWS_PER_JOB), count**2 * (dimension + 8) * 4e-11)
        return logs * LN2, squares * (2 * LN2)


@loop
def _sum_others(
    blocks: Matrix,
    log_shares: Vector,
    start: int,
    powers: OutVector,
    sums: OutVector,
    logs: OutVector,
    squares: OutMatrix,
) -> None:
    """In powers of 2. `blocks` has a line for each axis of each block of points."""
    count, dimension = squares.shape
    for i in range(count):
        row = start + i
        home, place = np.uint64(row // _BLOCK * dimension), np.uint64(row % _BLOCK)
        for first in range(0, len(powers), _BLOCK):
            distance = splat(0.0, _BLOCK)
            for axis in range(dimension):
                offset = load(blocks, first * dimension + axis * _BLOCK, _BLOCK)
                offset -= blocks[home + np.uint64(axis), place]
                distance = fma(offset, offset, distance)
            store(powers, first, load(log_shares, first, _BLOCK) - distance)
        powers[row] = -math.inf
        tops = splat(-math.inf, _BLOCK)
        for first in range(0, len(powers), _BLOCK):
            tops = maximum(tops, load(powers, first, _BLOCK))
        top, mass = largest(tops), splat(0.0, _LANES)
        for axis in range(dimension):
            store(sums, axis * _LANES, mass)
        for first in range(0, len(powers), _LANES):
            power = load(powers, first, _LANES) - top
            near = less(-_NEGLIGIBLE, power)
            if near != 0:
                term = where(near, exp2(power, False), 0.0)
                mass += term
                at = first // _BLOCK * _BLOCK * dimension + first % _BLOCK
                for axis in range(dimension):
                    gap = load(blocks, at + axis * _BLOCK, _LANES)
                    gap -= blocks[home + np.uint64(axis), place]
                    store(
                        sums, axis * _LANES, fma(term * gap, gap, load(sums, axis * _LANES, _LANES))
                    )
        whole = total(mass)
        logs[i] = top + math.log2(whole)
        for axis in range(dimension):
            squares[i, axis] = total(load(sums, axis * _LANES, _LANES)) / whole
