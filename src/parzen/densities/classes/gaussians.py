"""One Gaussian for each class."""

from typing import Any

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.densities.classes.method import Ladder, Method
from parzen.engine.neighbours.screen import spread_exponent
from parzen.selection.labelled import Labelled

_LEAST_SHRINKAGE = 1e-20  # so that a flat class has a density, and rounding does not set it
_WELL_ROUNDED = 1e-5  # a ratio of variances that survives forming the covariance matrix
_VALUES_AT_ONCE = 1 << 15


class Gaussians(Method):
    """The smoothing is a shrinkage s, and a class's covariance is (1 − s)·S + s·v·I.

    S is its maximum-likelihood covariance, and v the mean variance within classes.
    """

    def __init__(self, rows: Labelled) -> None:
        super().__init__(rows)
        self._means, self._totals = rows.means(), rows.totals()
        # A power of 2 that keeps squares within the floats.
        self._unit = 2.0 ** -spread_exponent(rows.points)
        self._spectra = [
            _spectrum((rows.points[span] - mean).T * (np.sqrt(rows.masses[span]) * self._unit))
            for mean, span in zip(self._means, rows.spans(), strict=True)
        ]
        scatter = sum(float(scatters.sum()) for scatters, _ in self._spectra)
        within = scatter / rows.masses.sum() / rows.points.shape[1]
        between = (self._means * self._unit).var(axis=0).mean()
        self._variance = max(within, 1e-12 * between) or 1.0

    def ladder(self) -> Ladder:
        return Ladder(4.0**-8, 0.25, 1.0, stride=4.0)

    def log_densities(
        self, queries: Floats, smoothing: Any, left_out: Integers | None = None
    ) -> Floats:
        logs = np.empty((len(self._means), len(queries)))
        step = max(_VALUES_AT_ONCE // queries.shape[1], 256)
        for start in range(0, len(queries), step):
            part = slice(start, start + step)
            lines = np.ascontiguousarray(queries[part].T)
            rows = None if left_out is None else left_out[part]
            for code in range(len(logs)):
                logs[code, part] = self._deviances(code, lines, smoothing, rows)
        logs /= -2
        return logs.T

    def _deviances(
        self, code: int, lines: Floats, shrinkage: float, left_out: Integers | None
    ) -> Floats:
        """−2·log density of one class, up to a constant. `lines` has a column for each query."""
        floor = max(shrinkage, _LEAST_SHRINKAGE) * self._variance
        (scatters, axes), total = self._spectra[code], self._totals[code]
        offsets = lines - self._means[code, :, None]
        along, flat = (axes * self._unit) @ offsets, len(lines) - len(axes)
        squares, variances = np.square(along), (1 - shrinkage) / total * scatters + floor
        out: Floats = (1 / variances) @ squares + np.log(variances).sum()
        if left_out is not None:
            # Taking a row out moves the mean away, and changes the scatter by rank one.
            inside = self.rows.codes[left_out] == code
            own = self.rows.own[left_out[inside]]
            share, stretch = (1 - shrinkage) / (total - own), total / (total - own)
            each = share * scatters[:, None] + floor
            distances = (squares[:, inside] / each).sum(axis=0)
            left = np.maximum(1 - share * own * stretch * distances, 1e-12)
            out[inside] = stretch**2 * distances / left + np.log(each).sum(axis=0) + np.log(left)
        if flat:  # the class has fewer rows than there are columns
            across = offsets * self._unit - axes.T @ along
            if left_out is not None:
                across[:, inside] = 0.0  # its own rows lie in its span, but for rounding
            out += np.square(across).sum(axis=0) / floor + flat * np.log(floor)
        return out


def _spectrum(lines: Floats) -> tuple[Floats, Floats]:
    """The scatter along each principal axis of some offsets, which are columns, and those axes."""
    if lines.shape[1] > len(lines):
        scatters, axes = np.linalg.eigh(lines @ lines.T)
        if scatters[0] > _WELL_ROUNDED * scatters[-1]:
            return scatters, axes.T
    _, lengths, axes = np.linalg.svd(np.linalg.qr(lines.T, "r"), full_matrices=False)
    return np.square(lengths), axes
