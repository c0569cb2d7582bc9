"""Find the points nearest to each query."""

import numpy as np
from scipy.spatial import KDTree

from parzen.compiled.jit import Floats, Integers
from parzen.kernels import NORM_ORDERS


class Neighbours:
    """An exact search among finite, C-ordered `points` of shape (n, d)."""

    def __init__(self, points: Floats, metric: str = "euclidean") -> None:
        self._tree, self._order = KDTree(points), NORM_ORDERS[metric]

    def nearest(self, queries: Floats, k: int) -> tuple[Floats, Integers]:
        """The distances and rows of the k ≤ n points nearest to each finite query, in order."""
        distances, rows = self._tree.query(queries, np.arange(1, k + 1), p=self._order)
        return distances, rows
