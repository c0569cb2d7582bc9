"""The peaks of a fitted curve that the data support."""

import numpy as np

from parzen.compiled.jit import Floats
from parzen.engine.log_linear import LogLinear, piece_masses

_LEAST_ROWS, _LEAST_SURPRISE = 3.0, 3.5  # the second in log-likelihood


def supported_peaks(curve: LogLinear, size: float, periodic: bool) -> Floats:
    """The highest point, and each peak whose mass above its saddle is clear of counting noise.

    The saddle is the lowest point on the way to higher ground, along the higher of the two ways.
    """
    nodes, logs = curve.nodes, curve.logs
    masses, widths = piece_masses(nodes, logs), np.diff(nodes)
    if periodic:  # go once round, from the lowest point
        turn = int(logs[:-1].argmin())
        nodes, logs = (np.append(x[turn:-1], x[: turn + 1]) for x in (nodes, logs))
        masses, widths = np.roll(masses, -turn), np.roll(widths, -turn)
    padded = np.r_[-np.inf, logs, -np.inf]
    kept = []
    for peak in np.flatnonzero((logs > padded[:-2]) & (logs >= padded[2:])):
        left, right = (
            np.flatnonzero(logs[:peak] >= logs[peak]),
            np.flatnonzero(logs[peak:] > logs[peak]),
        )
        ways = [logs[way:peak] for way in left[-1:]] + [
            logs[peak : peak + way] for way in right[:1]
        ]
        if ways:
            saddle = max(way.min() for way in ways)
            lower = np.flatnonzero(padded <= saddle) - 1
            after = int(lower.searchsorted(peak))
            hill = slice(max(lower[max(after - 1, 0)], 0), lower[after])
            rows = size * masses[hill].sum()
            excess = size * np.maximum(masses[hill] - np.exp(saddle) * widths[hill], 0).sum()
            if (
                excess < _LEAST_ROWS
                or rows * np.log(rows / max(rows - excess, 1e-9)) - excess < _LEAST_SURPRISE
            ):
                continue
        kept.append(peak)
    return np.sort(nodes[kept])
