"""Change coordinates so that the bandwidth is 1 in every direction.

That makes pairs cheaper and lets a lattice serve a matrix bandwidth. It also rounds coordinates
in proportion to their distance from a centre, so each answer is checked afterwards.
"""

import math

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.compiled.threads import run
from parzen.data.extent import Box, extent
from parzen.engine.mixture import Accuracy, Mixture
from parzen.engine.routes import middle_of

_VALUES_PER_JOB = 1 << 16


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
        self._centre = middle_of(original.points)
        points = self.apply(original.points)
        box, ones = extent(points), [1.0] * len(original.widths)
        self.mixture = box and original._replace(points=points, box=box, widths=ones, shear=None)
        """The same mixture in the new coordinates, or None if they overflow."""

    def apply(self, points: Floats) -> Floats:
        shear, widths = self._original.shear, np.array(self._original.widths)
        out, rows = np.empty(points.shape), max(_VALUES_PER_JOB // len(widths), 256)
        # Whole rows of these, as NumPy broadcasts slowly along a short axis.
        centres, widths = (
            np.tile(row, (min(rows, len(points)), 1)) for row in (self._centre, widths)
        )

        def whiten(start: int) -> None:
            part = out[start : start + rows]
            with np.errstate(over="ignore", invalid="ignore"):
                offsets = points[start : start + rows] - centres[: len(part)]
                np.divide(
                    offsets if shear is None else offsets @ shear.T, widths[: len(part)], out=part
                )

        run(whiten, range(0, len(points), rows), points.size * 1e-9)
        return out

    def blurred(self, queries: Floats, box: Box, log_sums: Floats, rtol: float) -> Integers:
        """The rows whose answers rounding may have moved by more than `rtol`."""
        original = self._original
        gains = 1e-15 / np.array(original.widths)
        gains = gains if original.shear is None else gains @ np.abs(original.shear)
        gains = gains if original.factors is None else gains / original.factors.min()

        def errors(distances: Floats, log_sums: Floats) -> tuple[Floats, Floats]:
            depth = np.abs(original.log_factor + math.log(original.mass) - log_sums)
            slope = np.sqrt(2 * depth + 40) if original.kernel.name == "gaussian" else 1.0
            return distances @ gains * slope, depth

        with np.errstate(over="ignore", invalid="ignore"):
            farthest = np.abs(np.array(box) - self._centre).max(axis=0)
            if errors(farthest, np.array([log_sums.min(), log_sums.max()]))[0].max() < rtol:
                return np.empty(0, np.int64)
            error, depth = errors(np.abs(queries - self._centre), log_sums)
            return np.flatnonzero(~(error < rtol + 4e-16 * depth))
