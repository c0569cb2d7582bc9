"""The two-stage plug-in bandwidth matrix, from sphered data and one scalar pilot at each stage."""

import math
from collections.abc import Callable

import numpy as np

from parzen.compiled.jit import Floats
from parzen.compiled.threads import run
from parzen.selection.rows import Rows
from parzen.selection.search import NoAnswer

MOST_DIMENSIONS = 6
_FENCE = 15.0  # robust deviations
_PAIRS_PER_JOB = 1 << 15
_REACH = 60.0  # squared pilots


def plug_in_matrix(rows: Rows) -> Floats:
    """The matrix of least asymptotic error, in the squared units of the standardised rows."""
    dimension, size = rows.points.shape[1], rows.size
    root = _covariance_root(rows)
    points = np.einsum("ij,kj->ik", np.linalg.inv(root), rows.points, order="C")
    sixth = _third_laplacian(points, rows.shares, _first_pilot(dimension, size))
    fourth = _fourth_derivatives(points, rows.shares, _second_pilot(dimension, size, sixth))
    matrix = root @ _least_error(fourth, size) @ root.T
    return np.asarray((matrix + matrix.T) / 2 * rows.narrowing(dimension) ** 2)


def _covariance_root(rows: Rows) -> Floats:
    """A square root of the covariance of all but the far outliers."""
    inside = (np.abs(rows.points) < _FENCE).all(axis=1)
    if rows.shares[inside].sum() < 0.9:
        inside = np.ones(len(rows.points), bool)
    points, shares = rows.points[inside], rows.shares[inside] / rows.shares[inside].sum()
    if min(len(points), rows.size) <= points.shape[1]:
        raise NoAnswer("needs more rows than columns")
    offsets = points - np.einsum("i,ij->j", shares, points)
    covariance = np.einsum("i,ij,ik->jk", shares, offsets, offsets) / (1 - 1 / rows.size)
    spreads = np.sqrt(covariance.diagonal())
    if not spreads.all() or np.linalg.eigvalsh(covariance / spreads / spreads[:, None])[0] < 1e-10:
        raise NoAnswer("needs columns that are not collinear")
    return np.asarray(np.linalg.cholesky(covariance), np.float64)


def _first_pilot(dimension: int, size: float) -> float:
    """The pilot for the sixth derivatives, from a normal reference.

    Both pilots have the constants of ks's defaults: "samse" in two dimensions, else "dscalar".
    """
    d = dimension
    ratio = (d + 6) / 32 if d == 2 else d + 4 + math.sqrt((d + 4) ** 2 + (d + 6) / 512)
    return float((ratio * 2 ** (-d / 2) * size) ** (-1 / (d + 8)))


def _second_pilot(dimension: int, size: float, sixth: float) -> float:
    """The pilot for the fourth derivatives, at which their two biases best offset each other."""
    d = dimension
    if d == 2:
        # ks's value turns on how the sphered data happen to be rotated, and so on the units. This
        # is its value for round data, which no choice of units or order of columns changes.
        a, b, c = 228.0, 216 / 48, 234 / 48**2
    else:
        a, b, c = 6.0 * d * (d + 2) * (d + 4), 3.0 * (d + 2), 1.0
    ratio = (b + math.sqrt(b * b + 4 * a * c)) / (2 * a)
    return float((ratio * abs(sixth) * (2 * math.pi) ** (d / 2) * size) ** (-1 / (d + 6)))


def _over_pairs(
    points: Floats,
    shares: Floats,
    pilot: float,
    moments: Callable[[Floats, Floats, Floats], Floats],
) -> Floats:
    """The sum of `moments`(z, |z|², share·Gaussian) over all pairs, z being the offset in pilots.

    `points` and z have a line for each axis.
    """
    dimension, count = points.shape
    points, step = points / pilot, max(_PAIRS_PER_JOB // count, 1)

    def some_pairs(start: int) -> Floats:
        part = slice(start, start + step)
        offsets = (points[:, part, None] - points[:, None, start:]).reshape(dimension, -1)
        masses = np.outer(shares[part], shares[start:])
        masses[:, step:] *= 2
        squares = np.einsum("ij,ij->j", offsets, offsets)
        near = np.flatnonzero(squares < _REACH)
        squares = squares[near]
        terms = masses.take(near) * np.exp(-0.5 * squares)
        return moments(offsets.take(near, axis=1), squares, terms)

    sums = np.sum(run(some_pairs, range(0, count, step), count**2 * 1e-8), axis=0)
    return np.asarray(sums / (2 * math.pi * pilot**2) ** (dimension / 2))


def _third_laplacian(points: Floats, shares: Floats, pilot: float) -> float:
    """The estimate of ∫ f·Δ³f."""
    d = len(points)
    polynomial = [1, -3 * (d + 4), 3 * (d + 2) * (d + 4), -d * (d + 2) * (d + 4)]

    def moments(offsets: Floats, squares: Floats, terms: Floats) -> Floats:
        return np.asarray((np.polyval(polynomial, squares) * terms).sum())

    return float(_over_pairs(points, shares, pilot, moments)) / pilot**6


def _fourth_derivatives(points: Floats, shares: Floats, pilot: float) -> Floats:
    """The estimate of ∫ f·∂ᵢ∂ⱼ∂ₖ∂ₗf, from moments of the offsets of the orders 0, 2 and 4."""
    dimension = len(points)
    left, right = np.triu_indices(dimension)

    def moments(offsets: Floats, squares: Floats, terms: Floats) -> Floats:
        products = np.vstack([offsets[left] * offsets[right], np.ones(len(terms))])
        return np.asarray(np.einsum("ik,jk->ij", products * terms, products))

    found = _over_pairs(points, shares, pilot, moments) / pilot**4
    slot, unit = np.empty((dimension, dimension), np.intp), np.eye(dimension)
    slot[left, right] = slot[right, left] = np.arange(len(left))
    fourth, second, zeroth = found[slot][..., slot], found[-1, slot], found[-1, -1]
    return np.asarray(fourth - _pairings(second, unit) + _pairings(unit, zeroth * unit - second))


def _pairings(a: Floats, b: Floats) -> Floats:
    """aᵢⱼ·bₖₗ + aᵢₖ·bⱼₗ + aᵢₗ·bⱼₖ."""
    product = np.multiply.outer(a, b)
    return np.asarray(product + product.transpose(0, 2, 1, 3) + product.transpose(0, 2, 3, 1))


def _least_error(fourth: Floats, size: float) -> Floats:
    """The H that minimises 1 / (n·√det(4πH)) + H:fourth:H / 4."""
    dimension = len(fourth)
    shape = np.eye(dimension)
    # At the minimum, fourth:H is a multiple of H⁻¹. Move half way to that, again and again.
    for _ in range(200):
        root = np.linalg.cholesky(shape)
        values, vectors = np.linalg.eigh(root.T @ np.tensordot(fourth, shape) @ root)
        if values[0] <= 0:
            raise NoAnswer("finds no curvature in some direction")
        halfway = root @ vectors * (values / np.exp(np.log(values).mean())) ** -0.25
        shape = halfway @ halfway.T
        if values[-1] < values[0] * (1 + 1e-11):
            break
    bias = np.tensordot(np.tensordot(fourth, shape), shape)
    variance = 1 / (size * math.sqrt(np.linalg.det(4 * math.pi * shape)))
    return np.asarray(shape * (dimension * variance / bias) ** (2 / (dimension + 4)))
