"""The public `density`."""

from importlib import import_module
from typing import Any

from parzen.data.columns import Column
from parzen.data.sample import Sample, sample_of
from parzen.data.streamed import is_streamed
from parzen.densities.automatic.estimate import Automatic
from parzen.densities.automatic.line import Line, restore_line
from parzen.densities.automatic.line_fitting import fit_line
from parzen.densities.automatic.tallied import Tallied
from parzen.densities.automatic.wishes import Wishes, wishes_of
from parzen.densities.storage import State


def density(
    data: Any,
    *,
    bounds: Any = "auto",
    step: Any = "auto",
    atoms: Any = "auto",
    period: Any = None,
    scale: Any = "auto",
    weights: Any = None,
    counts: Any = None,
) -> Any:
    """The best estimate of a column or a table, with nothing to tune. It takes O(n log n) time.

    Each finding can be read afterwards under the name of its argument. For a table, a mapping
    sets an argument for some columns and leaves the others automatic.

    Parameters
    ----------
    data
        Shape (n,) or (n, d), or a frame. Columns hold numbers, times, booleans or categories.
        One column of numbers or times may also be a `Summary` or a Dask collection.
    bounds
        (low, high), outside which there is no mass. Each end may be "auto", or None for open.
    step
        The step to which values were rounded, or None if they were not.
    atoms
        The values that have a point mass, or None for none.
    period
        The length after which the values wrap, or the cycle's (low, high).
    scale
        "log" smooths the logarithm of the distance from a bound, and "linear" the values.
    weights, counts
        For each row, its importance or else how often it occurred. Either may name a column.

    >>> import numpy as np
    >>> rain = np.random.default_rng(0).gamma(0.9, 6, 500).round(1) + 0.1
    >>> d = density(np.r_[np.zeros(500), rain])
    >>> d.atoms, d.step, d.bounds
    ({0.0: 0.5}, 0.1, (0.0, None))
    """
    if is_streamed(data):
        streamed = import_module("parzen.densities.automatic.streamed")
        return streamed.fit_streamed(data, weights, counts, bounds, step, atoms, period, scale)
    sample = sample_of(data, weights, counts, categories=True)
    wishes = wishes_of(sample, bounds, step, atoms, period, scale)
    if len(wishes) > 1:
        return import_module("parzen.densities.automatic.table.fitting").fit_table(
            data, sample, wishes
        )
    line = fit_line(sample, 0, wishes[0])
    return of_line(line, sample.columns, sample.n, sample.missing, (sample, wishes[0]))


def restore(state: State) -> Automatic | Tallied:
    (column,) = state.columns
    return of_line(restore_line(state.settings, state.arrays), (column,), state.n, state.missing)


def of_line(
    line: Line,
    columns: tuple[Column, ...],
    n: int,
    missing: int,
    source: tuple[Sample, Wishes] | None = None,
) -> Automatic | Tallied:
    if line.curve:
        return Automatic(columns, n, missing, line, source)
    return Tallied(columns, n, missing, line, source[0] if source else None)
