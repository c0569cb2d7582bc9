"""From a sample of several columns to its estimate."""

from typing import Any

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.compiled.threads import run
from parzen.data.sample import Sample
from parzen.densities.automatic.table import growth, saving
from parzen.densities.automatic.table.ensemble import ensemble, joined
from parzen.densities.automatic.table.estimate import Fitted, Table
from parzen.densities.automatic.table.frames import frame_of
from parzen.densities.automatic.table.matching import matched
from parzen.densities.automatic.table.model import Layout, Model
from parzen.densities.automatic.table.straightening import straightest
from parzen.densities.automatic.table.survey import blurred, candidates, strays, survey
from parzen.densities.automatic.wishes import Wishes
from parzen.densities.storage import State
from parzen.engine.students import Rows

_FOLDS = 5
_MOST_COLUMNS = 1000
_MOST_COMPONENTS, _MOST_ROWS = 128, 100_000
_QUICK_COMPONENTS, _QUICK_ROWS = 16, 20_000
_ROWS_FOR_WARPS = 2000


def fit_table(data: Any, sample: Sample, wishes: list[Wishes], *, quick: bool = False) -> Table:
    """`data` is only asked for its kind and types.

    `quick` fits fewer components to fewer rows, and leaves the margins as the mixture has them.
    """
    if len(wishes) > _MOST_COLUMNS:
        raise ValueError(
            f"data has {len(wishes):,} columns, and the limit is {_MOST_COLUMNS:,}; "
            "choose some of them, or use kde"
        )
    seconds = sample.points.size * 2e-8
    codings = run(lambda axis: survey(sample, axis, wishes[axis]), range(len(wishes)), seconds)
    rng = np.random.default_rng(0)
    ranks = _ranks(sample)
    picked, weights = _picked(sample, ranks, _QUICK_ROWS if quick else _MOST_ROWS, rng)
    smooth, usual = Layout(tuple(codings)).smooth, np.ones(len(picked), bool)
    for axis in smooth:
        usual &= ~strays(codings[axis], sample.points[picked, axis], weights)
    if usual.mean() > 0.9:  # otherwise such values are a feature of the table
        picked, weights = picked[usual], weights[usual]
    points = sample.points[picked]
    lines = [blurred(codings[axis], points[:, axis], rng.random(len(points))) for axis in smooth]
    options = [
        candidates(codings[axis], line, weights, wishes[axis].scale)
        for axis, line in zip(smooth, lines, strict=True)
    ]
    some = slice(_ROWS_FOR_WARPS)
    warps = straightest([line[some] for line in lines], weights[some], options)
    places = np.empty((len(points), len(smooth)))
    for index, (axis, warp) in enumerate(zip(smooth, warps, strict=True)):
        codings[axis] = codings[axis]._replace(warp=warp)
        places[:, index] = warp.forward(lines[index])[0].clip(-1e3, 1e3)

    layout = Layout(tuple(codings))
    rows = Rows(places, np.ascontiguousarray(layout.encode(points)[0].slots))
    folds = np.arange(len(points)) % _FOLDS
    # A component's cost grows with the square of the number of axes.
    cost = (len(smooth) ** 2 + 3 * len(layout.slots)) * max(len(points) / 20_000, 0.2)
    most = min(_QUICK_COMPONENTS if quick else _MOST_COMPONENTS, int(80_000 / (cost + 1)))
    members = ensemble(_task(layout, rows, weights, rng), rows, folds, most)
    fold_of_rank = np.arange(len(ranks)) % len(members)
    fold_of_rank[ranks[picked]] = folds
    model = Model(layout, joined(members, np.ones(len(members))))
    lifts = np.zeros(len(ranks))
    if not quick:
        model, lifts[ranks[picked]] = matched(model, members, lines, rows, weights, folds)
    fitted = Fitted(sample, fold_of_rank[ranks], members, lifts[ranks])
    frame = frame_of(data, sample.columns)
    return Table(sample.columns, sample.n, sample.missing, sample.size, model, frame, fitted)


def restore(state: State) -> Table:
    return Table(state.columns, state.n, state.missing, *saving.restored(state))


def _ranks(sample: Sample) -> Integers:
    """Numbers for the distinct rows, in an order that neither the rows' own nor units affect."""
    ranks = np.zeros(len(sample.points), np.int64)
    for line in sample.points.T:
        values, codes = np.unique(line, return_inverse=True)
        if len(values) == len(ranks):
            return codes
        keys, ranks = np.unique(ranks * len(values) + codes, return_inverse=True)
        if len(keys) == len(ranks):
            break
    return ranks


def _picked(
    sample: Sample, ranks: Integers, most: int, rng: np.random.Generator
) -> tuple[Integers, Floats]:
    """Up to `most` observations in random order, and their weights in observations."""
    if sample.counts is not None or sample.weights is None:
        order = np.argsort(ranks)
        chosen = rng.choice(min(sample.n, 2**62), min(sample.n, most), replace=False)
        if sample.counts is not None:
            ends = sample.counts[order].cumsum() * min(1, 2**62 / sample.n)
            chosen = ends[:-1].searchsorted(chosen, "right")
        return order[chosen], np.ones(len(chosen))
    order = np.lexsort([sample.weights, ranks])
    weights = sample.weights[order]
    if len(order) > most:  # priority sampling, which keeps every heavy row
        priorities = weights / (1 - rng.random(len(order)))
        threshold = np.partition(priorities, -most - 1)[-most - 1]
        kept = priorities > threshold
        order, weights = order[kept], np.maximum(weights[kept], threshold)
    shuffle = rng.permutation(len(order))
    return order[shuffle], weights[shuffle] * weights.sum() / np.square(weights).sum()


def _task(layout: Layout, rows: Rows, weights: Floats, rng: np.random.Generator) -> growth.Task:
    sizes = np.array([*map(len, layout.slots.values())], np.int64)
    owners = np.repeat(np.arange(len(sizes)), sizes)
    slots = rows.slots.astype(np.int64).ravel()
    tallies = np.bincount(slots, np.repeat(weights, len(sizes)), len(owners)) + 0.5 / sizes[owners]
    filled = rows._replace(places=_filled(rows.places, rng))
    return growth.Task(filled, weights, owners, tallies / (weights.sum() + 0.5))


def _filled(places: Floats, rng: np.random.Generator) -> Floats:
    """A row at a point mass has no place. For EM it gets one by regression, with noise."""
    gaps = np.isnan(places)
    filled = np.where(gaps, 0.0, places)
    for axis in np.tile(np.flatnonzero(gaps.any(axis=0)), 2):
        known, others = np.flatnonzero(~gaps[:, axis])[:5000], filled.clip(-6, 6)
        others[:, axis] = 1
        inputs, wanted = others[known], places[known, axis].clip(-6, 6)
        gram = inputs.T @ inputs + np.eye(places.shape[1])
        slopes = np.linalg.solve(gram, inputs.T @ wanted)
        noise = np.sqrt((np.square(wanted - inputs @ slopes).sum() + 1) / (len(known) + 1))
        unknown = others[gaps[:, axis]]
        filled[gaps[:, axis], axis] = unknown @ slopes + rng.normal(0, noise, len(unknown))
    return filled
