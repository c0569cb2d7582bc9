"""A mixture whose components are each a Student's t on some axes and independent choices on others.

One loop gives the log-density of rows, with any entries summed out, and the sums that EM needs.
Each lane holds a component.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from parzen.compiled.elementary import LN2, exp2, log
from parzen.compiled.jit import Floats, Indices, Matrix, OutMatrix, OutVector, Vector, inline, loop
from parzen.compiled.lanes import (
    fma,
    largest,
    less,
    load,
    lowest_bit,
    maximum,
    splat,
    sqrt,
    store,
    total,
)
from parzen.compiled.threads import run

_WIDTH = 16
_NEGLIGIBLE = 1e-4  # a component's share of a row
_SECONDS_PER_JOB = 0.02


class Students(NamedTuple):
    """Each array has a row for each component."""

    log_weights: Floats
    freedoms: Floats
    means: Floats
    scatters: Floats
    log_shares: Floats
    """Of each slot. The slots of one choice are adjacent, and their shares add up to 1."""


class Rows(NamedTuple):
    """NaN marks an entry that is to be summed out."""

    places: Floats
    slots: Floats
    """For each choice, the slot that was chosen."""

    def take(self, which: object) -> "Rows":
        return Rows(self.places[which], self.slots[which])  # type: ignore[call-overload]


class Sums(NamedTuple):
    """Over the rows, weighted by each component's share of them."""

    masses: Floats
    pulls: Floats
    """The same, discounted for rows in the component's tail. So are the moments."""
    firsts: Floats
    seconds: Floats
    tallies: Floats
    """The mass in each slot."""


def log_density(mixture: Students, rows: Rows) -> Floats:
    count, dimension = rows.places.shape
    gaps, order = np.isnan(rows.places), None
    if gaps.any():  # rows with the same gaps share one factorisation
        order = np.lexsort(np.packbits(gaps, axis=1).T)
        rows = rows.take(order)
    packed, nothing = _packed(mixture), np.empty((0, 0))
    seconds = packed[0].shape[1] * (2 + dimension**2 / 30 + rows.slots.shape[1] / 10) * 1e-9
    size = max(256, int(_SECONDS_PER_JOB / seconds))

    def part(start: int) -> Floats:
        return _pass(packed, rows.take(slice(start, start + size)), np.empty(0), nothing, nothing)

    logs = np.concatenate([np.empty(0), *run(part, range(0, count, size), count * seconds)])
    if order is not None:
        logs[order] = logs.copy()
    return logs


