"""A kernel estimate in one line."""

import numpy as np

from parzen.data.columns import Column
from parzen.densities.kde.domain import Axis
from parzen.densities.kde.model import Model
from parzen.kernels import KERNELS


def describe(model: Model) -> str:
    sample, kernel, bandwidth = model[:3]
    columns = sample.columns
    unnamed = f"{len(columns)} variable" + "s" * (len(columns) > 1)
    subject = (
        unnamed if columns[0].name is None else _listed([repr(column.name) for column in columns])
    )
    pairs = zip(np.ravel(bandwidth.value), columns, strict=False)
    width = _listed([f"{h:.4g}" + " s" * (column.kind != "f") for h, column in pairs])
    how = [
        f"{kernel.name} kernel",
        f"{kernel.metric} metric" * (kernel is not KERNELS[kernel.name]),
        f"bandwidth {'matrix' if np.ndim(bandwidth.value) == 2 else width}"
        + f" ({bandwidth.rule})" * bool(bandwidth.rule),
        "adaptive" * (model.factors is not None),
    ]
    where = "on " + _listed([*map(_span, model.domain, columns)]) if model.domain else ""
    weighted = sample.size != sample.n
    size = f"n = {sample.n:,}" + f", effectively {sample.size:,.0f}" * weighted
    parts = [
        ", ".join(filter(None, how)),
        where,
        size,
        f"{sample.missing:,} missing" * bool(sample.missing),
    ]
    return f"<kde of {subject}: {'; '.join(filter(None, parts))}>"


def _span(axis: Axis, column: Column) -> str:
    low, high = (
        f"{end:.6g}" if column.plain else str(end) for end in column.decode(np.array(axis[:2]))
    )
    return f"the cycle [{low}, {high})" if axis.periodic else f"[{low}, {high}]"


def _listed(items: list[str]) -> str:
    return ", ".join(items if len(items) <= 6 else [*items[:5], f"… ({len(items)} in all)"])
