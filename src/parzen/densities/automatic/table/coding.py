"""How one column's values become a place on the line, a choice among slots, or both."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parzen.compiled.jit import Floats, Integers
from parzen.densities.automatic.findings import Findings
from parzen.densities.automatic.line import Line
from parzen.densities.automatic.table.match import Match
from parzen.densities.automatic.table.warp import Warp

_BEYOND_BOUNDS = -50.0  # nats, for passing a bound that was found rather than given


class Heaps(NamedTuple):
    """A value between a heap's start and end is recorded as the heap with the chance `pulls`."""

    values: Floats
    starts: Floats
    ends: Floats
    pulls: Floats

    def around(self, x: Floats) -> tuple[Integers, Floats]:
        """The heap that may draw each value, and its pull there."""
        at = self.ends[:-1].searchsorted(x)
        return at, np.where((x >= self.starts[at]) & (x <= self.ends[at]), self.pulls[at], 0.0)


class Choices(NamedTuple):
    """The categories or point masses, in order. Rare ones share a slot."""

    values: Floats
    slots: Floats
    shares: Floats
    """Of its slot."""


class Coding(NamedTuple):
    findings: Findings
    unit: float
    """The length over which a point mass is spread; 1 for a category."""
    unseen: float
    """The probability that stands in for a value that was never seen."""
    choices: Choices | None
    heaps: Heaps | None
    warp: Warp | None
    """None if the choices hold everything. Otherwise it has the slot after theirs."""
    match: Match | None = None
    """If there is one, it maps the values in place of the warp."""

    @property
    def slot_count(self) -> int:
        return 0 if self.choices is None else int(self.choices.slots.max()) + 1 + bool(self.warp)

    @property
    def line(self) -> Line:
        """The findings, in the form that the readings of one variable take."""
        return Line(self.findings, None, logarithmic=bool(self.warp and self.warp.logarithmic))

    def encode(self, x: Floats) -> tuple[Floats, Floats, Floats]:
        """Places and slots, NaN where there is none, and what each adds to the log-density."""
        places, slots, logs = np.full(len(x), np.nan), np.full(len(x), np.nan), np.zeros(len(x))
        lattice, low, high, periodic, *_ = self.findings
        x = self.folded(x, low)
        if lattice:  # a value on a bound may be a hair past it
            inside = x.clip(low, high)
            x = np.where(self.matches(x, inside), inside, x)
        if self.warp:
            places, logs = self.smooth(x)
            if self.heaps:
                at, pulls = self.heaps.around(x)
                widths = (self.heaps.ends - self.heaps.starts)[at]
                on = self.matches(x, self.heaps.values[at])
                logs += np.log1p(pulls * (on * widths / self.unit - 1))
            if not periodic:
                first, last = self.findings.certain
                logs[(x < low) | (x > high)] += _BEYOND_BOUNDS
                logs[(x < first) | (x > last)] = -np.inf
        if self.choices:
            at, on = self.chosen(x)
            rest = self.slot_count - 1 if self.warp else np.nan
            slots = np.where(on, self.choices.slots[at], rest)
            others = logs if self.warp else math.log(self.unseen / self.unit)
            logs = np.where(on, np.log(self.choices.shares / self.unit)[at], others)
            places[on] = np.nan
        return places, slots, logs

    def smooth(self, x: Floats) -> tuple[Floats, Floats]:
        """The continuous part's places and log-slopes."""
        assert self.warp
        return (self.match or self.warp).forward(self.folded(x, self.warp.low))

    def unrounded(self, places: Floats) -> Floats:
        assert self.warp
        _, low, high, *_ = self.findings
        return self.folded((self.match or self.warp).inverse(places), low).clip(low, high)

    def decode(
        self, places: Floats | None, slots: Floats | None, chances: Floats, rounded: bool
    ) -> Floats:
        """Values as they would be recorded. `chances` are uniform between 0 and 1."""
        x = np.zeros(len(chances)) if places is None else self.unrounded(places)
        if places is not None:
            smooth, x = x, self.line.rounded(x) if rounded else x
            if self.heaps:
                at, pulls = self.heaps.around(smooth)
                x = np.where(chances < pulls, self.heaps.values[at], x)
        if self.choices and slots is not None:
            order = np.argsort(self.choices.slots, kind="stable")
            at = order[self.choices.shares[order].cumsum()[:-1].searchsorted(slots + chances)]
            x = np.where(slots <= self.choices.slots.max(), self.choices.values[at], x)
        return x

    def chosen(self, x: Floats) -> tuple[Integers, NDArray[np.bool_]]:
        """The nearest of the choices, and whether the value is that one."""
        assert self.choices
        values = self.choices.values
        at = (values[:-1] / 2 + values[1:] / 2).searchsorted(x)
        return at, self.matches(x, values[at])

    def matches(self, x: Floats, values: Floats) -> NDArray[np.bool_]:
        """Other arithmetic, or single precision, may leave a value a hair from its atom."""
        slack = np.minimum(2e-7 * np.abs(values), 1e-3 * self.unit)
        return np.asarray(np.abs(x - values) <= slack)

    def folded(self, x: Floats, start: float) -> Floats:
        """On a cycle, the same points within one turn from `start`."""
        _, low, high, periodic, *_ = self.findings
        if not periodic:
            return x
        return np.where(
            (x >= start) & (x < start + high - low), x, start + (x - start) % (high - low)
        )
