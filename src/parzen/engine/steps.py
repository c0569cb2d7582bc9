"""Count values that lie a whole number apart, without sorting them."""

import numpy as np

from parzen.compiled.jit import Floats, OutVector, Vector, loop

_EQUAL = np.empty(0)


def count_steps(line: Floats, masses: Floats | None, low: float, size: int) -> Floats | None:
    """The mass at `size` values low, low + 1, and so on, or None if `line` has others."""
    totals = np.zeros(size)
    line, masses = np.ascontiguousarray(line), _EQUAL if masses is None else masses
    return totals if _count(line, masses, low, totals) else None


@loop
def _count(line: Vector, masses: Vector, low: float, totals: OutVector) -> bool:
    for row in range(len(line)):
        step = int(line[row] - low)
        if low + step != line[row] or not 0 <= step < len(totals):
            return False
        totals[np.uint64(step)] += masses[row] if len(masses) else 1.0
    return True
