"""The peaks of a fitted curve that the data support."""

import numpy as np

from parzen.compiled.jit import Floats
from parzen.engine.log_linear import LogLinear, piece_masses

_LEAST_ROWS = 3.0
_LEAST_GAIN = 2.0  # in log-likelihood
_HALVINGS = 16


def supported_peaks(curve: LogLinear, size: float, periodic: bool) -> Floats:
    """The highest point, and each peak that cannot be levelled into a valley beside it for less
    than a clear loss of likelihood. `size` is the number of rows behind the curve."""
    nodes, logs = curve.nodes, curve.logs
    rows, widths = size * piece_masses(nodes, logs), np.diff(nodes)
    if periodic:  # go once round, from the highest point to itself
        turn = int(logs[:-1].argmax())
        nodes, logs = (np.append(x[turn:-1], x[: turn + 1]) for x in (nodes, logs))
        rows, widths = np.roll(rows, -turn), np.roll(widths, -turn)
    heights = np.log(rows + 1e-300) - np.log(widths)
    padded, kept = np.r_[-np.inf, logs, -np.inf], []
    for peak in np.flatnonzero((logs > padded[:-2]) & (logs >= padded[2:])).tolist():
        if periodic and peak == len(logs) - 1:
            continue
        top = max(peak - 1, 0) + int(heights[max(peak - 1, 0) : peak + 1].argmax())
        sides = [
            (heights[::way], rows[::way], widths[::way], top if way > 0 else len(rows) - 1 - top)
            for way, higher in ((-1, logs[:peak] >= logs[peak]), (1, logs[peak:] > logs[peak]))
            if higher.any()
        ]
        if all(_stands(*side) for side in sides):
            kept.append(peak)
    return np.sort(nodes[kept])


def _stands(heights: Floats, rows: Floats, widths: Floats, top: int) -> bool:
    """Whether the hill at `top` is worth more than a plateau with the valley that follows it."""
    higher = np.flatnonzero(heights[top:] > heights[top])
    stop = top + int(higher[0]) if len(higher) else len(heights)
    saddle = top + int(heights[top:stop].argmin())
    low, high = heights[saddle], heights[top]
    for _ in range(_HALVINGS):  # find the level at which the hill just fills the valley
        level = (low + high) / 2
        before = np.flatnonzero((heights[:top] <= level) | (heights[:top] > heights[top]))
        after = np.flatnonzero(heights[saddle:stop] > level)
        part = slice(
            before[-1] + 1 if len(before) else 0, saddle + after[0] if len(after) else stop
        )
        surplus = rows[part] - np.exp(level + np.log(widths[part]))
        low, high = (level, high) if surplus.sum() > 0 else (low, level)
    gain = rows[part] @ (heights[part] - level) - surplus.sum()
    return bool(gain > _LEAST_GAIN and rows[part][surplus > 0].sum() > _LEAST_ROWS)
