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
    """The share of the mass inside. It exceeds what was asked only if the level is a flat stretch."""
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
        shown = [] if self._intervals is None else self._intervals[:4]
        form = "{:.4g} to {:.4g}" if len(shown) and shown[0].dtype.kind == "f" else "{} to {}"
        parts = ", ".join(form.format(*pair) for pair in shown)
        more = ", …" if self._intervals is not None and len(self._intervals) > 4 else ""
        return f"<region of mass {self.mass:.4g}: density ≥ {self.level:.4g}{'; ' if parts else ''}{parts}{more}>"
