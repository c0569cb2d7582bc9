"""The classes' means and covariances, in coordinates where the total covariance is I."""

from collections.abc import Iterator

import numpy as np

from parzen.abstract.projections.labelling import Usable, members_of, varying
from parzen.abstract.projections.moments import Centre, Moments, moments_of, scores_of
from parzen.abstract.projections.principal import factor_of, scales_of
from parzen.abstract.projections.separation import Classes
from parzen.compiled.jit import Floats

# Shares of each column's variance that are added to every covariance. A ridge that differed between
# the classes would set them apart wherever the columns are nearly collinear.
_RIDGE = 1e-10
_FIRM_RIDGE = 1e-4  # for perfectly separated classes, whose axes the ridge alone decides
_ZERO = 1e-12  # a share of the variance


class Whitened:
    """Constant and collinear directions are left out, and `rank` directions remain.

    `basis` (d, rank) takes scaled rows to the new coordinates. The rows of `between` are the
    classes' means there, times the roots of their `shares`.
    """

    def __init__(self, rows: Usable, *, keep_classes: bool) -> None:
        assert rows.codes is not None
        self.names, self._members = rows.classes, members_of(rows.codes)
        self._points, self._weights = rows.points, rows.weights
        self.shares: Floats = np.bincount(rows.codes, rows.weights) / rows.mass
        self.fewest = round(float(self.shares.min()) * rows.n)
        """The rows that the smallest class is worth."""
        self._kept: list[Moments] | None = None
        if len(rows.points) < len(rows.columns):  # no d × d matrix is formed
            self.centre, self.scales, factor, _ = factor_of(rows, scale=True)
            variances, vectors = _spectrum(factor @ factor.T)
            directions = factor.T @ (vectors / np.sqrt(variances))
            self._points = scores_of(rows.points, self.centre, directions / self.scales[:, None])
            _, between, self._pooled = self._summarise(keep_classes)
            turn = np.eye(len(variances))
        else:
            with np.errstate(over="ignore", invalid="ignore"):  # which `varying` reports
                self.centre, between, self._pooled = self._summarise(keep_classes)
                total = self._pooled + between.T @ between
            active = varying(rows, total.diagonal())
            self.scales = scales_of(total.diagonal(), scale=True)
            total /= self.scales * self.scales[:, None]
            variances, vectors = _spectrum(total[active][:, active])
            directions = np.zeros((len(total), len(variances)))
            directions[active] = vectors
            turn = directions / self.scales[:, None]
        between = between @ turn
        self.perfect = bool(np.linalg.norm(between / np.sqrt(variances), 2) > 1 - _ZERO)
        """Whether there is a direction in which only the classes' means differ."""
        ridge = _FIRM_RIDGE if self.perfect else _RIDGE
        roots = np.sqrt(variances + ridge)
        self.rank, self.basis, self.between = len(roots), directions / roots, between / roots
        self._turn, self._variances = turn / roots, variances + ridge
        self._ridge = ridge / self._variances

    def pooled_along(self, axes: Floats) -> Floats:
        turned = self._turn @ axes
        return np.asarray(turned.T @ self._pooled @ turned + axes.T * self._ridge @ axes)

    def classes(self) -> Classes:
        covariances = np.array([moments.covariance for moments in self._each()])
        return Classes(self.shares, self._turn.T @ covariances @ self._turn + np.diag(self._ridge))

    def first_point_class(self) -> int | None:
        """The first class in which no two rows differ."""
        gains = np.square(self._turn).sum(axis=1)
        spreads = (moments.covariance.diagonal() @ gains for moments in self._each())
        return next((code for code, spread in enumerate(spreads) if spread < _ZERO**2), None)

    def first_flat_class(self, classes: Classes) -> int | None:
        """The first class that is all but constant in a direction where the others vary."""
        ridge = np.diag(self._ridge)
        pooled = classes.pooled - ridge
        # The allowance is for rounding, which is large where the columns are nearly collinear.
        floor = ridge + 1e-7 * pooled - np.diag(1e-14 / self._variances)
        for code, covariance in enumerate(classes.covariances):
            try:
                np.linalg.cholesky(covariance - floor)
            except np.linalg.LinAlgError:
                return code
        return None

    def _each(self) -> Iterator[Moments]:
        fresh = (moments_of(self._points, self._weights, rows) for rows in self._members)
        return iter(self._kept or fresh)

    def _summarise(self, keep_classes: bool) -> tuple[Centre, Floats, Floats]:
        """The mean of all rows, the classes' weighted offsets from it, and their pooled spread."""
        self._kept = list(self._each()) if keep_classes else None
        centres, pooled = [], np.zeros((self._points.shape[1],) * 2)
        for share, (centre, covariance) in zip(self.shares, self._each(), strict=True):
            centres.append(centre)
            pooled += share * covariance
        origin = centres[self.shares.argmax()].origin
        means = np.array([centre.origin - origin + centre.shift for centre in centres])
        shift = self.shares @ means
        return Centre(origin, shift), (means - shift) * np.sqrt(self.shares)[:, None], pooled


def _spectrum(matrix: Floats) -> tuple[Floats, Floats]:
    values, vectors = np.linalg.eigh(matrix)
    real = values > _ZERO * values[-1]
    return values[real], vectors[:, real]
