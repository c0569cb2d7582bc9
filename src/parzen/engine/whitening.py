"""Change coordinates so that the bandwidth is 1 in every direction.

That makes pairs cheaper and lets a lattice serve a matrix bandwidth. It also rounds coordinates
in proportion to their distance from a centre, so each answer is checked afterwards.
"""

import math

import numpy as np
from numpy.typing import NDArray

from parzen.compiled.jit import Floats
from parzen.data.extent import extent
from parzen.engine.mixture import Accuracy, Mixture
from parzen.engine.routes import some_rows


def gains_from_whitening(mixture: Mixture, queries: int, accuracy: Accuracy) -> bool:
    # No rounding is harmless at the edge of a compact kernel.
    if mixture.kernel.compact or accuracy.rtol < 1e-11:
        return False
    widths = mixture.widths
    return mixture.shear is not None or (
        len(widths) > 3 and queries > 64 and min(widths) < max(widths)
    )


class Whitening:
    def __init__(self, original: Mixture) -> None:
        self._original = original
        self._centre = np.median(some_rows(original.points, 101), axis=0)
        points = self.apply(original.points)
        box, ones = extent(points), [1.0] * len(original.widths)
        self.mixture = box and original._replace(points=points, box=box, widths=ones, shear=None)
        """The same mixture in the new coordinates, or None if they overflow."""

    def apply(self, points: Floats) -> Floats:
        shear = self._original.shear
        with np.errstate(over="ignore", invalid="ignore"):
            offsets = points - self._centre if shear is None else (points - self._centre) @ shear.T
            offsets /= self._original.widths
        return offsets

    def blurs(self, queries: Floats, log_sums: Floats, rtol: float) -> NDArray[np.bool_]:
        """Whether rounding may have moved each answer by more than `rtol`."""
        original = self._original
        gains = 1 / np.array(original.widths)
        gains = gains if original.shear is None else gains @ np.abs(original.shear)
        gains = gains if original.factors is None else gains / original.factors.min()
        with np.errstate(over="ignore", invalid="ignore"):
            blur = np.abs(queries - self._centre) @ (1e-15 * gains)
            depth = np.abs(original.log_factor + math.log(original.mass) - log_sums)
            slope = np.sqrt(2 * depth + 40) if original.kernel.name == "gaussian" else 1.0
            return np.asarray(~(blur * slope < rtol + 4e-16 * depth))
