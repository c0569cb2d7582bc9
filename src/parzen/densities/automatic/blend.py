"""Fit several smooth curves to the counts in cells, and average them by how well each predicts."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from parzen.compiled.jit import Floats
from parzen.densities.automatic.cells import LEVELS, Cells
from parzen.densities.automatic.jumps import cuts_at_jumps
from parzen.engine.smoothing.normals import growing_mixtures
from parzen.engine.smoothing.spline import Spline, fit_spline

_PRICE = 2.0  # of a parameter, in log-likelihood: twice Akaike's, which lets false modes in
_HOPELESS = 8.0  # in log-likelihood
_NEIGHBOURHOODS = (115, 48)  # of the `LEVELS`
_LEAST_ROUNDS, _MOST_ROUNDS = 4, 16
_LEAST_ROWS = 8.0  # for a stretch between jumps to get a curve


class Candidate(NamedTuple):
    shares: Floats
    score: float
    freedom: float
    logarithmic: bool = False
    leverages: Floats | None = None


class Blend(NamedTuple):
    shares: Floats
    """Of the mass, in each cell."""
    leverages: Floats
    """How much one row in a cell raises the log-density there."""
    logarithmic: bool
    freedom: float
    cuts: list[int]
    """The numbers of the edges at which the density jumps."""


def blend(
    cells: Cells, linear: bool, log_origin: float | None, normals: bool, turns: int = 1
) -> Blend:
    """Splines of the `linear` values, or of the logarithm of their distance from `log_origin`; and
    mixtures of `normals`. The cells may be several `turns` of a cycle."""
    counts, centres, widths = cells.counts, cells.centres, np.diff(cells.edges)
    middle = cells.quantiles[len(cells.quantiles) // 2]
    with np.errstate(all="ignore"):  # a fit that overflows gets no score
        raw = _candidate(counts + 1e-3, counts, len(counts))
        found = [raw._replace(leverages=1 / np.maximum(counts, 1))]
        if log_origin is not None and len(counts) > 3:
            sign, distances = np.sign(middle - log_origin), np.abs(centres - log_origin)
            quantiles = np.abs(cells.quantiles - log_origin).clip(distances.min())
            scaled = _scaled(sign * np.log(distances), widths / distances, sign * np.log(quantiles))
            found += [each._replace(logarithmic=True) for each in _splines(*scaled, counts)]
        if linear and len(counts) > 3:
            scaled = _scaled(centres - middle, widths, cells.quantiles - middle)
            found += _splines(*scaled, counts)
            if normals:
                found += _mixtures(*scaled[:2], counts, max(each.score for each in found))
        if cuts := cuts_at_jumps(counts, widths):
            found.append(_in_pieces(cells, cuts, linear, log_origin))
    scores = np.array([each.score for each in found]) / turns
    weights = np.exp((scores - scores.max()) / 2)
    weights /= weights.sum()
    best = max((each for each in found if each.leverages is not None), key=lambda c: c.score)
    assert best.leverages is not None
    logarithmic = weights @ [each.logarithmic for each in found] > 0.25
    return Blend(
        weights @ [each.shares for each in found],
        best.leverages,
        bool(logarithmic),
        float(weights @ [each.freedom for each in found]),
        cuts if weights[-1] > 0.5 else [],
    )


def reaches(quantiles: Floats, places: Floats, count: int) -> Floats:
    """How far from each place one must go to take in `count` steps of the quantiles."""
    lows, highs = quantiles[:-count], quantiles[count:]
    after = (lows / 2 + highs / 2).searchsorted(places).clip(1, len(lows) - 1)
    before = np.maximum(places - lows[after - 1], highs[after - 1] - places)
    return np.asarray(np.minimum(before, np.maximum(places - lows[after], highs[after] - places)))


def _scaled(places: Floats, widths: Floats, quantiles: Floats) -> tuple[Floats, Floats, Floats]:
    """In units of the quartile range."""
    half = len(quantiles) // 2
    unit = quantiles[half + LEVELS // 4] - quantiles[half - LEVELS // 4] or widths.min()
    return places / unit, widths / unit, quantiles / unit


def _candidate(masses: Floats, counts: Floats, freedom: float) -> Candidate:
    shares = masses / masses.sum()
    price = _PRICE / max(1 - freedom / counts.sum(), 0.05)  # higher where rows are few
    score = float(counts @ np.log(shares + 1e-300)) - price * freedom
    if not math.isfinite(score):
        return Candidate(0 * counts, -math.inf, 0.0)
    return Candidate(shares, score, freedom)


def _in_pieces(cells: Cells, cuts: list[int], linear: bool, log_origin: float | None) -> Candidate:
    """Each stretch between the cuts by itself. A jump's place costs a parameter."""
    counts, freedom, logarithmic = cells.counts, len(cuts) / 2, 0.0
    masses, leverages = np.empty((2, len(counts)))
    for start, stop in pairwise([0, *cuts, len(counts)]):
        part, rows = slice(start, stop), float(counts[start:stop].sum())
        if rows < _LEAST_ROWS or stop - start == 1:
            masses[part], leverages[part] = (rows + 1e-3) / (stop - start), 1 / max(rows, 1)
            freedom += 1
        else:
            fit = blend(cells.stretch(start, stop), linear, log_origin, normals=False)
            masses[part], leverages[part] = rows * fit.shares, fit.leverages
            freedom, logarithmic = freedom + fit.freedom, logarithmic + rows * fit.logarithmic
    return _candidate(masses, counts, freedom)._replace(
        logarithmic=logarithmic > counts.sum() / 2, leverages=leverages
    )


