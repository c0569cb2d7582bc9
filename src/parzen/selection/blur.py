"""Restore ties that arithmetic has blurred.

The noise of a difference follows the size of its operands, which the result no longer shows. So
noise is known by its pattern: runs of values far narrower than the gaps between them. Far-apart
modes make such runs too, but they are few, or each holds many different values.
"""

import numpy as np

from parzen.compiled.jit import Floats, Integers

_NEGLIGIBLE = 1e-11  # of the spread
_ISOLATED = 30.0  # gaps between runs over their widths
_FAR_ISOLATED = 1000.0
_HARMLESS = 1e-3  # a share of the gaps
_FEW_VALUES, _MOST_VALUES = 3, 32  # in a run
_MANY_RUNS = 5
_MOST_TRIES = 5


def sharpened(values: Floats, counts: Floats | None = None) -> Floats:
    """Sorted values, each blurred tie set to its least value. The same array if there is none."""
    steps = np.diff(values)
    gaps = np.sort(steps)
    gaps = gaps[gaps.searchsorted(0, "right") :]
    if len(gaps) < 3:
        return values
    # Each limit is the widest gap that would count as noise.
    least = int(_HARMLESS * len(gaps))
    limits = gaps[least:-1][gaps[least + 1 :] / _ISOLATED > gaps[least:-1]].tolist()
    if gaps[least] < _NEGLIGIBLE * (values[-1] - values[0]):
        limits.append(_NEGLIGIBLE * _inner_range(values[np.r_[True, steps > 0]]))
    for limit in sorted(limits, reverse=True)[:_MOST_TRIES]:
        if limit >= gaps[least]:
            edges = np.flatnonzero(np.r_[True, steps > limit, True])
            if len(edges) > 3 and _is_noise(values, steps, edges, counts):
                return np.repeat(values[edges[:-1]], np.diff(edges))
    return values


def _is_noise(values: Floats, steps: Floats, edges: Integers, counts: Floats | None) -> bool:
    """Whether the runs between `edges` are each one value."""
    starts = edges[:-1]
    widths = values[edges[1:] - 1] - values[starts]
    blurred, width = widths > 0, float(widths.max())
    rows = np.diff(edges) if counts is None else np.add.reduceat(counts, starts)
    kinds = np.add.reduceat(np.r_[True, steps > 0], starts)[blurred]
    others = len(starts) - len(kinds)
    if rows.max() > 0.95 * rows.sum() and len(kinds) == 1:  # the bulk, seen from its outliers
        return False
    if width <= _NEGLIGIBLE * _inner_range(values[starts]):
        return len(kinds) > 1 or others >= _MANY_RUNS
    isolation = float(steps[edges[1:-1] - 1].min()) / width
    if len(kinds) > 1 and kinds.max() <= _FEW_VALUES and isolation > _FAR_ISOLATED:
        return True
    # Noise comes in whole units of the operands' last place, so it takes few values, and often.
    repeats = kinds.mean() <= _MOST_VALUES and rows[blurred].sum() >= 1.5 * kinds.sum()
    if repeats and len(kinds) > 1 and isolation > _FAR_ISOLATED:
        # Operands of several sizes leave uneven steps, unlike the rounding within real modes.
        inner = steps[(steps > 0) & (steps <= width)]
        if np.median(inner) > 1.6 * inner.min():
            return True
    minority = others >= _MANY_RUNS and rows[blurred].sum() < rows.sum() / 2
    return bool(repeats and isolation > _ISOLATED and (len(kinds) >= _MANY_RUNS or minority))


def _inner_range(values: Floats) -> float:
    """The range of sorted values without the outer quarters."""
    outer = len(values) // 4
    return float(values[-1 - outer] - values[outer])
