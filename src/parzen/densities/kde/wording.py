"""A kernel estimate in one line."""

import numpy as np

from parzen.data.columns import Column
from parzen.densities.kde.domain import Axis
from parzen.densities.kde.model import Model
from parzen.densities.wording import joined, listed, one_line, sizes
from parzen.kernels import KERNELS


def describe(model: Model) -> str:
    sample, kernel, bandwidth = model[:3]
    columns = sample.columns
    pairs = zip(np.ravel(bandwidth.value), columns, strict=False)
    width = listed([f"{h:.4g}" + " s" * (column.kind != "f") for h, column in pairs])
    how = [
        f"{kernel.name} kernel",
        f"{kernel.metric} metric" * (kernel is not KERNELS[kernel.name]),
        f"bandwidth {'matrix' if np.ndim(bandwidth.value) == 2 else width}"
        + f" ({bandwidth.rule})" * bool(bandwidth.rule),
        "adaptive" * (model.factors is not None),
        f"summed on {model.device}" * (model.device != "cpu"),
    ]
    where = "on " + listed([*map(_span, model.domain, columns)]) if model.domain else ""
    size = sizes(sample.n, sample.missing, effective=sample.size)
    return one_line("kde", columns, joined(how), where, size)


def _span(axis: Axis, column: Column) -> str:
    low, high = (
        f"{end:.6g}" if column.plain else str(end) for end in column.decode(np.array(axis[:2]))
    )
    return f"the cycle [{low}, {high})" if axis.periodic else f"[{low}, {high}]"
