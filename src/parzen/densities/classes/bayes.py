"""Bayes' rule, in logarithms."""

from typing import Any, NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.densities.classes.method import Method
from parzen.selection.scalings import Columns, Scaling

_FARTHEST = 1e6  # times the extent of the data


def log_posteriors(log_densities: Floats, priors: Floats) -> Floats:
    """Where only classes with a prior of 0 have any density, the priors stand."""
    with np.errstate(divide="ignore"):
        log_priors = np.log(priors)
    logs = np.add(log_densities.T, log_priors[:, None], order="C")
    if not priors.all():
        logs[:, np.isneginf(logs).all(axis=0)] = log_priors[:, None]
    logs -= logs.max(axis=0)
    logs -= np.log(np.exp(logs).sum(axis=0))
    return np.asarray(logs.T)


class Classifier(NamedTuple):
    """Class densities with their priors, and the coordinates that they are in."""

    columns: Columns | None
    scaling: Scaling | None
    method: Method
    smoothing: Any
    priors: Floats
    doubt: float
    """The share of the probability that goes by the priors alone."""
    middle: Floats
    side: float
    """The middle and the longest side of the box around the rows, in those coordinates."""

    def log_probabilities(self, points: Floats) -> Floats:
        """Shape (points, classes), for finite points."""
        if self.columns and self.scaling:
            points = self.scaling.apply(self.columns.apply(points))
        densities = self.method.log_densities(self._drawn_in(points), self.smoothing)
        logs = log_posteriors(densities, self.priors)
        if not self.doubt:
            return logs
        with np.errstate(divide="ignore"):
            return np.log(np.exp(logs) * (1 - self.doubt) + self.doubt * self.priors)

    def _drawn_in(self, points: Floats) -> Floats:
        """Along their direction, from where rounding would put all rows at the same distance."""
        points, reach = np.ascontiguousarray(points), _FARTHEST * self.side
        if max(points.max() - self.middle.min(), self.middle.max() - points.min()) <= reach:
            return points
        offsets = points - self.middle
        lengths = np.abs(offsets).max(axis=1, keepdims=True)
        nearer = self.middle + offsets / np.maximum(lengths, reach) * reach
        return np.where(lengths > reach, nearer, points)
