"""What follows from the curve of one variable: its integrals, its peaks and its highest parts."""

import math
from collections.abc import Callable

import numpy as np

from parzen.compiled.jit import Floats

Function = Callable[[Floats], Floats]

_FLAT = 1e-8  # a smaller change in the logarithm is rounding


class Curve:
    """A log-density, and sorted nodes between which it is smooth and changes little."""

    def __init__(self, logpdf: Function, nodes: Floats) -> None:
        self._logpdf, self._nodes = logpdf, nodes

    def quadrature(self) -> tuple[Floats, Floats, Floats]:
        """Points, the share of the mass that each stands for, and the log-density there."""
        places, weights = np.polynomial.legendre.leggauss(3)
        halves = np.diff(self._nodes)[:, None] / 2
        points = (self._nodes[:-1, None] + halves * (places + 1)).ravel()
        logs = self._logpdf(points)
        shares = (halves * weights).ravel() * np.exp(logs - logs.max())
        held = shares > 0
        return points[held], shares[held] / shares.sum(), logs[held]

    def peaks(self, periodic: bool) -> Floats:
        """The local maxima in order; for a flat top, its middle."""
        nodes = self._nodes
        logs, span = self._logpdf(nodes), nodes[-1] - nodes[0]
        if periodic:  # go once round, from the lowest point
            turn = int(logs[:-1].argmin())
            nodes, logs = (
                np.r_[nodes[turn:-1], nodes[: turn + 1] + span],
                np.r_[logs[turn:-1], logs[: turn + 1]],
            )
        rises = np.diff(np.r_[-1e305, np.maximum(logs, -1e305), -1e305])
        moves = np.flatnonzero(np.abs(rises) > _FLAT)
        turns = np.flatnonzero((rises[moves[:-1]] > 0) & (rises[moves[1:]] < 0))
        first, last = moves[turns], moves[turns + 1] - 1
        middles = nodes[first] + (nodes[last] - nodes[first]) / 2
        low, high = nodes[np.maximum(first - 1, 0)], nodes[np.minimum(last + 1, len(nodes) - 1)]
        rows = np.arange(len(middles))
        for _ in range(8):
            trials = np.c_[middles, np.linspace(low, high, 15, axis=1)]
            heights = self._logpdf(trials.ravel()).reshape(trials.shape)
            heights[:, 0] += 1e-12
            middles, step = trials[rows, heights.argmax(axis=1)], (high - low) / 14
            low, high = np.maximum(middles - step, low), np.minimum(middles + step, high)
        return np.sort(
            np.where(middles >= self._nodes[-1], middles - span, middles) if periodic else middles
        )

    def highest(self, mass: float, probability: Callable[[Floats], float]) -> tuple[float, Floats]:
        """The greatest log-level above which `mass` lies, and the intervals above it."""
        from scipy.optimize import brentq

        upside_down = Curve(lambda x: -np.maximum(self._logpdf(x), -1e300), self._nodes)
        nodes = np.unique(np.r_[self._nodes, self.peaks(False), upside_down.peaks(False)])
        logs, intervals = self._logpdf(nodes), np.empty((0, 2))
        top = float(logs.max())
        for turn in range(20):  # each round puts more nodes where the curve crosses the level
            heights, level = np.exp(logs - top), 0.0

            def excess(level: float, nodes: Floats = nodes, heights: Floats = heights) -> float:
                return probability(_above(nodes, heights, level)) - mass

            if excess(0.0) > 0:
                level = brentq(excess, 0.0, heights.max(), xtol=1e-300, rtol=1e-10, maxiter=500)
            level *= 1 - 1e-9  # to take in the whole of a flat stretch at that level
            before, intervals = intervals, _above(nodes, heights, level)
            if turn == 19 or (
                before.shape == intervals.shape
                and (np.abs(before - intervals) <= 1e-8 * np.diff(intervals)).all()
            ):
                break
            after = nodes.searchsorted(intervals.ravel()).clip(1, len(nodes) - 1)
            more = np.linspace(nodes[after - 1], nodes[after], 10)[1:-1].ravel()
            nodes, firsts = np.unique(np.r_[nodes, more], return_index=True)
            logs = np.r_[logs, self._logpdf(more)][firsts]
        # A dip no deeper than the density's own error is not a gap.
        ends = nodes.searchsorted(intervals.ravel()[1:-1])
        gaps = np.minimum.reduceat(heights, ends)[::2] <= level * (1 - 2e-7) if len(ends) else ends
        intervals = intervals.ravel()[np.r_[True, np.repeat(gaps > 0, 2), True]].reshape(-1, 2)
        return (math.log(level) if level else -math.inf) + top, intervals


def _above(nodes: Floats, heights: Floats, level: float) -> Floats:
    """The intervals on which the line through the heights is above `level`."""
    nodes, heights = np.r_[nodes[0], nodes, nodes[-1]], np.r_[-1.0, heights, -1.0]
    at = np.flatnonzero(np.diff(heights > level))
    shares = (level - heights[at]) / (heights[at + 1] - heights[at])
    return np.asarray(nodes[at] + shares * (nodes[at + 1] - nodes[at])).reshape(-1, 2)
