"""Fit mixtures of 1, 2, 4, … components by EM, each from the one before with its parts split."""

from typing import NamedTuple

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.engine.students import Rows, Students, Sums, expected_sums

FIRST_FREEDOM = 10.0
_PRIOR_ROWS, _PRIOR_ROWS_PER_AXIS, _POOLED_ROWS = 2.0, 0.5, 3.0
_PARENT_SHARE = 0.3
_PRIOR_CHOICES, _TABLE_SHARE = 0.5, 0.2
_SPLIT = 0.7  # standard deviations to each side
_LEAST_VARIANCE = 1e-10
_FEWEST_ROWS, _ROWS_PER_COMPONENT = 2000, 250


class Task(NamedTuple):
    """What one chain of mixtures is fitted to."""

    rows: Rows
    """In random order, with no NaN."""
    weights: Floats
    """In observations."""
    owners: Integers
    """The choice to which each slot belongs."""
    shares: Floats
    """Of each slot, in the whole table."""
    ridge: float = 1.0
    """How many rows' worth of independent axes go into each scatter."""


def single(task: Task, rounds: int) -> Students:
    dimension = task.rows.places.shape[1]
    start = Students(
        np.zeros(1),
        np.full(1, FIRST_FREEDOM),
        np.zeros((1, dimension)),
        np.eye(dimension)[None],
        np.log(task.shares)[None],
    )
    return _improved(task, start, start, rounds)


def doubled(task: Task, mixture: Students, rng: np.random.Generator, rounds: int) -> Students:
    """Split each component in a random direction that favours its long axes, and run EM."""
    parents = Students(*(np.concatenate([array, array]) for array in mixture))
    directions = rng.standard_normal(mixture.means.shape)
    for _ in range(2):
        before, directions = directions, np.einsum("kij,kj->ki", mixture.scatters, directions)
    offsets = _SPLIT * directions / np.sqrt(np.einsum("ki,ki->k", before, directions))[:, None]
    offsets = np.concatenate([offsets, -offsets])
    tilts = rng.normal(0, 0.5, mixture.log_shares.shape)
    shares = np.exp(parents.log_shares + np.concatenate([tilts, -tilts]))
    totals = np.zeros((len(shares), task.rows.slots.shape[1]))
    np.add.at(totals.T, task.owners, shares.T)
    children = parents._replace(
        means=parents.means + offsets,
        scatters=parents.scatters - offsets[:, :, None] * offsets[:, None],
        log_shares=np.log(shares / totals[:, task.owners]),
    )
    return _improved(task, children, parents, rounds)


def _improved(task: Task, mixture: Students, parents: Students, rounds: int) -> Students:
    """A small mixture needs only some of the rows, and early rounds fewer still."""
    count, dimension = mixture.means.shape
    enough = max(_FEWEST_ROWS, _ROWS_PER_COMPONENT * count, 10 * dimension**2)
    for turn in range(rounds):
        some = slice(enough * (1 if turn < rounds - 3 else 4))
        sums = expected_sums(mixture, task.rows.take(some), task.weights[some])
        mixture = _maximised(task, sums, parents)
    return mixture


def _maximised(task: Task, sums: Sums, parents: Students) -> Students:
    count, dimension = parents.means.shape
    masses = sums.masses[:, None, None]
    # A trace of the parent keeps a component that has lost all its rows defined.
    pulls, firsts = sums.pulls[:, None] + 1e-6, sums.firsts + 1e-6 * parents.means
    means = firsts / pulls
    centre = sums.firsts[:, :, None] * means[:, None]
    squares = sums.seconds - centre - centre.transpose(0, 2, 1)
    squares += sums.pulls[:, None, None] * means[:, :, None] * means[:, None]
    weights = (sums.masses + 0.5) / (sums.masses + 0.5).sum()
    identity = np.eye(dimension)
    floor = _LEAST_VARIANCE * (1 + np.square(means))[:, None] * identity
    if count == 1:
        scatters = (squares + task.ridge * identity) / (masses + task.ridge)
    else:
        # The harmonic mean keeps a direction thin that is thin in most components.
        pooled = squares.sum(axis=0) / masses.sum()
        rough = (squares + _POOLED_ROWS * pooled) / (masses + _POOLED_ROWS)
        rough = _with_ridge(rough, task.ridge / masses.sum()) + floor
        typical = np.linalg.inv(np.einsum("k,kij->ij", weights, np.linalg.inv(rough)))
        prior = _PARENT_SHARE * parents.scatters + (1 - _PARENT_SHARE) * (typical + typical.T) / 2
        strength = _PRIOR_ROWS + _PRIOR_ROWS_PER_AXIS * dimension
        scatters = (squares + strength * prior) / (masses + strength)
        scatters = _with_ridge(scatters, task.ridge / (masses + strength))
    usual = (1 - _TABLE_SHARE) * np.exp(parents.log_shares) + _TABLE_SHARE * task.shares
    tallies = sums.tallies + _PRIOR_CHOICES * usual
    log_shares = np.log(tallies / (sums.masses[:, None] + _PRIOR_CHOICES))
    return Students(np.log(weights), parents.freedoms, means, scatters + floor, log_shares)


def _with_ridge(scatters: Floats, odds: Floats) -> Floats:
    return np.asarray(scatters * (1 + odds * np.eye(scatters.shape[1])) / (1 + odds))
