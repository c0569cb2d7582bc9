"""The modes of a Gaussian estimate in several dimensions, by climbing from the data."""

from collections.abc import Callable

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.densities.kde.domain import fold
from parzen.densities.kde.model import Model
from parzen.engine.routes import some_rows

MOST_STARTS = 4000
_SAME_MODE = 0.02  # bandwidths


def climb(model: Model, slopes_at: Callable[[Floats], tuple[Floats, Floats]]) -> Floats:
    """`slopes_at` gives the log-density and its gradient."""
    root, sample = model.root(), model.sample
    narrowest = 1.0 if model.factors is None else float(model.factors.min())
    root, origin = root * narrowest, np.median(some_rows(sample.points, 101), axis=0)
    to_standard = np.linalg.inv(root).T.astype(np.float64)

    def points_at(places: Floats) -> Floats:
        points = origin + places @ root.T
        return fold(model.domain, points) if model.domain else points

    def evaluate(places: Floats) -> tuple[Floats, Floats, Floats]:
        points = points_at(places)
        logs, slopes = slopes_at(points)
        return (points - origin) @ to_standard, logs, slopes @ root

    places = (sample.points - origin) @ to_standard
    if len(places) > MOST_STARTS:
        places = some_rows(places[_one_in_each_cell(places, 1.0)], MOST_STARTS)
    # A nudge keeps symmetric data from resting on a saddle.
    places, logs, slopes = evaluate(places + np.random.default_rng(0).normal(0, 0.02, places.shape))
    rates, found = (
        np.ones(len(places)),
        [],
    )  # at rate 1 a step is the mean shift, which never descends
    for _ in range(2000):
        steepness = np.linalg.norm(slopes, axis=1)
        resting = (steepness < 1e-9) | (steepness * rates < 1e-7)
        found.append(places[resting])
        going = np.flatnonzero(~resting)
        going = going[_one_in_each_cell(places[going], _SAME_MODE)]
        places, logs, slopes, rates, steepness = (
            a[going] for a in (places, logs, slopes, rates, steepness)
        )
        if not len(places):
            break
        rates = np.minimum(rates, np.maximum(0.5 / steepness, 1))
        tried, new_logs, new_slopes = evaluate(places + rates[:, None] * slopes)
        better = new_logs >= logs - 1e-12
        flattening = 1 - (new_slopes * slopes).sum(axis=1) / steepness**2
        rates = np.where(better, rates / np.maximum(flattening, 0.25), rates / 4)
        places[better], logs[better], slopes[better] = (
            tried[better],
            new_logs[better],
            new_slopes[better],
        )

    modes = points_at(np.concatenate([*found, places]))
    return _distinct(modes, model, to_standard)


def _one_in_each_cell(places: Floats, width: float) -> Integers:
    return np.unique(np.floor(places / width), axis=0, return_index=True)[1]


def _distinct(modes: Floats, model: Model, to_standard: Floats) -> Floats:
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial.distance import cdist

    # On a cycle, points go round a circle of the same length.
    columns = [modes]
    for index, axis in enumerate(model.domain or ()):
        if axis.periodic:
            radius = (axis.high - axis.low) / (2 * np.pi)
            columns[0], angles = columns[0].copy(), modes[:, index] / radius
            columns[0][:, index] = radius * np.cos(angles)
            columns.append(np.outer(radius * np.sin(angles), np.eye(modes.shape[1])[index]))
    places = np.hstack([(part - part[0]) @ to_standard for part in columns])
    groups = connected_components(cdist(places, places) < 5 * _SAME_MODE)[1]
    modes = modes[np.unique(groups, return_index=True)[1]]
    return np.asarray(modes[np.lexsort(modes.T[::-1])])
