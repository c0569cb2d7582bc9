"""The smallest set that holds a given share of a density's mass."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from parzen.data.tables import Array


@dataclass(frozen=True, eq=False)
class Region:
    """Where the density is at least `level`."""

    mass: float
    """The share of the mass inside. It exceeds what was asked if the density is flat there."""
    log_level: float
    _logpdf: Callable[[Any], Any] = field(repr=False)
    _intervals: Array | None = field(repr=False)

    @property
    def level(self) -> float:
        return float(np.exp(self.log_level))

    @property
    def intervals(self) -> Array:
        """For one variable, the region as rows of (low, high), in order."""
        if self._intervals is None:
            raise ValueError("only the region of one variable has intervals; use contains or level")
        return self._intervals.copy()

    def contains(self, points: Any) -> Any:
        """Whether each point lies in the region. A point with a missing coordinate does not."""
        logs = self._logpdf(points)
        return (logs >= self.log_level) & (logs > -np.inf)

    def __repr__(self) -> str:
        text = f"<region of mass {self.mass:.4g}: density ≥ {self.level:.4g}"
        if self._intervals is not None:
            form = "{:.4g} to {:.4g}" if self._intervals.dtype.kind == "f" else "{} to {}"
            shown = [form.format(*pair) for pair in self._intervals[:4]]
            text += "; " + ", ".join(shown) + ", …" * (len(self._intervals) > 4)
        return text + ">"
