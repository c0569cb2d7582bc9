"""The automatic estimate of one variable that takes only separate values."""

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.columns import Column
from parzen.data.sample import Sample
from parzen.densities.automatic.held_out import shares_of_others
from parzen.densities.automatic.line import Line
from parzen.densities.automatic.readings import Readings
from parzen.densities.automatic.wording import in_words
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
        return in_words(self, self._line, self._columns[0], 0)

    def _look_up(self, table: Floats, absent: float, queries: Floats) -> Floats:
        """Values are matched as the fit took them: round the cycle, and whatever their noise."""
        return super()._look_up(table, absent, self._line.on_atoms(queries[:, 0])[:, None])

    def _state(self) -> State:
        return State("automatic", self._columns, self.n, self.missing, *self._line.saved())
