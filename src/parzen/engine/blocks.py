"""The best partition of a line into blocks of constant rate, by functional pruning.

A block of N events in length T scores N·log(N/T), which is the peak over rates λ of
N·(1 + log λ) − T·λ. As functions of λ, two candidates for the last block's start differ by the
same amount however far the line goes on. So one that is beaten at every λ is dropped for good, and
few remain: the work is about n·log n, for the same answer as the quadratic search.
"""

import math

import numpy as np

from parzen.compiled.jit import (
    Floats,
    Indices,
    Integers,
    OutMatrix,
    OutVector,
    Vector,
    inline,
    loop,
)

# A piece of the envelope: the candidate that is best from this rate up to the next piece's.
_START, _RATE, _LOG_RATE = range(3)


def best_blocks(edges: Floats, events: Floats, penalty: float) -> Integers:
    """Which `edges` to keep, given the positive number of `events` in each cell between them."""
    count = len(events)
    totals, starts = np.r_[0.0, events.cumsum()], np.zeros(count + 1, np.int64)
    logs = np.log(events) - np.log(np.diff(edges))
    pieces = np.empty((2, 2 * count + 4, 3))
    lowest, highest = max(logs.min() - 1, -700.0), min(logs.max() + 1, 700.0)
    _search(
        edges, totals, penalty, lowest, highest, pieces[0], pieces[1], np.zeros(count + 1), starts
    )
    kept = [count]
    while kept[-1]:
        kept.append(int(starts[kept[-1]]))
    return np.array(kept[::-1])


@inline
def _reach(depth: float, upwards: bool) -> float:
    """The s for which eˢ − 1 − s = depth, by Newton's method from outside."""
    bound = depth + math.sqrt(2 * depth)
    s = math.log1p(bound) if upwards else -bound
    for _ in range(8):
        slope = math.expm1(s)
        change = (slope - s - depth) / slope
        s -= change
        if not abs(change) > 1e-6 * abs(s):
            break
    return s


@inline
def _append(pieces: OutMatrix, count: int, start: int, rate: float, log_rate: float) -> int:
    if count and pieces[count - 1, _START] == start:
        return count
    count = min(count, len(pieces) - 2)  # two candidates cross twice at most, but for rounding
    pieces[count, _START], pieces[count, _RATE], pieces[count, _LOG_RATE] = start, rate, log_rate
    return count + 1


@loop
def _search(
    edges: Vector,
    totals: Vector,
    penalty: float,
    lowest: float,
    highest: float,
    pieces: OutMatrix,
    spare: OutMatrix,
    scores: OutVector,
    starts: Indices,
) -> None:
    count, top_rate = _append(pieces, 0, 0, math.exp(lowest), lowest), math.exp(highest)
    for end in range(1, len(edges)):
        pieces[count, _RATE], pieces[count, _LOG_RATE] = top_rate, highest
        best = -math.inf
        for piece in range(count):
            start = int(pieces[piece, _START])
            events, length = totals[end] - totals[start], edges[end] - edges[start]
            low, high = pieces[piece, _RATE] * length, pieces[piece + 1, _RATE] * length
            if events <= low:
                score = events * (1 + pieces[piece, _LOG_RATE]) - low
            elif events >= high:
                score = events * (1 + pieces[piece + 1, _LOG_RATE]) - high
            else:
                score = events * math.log(events / length)
            if scores[start] + score > best:
                best, starts[end] = scores[start] + score, start
        scores[end] = best - penalty

        # A block that starts here takes over wherever the others score less than it does.
        kept = 0
        for piece in range(count):
            start = int(pieces[piece, _START])
            events, length = totals[end] - totals[start], edges[end] - edges[start]
            lead = scores[start] - scores[end]
            rate, low = pieces[piece, _RATE], pieces[piece, _LOG_RATE]
            last_rate, high = pieces[piece + 1, _RATE], pieces[piece + 1, _LOG_RATE]
            wins_low = lead + events * (1 + low) >= rate * length
            wins_high = lead + events * (1 + high) >= last_rate * length
            first, last = low, high
            if not (wins_low and wins_high):
                peak = math.log(events / length)
                depth = lead / events + peak
                if not depth > 0:
                    last = first
                else:
                    first = low if wins_low else max(low, peak + _reach(depth, False))
                    last = high if wins_high else min(high, peak + _reach(depth, True))
            if first > low or not first < last:
                kept = _append(spare, kept, end, rate, low)
            if first < last:
                kept = _append(spare, kept, start, math.exp(first) if first > low else rate, first)
                if last < high:
                    kept = _append(spare, kept, end, math.exp(last), last)
        pieces, spare, count = spare, pieces, kept
