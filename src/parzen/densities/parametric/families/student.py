"""Student's t, whose likelihood has no bound unless its degrees of freedom have one."""

import math
from typing import Any

import numpy as np
from scipy import special

from parzen.compiled.jit import Floats
from parzen.densities.parametric.cells import Cells
from parzen.densities.parametric.families.family import Family, Fitted, Points
from parzen.densities.parametric.families.gammas import digamma, trigamma
from parzen.densities.parametric.families.unbounded import Normal, median, standard
from parzen.densities.parametric.newton import Parameters, Score, climb, climb_by_differences
from parzen.engine.distinct import totals_by_value
from parzen.engine.means import STUDENT

_LEAST_DF, _MOST_DF, _NORMAL_DF = 0.1, 1e4, 1e15
_PILOT = 4096


def _least_df(masses: Floats) -> float:
    """Twice that at which shrinking onto the commonest value begins to pay without limit."""
    rest = float(np.delete(masses, masses.argmax()).sum())
    return min(max(_LEAST_DF, 2 * float(masses.max()) / rest), _MOST_DF) if rest else _MOST_DF


def _log_peak(df: Any) -> Any:
    return np.log(special.poch(df / 2, 0.5) / np.sqrt(df * math.pi))


class Student(Family):
    name, parameters, places = "t", ("location", "scale", "df"), ("location",)

    def fit(self, points: Points) -> Fitted:
        pilot = points
        if points.weights is None:
            pilot = points._replace(values=points.values[:: len(points.values) // _PILOT | 1])
        least = _least_df(totals_by_value(*pilot[:4])[1])
        (mean, deviation), as_normal = Normal().fit(points)
        centre = median(pilot)
        spread = median(pilot._replace(values=np.abs(pilot.values - centre))) or deviation
        # From the centre, the location keeps its digits beside any offset.
        start: Parameters = (0.0, 1.3 * spread, max(5.0, least))
        found, height = self._climb(pilot._replace(values=pilot.values - centre), start, least)
        if len(pilot.values) < len(points.values):
            start = (*found[:2], min(found[2], 100.0 * max(1, least)))
            found, height = self._climb(
                points._replace(values=points.values - centre), start, least
            )
        if as_normal >= height:
            return (mean, deviation, _NORMAL_DF), as_normal
        return (centre + found[0], *found[1:]), height

    def _climb(self, points: Points, start: Parameters, least: float) -> Fitted:
        def move(parameters: Parameters, *steps: Any) -> Parameters:
            location, scale, df = self.move(parameters, *steps)
            return location, scale, min(max(df, least), max(_MOST_DF, least))

        def slopes(parameters: Parameters) -> tuple[float, Floats, Floats]:
            location, scale, df = map(float, parameters)
            logs, zq, zzq, zqq, zzqq, _ = points.means(STUDENT, location, 1 / scale, df)
            more, half = df + 1, df / 2
            height = float(_log_peak(df)) - math.log(scale) - more * logs / 2
            rise = half * (digamma(half + 0.5) - digamma(half) - logs) + (more * zzq - 1) / 2
            bend = half**2 * (trigamma(half + 0.5) - trigamma(half)) + 0.5 + rise
            bend += (df - 1) * zzq / 2 - half * more * zzqq
            across = df * (zq - more * zqq), df * (zzq - more * zzqq)
            if (df <= least and rise < 0) or (df >= _MOST_DF and rise > 0):
                rise, bend, across = 0.0, -1.0, (0.0, 0.0)
            hessian = [
                [-more * ((1 - zzq) / df - 2 * zzqq), -2 * df * more * zqq, across[0]],
                [-2 * df * more * zqq, -2 * df * more * zzqq, across[1]],
                [*across, bend],
            ]
            return height, np.array([more * zq, more * zzq - 1, rise]), np.array(hessian)

        return climb(start, move, slopes)

    def fit_cells(self, start: Parameters, cells: Cells, score: Score) -> Parameters:
        # A cell's probability is bounded, and most of a Cauchy sample may rightly share one.
        least = min(_least_df(cells.masses), 0.5)

        def move(parameters: Parameters, *steps: Any) -> Parameters:
            location, scale, df = self.move(parameters, *steps)
            return location, scale, np.minimum(df, _MOST_DF)

        def hold_df(parameters: Parameters, *steps: Any) -> Parameters:
            return self.move(parameters, *steps, 0.0)

        # The cells' middles may hide long tails, and a climb cannot leave the normal's plateau.
        found = climb_by_differences((*start[:2], min(start[2], 200.0)), move, 3, score)
        if found[2] >= least:
            return found
        return climb_by_differences((*start[:2], least), hold_df, 2, score)

    def move(self, parameters: Parameters, *steps: Any) -> Parameters:
        return *super().move(parameters, *steps), parameters[2] * np.exp(steps[2])

    def logpdf(self, x: Floats, parameters: Parameters) -> Any:
        _, scale, df = parameters
        z = np.abs(standard(x, parameters)) / np.sqrt(df)
        logs = np.where(z < 1e100, np.log1p(z * z), 2 * np.log(z))
        return _log_peak(df) - np.log(scale) - (df + 1) / 2 * logs

    def cdf(self, x: Floats, parameters: Parameters) -> Any:
        return special.stdtr(parameters[2], standard(x, parameters))

    def sf(self, x: Floats, parameters: Parameters) -> Any:
        return special.stdtr(parameters[2], -standard(x, parameters))

    def in_scipy(self, parameters: Parameters) -> tuple[str, Parameters, float, float]:
        return "t", parameters[2:], parameters[0], parameters[1]

    def limit(self, parameters: Parameters) -> str | None:
        return "normal" if parameters[2] > 1000 else None
