"""Class densities by Parzen windows."""

from typing import Any

import numpy as np

from parzen.compiled.jit import Floats, Integers
from parzen.data.sample import sample_of
from parzen.densities.classes.method import Ladder, Method
from parzen.engine.kernel_sum import KernelSum
from parzen.engine.mixture import Accuracy, mixture_of
from parzen.engine.routes import some_rows
from parzen.kernels import GAUSSIAN, Kernel
from parzen.selection.bandwidths import Bandwidth, bandwidth_for
from parzen.selection.labelled import Labelled

_ACCURACY = Accuracy(1e-7)
_MOST_MEASURED = 2000


class Windows(Method):
    """The smoothing is a bandwidth, which all classes share.

    Where no compact window reaches, Gaussian windows of the same variance decide.
    """

    def __init__(self, rows: Labelled, kernel: Kernel = GAUSSIAN, device: str = "cpu") -> None:
        super().__init__(rows)
        self._kernel, self._device, self.too_sure = kernel, device, kernel.compact
        self._samples = [sample_of(rows.points[span], rows.masses[span]) for span in rows.spans()]
        self._built: dict[Kernel, tuple[Bandwidth, list[KernelSum]]] = {}

    def ladder(self) -> Ladder:
        count, dimension = self.rows.points.shape
        some = some_rows(self.rows.points, _MOST_MEASURED)
        radii = np.hypot.reduce(np.abs(some - np.median(some, axis=0)), axis=1)
        spread = float(np.median(radii[radii > 0])) / dimension**0.5 if radii.any() else 1.0
        start = spread * count ** (-1 / (dimension + 4)) / self._kernel.deviation(dimension)
        return Ladder(start / 1024, start * 0.7, start * 16)

    def log_densities(
        self, queries: Floats, smoothing: Any, left_out: Integers | None = None
    ) -> Floats:
        bandwidth = bandwidth_for(self._samples[0], smoothing, self._kernel)
        logs = self._logs(self._kernel, bandwidth, queries, left_out)
        if self._kernel.compact and (empty := np.isneginf(logs).all(axis=1)).any():
            deviation = self._kernel.deviation(queries.shape[1])
            alike = bandwidth._replace(widths=[width * deviation for width in bandwidth.widths])
            rows = None if left_out is None else left_out[empty]
            logs[empty] = self._logs(GAUSSIAN, alike, queries[empty], rows)
        return logs

    def _logs(
        self, kernel: Kernel, bandwidth: Bandwidth, queries: Floats, left_out: Integers | None
    ) -> Floats:
        sums = self._sums(kernel, bandwidth)
        logs = np.empty((len(sums), len(queries)))
        if left_out is None:
            for line, one in zip(logs, sums, strict=True):
                line[:] = one.log_sums(queries, _ACCURACY)
            return logs.T
        rows, codes = self.rows, self.rows.codes[left_out]
        for code, span in enumerate(rows.spans()):
            inside = codes == code
            logs[code, ~inside] = sums[code].log_sums(queries[~inside], _ACCURACY)
            places = left_out[inside] - span.start
            logs[code, inside] = sums[code].log_sums_without(queries[inside], places, _ACCURACY)
        totals, own, at = rows.totals()[codes], rows.own[left_out], (codes, np.arange(len(codes)))
        peak = -kernel.log_volume(queries.shape[1]) - np.log(bandwidth.widths).sum()
        with np.errstate(divide="ignore"):
            copies = np.log((rows.masses[left_out] - own) / totals) + peak
        logs[at] = np.logaddexp(logs[at], copies) - np.log1p(-own / totals)
        return logs.T

    def _sums(self, kernel: Kernel, bandwidth: Bandwidth) -> list[KernelSum]:
        """Those of the last bandwidth are kept, with their trees."""
        last = self._built.get(kernel)
        if last is None or not np.array_equal(last[0].value, bandwidth.value):
            widths, shear = bandwidth.widths, bandwidth.shear
            sums = [
                KernelSum(mixture_of(one, kernel, widths, shear, device=self._device))
                for one in self._samples
            ]
            last = self._built[kernel] = bandwidth, sums
        return last[1]

    def __reduce__(self) -> tuple[Any, ...]:
        return Windows, (self.rows, self._kernel, self._device)
