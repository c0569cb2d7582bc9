"""Along one axis, the shapes that a binned density is a mixture of: bars, or overlapping tents."""

from abc import ABC, abstractmethod

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.compiled.threads import lazy
from parzen.engine.binning import Binning

Taps = tuple[list[Integers], list[Floats]]
"""A few positions along an axis and their weights, each an array with an entry for every query."""


def divided(points: Floats, parts: int) -> Floats:
    """With each gap cut into equal parts."""
    inner = points[:-1, None] + np.diff(points)[:, None] * (np.arange(parts) / parts)
    return np.append(inner, points[-1])


def widths_of(points: Floats) -> Floats:
    """The gaps between points, made equal if only rounding parts them, so that equal bars tie."""
    gaps = np.diff(points)
    noise = 4 * np.spacing(max(-points[0], points[-1]))
    if gaps.max() - gaps.min() <= min(noise, 1e-5 * gaps[0]):
        gaps[:] = (points[-1] - points[0]) / len(gaps)
    return gaps


class Shapes(ABC):
    """Each shape is a density. `points` are where they start, peak and end."""

    def __init__(self, points: Floats) -> None:
        self.points = points

    @lazy
    def gaps(self) -> Floats:
        return np.diff(self.points)

    @lazy
    def _binning(self) -> Binning:
        return Binning([self.points])

    def place(self, values: Floats) -> tuple[Integers, Floats, Floats]:
        """The gap that each value is in or nearest, and the shares of it before and after."""
        values = values.clip(self.points[0], self.points[-1])
        gaps = self._binning.locate(values[:, None]).clip(max=len(self.gaps) - 1)
        lengths = self.gaps[gaps]
        return (
            gaps,
            (values - self.points[gaps]) / lengths,
            (self.points[gaps + 1] - values) / lengths,
        )

    @property
    @abstractmethod
    def areas(self) -> Floats:
        """Each shape's mass when its height is 1."""

    @property
    @abstractmethod
    def corners(self) -> tuple[Floats, Floats, Floats]:
        """Where each shape starts, is centred or peaks, and ends."""

    @abstractmethod
    def moments(self) -> tuple[Floats, Floats]:
        """Each shape's mean less its middle corner, and its deviation."""

    @abstractmethod
    def below(self, values: Floats) -> Taps:
        """How to read the mass below each value from the shapes' running total."""

    @abstractmethod
    def draw(self, rng: np.random.Generator, shapes: Integers) -> Floats: ...


class Bars(Shapes):
    @lazy
    def areas(self) -> Floats:
        return widths_of(self.points)

    @property
    def corners(self) -> tuple[Floats, Floats, Floats]:
        return self.points[:-1], self.points[:-1] + self.gaps / 2, self.points[1:]

    def moments(self) -> tuple[Floats, Floats]:
        return np.zeros(len(self.gaps)), self.gaps / 12**0.5

    def below(self, values: Floats) -> Taps:
        bars, before, after = self.place(values)
        return [bars - 1, bars], [after, before]

    def draw(self, rng: np.random.Generator, shapes: Integers) -> Floats:
        values = self.points[shapes] + self.gaps[shapes] * rng.random(len(shapes))
        # Rounding must not put a draw on an edge, which may belong to an empty bin.
        return np.asarray(values.clip(self._insides[0][shapes], self._insides[1][shapes]))

    @lazy
    def _insides(self) -> tuple[Floats, Floats]:
        return np.nextafter(self.points[:-1], np.inf), np.nextafter(self.points[1:], -np.inf)


class Inverse:
    """The first place at which the running `totals` of some bars reach each level."""

    def __init__(self, bars: Shapes, totals: Floats) -> None:
        rising = np.diff(totals, prepend=0.0) > 0
        self._levels = np.append(0.0, totals[rising])
        self._starts, self._gaps = bars.points[:-1][rising], bars.gaps[rising]
        self._binning = Binning([self._levels], right=True)

    def __call__(self, levels: Floats) -> Floats:
        bars = self._binning.locate(levels[:, None]).clip(max=len(self._gaps) - 1)
        before = self._levels[bars]
        shares = (levels - before) / (self._levels[bars + 1] - before)
        return np.asarray(self._starts[bars] + shares * self._gaps[bars])


class Tents(Shapes):
    """One peaks at each point. Those at the two ends are half tents."""

    @lazy
    def _sides(self) -> tuple[Floats, Floats]:
        gaps = widths_of(self.points)
        return np.r_[0.0, gaps], np.r_[gaps, 0.0]

    @lazy
    def _halves(self) -> tuple[Floats, Floats]:
        """The shares of each tent's mass before and after its peak."""
        left, right = self._sides
        return left / (left + right), right / (left + right)

    @property
    def areas(self) -> Floats:
        return (self._sides[0] + self._sides[1]) / 2

    @property
    def corners(self) -> tuple[Floats, Floats, Floats]:
        points = self.points
        return np.r_[points[0], points[:-1]], points, np.r_[points[1:], points[-1]]

    def moments(self) -> tuple[Floats, Floats]:
        left, right = self._sides
        return (right - left) / 3, np.hypot(np.hypot(left, right), left + right) / 6

    def below(self, values: Floats) -> Taps:
        tents, before, after = self.place(values)
        to_come, begun = self._halves[1][tents] * after**2, self._halves[0][tents + 1] * before**2
        return [tents - 1, tents, tents + 1], [to_come, 1 - to_come - begun, begun]

    def draw(self, rng: np.random.Generator, shapes: Integers) -> Floats:
        left, right = (side[shapes] for side in self._sides)
        sides = np.where(rng.random(len(shapes)) * (left + right) < left, -left, right)
        return np.asarray(self.points[shapes] + sides * (1 - np.sqrt(1 - rng.random(len(shapes)))))
