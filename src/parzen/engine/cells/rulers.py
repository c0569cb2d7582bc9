"""Where an axis is cut into cells.

Two rulers mark each axis. One is even, which suits data that lie far from 0. The other's marks
spread with magnitude, as those of short floats do, which suits long tails. A cell runs from one
mark of either ruler to the next. Marks fall on powers of 2, so coarser cells are unions of finer
ones, and each ruler depends only on the set of values seen: never on their order.
"""

from typing import NamedTuple

import numpy as np

from parzen.compiled.jit import Floats, inline

FRACTION_BITS = 52
MAGNITUDE = (1 << 63) - 1


class Rulers(NamedTuple):
    """The defaults give every float a cell to itself."""

    dropped: int = 0
    """How many of a float's last bits the spreading ruler ignores."""
    level: int = 1
    """The even ruler's step is the spacing of floats with this biased exponent."""

    def coarsened(self, values: Floats, most: int) -> "Rulers":
        """The finest rulers, from these on, on which `values` occupy at most `most` steps each."""
        bits = np.sort(values).view(np.int64)
        differences = bits[1:] ^ bits[:-1]
        if np.count_nonzero(differences) < most:
            return self
        # The leading bit in which neighbours differ is the coarsest mark between them.
        leading = np.frexp((differences & ~(differences >> 1)).astype(np.float64))[1]
        exponents = np.maximum(bits >> FRACTION_BITS & 0x7FF, 1)
        levels = np.maximum(exponents[1:], exponents[:-1]) + np.minimum(leading, FRACTION_BITS + 1)
        levels[differences == 0], leading[differences < 0], levels[differences < 0] = 0, 64, 4096
        dropped, level = (int(np.partition(marks, -most)[-most]) for marks in (leading, levels))
        return Rulers(max(self.dropped, dropped), max(self.level, level))

    def coarsest(self, other: "Rulers") -> "Rulers":
        return Rulers(*map(max, self, other))


@inline
def bits_of(value: float) -> int:
    return np.float64(value).view(np.int64)  # type: ignore[return-value]


@inline
def float_of(bits: int) -> float:
    return np.int64(bits).view(np.float64)


@inline
def corner(value: float, dropped: int, level: int) -> int:
    """The bits of the mark on the side of 0. Values share a cell if they share this."""
    bits = bits_of(value)
    size = bits & MAGNITUDE
    below_step = max(level - max(size >> FRACTION_BITS, 1), 0)
    even = 0 if below_step > FRACTION_BITS else size >> below_step << below_step
    return max(size >> dropped << dropped, even) | (bits ^ size)
