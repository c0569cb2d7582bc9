"""A histogram as the plottable protocol of UHI, the Unified Histogram Interface, describes one."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.tables import Array


class Traits(NamedTuple):
    circular: bool = False
    discrete: bool = False


@dataclass(frozen=True, eq=False)
class Axis:
    """A sequence of each bin's two edges."""

    edges: Array
    name: str | None
    traits = Traits()

    def __len__(self) -> int:
        return len(self.edges) - 1

    def __getitem__(self, index: int) -> tuple[Any, Any]:
        return self.edges[:-1][index], self.edges[1:][index]

    def __iter__(self) -> Iterator[tuple[Any, Any]]:
        return zip(self.edges[:-1], self.edges[1:], strict=True)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Axis) and np.array_equal(self.edges, other.edges)


class Plottable:
    kind = "COUNT"

    def __init__(self, axes: tuple[Axis, ...], sums: Floats, errors: Floats | None) -> None:
        self.axes, self._sums, self._errors = axes, sums, errors

    def values(self) -> Floats:
        return self._sums.copy()

    def variances(self) -> Floats:
        return self.values() if self._errors is None else np.square(self._errors)

    def counts(self) -> Floats:
        """The effective number of observations in each bin."""
        if self._errors is None:
            return self.values()
        zeros = np.zeros_like(self._sums)
        return np.square(np.divide(self._sums, self._errors, out=zeros, where=self._errors > 0))
