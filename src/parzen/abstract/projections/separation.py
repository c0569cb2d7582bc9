"""Axes that separate classes, from their covariances in coordinates where the total one is I."""

from typing import NamedTuple

import numpy as np

from parzen.abstract.projections.spectra import top_eigenvectors
from parzen.compiled.jit import Floats

NEGLIGIBLE = 1e-11  # a difference in J, or a share of the variance
_MOST_STARTS, _MOST_ROUNDS, _MOST_SUBSPACES = 32, 500, 30
_MANY_COLUMNS = 64


class Classes(NamedTuple):
    shares: Floats
    covariances: Floats
    """(classes, d, d), each positive definite."""

    @property
    def pooled(self) -> Floats:
        return _blend(self.shares, self.covariances)


def log_volumes(matrices: Floats) -> Floats:
    """ln det of the leading 1 × 1, 2 × 2, … block of each matrix."""
    roots = np.linalg.cholesky(matrices).diagonal(axis1=-2, axis2=-1)
    return np.asarray(2 * np.log(roots).cumsum(axis=-1))


def two_class_axes(classes: Classes, k: int) -> Floats:
    """The k axes with the greatest J_v: the solutions of V₁w = λV₂w with the most telling λ."""
    whitening = _whitening(classes.pooled)
    axes = whitening @ np.linalg.eigh(whitening.T @ classes.covariances[0] @ whitening)[1]
    gains = -classes.shares @ np.log(_variances(classes.covariances, axes))
    return np.asarray(axes[:, np.argsort(-gains, kind="stable")[:k]])


def extended(axes: Floats, k: int, classes: Classes, *, means: bool) -> Floats:
    """Add axes up to k, each with the greatest gain in J_mv, or without `means` in J_v."""
    matrices = np.concatenate([[np.eye(len(axes)), classes.pooled], classes.covariances])
    while (found := axes.shape[1]) < k:
        rest, left = np.linalg.qr(axes, mode="complete")[0][:, found:], matrices
        if found:  # the covariances given the scores so far, in which J is the gain
            links = matrices @ axes
            left = matrices - links @ np.linalg.solve(axes.T @ links, links.mT)
            left = rest.T @ left @ rest
        axes = np.column_stack([axes, rest @ _best_axis(left, classes.shares, means)])
    return axes


def _best_axis(matrices: Floats, shares: Floats, means: bool) -> Floats:
    """For the total covariance, the pooled one, and those of the classes, in one array."""
    whitening = _whitening(matrices[1])
    white = whitening.T @ matrices @ whitening
    starts = [top_eigenvectors(white[0], 1)[1]]
    starts += [np.linalg.eigh(matrix)[1][:, [0, -1]] for matrix in white[2:]]
    axes = whitening @ np.hstack(starts)
    climb = _climb if len(axes) <= _MANY_COLUMNS else _climb_in_subspaces
    if not means:
        return np.asarray(whitening @ climb(np.hstack(starts), white[2:], shares))
    # The climb needs coordinates in which the total covariance is I, which deflation preserves.
    return climb(axes, matrices[2:], shares)


def _climb_in_subspaces(starts: Floats, covariances: Floats, shares: Floats) -> Floats:
    """`_climb` in the span of the starts, which then grows by the best axis's next few steps."""
    starts = starts / np.linalg.norm(starts, axis=0)
    order = np.argsort(shares @ np.log(_variances(covariances, starts)), kind="stable")
    starts = kept = starts[:, order[:_MOST_STARTS]]
    least = np.inf
    for _ in range(_MOST_SUBSPACES):
        basis = np.linalg.qr(kept)[0]
        starts = basis @ _climb(basis.T @ starts, basis.T @ covariances @ basis, shares)[:, None]
        variances = _variances(covariances, starts)[:, 0]
        before, least = least, float(shares @ np.log(variances))
        if before - least < NEGLIGIBLE:
            break
        steps = np.linalg.eigh(_blend(shares / variances, covariances))[1][:, :8]
        kept = np.hstack([starts, steps, kept[:, :24]])
    return np.asarray(starts[:, 0])


def _climb(starts: Floats, covariances: Floats, shares: Floats) -> Floats:
    """The unit vector with the least Σ πc ln(wᵀ Vc w) that the best of the `starts` lead to.

    The logarithm lies below its tangent, so the least eigenvector of Σ πc Vc / (wᵀ Vc w) is at
    least as good as w.
    """
    axes = starts / np.linalg.norm(starts, axis=0)
    variances = _variances(covariances, axes)
    costs = shares @ np.log(variances)
    moving = np.argsort(costs, kind="stable")[:_MOST_STARTS]
    for _ in range(_MOST_ROUNDS):
        blends = _blend(shares / variances[:, moving].T, covariances)
        axes[:, moving] = np.linalg.eigh(blends)[1][:, :, 0].T
        variances[:, moving] = _variances(covariances, axes[:, moving])
        before, costs[moving] = costs[moving], shares @ np.log(variances[:, moving])
        moving = moving[before - costs[moving] > 1e-14]
        if not len(moving):
            break
    return np.asarray(axes[:, costs.argmin()])


def _blend(factors: Floats, covariances: Floats) -> Floats:
    sums = factors @ covariances.reshape(len(covariances), -1)
    return sums.reshape(*factors.shape[:-1], *covariances.shape[1:])


def _variances(covariances: Floats, axes: Floats) -> Floats:
    """(classes, axes)."""
    return np.asarray((covariances @ axes * axes).sum(axis=1))


def _whitening(covariance: Floats) -> Floats:
    return np.linalg.inv(np.linalg.cholesky(covariance)).T
