"""The probability of any box, from orthants and, for a matrix bandwidth, a quadrature."""

import math
from itertools import product

import numpy as np

from parzen.compiled.jit import Floats
from parzen.compiled.threads import lazy
from parzen.data.extent import Box
from parzen.engine.cumulative.orthants import Orthants
from parzen.engine.mixture import Mixture, root_of
from parzen.engine.routes import middle_of

_MOST_SHIFTS = 8192
_FARTHEST_SHIFT = 6.5


class Boxes:
    """A mixture's probabilities. Corners may be infinite, but not NaN."""

    def __init__(self, mixture: Mixture, rtol: float) -> None:
        widths, self._shifts, self._shares = _without_shear(mixture)
        self._mixture = mixture._replace(
            widths=widths, shear=None, log_factor=-math.log(mixture.mass)
        )
        self._rtol, self._lower = rtol, Orthants(self._mixture, rtol)

    def probabilities(
        self, low: Floats | None, high: Floats | None, floors: Floats | None = None
    ) -> Floats:
        """P(low < X ≤ high) on every axis at once. None stands for no end.

        A probability below its entry in `floors` need only be accurate relative to that entry.
        """
        if len(self._shares) > 1:  # the quadrature's error is absolute
            floors = np.ones(len(high if low is None else low))  # type: ignore[arg-type]
        out = self._moved(low, high, self._shifts[0], floors)
        if len(self._shares) > 1:
            out *= self._shares[0]
            for share, shift in zip(self._shares[1:], self._shifts[1:], strict=True):
                out += share * self._moved(low, high, shift, floors)
        if low is not None and high is not None:
            out[(low >= high).any(axis=1)] = 0.0
        return out

    def _moved(
        self, low: Floats | None, high: Floats | None, shift: Floats, floors: Floats | None
    ) -> Floats:
        side = self._lower
        if high is None:
            assert low is not None
            side, high, shift = self._upper, -low, -shift
            low = None
        in_all = len(high) * len(self._shares)
        if side.is_small(in_all):
            return side.by_terms(low, high, shift)
        if shift.any():
            move = shift * self._mixture.widths
            low, high = None if low is None else low - move, high - move
        if low is None:
            return side.below(high, in_all, floors)
        # Corners cancel, so they are taken from the side where they hold less mass.
        with np.errstate(invalid="ignore", over="ignore"):
            upper = (
                np.nan_to_num(
                    (low - self._middle + (high - self._middle)) / self._mixture.widths
                ).sum(axis=1)
                > 0
            )
        floors = np.zeros(len(high)) if floors is None else floors
        if not upper.any():
            return _by_corners(self._lower, low, high, in_all, floors)
        out, above, below = np.empty(len(high)), np.flatnonzero(upper), np.flatnonzero(~upper)
        out[below] = _by_corners(self._lower, low[below], high[below], in_all, floors[below])
        out[above] = _by_corners(self._upper, -high[above], -low[above], in_all, floors[above])
        return out

    @lazy
    def _upper(self) -> Orthants:
        """The mirror image, whose lower tails are the mixture's upper ones."""
        low, high = ([-end for end in corner] for corner in reversed(self._mixture.box))
        return Orthants(
            self._mixture._replace(points=-self._mixture.points, box=Box(low, high)), self._rtol
        )

    @lazy
    def _middle(self) -> Floats:
        return middle_of(self._mixture.points)


def _by_corners(side: Orthants, low: Floats, high: Floats, in_all: int, floors: Floats) -> Floats:
    out = np.zeros(len(high))
    for lows in product((False, True), repeat=high.shape[1]) if len(high) else ():
        corners = np.where(lows, low, high)
        if (corners == corners[0]).all():  # as when the boxes share a bound
            masses = side.below(corners[:1], in_all, floors.min(keepdims=True))
        else:
            masses = side.below(corners, in_all, floors)
        out += (-1) ** sum(lows) * masses
        floors = floors if any(lows) else np.maximum(floors, masses)  # the first corner holds most
    return np.maximum(out, 0.0)


def _without_shear(mixture: Mixture) -> tuple[list[float], Floats, Floats]:
    """A Gaussian kernel as an average of shifted copies of one whose axes are independent.

    Returns that one's widths, the shifts in those widths, and their shares.
    """
    dimension = len(mixture.widths)
    if mixture.shear is None:
        return mixture.widths, np.zeros((1, dimension)), np.ones(1)
    root = root_of(mixture.widths, mixture.shear)
    spreads = np.hypot.reduce(root, axis=1)
    directions, deviations, _ = np.linalg.svd(root / spreads[:, None])
    ratios = deviations[:-1] / deviations[-1]
    # The trapezoid rule is good to 1e-8 when its step is the width of what it integrates.
    counts = np.floor(_FARTHEST_SHIFT * ratios)
    if np.log(2 * counts + 1).sum() <= math.log(_MOST_SHIFTS * dimension):
        axes = [
            np.arange(-count, count + 1) / ratio
            for count, ratio in zip(counts, ratios, strict=True)
        ]
        nodes = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, dimension - 1)
        nodes = nodes[np.linalg.norm(nodes, axis=1) <= _FARTHEST_SHIFT]
        shares = np.exp(-0.5 * (nodes**2).sum(axis=1))
    else:
        from scipy.stats import qmc

        nodes = qmc.MultivariateNormalQMC(np.zeros(dimension - 1), rng=0).random(_MOST_SHIFTS)
        shares = np.ones(len(nodes))
    shifts = (nodes * np.sqrt(ratios**2 - 1)) @ directions[:, :-1].T
    return (spreads * deviations[-1]).tolist(), shifts, shares / shares.sum()
