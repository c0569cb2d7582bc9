"""Give columns the margins that they get when fitted alone, unless that blurs a tight relation."""

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.compiled.threads import run
from parzen.data.sample import sample_of
from parzen.densities.automatic.line_fitting import fit_line
from parzen.densities.automatic.table.coding import Coding
from parzen.densities.automatic.table.margins import curve_of_places
from parzen.densities.automatic.table.match import Match
from parzen.densities.automatic.table.model import Layout, Model
from parzen.densities.automatic.wishes import Wishes
from parzen.densities.kde.domain import Axis
from parzen.engine.students import Rows, Students, log_density

_FEWEST_ROWS = 20
_WIDEST = 1e300
_JUDGES = 3000
_MOST_TRIALS = 24
_MARGIN_WEIGHT = 2.0  # beside the joint, as people look at columns one by one
_WORTH = 0.02  # nats in each row, for tails and edges, which likelihood hardly sees
_HEAD_START = 8.0  # nats in all, since the margin has seen the rows that judge it
_WORTH_AT_A_WALL = 0.1  # where a warp would squeeze the mixture's tail into a needle
_CROWDED = 0.1  # the density at a wall, in units of the IQR
_TRIMMED = 0.005


def matched(
    model: Model,
    members: list[Students],
    lines: list[Floats],
    rows: Rows,
    weights: Floats,
    folds: Integers,
) -> tuple[Model, Floats]:
    """The new model, and by how much each row raises its own log-density through the margins.

    `lines` are the values at the `rows`' places, and each of the `members` lacks one fold.
    """
    smooth, codings = model.layout.smooth, list(model.layout.codings)

    def alone(at: int) -> tuple[Match, Floats]:
        return _alone(model.marginal([smooth[at]]), lines[at], weights)

    tried = [at for at, x in enumerate(lines) if _has_a_shape(x, weights)]
    fits = dict(zip(tried, run(alone, tried, len(tried) * len(weights) * 1e-7), strict=True))
    judges = [np.flatnonzero(folds[:_JUDGES] == fold) for fold in range(len(members))]
    order, lifts = np.concatenate(judges), np.zeros(len(weights))

    def logs_at(places: Floats) -> Floats:
        parts = [Rows(places[some], rows.slots[some]) for some in judges]
        return np.concatenate([*map(log_density, members, parts)])

    before = logs_at(rows.places)
    for group in (tried[start::_MOST_TRIALS] for start in range(min(len(tried), _MOST_TRIALS))):
        places, gains = rows.places[:_JUDGES].copy(), -before
        for at in group:
            places[order, at], own = _gains(codings[smooth[at]], fits[at][0], lines[at][order])
            gains += own
        gains += logs_at(places)
        gains = gains.clip(*np.quantile(gains, [_TRIMMED, 1 - _TRIMMED]))
        usual = _HEAD_START / weights.sum() - _WORTH
        price = sum(
            -_WORTH_AT_A_WALL if _meets_a_wall(codings[smooth[at]], fits[at][0]) else usual
            for at in group
        )
        if np.average(gains, weights=weights[order]) > price:
            for at in group:
                codings[smooth[at]] = codings[smooth[at]]._replace(match=fits[at][0])
                lifts += fits[at][1]
    return model._replace(layout=Layout(tuple(codings))), lifts


def _has_a_shape(x: Floats, weights: Floats) -> bool:
    enough = weights[~np.isnan(x)].sum() >= _FEWEST_ROWS
    return bool(enough and 0 < np.nanmax(x) / 2 - np.nanmin(x) / 2 < _WIDEST)


def _alone(column: Model, x: Floats, weights: Floats) -> tuple[Match, Floats]:
    (coding,), known = column.layout.codings, ~np.isnan(x)
    assert coding.warp
    ends = coding.warp.low, coding.warp.high
    wishes = Wishes(*ends, 0.0, (), Axis(*ends, True) if coding.findings.periodic else None)
    sample = sample_of(x[known], weights[known])
    line = fit_line(sample, 0, wishes)
    assert line.curve
    assert line.influence
    edges, leverages = line.influence
    own = known * weights * sample.size / weights[known].sum()
    lifts = own * leverages[edges[1:-1].searchsorted(x, "right")]
    return Match(line.curve, curve_of_places(column)), lifts


def _meets_a_wall(coding: Coding, match: Match) -> bool:
    assert coding.warp
    walls = np.array([coding.warp.low, coding.warp.high])
    quartiles = match.values.inverse_below(np.array([0.25, 0.75]))
    heights = np.exp(match.values.logpdf(walls[np.isfinite(walls)]))
    return coding.findings.periodic or bool((heights * np.diff(quartiles) > _CROWDED).any())


def _gains(coding: Coding, match: Match, x: Floats) -> tuple[Floats, Floats]:
    """The new places, and each row's gain apart from the change in the mixture's log-density."""
    (old, old_slopes), (new, slopes) = coding.smooth(x), match.forward(x)
    margin = match.places.logpdf(new) - match.places.logpdf(old)
    return new, np.nan_to_num(
        (1 + _MARGIN_WEIGHT) * (slopes - old_slopes) + _MARGIN_WEIGHT * margin
    )
