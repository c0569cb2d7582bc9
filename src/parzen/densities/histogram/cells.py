"""What histograms and polygons share: each is a mixture of one shape for every cell of a grid."""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.compiled.threads import lazy, run
from parzen.data.columns import Column
from parzen.data.extent import Box
from parzen.densities.density import Density
from parzen.densities.histogram.peaks import plateaus
from parzen.densities.histogram.shapes import Shapes, Taps
from parzen.densities.storage import State
from parzen.engine.alias import Picker

_TAPS_PER_JOB = 1 << 16


def along(values: Floats, axis: int, dimension: int) -> Floats:
    """A vector shaped to broadcast along one axis of an array."""
    return values.reshape(-1, *[1] * (dimension - 1 - axis))


def read(table: Floats, count: int, most: int, taps: Callable[[int, slice], Taps]) -> Floats:
    """For `count` queries, a weighted sum of entries. `taps` gives up to `most` on each axis."""
    out, flat = np.empty(count), table.ravel()
    each = math.prod(min(most, size) for size in table.shape)
    rows = max(1, _TAPS_PER_JOB // each)

    def fill(start: int) -> None:
        part = slice(start, start + rows)
        positions, weights = _within(taps(0, part), table.shape[0])
        for axis, size in enumerate(table.shape[1:], 1):
            places, shares = _within(taps(axis, part), size)
            positions = (positions[:, None] * size + places).reshape(-1, places.shape[1])
            weights = (weights[:, None] * shares).reshape(positions.shape)
        weights *= flat.take(positions)
        out[part] = weights.sum(axis=0)

    run(fill, range(0, count, rows), count * each * 1e-8)
    return out


def _within(taps: Taps, size: int) -> tuple[Integers, Floats]:
    """Without the taps before the start, and no more of them than there are positions."""
    places, weights = np.array(taps[0]), np.array(taps[1])
    if len(places) <= size:
        weights *= places >= 0
        return np.maximum(places, 0, out=places), weights
    every = np.arange(size)[:, None]
    merged = (weights[:, None] * (places[:, None] == every)).sum(axis=0)
    return np.broadcast_to(every, merged.shape), merged


class Cells(Density):
    """`amounts` are in proportion to the cells' masses. The rest is built as questions come."""

    def __init__(
        self,
        columns: tuple[Column, ...],
        n: int,
        missing: int,
        axes: Sequence[Shapes],
        amounts: Floats,
    ) -> None:
        super().__init__(columns, n, missing)
        self._axes, self._amounts = axes, amounts

    @property
    def heights(self) -> Floats:
        """The density in each of a histogram's bins, or at each of a polygon's knots."""
        return self._per_volume(self._masses)

    @lazy
    def _masses(self) -> Floats:
        return np.asarray(self._amounts / self._amounts.sum())

    @lazy
    def _log_heights(self) -> Floats:
        with np.errstate(divide="ignore"):
            logs = np.log(self._masses)
        for axis, shapes in enumerate(self._axes):
            logs -= along(np.log(shapes.areas), axis, self.dimension)
        return logs

    @lazy
    def _tails(self) -> list[tuple[Sequence[Shapes], Floats]]:
        """Running totals from the lowest corner, and the same for the density's mirror image."""
        mirrored = [type(shapes)(-shapes.points[::-1]) for shapes in self._axes]
        return [
            (axes, reduce(np.cumsum, range(self.dimension), masses))
            for axes, masses in [(self._axes, self._masses), (mirrored, np.flip(self._masses))]
        ]

    @lazy
    def _picker(self) -> tuple[Integers, Picker]:
        filled = np.flatnonzero(self._masses)
        return filled, Picker(self._masses.ravel()[filled])

    def _per_volume(self, shares: Floats) -> Floats:
        for axis, shapes in enumerate(self._axes):
            shares = shares / along(shapes.areas, axis, self.dimension)
        return shares

    def _shown(self, axes: list[Floats]) -> Any:
        shown = tuple(map(Column.decode, self._columns, map(np.copy, axes)))
        return shown[0] if self.dimension == 1 else shown

    def _saved(self, kind: str, settings: dict[str, Any], more: dict[str, Floats]) -> State:
        arrays = {f"axis {axis}": shapes.points for axis, shapes in enumerate(self._axes)}
        arrays |= {"amounts": self._amounts} | more
        return State(kind, self._columns, self.n, self.missing, settings, arrays)

    def _others(self, axes: Sequence[int]) -> list[int]:
        return [axis for axis in range(self.dimension) if axis not in axes]

    def _summed(self, array: Floats, axes: list[int]) -> Floats:
        """Over all but `axes`, which come in the order given."""
        kept = array.sum(axis=tuple(self._others(axes)))
        return np.ascontiguousarray(kept.transpose(np.argsort(np.argsort(axes))))

    def _logpdf_on_grid(self, points: Floats, box: Box) -> Floats:
        return self._logpdf(points)

    def _probability(self, low: Floats | None, high: Floats | None) -> Floats:
        if high is None:
            assert low is not None
            return self._from_corner(1, None, -low)
        below = self._from_corner(0, None, high)
        if low is None:
            return below
        # A difference is taken from the corner that has less mass to cancel.
        upper, out = self._from_corner(1, None, -low) < below, np.empty(len(low))
        out[upper] = self._from_corner(1, -high[upper], -low[upper])
        out[~upper] = self._from_corner(0, low[~upper], high[~upper])
        return np.where((low < high).all(axis=1), np.maximum(out, 0.0), 0.0)

    def _from_corner(self, corner: int, low: Floats | None, high: Floats) -> Floats:
        axes, totals = self._tails[corner]

        def taps(axis: int, part: slice) -> Taps:
            places, weights = axes[axis].below(high[part, axis])
            if low is None:
                return places, weights
            starts, lessened = axes[axis].below(low[part, axis])
            return places + starts, weights + [-share for share in lessened]

        return read(totals, len(high), 3 if low is None else 6, taps)

    def _draw(self, rng: np.random.Generator, count: int) -> Floats:
        filled, picker = self._picker
        cells = np.unravel_index(filled[picker.pick(rng, count)], self._masses.shape)
        return np.stack(
            [shapes.draw(rng, own) for shapes, own in zip(self._axes, cells, strict=True)], axis=1
        )

    def _moments(self) -> tuple[Floats, Floats]:
        found = []
        for axis, shapes in enumerate(self._axes):
            masses, centres = self._summed(self._masses, [axis]), shapes.corners[1]
            origin, held = centres[masses.argmax()], masses > 0
            shifts, deviations = shapes.moments()
            offsets = centres - origin + shifts
            mean = (masses * offsets).sum()
            spreads = np.hypot(offsets - mean, deviations)[held]
            with np.errstate(over="ignore"):
                found.append((origin + mean, (masses[held] * spreads * spreads).sum()))
        means, variances = np.array(found).T
        return means, variances

    def _modes(self) -> Floats:
        """A flat top gives its middle or, if it bends around that, its first cell's."""
        first, least, most = plateaus(self._log_heights)
        centres = [shapes.corners[1] for shapes in self._axes]
        own, low, high = (
            np.stack([*map(np.take, centres, cells)], axis=1) for cells in (first, least, most)
        )
        middles = low + (high - low) / 2
        modes = np.where((self._logpdf(middles) >= self._logpdf(own) - 1e-9)[:, None], middles, own)
        return modes[np.lexsort(modes.T[::-1])]

    def _support(self) -> Box:
        box = Box([], [])
        for axis, shapes in enumerate(self._axes):
            filled = np.flatnonzero(self._summed(self._masses, [axis]))
            box.low.append(float(shapes.corners[0][filled[0]]))
            box.high.append(float(shapes.corners[2][filled[-1]]))
        return box

    def _bulk(self, depth: float) -> Box:
        return Box(*([float(shapes.points[end]) for shapes in self._axes] for end in (0, -1)))

    def _no_mass(self, axes: list[int], values: Floats) -> ValueError:
        given = {
            axis if self.names is None else self.names[axis]: str(
                self._columns[axis].decode(values[[index]])[0]
            )
            for index, axis in enumerate(axes)
        }
        shown = ", ".join(f"{key!r}: {value}" for key, value in given.items())
        return ValueError(
            f"given={{{shown}}} is where the density is 0; give values nearer the data, "
            "or use wider bins"
        )
