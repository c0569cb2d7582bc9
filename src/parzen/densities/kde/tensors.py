"""Kernel estimates of PyTorch tensors, which stay on their GPU for as long as they can."""

from operator import attrgetter
from typing import Any

import numpy as np

from parzen.compiled.jit import Floats
from parzen.compiled.threads import lazy
from parzen.data.extent import Box
from parzen.data.sample import Sample, sample_of
from parzen.data.tensors import Tensor, detached, is_tensor, on_host
from parzen.densities.density import Density
from parzen.densities.kde.estimate import KernelDensity
from parzen.densities.kde.model import Model
from parzen.engine.gpu.devices import on_device, place_of, rows_in


def sample_on(device: str, data: Any, weights: Any, counts: Any, in_place: bool) -> Sample:
    """`sample_of`, for any device. If `in_place`, a tensor that is there becomes the points."""
    on_gpu = device != "cpu" and is_tensor(data)
    there = in_place and on_gpu and data.device == place_of(device, data)
    points = rows_in(detached(data, "data")) if there else None
    if points is None or points.isinf().any():
        return sample_of(data, weights, counts)
    # The rows are checked by way of one column, which is missing wherever any of theirs is.
    column = np.zeros(len(points))
    column[on_host(points.isnan().any(dim=1).nonzero(), "data")] = np.nan
    sample = sample_of(column, weights, counts)
    points = points if sample.kept is None else points[on_device(sample.kept, points.device)]
    box = Box(*(corner.double().tolist() for corner in points.aminmax(dim=0)))
    return sample._replace(points=points, box=box, columns=sample.columns * points.shape[1])


def hosted(sample: Sample) -> Sample:
    """With its points as an array, which is a copy if they were on a GPU."""
    return sample._replace(points=np.ascontiguousarray(on_host(sample.points, "data"), np.float64))


class TensorDensity(KernelDensity):
    """The estimate of a tensor. A question that is not a kernel sum copies it to the host."""

    def __init__(self, model: Model, home: Any) -> None:
        Density.__init__(self, model.sample.columns, model.sample.n, model.sample.missing)
        self._summed, self._home = KernelDensity(model), home
        self._version = _version_of(model.sample.points)

    kernel, metric, bandwidth, rule, rtol, factors, rows, device = (
        property(attrgetter(f"_summed.{name}"), doc=getattr(KernelDensity, name).__doc__)
        for name in ("kernel", "metric", "bandwidth", "rule", "rtol", "factors", "rows", "device")
    )

    def logpdf(self, points: Any) -> Any:
        return self._unchanged().logpdf(points)

    def leave_one_out(self) -> Tensor:
        return on_device(self._unchanged().leave_one_out(), self._home)

    def __repr__(self) -> str:
        return repr(self._summed)

    def _logpdf(self, queries: Floats) -> Floats:
        return self._unchanged()._logpdf(queries)

    def _unchanged(self) -> KernelDensity:
        if _version_of(self._summed._model.sample.points) != self._version:
            raise RuntimeError(
                "data was changed in place after this estimate was made of it; "
                "fit again, or give data.clone()"
            )
        return self._summed

    @lazy
    def _model(self) -> Model:
        model = self._unchanged()._model
        return model._replace(sample=hosted(model.sample))

    @lazy
    def _built(self) -> Any:
        return KernelDensity(self._model)._built


def _version_of(points: Any) -> int:
    """PyTorch counts the changes to a tensor, unless it was made in inference mode."""
    return points._version if is_tensor(points) and not points.is_inference() else 0
