"""Worst-case bounds on what rounding does to a sum over whitened rows.

Lengths are in the narrowest kernel's bandwidths, from the centre. q is a query, x a point, r their
distance in that point's bandwidths, and u the rounding of one operation. Since |x| ≤ |q| + r, the
error of a pair is bounded by q and r alone, and far outliers among the points do no harm.
"""

import math
from typing import NamedTuple

import numpy as np

from parzen.data.tensors import Tensor
from parzen.engine.gpu import forms
from parzen.engine.gpu.forms import Form, Way
from parzen.engine.mixture import Mixture, root_of
from parzen.kernels import Kernel

_DOUBLE = 2.0**-53
# A tensor core adds 16 products to a sum at once. It may cut each of those 17 to 24 bits beside the
# largest, and then cut the result.
_PRODUCTS_AT_ONCE, _CUTS = 16, 18 * 2.0**-23


def whitening_error(mixture: Mixture) -> float:
    """How far whitening in float64 may move a row, as a share of its length in any metric."""
    if mixture.shear is None:
        return 4 * _DOUBLE
    widths = np.array(mixture.widths)
    gains = np.abs(mixture.shear / widths[:, None]) @ np.abs(root_of(mixture.widths, mixture.shear))
    return (len(widths) + 4) * _DOUBLE * float(max(gains.sum(0).max(), gains.sum(1).max()))


def product_error(way: Way, dimension: int, points: Form, queries: Form) -> float:
    """The error of |q|² + |x|² − 2q·x, as a share of |q|² + |x|²."""
    if way is forms.DOUBLE_PRODUCTS:
        return (2 * dimension + 6) * _DOUBLE
    if way is not forms.HALF_PRODUCTS:
        return 0.0
    # The whole numbers' products are exact. The three other kinds share a sum that is rounded.
    rest = points.fraction + queries.fraction + 3 * points.fraction * queries.fraction
    additions = 3 * math.ceil(dimension / _PRODUCTS_AT_ONCE)
    return 1.01 * (points.lost + queries.lost + additions * _CUTS * rest) + 6 * way.rounding


class Rounding(NamedTuple):
    """One way's errors on one mixture."""

    way: Way
    kernel: Kernel
    rows: int
    dimension: int
    longest: float
    """The greatest |x|."""
    whitening: float
    product: float = 0.0

    def of_adding(self) -> float:
        """The relative error of evaluating terms and adding them up, wherever the query is.

        It allows 8u for an approximate exp2, sqrt or division.
        """
        in_a_tile = self.way.columns + 40 + 16 * math.log(self.rows)
        return in_a_tile * self.way.rounding + self.rows / self.way.columns * _DOUBLE

    def of_smooth_sum(self, lengths: Tensor, depths: Tensor | float) -> Tensor:
        """The error of a logarithm that came out `depths` below log(rows · highest term).

        It is at most the mean error of the exponents, weighted by the terms. Their mean size under
        those weights is at most the depth, and the errors are concave in it.
        """
        depths = 1.01 * depths + 1
        if self.kernel.name == "gaussian":
            moved = self._of_square(lengths, (2 * depths) ** 0.5) / 2
        else:
            moved = self._of_distance(lengths, depths)
        return moved + 12 * self.way.rounding * depths + self.of_adding()

    def margins(self, lengths: Tensor) -> Tensor:
        """How far 1 − r² may be off inside a compact kernel. Twice that covers 1 − r as well."""
        radius = self.kernel.radius
        return 2 * self._of_square(lengths, 1.01 * radius) / radius**2 + 16 * self.way.rounding

    def _of_distance(self, lengths: Tensor, reach: Tensor | float) -> Tensor:
        """From rounding both rows, and from adding up the axes."""
        subtracted, unit = self.way.step == 1, self.way.rounding
        stored = self.whitening + unit * subtracted
        return stored * (2 * lengths + reach) + (self.dimension * subtracted + 4) * unit * reach

    def _of_square(self, lengths: Tensor, reach: Tensor | float) -> Tensor:
        moved, farthest = (
            self._of_distance(lengths, reach),
            (lengths + reach).clamp(max=self.longest),
        )
        return moved * (2 * reach + moved) + self.product * (lengths**2 + farthest**2)
