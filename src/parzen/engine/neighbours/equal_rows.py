"""Find the rows that are equal, by sorting a hash of each."""

import numpy as np

from parzen.compiled.jit import Floats, Indices, Integers, Matrix, loop


def hashes(points: Floats, stride: int = 1) -> Integers:
    """A number for each row, made from every `stride`-th column. Equal rows share it."""
    out = np.empty(len(points), np.int64)
    _hash(points, stride, out)
    return out


def equal_rows(points: Floats) -> tuple[Floats, Integers]:
    """The distinct rows, in an order of their own, and each row's place among them."""
    order, places = hashes(points).argsort(), np.empty(len(points), np.int64)
    firsts = np.empty(len(points), np.int64)
    return points[firsts[: _number(points, order, firsts, places)]], places


@loop
def _hash(points: Matrix, stride: int, out: Indices) -> None:
    for row in range(len(points)):
        mixed = np.int64(0)
        for axis in range(0, points.shape[1], stride):
            mixed ^= np.float64(points[row, axis] + 0.0).view(np.int64)  # −0 becomes 0
            mixed = (mixed ^ mixed >> 32 & 0xFFFFFFFF) * 0x2545F4914F6CDD1D
            mixed = (mixed ^ mixed >> 29 & 0x7FFFFFFFF) * 0x2545F4914F6CDD1D
        out[row] = mixed


@loop
def _number(points: Matrix, order: Indices, firsts: Indices, places: Indices) -> int:
    count = 0
    for i in range(len(order)):
        new = i == 0
        for axis in range(points.shape[1] if i else 0):
            new |= points[order[i], axis] != points[order[i - 1], axis]
        if new:
            firsts[count] = order[i]
            count += 1
        places[order[i]] = count - 1
    return count
