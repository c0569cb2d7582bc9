"""Choose the smoothing that gives rows the best probabilities when they are left out."""

import math
from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.densities.classes.bayes import log_posteriors
from parzen.densities.classes.method import Ladder, Method

_DOUBTS = 2.0 ** np.arange(-4, 8)  # in observations
_PULL = 2.0  # toward the usual smoothing, or classes that do not overlap would have none
_GAIN = 1e-9  # a loss must fall by more than rounding does


class Trial(NamedTuple):
    loss: float
    smoothing: Any
    doubt: float


class Judge:
    """The leave-one-out log loss of a method, on at most `most` of its rows."""

    def __init__(self, method: Method, priors: Floats, most: int) -> None:
        rows, self._method, self._priors = method.rows, method, priors
        picks, masses = rows.picks(most)
        totals, codes = rows.totals()[rows.codes[picks]], rows.codes[picks]
        # A class's only row has nothing to be recognised by.
        fair = (rows.own[picks] < totals * (1 - 1e-9)) & (priors[codes] > 0)
        self._picks, self._codes = picks[fair], codes[fair]
        self._shares = (masses / totals * priors[codes])[fair]
        self._queries = rows.points[self._picks]
        self.size = float(rows.masses.sum() ** 2 / (rows.masses @ rows.own))
        # Even where it is not kept, a little doubt stops one stray row from deciding for all.
        doubts = (_DOUBTS if method.too_sure else _DOUBTS[:1]) / (self.size + 1)
        self._doubts = np.minimum(doubts, 0.1)[:, None]

    def trial(self, smoothing: Any) -> Trial:
        if not len(self._picks):
            return Trial(0.0, smoothing, float(self._doubts[0, 0]))
        densities = self._method.log_densities(self._queries, smoothing, self._picks)
        logs = log_posteriors(densities, self._priors)[np.arange(len(densities)), self._codes]
        chances = np.exp(logs) * (1 - self._doubts) + self._doubts * self._priors[self._codes]
        losses = -np.log(chances) @ self._shares
        return Trial(float(losses.min()), smoothing, float(self._doubts[losses.argmin(), 0]))

    def best(self, ladder: Ladder) -> Trial:
        """Climb each way until two rungs in a row gain nothing, then look between rungs."""
        tried: dict[float, Trial] = {}

        def at(rung: float) -> Trial:
            value = min(max(ladder.start * ladder.stride**rung, ladder.least), ladder.most)
            value = round(value) if ladder.whole else value
            if value not in tried:
                trial = self.trial(value)
                cost = _PULL * math.log(value / ladder.start) ** 2 / self.size
                tried[value] = trial._replace(loss=trial.loss + cost)
            return tried[value]

        best = 0
        for step in (-1, 1):
            rung = 0
            while abs(rung - best) < 2:
                rung += step
                best = rung if at(rung).loss < at(best).loss - _GAIN else best
        below, middle, above = (at(best + step).loss for step in (-1, 0, 1))
        bend = below - 2 * middle + above
        if bend < _GAIN:
            return at(best)
        between = at(best + round(8 * (below - above) / bend) / 16)
        return between if between.loss < middle - _GAIN else at(best)
