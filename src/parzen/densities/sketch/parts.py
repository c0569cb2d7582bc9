"""The densities of one variable that show a density of several."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from parzen.compiled.jit import Floats
from parzen.densities.automatic.fitting import of_line
from parzen.densities.density import Density
from parzen.densities.discrete import Discrete
from parzen.densities.kde.estimate import KernelDensity
from parzen.densities.sketch.series import Slices
from parzen.densities.sketch.view import drawn_table

MOST_KERNELS = 300


def _has_exact_margins(density: Density) -> bool:
    return isinstance(density, Discrete) or hasattr(density, "atoms")


def margins(density: Density) -> Iterator[Any]:
    """Each column's density or, as not every estimate has marginals, a table of its draws."""
    if _has_exact_margins(density):
        return (density._marginal([axis]) for axis in range(density.dimension))
    return ({name: draws} for name, draws in drawn_table(density).items())


def discrete_axes(density: Density) -> dict[int, int]:
    """The number of values on each axis that has no continuous part."""
    if density.dimension == 1 or not _has_exact_margins(density):
        return {}
    found = enumerate(margins(density))
    return {axis: len(part.grid().values) for axis, part in found if isinstance(part, Discrete)}


def slices(density: Density, axis: int) -> Slices:
    """A table's other column at each value of a discrete one, with its share of the rows."""
    table: Any = density
    column, findings = density._columns[axis], table._model.layout.codings[axis].findings
    found = Slices()
    found.name = column.name
    values = column.decode(findings.atoms).tolist()
    for value, code, share in zip(values, findings.atoms, findings.shares, strict=True):
        part: Any = density._conditional([axis], np.array([code]))
        found[int(value) if isinstance(value, float) and value.is_integer() else value] = of_line(
            part._line, part._columns, max(round(density.n * share), 1), 0
        )
    return found


def terms(estimate: KernelDensity, points: Floats) -> tuple[Floats, bool]:
    """Curves that add up to a 1-D estimate, and whether each is one value's kernel.

    Beyond `MOST_KERNELS` distinct values, each is the sum for a run of neighbours.
    """
    model = estimate._model
    distinct, ranks = np.unique(model.sample.points[:, 0], return_inverse=True)
    count = len(distinct) if len(distinct) <= MOST_KERNELS else MOST_KERNELS // 10
    runs = ranks * count // len(distinct)
    shares = np.bincount(runs, model.sample.weights) / model.sample.mass
    logs = [KernelDensity(model.part(runs == run))._logpdf(points[:, None]) for run in range(count)]
    return shares[:, None] * np.exp(logs), count == len(distinct)
