"""A density on a line whose logarithm is linear between nodes. Its integrals and their inverse are
in closed form."""

import math

import numpy as np

from parzen.compiled.jit import Floats, OutVector, Vector, inline, loop
from parzen.compiled.threads import lazy, run

_VALUES_PER_JOB = 1 << 15
_LOG_DENSITY, _MASS_BELOW, _PLACE = range(3)


def piece_masses(nodes: Floats, logs: Floats) -> Floats:
    """The integral between each node and the next, along the last axis."""
    falls = np.maximum(np.abs(np.diff(logs)), 1e-300)
    tops = np.maximum(logs[..., 1:], logs[..., :-1])
    return np.asarray(np.exp(tops + np.log(np.diff(nodes))) * (-np.expm1(-falls) / falls))


class LogLinear:
    """`logs` must integrate to 1. There is no mass outside the nodes. NaN gives NaN."""

    def __init__(self, nodes: Floats, logs: Floats) -> None:
        self.nodes, self.logs = nodes, logs

    def logpdf(self, x: Floats) -> Floats:
        """Outside the nodes, the value at the nearer end."""
        return self._look_up(_LOG_DENSITY, x)

    def below(self, x: Floats) -> Floats:
        return self._look_up(_MASS_BELOW, x)

    def above(self, x: Floats) -> Floats:
        return self._mirrored.below(-x)

    def between(self, low: Floats, high: Floats) -> Floats:
        """It is accurate in both tails."""
        before = self.below(low)
        inside = np.where(
            before < 0.5, self.below(high) - before, self.above(low) - self.above(high)
        )
        return np.maximum(inside, 0)

    def inverse_below(self, masses: Floats) -> Floats:
        return self._look_up(_PLACE, masses)

    def inverse_above(self, masses: Floats) -> Floats:
        return -self._mirrored.inverse_below(masses)

    @lazy
    def _mirrored(self) -> "LogLinear":
        return LogLinear(-self.nodes[::-1], self.logs[::-1].copy())

    @lazy
    def _cumulative(self) -> Floats:
        sums = np.append(0.0, piece_masses(self.nodes, self.logs).cumsum())
        return np.asarray(sums / sums[-1])

    def _look_up(self, wanted: int, given: Floats) -> Floats:
        given, out, masses = np.ascontiguousarray(given), np.empty(len(given)), self._cumulative

        def fill(start: int) -> None:
            part = slice(start, start + _VALUES_PER_JOB)
            _evaluate(self.nodes, self.logs, masses, wanted, given[part], out[part])

        run(fill, range(0, len(out), _VALUES_PER_JOB), len(out) * 1e-8)
        return out


@inline
def _piece(ends: Floats, value: float) -> tuple[int, float]:
    """The piece that holds `value`, and how far along it that is."""
    first, count = np.uint64(0), np.uint64(len(ends) - 1)
    while count > np.uint64(1):
        half = count >> np.uint64(1)
        first += half * np.uint64(ends[first + half] <= value)
        count -= half
    at = np.int64(first)
    along = (value - ends[at]) / (ends[at + 1] - ends[at] + 5e-324)
    return at, 0.0 if along < 0 else 1.0 if along > 1 else along  # type: ignore[return-value]


@loop
def _evaluate(
    nodes: Vector, logs: Vector, masses: Vector, wanted: int, given: Vector, out: OutVector
) -> None:
    ends = masses if wanted == _PLACE else nodes
    for row in range(len(given)):
        at, along = _piece(ends, given[row])
        rise = logs[at + 1] - logs[at]
        if wanted == _LOG_DENSITY:
            out[row] = logs[at] + along * rise
        elif wanted == _MASS_BELOW:
            share = math.expm1(along * rise) / math.expm1(rise) if rise else along
            out[row] = masses[at] + share * (masses[at + 1] - masses[at])
        else:
            share = math.log1p(along * math.expm1(rise)) / rise if rise else along
            place = nodes[at] + share * (nodes[at + 1] - nodes[at])
            out[row] = nodes[at + 1] if place > nodes[at + 1] else place
