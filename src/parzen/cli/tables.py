"""Estimates as a table with a row for each point of the grid."""

import numpy as np
import polars as pl

from parzen.cli.estimates import Estimate
from parzen.cli.rows import unused


def tabulate(estimates: list[Estimate], notes: list[str], *, long: bool) -> pl.DataFrame:
    """The columns and `density`; if `long`, the curves stacked as `column, value, density`."""
    if not long:
        return _points(estimates[0], estimates[0].names, notes)
    curves = [
        _points(estimate, ["value"], notes).select(
            pl.lit(estimate.names[0]).alias("column"), pl.all()
        )
        for estimate in estimates
    ]
    stacked = pl.concat(curves, how="vertical_relaxed")
    notes.extend(
        f"rounded the values of {curve['column'][0]!r} to floats; name it to keep every digit"
        for curve in curves
        if curve["value"].dtype != stacked["value"].dtype
    )
    return stacked


def _points(estimate: Estimate, names: list[str], notes: list[str]) -> pl.DataFrame:
    grid = estimate.density.grid(size=estimate.size, limits=estimate.limits)
    mass = grid.values
    for axis in grid.axes:
        offsets = axis - axis[0]
        seconds = offsets.dtype.kind == "m"
        mass = np.trapezoid(mass, offsets / (np.timedelta64(1, "s") if seconds else 1), axis=0)
    if estimate.limits is None and abs(mass - 1) > 0.05:
        notes.append(
            f"the grid of {', '.join(map(repr, estimate.names))} is too coarse to show the shape "
            f"(its mass is {mass:.3g}, not 1); narrow --limits or raise --size"
        )
    mesh = np.meshgrid(*grid.axes, indexing="ij")
    columns = {name: axis.ravel() for name, axis in zip(names, mesh, strict=True)}
    return pl.DataFrame({**columns, unused("density", names): grid.values.ravel()})
