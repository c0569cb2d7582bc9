"""How much more the counts of neighbouring values vary than those of independent rows would."""

import numpy as np

from parzen.compiled.jit import Floats
from parzen.selection.ties import effective_size

_MOST_VALUES = 1 << 13
_LEAST_VALUES = 100  # with fewer, the curve can follow each value's own count
_LEVEL, _ITS_CHI_SQUARE = 0.35, 0.206
_HARMLESS = 1.3
_ZIGZAG = -0.4  # a correlation of second differences, which is -2/3 for pure noise


def dispersion(values: Floats, rows: Floats, step: float, however_few: bool = False) -> float:
    """About c if each row comes in c copies, and 1 if rounding explains the ties.

    Among a few neighbouring values it is 1 too. `however_few` measures it even there, provided
    that the counts zigzag, which those of a narrow peak do not.
    """
    if rows.max() <= 1:
        return 1.0
    if not step:
        return float(rows @ rows / rows.sum())
    middle = int(np.cumsum(rows).searchsorted(rows.sum() / 2))
    part = slice(max(middle - _MOST_VALUES, 0), middle + _MOST_VALUES)
    values, rows = values[part], rows[part]
    # Long empty stretches are shortened, which changes no second difference.
    codes = np.append(0, np.rint(np.diff(values) / step).clip(1, 3).cumsum()).astype(np.int64)
    counts = np.bincount(codes, rows)
    bends = np.diff(counts, 2)
    few = effective_size(rows) < _LEAST_VALUES and codes[-1] < 2 * len(rows)
    if few and not (however_few and bends[1:] @ bends[:-1] < _ZIGZAG * (bends @ bends)):
        return 1.0
    squares, means = bends**2 / 6, (counts[:-2] + 4 * counts[1:-1] + counts[2:]) / 6
    if not means.any():
        return 1.0
    # A few true jumps mislead the mean, and small counts the quantile.
    ratios = squares[means > 0] / means[means > 0]
    typical = np.quantile(ratios, _LEVEL, weights=means[means > 0], method="inverted_cdf")
    found = float(min(squares.sum() / means.sum(), typical / _ITS_CHI_SQUARE))
    return found if found > _HARMLESS + 4 / np.sqrt(len(rows)) else 1.0