def _splines(
    places: Floats, widths: Floats, quantiles: Floats, counts: Floats
) -> Iterator[Candidate]:
    """Splines from stiff to supple, and then the likeliest with its stiffness adapted locally.

    The penalty is free of units: it grows with the fifth power of the distance to the neighbours.
    """
    gaps, offsets = np.diff(places), np.log(widths * counts.sum())
    near = np.maximum(reaches(quantiles, places, 12), widths)
    start = np.log(6 / LEVELS / near / np.maximum(near, 1) ** 2)

    def judged(spline: Spline) -> Candidate:
        candidate = _candidate(np.exp(spline.logs + offsets), counts, spline.freedom)
        return candidate._replace(leverages=spline.variances)

    likeliest = None
    for first_stiffness, count in zip((2.0, 0.0), _NEIGHBOURHOODS, strict=True):
        scales = np.maximum(reaches(quantiles, places[1:] - gaps / 2, count), gaps) * (
            LEVELS / count
        )
        logs, best, stiffness = start, None, gaps * scales**5 * math.exp(first_stiffness)
        for _ in range(22):
            spline = fit_spline(places, offsets, counts, stiffness, logs)
            stiffness = stiffness * math.exp(-2)
            if not (math.isfinite(spline.log_evidence) and spline.freedom > 2):
                continue
            if best is None and spline.freedom < 3.1:  # still a parabola
                stiffness *= math.exp(-2)
            yield judged(spline)
            logs = spline.logs
            if best is None or spline.log_evidence > best.log_evidence:
                best = spline
            elif spline.log_evidence < best.log_evidence - _HOPELESS - best.freedom / 2:
                break
        likeliest = best or likeliest
    top = -math.inf
    for turn in range(_MOST_ROUNDS if likeliest else 0):
        assert likeliest
        likeliest = fit_spline(places, offsets, counts, likeliest.next_stiffness, likeliest.logs)
        yield (candidate := judged(likeliest))
        if turn + 1 >= _LEAST_ROUNDS and not candidate.score > top + 0.5:
            return
        top = max(top, candidate.score)


def _mixtures(places: Floats, widths: Floats, counts: Floats, rival: float) -> Iterator[Candidate]:
    """Mixtures of ever more normals, until more do not help or cannot catch up with `rival`."""
    scores = [-math.inf] * 3
    for parts, density in enumerate(growing_mixtures(places, widths, counts), 1):
        yield (candidate := _candidate(density * widths, counts, 3 * parts))
        scores.append(candidate.score)
        recent, earlier = max(scores[-3:]), max(scores[:-3])
        if not recent > earlier or recent + 3 * (recent - earlier) < rival - _HOPELESS:
            return
