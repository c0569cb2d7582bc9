"""The density of one variable as a line."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from parzen.data.sample import Sample
from parzen.densities.density import Density, check_share
from parzen.densities.discrete import Discrete
from parzen.densities.kde.estimate import KernelDensity
from parzen.densities.kde.fitting import kde
from parzen.densities.sketch.groups import Choice
from parzen.densities.sketch.profiles import Profile, profile_of, raw_arguments
from parzen.densities.sketch.series import Series, variable_of
from parzen.densities.sketch.view import curve_view, top_below_a_pole
from parzen.plot.frame import Side, current, fitted_to, note, scale_on
from parzen.plot.keys import Key, few_dots, finish, stem_ceiling
from parzen.plot.style import dashes, group_colours, percent

_MOST_SHADED = 4


def curve(
    data: Any,
    ax: Axes | None = None,
    *,
    column: Any = None,
    by: Any = None,
    weights: Any = None,
    counts: Any = None,
    band: float | None = None,
    overlay: Any = None,
    scale: str = "auto",
    size: int | None = None,
    limits: Any = None,
    color: Any = None,
    label: str | None = None,
) -> Axes:
    """Draw the density of one variable as a shaded curve, with a stem for each large point mass.

    Parameters
    ----------
    data
        Values or a table, which `density` fits; or a density, or a mapping from labels to them.
    column, by, weights, counts
        For raw data: the column to show, the groups, and each row's importance or number of
        occurrences. The last three are arrays or the names of columns.
    band
        A level such as 0.95, for the bootstrap band of a `kde`. Raw data are then fitted by `kde`.
    overlay
        What to draw over it in dashes: a family's name to fit, a density, a SciPy distribution
        or a function; or a list of these, or a mapping from labels to them.
    scale
        "linear", "log", or "auto" for a logarithmic axis where a long tail needs one. There the
        curve is a density per factor of 10, so that areas are still shares.
    size, limits
        As for `Density.grid`. With no `limits`, far outliers are left out of view, and a note
        gives their share. A density that is infinite at an end runs off the top.
    color, label
        A colour or a list of them in place of the style's next, and a name for `ax.legend()`.
    """
    if isinstance(data, Discrete):
        raise ValueError("this plot needs a smooth density, not a discrete one; use masses")
    if band is not None:
        check_share(band, "band")
        scale = "linear" if scale == "auto" else scale
    ax = current(ax)
    variable = variable_of(data, Choice(column, (by,), weights, counts), scale_on(ax.xaxis, scale))
    variable = fitted_to(ax.xaxis, variable)
    densities = [series.density() if band is None else _kde(series) for series in variable.series]
    window, hidden = curve_view(variable, densities, limits)
    profiles = [profile_of(density, variable.ruler, window, size) for density in densities]
    side = Side(ax.xaxis, variable.ruler, window)
    shades = group_colours(ax, [series.label for series in variable.series], color)
    marks, bands = [], list[Key]()
    each = zip(variable.series, densities, profiles, shades, dashes(shades), strict=True)
    for series, density, profile, colour, style in each:
        if variable.is_minor(series):
            marks.append(few_dots(side, series, colour))
            continue
        is_shaded = band is None and len(profiles) <= _MOST_SHADED
        line = trace_out(side, profile, colour, 0.2 / len(profiles) ** 0.5 * is_shaded, style)
        marks.append((line, colour, profile))
        if isinstance(density, KernelDensity) and band is not None:
            ends = tuple(variable.ruler.column.decode(np.array(window)))
            values, _, *edges = density.band(band, size or 256, ends)
            points = variable.ruler.coordinates(values)
            lower, upper = np.array(edges) * variable.ruler.stretch(points)
            shade = ax.fill_between(side(points), lower, upper, color=colour, alpha=0.25, lw=0)
            bands = bands or [(shade, f"{percent(band)} band")]
    if len(profiles) == 1 and (top := top_below_a_pole(densities[0], variable.ruler, profiles[0])):
        ax.set_ylim(0, top)
    side.show(0.02 * any(len(profile.atoms) for _, _, profile in marks))
    finish(side, variable, marks, label, overlay, bands)
    if not any(len(profile.points) for profile in profiles) and overlay is None:
        ax.set(ylim=(0, stem_ceiling(profiles)), ylabel="probability")
    note(ax, hidden, variable.missing)
    return ax


def trace_out(side: Side, profile: Profile, colour: Any, alpha: float, style: Any = "-") -> Any:
    """Draw a line with a shade below it, and return the line."""
    ax, places = side.axis.axes, side(profile.points)
    (line,) = ax.plot(places, profile.heights, color=colour, linestyle=style)
    shade = ax.fill_between(places, profile.heights, color=colour, alpha=alpha, lw=0)
    shade.sticky_edges.y.append(0)
    for end in (0, -1)[: len(places)]:
        if side.window[0] < profile.points[end] < side.window[1]:  # a bound
            ax.vlines(places[end], 0, profile.heights[end], colors=[colour], linewidth=1)
    return line


def _kde(series: Series) -> Density:
    source = series.source
    if isinstance(source, Sample):
        return series.density() if series.is_few else kde(**raw_arguments(source))
    if not isinstance(source, KernelDensity):
        raise ValueError("band needs raw data or a kde; give one of them, or leave band out")
    return source
