"""What each way of estimating class densities supplies."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.selection.labelled import Labelled


class Ladder(NamedTuple):
    """Where to look for the amount of smoothing."""

    least: float
    start: float
    most: float
    whole: bool = False
    stride: float = 2.0


class Method(ABC):
    """The class densities of some rows, at any amount of smoothing."""

    too_sure = True
    """Whether a class can have next to no density at a point near its own rows."""

    def __init__(self, rows: Labelled) -> None:
        self.rows = rows

    @abstractmethod
    def ladder(self) -> Ladder: ...

    @abstractmethod
    def log_densities(
        self, queries: Floats, smoothing: Any, left_out: Integers | None = None
    ) -> Floats:
        """Shape (queries, classes), up to a constant for each query, which some class reaches.

        With `left_out`, the queries are those rows, and each is judged without itself.
        """

    def _log_shares(self, masses: Floats, left_out: Integers | None) -> Floats:
        """From the mass of each class that is near each query."""
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(masses.clip(0) / self.rows.totals_without(left_out)))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.rows,)
