"""Grow mixtures without each fold of the rows, and weigh their sizes by how they predict."""

from functools import partial

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.compiled.threads import run
from parzen.densities.automatic.table import growth
from parzen.engine.students import Rows, Students, log_density

_RIDGES = (1e-4, 1e-3, 0.01, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 1000.0)
_FREEDOMS = (8.0, 160.0)
_FIRST_FACTORS, _LATER_FACTORS = (1, 0.5, 2, 4, 16), (1, 0.5, 2)
_ROWS_PER_COMPONENT = 12
_MOST_JUDGES = 3000  # rows of each fold
_ROUNDS = 15
_LEAST_WEIGHT = 0.02
_PATIENCE, _MOST_PATIENT_AXES = 2, 48  # sizes; with more axes each is too dear to try in vain


def ensemble(whole: growth.Task, judged: Rows, folds: Integers, most: int) -> list[Students]:
    """For each fold, a mixture that has not seen it. `judged` are the rows with their gaps."""
    count = int(folds.max()) + 1
    tasks, judges = [], []
    for fold in range(count):
        # Each chain starts at another place, so that those which use few rows use different ones.
        seen = np.roll(np.flatnonzero(folds != fold), -fold * len(folds) // (count + 1))
        tasks.append(whole._replace(rows=whole.rows.take(seen), weights=whole.weights[seen]))
        judges.append(np.flatnonzero(folds == fold)[:_MOST_JUDGES])
    weights, held_out = whole.weights[np.concatenate(judges)], [*map(judged.take, judges)]
    seconds = len(folds) * (1 + judged.places.shape[1]) * 3e-8

    def logs_of(mixtures: list[Students]) -> Floats:
        return np.concatenate([*map(log_density, mixtures, held_out)])

    def each(fit: "partial[Students]") -> list[Students]:
        return run(fit, range(count), seconds)

    def single(fold: int, ridge: float) -> Students:
        return growth.single(tasks[fold]._replace(ridge=ridge), 3)

    def doubled(fold: int) -> Students:
        rng = np.random.default_rng([fold, len(sizes)])
        return growth.doubled(tasks[fold], sizes[-1][fold], rng, _ROUNDS)

    best = None
    for ridge in _ridges(whole):
        mixtures = each(partial(single, ridge=ridge))
        score = logs_of(mixtures) @ weights
        if best and score < best[0]:
            break
        best = (score, ridge, mixtures)
    assert best
    _, ridge, mixtures = best
    tasks = [task._replace(ridge=ridge) for task in tasks]
    patience = _PATIENCE if judged.places.shape[1] <= _MOST_PATIENT_AXES else 1
    sizes: list[list[Students]] = []
    logs: list[Floats] = []
    while True:
        factors = _LATER_FACTORS if sizes else _FIRST_FACTORS
        options = [_with_freedom(mixtures, factor) for factor in factors]
        tried = [*map(logs_of, options)]
        pick = int(np.argmax([each @ weights for each in tried]))
        sizes.append(options[pick])
        logs.append(tried[pick])
        shares = _stacked(np.array(logs), weights)
        spent = len(sizes) > patience and shares[-patience:].sum() < 5 / patience * _LEAST_WEIGHT
        if spent or 2 ** len(sizes) > min(most, whole.weights.sum() / _ROWS_PER_COMPONENT):
            break
        mixtures = each(partial(doubled))
    kept = np.flatnonzero(shares >= _LEAST_WEIGHT)
    return [joined([sizes[size][fold] for size in kept], shares[kept]) for fold in range(count)]


def joined(mixtures: list[Students], weights: Floats) -> Students:
    scaled = [
        mixture._replace(log_weights=mixture.log_weights + np.log(weight / weights.sum()))
        for mixture, weight in zip(mixtures, weights, strict=True)
    ]
    return Students(*map(np.concatenate, zip(*scaled, strict=True)))


def _ridges(task: growth.Task) -> tuple[float, ...]:
    """With few rows, a held-out row that happens to lie in line is no evidence for a thin ridge."""
    dimension, size = task.rows.places.shape[1], task.weights.sum()
    return tuple(ridge for ridge in _RIDGES if ridge >= 1 or size > 5 + dimension)


def _with_freedom(mixtures: list[Students], factor: float) -> list[Students]:
    return [each._replace(freedoms=(each.freedoms * factor).clip(*_FREEDOMS)) for each in mixtures]


def _stacked(logs: Floats, weights: Floats) -> Floats:
    """The sizes' shares. EM stops early, which leaves them more even than the very likeliest."""
    densities = np.exp(logs - logs.max(axis=0))
    shares = np.full(len(logs), 1 / len(logs))
    for _ in range(30):
        ratios = weights / np.einsum("s,si->i", shares, densities)
        shares = shares * np.einsum("si,i->s", densities, ratios) / weights.sum()
    return shares
