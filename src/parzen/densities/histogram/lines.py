"""The density that `polygon` and `ash` return."""

from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.compiled.threads import lazy
from parzen.data.columns import Column
from parzen.densities.density import Density
from parzen.densities.histogram.cells import Cells, along, read
from parzen.densities.histogram.shapes import Taps, Tents, divided
from parzen.densities.storage import State
from parzen.densities.wording import one_line, sizes

_MOST_NODES = 1 << 16


class Outline(NamedTuple):
    columns: tuple[Column, ...]
    knots: tuple[Floats, ...]
    amounts: Floats
    """In proportion to the mass of the tent at each knot."""
    n: int
    missing: int
    outside: float
    method: str
    details: tuple[str, str]
    """The bins that it came from, and what lay beyond them, in words."""


class Polygon(Cells):
    """A `Density` that is linear along each axis between its knots."""

    def __init__(self, outline: Outline) -> None:
        columns, knots, amounts, n, missing = outline[:5]
        super().__init__(columns, n, missing, [*map(Tents, knots)], amounts)
        self._outline = outline

    @property
    def knots(self) -> Any:
        """Where it bends: an array for one variable, or else a tuple with one for each axis."""
        return self._shown([*self._outline.knots])

    @property
    def outside(self) -> float:
        """The count, or weight, that fell in no bin. It is not part of `n` or of the density."""
        return self._outline.outside

    def __repr__(self) -> str:
        layout, left_out = self._outline.details
        used = sizes(self.n, self.missing, left_out)
        return one_line(self._outline.method, self._columns, layout, used)

    def __reduce__(self) -> tuple[object, ...]:
        return Polygon, (self._outline,)

    @lazy
    def _scaled_heights(self) -> tuple[Floats, float]:
        top = float(self._log_heights.max())
        return np.exp(self._log_heights - top), top

    def _between(self, axis: int, values: Floats) -> Taps:
        """The knots either side of each value. Beyond the ends, one of height 0 stands in."""
        gaps, before, after = self._axes[axis].place(values)
        return [gaps, gaps + 1], [after, before]

    def _logpdf(self, queries: Floats) -> Floats:
        heights, top = self._scaled_heights
        out = read(heights, len(queries), 2, lambda a, part: self._between(a, queries[part, a]))
        with np.errstate(divide="ignore"):
            np.log(out, out=out)
        out += top
        return out

    def _axis_by_mass(self, low: float, high: float) -> Floats:
        knots = self._outline.knots[0]
        return np.concatenate([[low], knots[(knots > low) & (knots < high)], [high]])

    def _kinks(self) -> Floats:
        """With more points between, as f·log f is not straight."""
        knots = self._outline.knots[0]
        return divided(knots, min(32, max(1, _MOST_NODES // len(knots))))

    def _marginal(self, axes: list[int]) -> Density:
        return self._on(axes, self._summed(self._amounts, axes), "marginal")

    def _conditional(self, axes: list[int], values: Floats) -> Density:
        amounts = self._masses
        for axis, value in zip(axes, values, strict=True):
            places, weights = self._between(axis, np.array([value]))
            knots, shares = np.concatenate(places), np.concatenate(weights)
            areas = self._axes[axis].areas[knots]
            factors = along(shares * (areas.min() / areas), axis, self.dimension)
            amounts = amounts.take(knots, axis) * factors
        if not amounts.any():
            raise self._no_mass(axes, values)
        rest = self._others(axes)
        return self._on(rest, self._summed(amounts, rest), "conditional")

    def _on(self, axes: list[int], amounts: Floats, how: str) -> "Polygon":
        old = self._outline
        columns, knots = zip(*((old.columns[a], old.knots[a]) for a in axes), strict=True)
        details = f"{how} of {old.details[0]}", old.details[1]
        return Polygon(old._replace(columns=columns, knots=knots, amounts=amounts, details=details))

    def _state(self) -> State:
        outline = self._outline
        settings = {key: getattr(outline, key) for key in ("outside", "method", "details")}
        return self._saved("polygon", settings, {})
