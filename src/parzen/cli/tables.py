"""Estimates as a table with a row for each point of the grid."""

import numpy as np
import polars as pl

from parzen.cli.estimates import Estimate
from parzen.plot.mass import cell_masses


def tabulate(estimates: list[Estimate], notes: list[str], *, long: bool) -> pl.DataFrame:
    """The columns and `density`; if `long`, the curves stacked as `column, value, density`."""
    if not long:
        return _points(estimates[0], estimates[0].names, notes)
    return pl.concat(
        _points(estimate, ["value"], notes).select(
            pl.lit(estimate.names[0]).alias("column"), pl.all()
        )
        for estimate in estimates
    )


def _points(estimate: Estimate, names: list[str], notes: list[str]) -> pl.DataFrame:
    grid = estimate.density.grid(size=estimate.size, limits=estimate.limits)
    mass = cell_masses(grid.axes, grid.values).sum()
    if estimate.limits is None and abs(mass - 1) > 0.05:
        notes.append(
            f"the grid of {', '.join(map(repr, estimate.names))} is too coarse to show the shape "
            f"(its mass is {mass:.3g}, not 1); narrow --limits or raise --size"
        )
    mesh = np.meshgrid(*grid.axes, indexing="ij")
    columns = {name: axis.ravel() for name, axis in zip(names, mesh, strict=True)}
    label = "density"
    while label in columns:
        label += "_"
    return pl.DataFrame({**columns, label: grid.values.ravel()})
