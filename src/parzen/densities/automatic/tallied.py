"""The automatic estimate of one variable that takes only separate values."""

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.columns import Column
from parzen.data.sample import Sample
from parzen.densities.automatic.held_out import shares_of_others
from parzen.densities.automatic.line import Line
from parzen.densities.automatic.readings import Readings
from parzen.densities.pmf import Pmf
from parzen.densities.storage import State


class Tallied(Readings, Pmf):
    """A `pmf` with the findings of `density`."""

    def __init__(
        self, columns: tuple[Column, ...], n: int, missing: int, line: Line, sample: Sample | None
    ) -> None:
        super().__init__(columns, n, missing, line.findings.atoms[:, None], line.findings.shares)
        self._line, self._sample = line, sample

    def leave_one_out(self) -> Floats:
        """The log-probability of each fitted row (see `rows`) among the other rows."""
        sample = self._fitted("leave_one_out")
        with np.errstate(divide="ignore"):
            return np.log(shares_of_others(sample, np.exp(self._logpdf(sample.points))))

    def __repr__(self) -> str:
        return "<density" + super().__repr__().removeprefix("<pmf")

    def _look_up(self, table: Floats, absent: float, queries: Floats) -> Floats:
        """Values are matched as the fit took them: round the cycle, and on the lattice."""
        lattice, low, high, periodic, *_ = self._line.findings
        with np.errstate(invalid="ignore"):
            x = (
                np.where(
                    (queries < low) | (queries >= high),
                    low + (queries - low) % (high - low),
                    queries,
                )
                if periodic
                else queries
            )
            x = np.where(lattice.holds(x), lattice.nearest(x), x) if lattice else x
        return super()._look_up(table, absent, x)

    def _state(self) -> State:
        return State("automatic", self._columns, self.n, self.missing, *self._line.saved())
