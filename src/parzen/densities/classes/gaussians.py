"""One Gaussian for each class."""

from typing import Any

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.densities.classes.method import Ladder, Method
from parzen.selection.labelled import Labelled

_LEAST_SHRINKAGE = 1e-20  # so that a flat class has a density, and rounding does not set it


class Gaussians(Method):
    """The smoothing is a shrinkage s, and a class's covariance is (1 − s)·S + s·v·I.

    S is its maximum-likelihood covariance, and v the mean variance within classes.
    """

    def __init__(self, rows: Labelled) -> None:
        super().__init__(rows)
        self._means, self._spectra = rows.means(), []
        for mean, span in zip(self._means, rows.spans(), strict=True):
            offsets = (rows.points[span] - mean) * np.sqrt(rows.masses[span])[:, None]
            _, lengths, axes = np.linalg.svd(np.linalg.qr(offsets, "r"), full_matrices=False)
            self._spectra.append((np.square(lengths), axes.T))
        scatter = sum(float(scatters.sum()) for scatters, _ in self._spectra)
        within = scatter / rows.masses.sum() / rows.points.shape[1]
        self._variance = max(within, 1e-12 * self._means.var(axis=0).mean()) or 1.0

    def ladder(self) -> Ladder:
        return Ladder(4.0**-8, 0.25, 1.0, stride=4.0)

    def log_densities(
        self, queries: Floats, smoothing: Any, left_out: Integers | None = None
    ) -> Floats:
        floor = max(smoothing, _LEAST_SHRINKAGE) * self._variance
        logs = np.empty((len(self._means), len(queries)))
        for code, total in enumerate(self.rows.totals()):
            scatters, axes = self._spectra[code]
            offsets = queries - self._means[code]
            along, flat = offsets @ axes, len(axes) - len(scatters)
            variances = (1 - smoothing) / total * scatters + floor
            squares = np.square(along) @ (1 / variances)
            if flat:  # the class has fewer rows than there are columns
                squares += np.square(offsets - along @ axes.T).sum(axis=1) / floor
            logs[code] = squares + np.log(variances).sum()
            if left_out is not None:
                # Taking a row out moves the mean away, and changes the scatter by rank one.
                inside = self.rows.codes[left_out] == code
                own = self.rows.own[left_out[inside]]
                share, stretch = (1 - smoothing) / (total - own), total / (total - own)
                each = share[:, None] * scatters + floor
                squares = (np.square(along[inside]) / each).sum(axis=1)
                left = np.maximum(1 - share * own * stretch * squares, 1e-12)
                logs[code, inside] = stretch**2 * squares / left + np.log(each).sum(axis=1)
                logs[code, inside] += np.log(left)
            logs[code] += flat * np.log(floor)
        return logs.T / -2