def expected_sums(mixture: Students, rows: Rows, weights: Floats) -> Sums:
    """The E step. No place may be NaN."""
    count, dimension = mixture.means.shape
    moments = np.zeros((count, _padded((dimension + 1) * (dimension + 2) // 2)))
    tallies = np.zeros((count, mixture.log_shares.shape[1] + 1))
    _pass(_packed(mixture), rows, weights, moments, tallies)
    steps = np.arange(dimension + 1)
    later, earlier = np.maximum.outer(steps, steps), np.minimum.outer(steps, steps)
    square = moments[:, later * (later + 1) // 2 + earlier]
    return Sums(
        tallies[:, -1], square[:, 0, 0], square[:, 0, 1:], square[:, 1:, 1:], tallies[:, :-1]
    )


def _padded(count: int) -> int:
    return -(-count // _WIDTH) * _WIDTH


def _packed(mixture: Students) -> tuple[Floats, ...]:
    """With the components along the last axis, and weightless ones to fill the lanes."""
    count, dimension = mixture.means.shape
    freedoms, half = mixture.freedoms[:, None], np.arange(dimension + 1) / 2
    heights = gammaln(freedoms / 2 + half) - gammaln(freedoms / 2)
    heights += mixture.log_weights[:, None] - half * np.log(math.pi * freedoms)
    which = np.minimum(np.arange(_padded(count)), count - 1)
    scatters = mixture.scatters.reshape(count, dimension**2)
    packed = [
        np.ascontiguousarray(array[which].T)
        for array in (heights, freedoms, mixture.means, scatters, mixture.log_shares)
    ]
    packed[0][:, count:] = -np.inf
    return tuple(packed)


def _pass(
    packed: tuple[Floats, ...], rows: Rows, weights: Floats, moments: Floats, tallies: Floats
) -> Floats:
    (count, dimension), lanes = rows.places.shape, packed[0].shape[1]
    logs = np.empty(count)
    heights, freedoms, means, scatters, log_shares = packed
    _sweep(
        np.ascontiguousarray(rows.places),
        np.ascontiguousarray(rows.slots),
        weights,
        heights,
        freedoms,
        means,
        scatters,
        log_shares,
        np.zeros(dimension, np.int64),
        np.empty(lanes * (dimension * (dimension + 1) // 2 + 1)),
        np.empty(_WIDTH * dimension),
        np.empty((2, lanes)),
        np.zeros(moments.shape[1]),
        logs,
        moments,
        tallies,
    )
    return logs


@inline
def _factorise(
    heights: Floats, scatters: Floats, axes: Indices, known: int, factors: Floats
) -> None:
    """For each block of lanes: the known axes' Cholesky factor, with its diagonal inverted, and
    then the logarithm of the component's peak."""
    lanes, dimension, start = heights.shape[1], len(axes), 0
    for block in range(0, lanes, _WIDTH):
        peak = load(heights, known * lanes + block, _WIDTH)
        for i in range(known):
            row = start + i * (i + 1) // 2 * _WIDTH
            for j in range(i + 1):
                other = start + j * (j + 1) // 2 * _WIDTH
                rest = entry = load(
                    scatters, (axes[i] * dimension + axes[j]) * lanes + block, _WIDTH
                )
                for k in range(0, j * _WIDTH, _WIDTH):
                    rest -= load(factors, row + k, _WIDTH) * load(factors, other + k, _WIDTH)
                if j < i:
                    rest = rest * load(factors, other + j * _WIDTH, _WIDTH)
                else:
                    rest = 1.0 / sqrt(maximum(rest, 1e-14 * entry))
                    peak += log(rest)
                store(factors, row + j * _WIDTH, rest)
        start += known * (known + 1) // 2 * _WIDTH
        store(factors, start, peak)
        start += _WIDTH


@inline
def _add_row(
    place: Floats,
    slots: Floats,
    terms: Floats,
    whole: float,
    weight: float,
    products: Floats,
    moments: Floats,
    tallies: Floats,
) -> None:
    products[0], at = 1.0, 1
    for i in range(len(place)):
        products[at] = place[i]
        for j in range(i + 1):
            products[at + 1 + j] = place[i] * place[j]
        at += i + 2
    for block in range(0, terms.shape[1], _WIDTH):
        mask = less(_NEGLIGIBLE * whole, load(terms, block, _WIDTH))
        while mask:
            k = block + lowest_bit(mask)
            mask &= mask - 1
            share = (terms[0, k] / whole - _NEGLIGIBLE) * weight  # so that it enters smoothly
            tallies[k, tallies.shape[1] - 1] += share
            for choice in range(len(slots)):
                tallies[k, int(slots[choice])] += share
            pull, row = share * terms[1, k], k * len(products)
            for at in range(0, len(products), _WIDTH):
                so_far = load(moments, row + at, _WIDTH)
                store(moments, row + at, fma(load(products, at, _WIDTH), pull, so_far))


@loop
def _sweep(
    places: Matrix,
    slots: Matrix,
    weights: Vector,
    heights: Matrix,
    freedoms: Matrix,
    means: Matrix,
    scatters: Matrix,
    log_shares: Matrix,
    axes: Indices,
    factors: OutVector,
    residuals: OutVector,
    terms: OutMatrix,
    products: OutVector,
    logs: OutVector,
    moments: OutMatrix,
    tallies: OutMatrix,
) -> None:
    """Fill `logs` and, if there are weights, add to `moments` and `tallies`."""
    lanes, known = heights.shape[1], -1
    for row in range(len(places)):
        count, same = 0, True
        for axis in range(len(axes)):
            if not math.isnan(places[row, axis]):
                same &= axes[count] == axis
                axes[count] = axis
                count += 1
        if not same or count != known:
            known = count
            _factorise(heights, scatters, axes, known, factors)
        tops, at = splat(-math.inf, _WIDTH), 0
        for block in range(0, lanes, _WIDTH):
            square = splat(0.0, _WIDTH)
            for i in range(known):
                rest = places[row, axes[i]] - load(means, axes[i] * lanes + block, _WIDTH)
                for j in range(0, i * _WIDTH, _WIDTH):
                    rest = fma(load(factors, at + j, _WIDTH), load(residuals, j, _WIDTH), rest)
                at += (i + 1) * _WIDTH
                rest = rest * load(factors, at - _WIDTH, _WIDTH)
                store(residuals, i * _WIDTH, 0.0 - rest)
                square = fma(rest, rest, square)
            freedom = load(freedoms, block, _WIDTH)
            power, base = freedom + known, freedom + square
            term = load(factors, at, _WIDTH) - 0.5 * power * log(base / freedom)
            at += _WIDTH
            for choice in range(slots.shape[1]):
                if not math.isnan(slots[row, choice]):
                    term += load(log_shares, int(slots[row, choice]) * lanes + block, _WIDTH)
            store(terms, block, term)
            if len(weights):
                store(terms, lanes + block, power / base)
            tops = maximum(term, tops)
        top, sums = largest(tops), splat(0.0, _WIDTH)
        for block in range(0, lanes, _WIDTH):
            term = exp2((load(terms, block, _WIDTH) - top) * (1 / LN2), True)
            store(terms, block, term)
            sums += term
        whole = total(sums)
        logs[row] = top + math.log(whole)
        if len(weights):
            _add_row(
                places[row], slots[row], terms, whole, weights[row], products, moments, tallies
            )
