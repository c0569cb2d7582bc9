"""Choose the columns' warps together, so that the columns are as nearly linear in one another as
they can be. Making each column normal by itself would bend relations that were straight."""

import numpy as np

from parzen.compiled.jit import Floats
from parzen.densities.automatic.table import growth
from parzen.densities.automatic.table.warp import Warp
from parzen.engine.students import Rows, Students, log_density

_PRICE = 3.0  # of bending a column, in log-likelihood
_ROWS_PER_AXIS = 10  # in each component
_MOST_JOINT = 24  # columns
_TRIMMED = 0.01
_PRIOR_ROWS = 5.0
_ROUNDS = 2


def straightest(columns: list[Floats], weights: Floats, options: list[list[Warp]]) -> list[Warp]:
    """One of its `options` for each column. A column is NaN where it has no continuous value."""
    tried = [_tried(*pair) for pair in zip(columns, options, strict=True)]
    places, slopes = [each[0] for each in tried], [each[1] for each in tried]
    prices = [np.array([_PRICE * bool(warp.width) for warp in each]) for each in options]
    picks = [
        int(((logs - np.square(z.clip(-6, 6)) / 2) @ weights - price).argmax())
        for z, logs, price in zip(places, slopes, prices, strict=True)
    ]
    # Columns with gaps have no complete regression, and keep the warp that suits them alone.
    whole = [axis for axis, column in enumerate(columns) if not np.isnan(column).any()]
    if 0 < len(whole) <= min(_MOST_JOINT, weights.sum() / 3):
        parts = [[each[axis] for axis in whole] for each in (places, slopes, prices)]
        starts = [[picks[axis] for axis in whole], [0] * len(whole)]
        found = [_descended(parts[0], parts[1], parts[2], weights, start) for start in starts]
        for axis, pick in zip(whole, max(found)[1], strict=True):
            picks[axis] = pick
    return [each[pick] for each, pick in zip(options, picks, strict=True)]


def _tried(column: Floats, warps: list[Warp]) -> tuple[Floats, Floats]:
    places, slopes = np.stack([warp.forward(column) for warp in warps], axis=1)
    gaps = np.isnan(column)
    return np.where(gaps, 0, places.clip(-1e3, 1e3)), np.where(gaps, 0, slopes)


def _descended(
    places: list[Floats],
    slopes: list[Floats],
    prices: list[Floats],
    weights: Floats,
    picks: list[int],
) -> tuple[float, list[int]]:
    """Fit a small mixture, let each column in turn take its likeliest warp, and repeat."""
    for turn in range(_ROUNDS + 1):
        table = np.stack([z[pick] for z, pick in zip(places, picks, strict=True)], axis=1)
        shares, logs = _memberships(table, weights)
        logs += sum(each[pick] for each, pick in zip(slopes, picks, strict=True))
        least = np.quantile(logs, _TRIMMED, method="lower")
        if turn == _ROUNDS:
            break
        shares *= weights * (logs >= least)
        masses = shares.sum(axis=1)
        for axis, options in enumerate(places):
            others = table.copy()
            others[:, axis] = 1
            weighted = shares[:, None] * others.T
            moments = weighted @ options.T
            gram = weighted @ others + 1e-6 * np.eye(len(places))
            explained = (moments * np.linalg.solve(gram, moments)).sum(axis=1)
            squares = np.maximum(shares @ np.square(options).T - explained, 1e-8)
            squares += _PRIOR_ROWS * squares.sum(axis=0) / masses.sum()
            scores = slopes[axis] @ shares.sum(axis=0) - masses @ np.log(squares) / 2
            picks[axis] = int((scores - prices[axis]).argmax())
            table[:, axis] = options[picks[axis]]
    price = sum(each[pick] for each, pick in zip(prices, picks, strict=True))
    return float(np.maximum(logs, least) @ weights - price), picks


def _memberships(table: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Each of up to 4 components' share of each row, and the rows' log-densities."""
    rows, rng = Rows(table, table[:, :0]), np.random.default_rng(0)
    task = growth.Task(rows, weights, np.empty(0, np.int64), np.empty(0), 1e-3)
    mixture = growth.single(task, 3)
    for count in (2, 4):
        if count * _ROWS_PER_AXIS * table.shape[1] <= weights.sum():
            mixture = growth.doubled(task, mixture, rng, 8)
    parts = [Students(*(array[[k]] for array in mixture)) for k in range(len(mixture.means))]
    terms = np.array([log_density(part, rows) for part in parts])
    logs = np.logaddexp.reduce(terms)
    return np.exp(terms - logs), logs
