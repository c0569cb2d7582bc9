"""How an estimate is built, and how its settings change it."""

from itertools import product
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from parzen.data.ranges import is_sequence
from parzen.data.sample import Sample
from parzen.densities.histogram.fitting import histogram
from parzen.densities.kde.estimate import KernelDensity
from parzen.densities.kde.fitting import kde
from parzen.densities.sketch.groups import Choice
from parzen.densities.sketch.parts import terms
from parzen.densities.sketch.profiles import profile_of, raw_arguments
from parzen.densities.sketch.ruler import SECONDS
from parzen.densities.sketch.series import variable_of
from parzen.densities.sketch.view import curve_view
from parzen.plot.curves import curve, trace_out
from parzen.plot.frame import Side, current, note, number, panels
from parzen.plot.histograms import hist
from parzen.plot.rugs import rug
from parzen.plot.style import LITERAL, colours, legend, plain_text, soft_ink

_MOST_PANELS = 25


def kernels(
    data: Any,
    ax: Axes | None = None,
    *,
    column: Any = None,
    weights: Any = None,
    counts: Any = None,
    limits: Any = None,
    **settings: Any,
) -> Axes:
    """Draw each value's kernel, and the estimate to which they add up.

    `data` is a 1-D `kde`, or raw data to fit with the `settings` of `kde`, such as `bandwidth`.
    Beyond 300 distinct values, each thin line is the sum for a run of neighbours.
    """
    choice, estimate = Choice(column, (), weights, counts), data
    if isinstance(data, KernelDensity) and not settings:
        choice.refuse_for_a_fit()
    else:
        estimate = kde(**_one_column(data, choice), **settings)
    variable = variable_of(estimate, Choice(), "linear")
    window, hidden = curve_view(variable, [estimate], limits)
    profile = profile_of(estimate, variable.ruler, window)
    heights, are_single = terms(estimate, profile.points)
    heights = heights * variable.ruler.stretch(profile.points)
    ax = current(ax)
    side, (colour,) = Side(ax.xaxis, variable.ruler, window), colours(ax, 1)
    total = trace_out(side, profile, colour, 0.12)
    thin = ax.plot(side(profile.points), heights.T, color=soft_ink(ax), linewidth=0.7, alpha=0.7)
    side.show()
    each = f"{estimate.kernel} kernels" + ", summed in runs" * (not are_single)
    keys = [(total, "their sum"), (thin[0], each)][::-1]
    width = float(f"{estimate.bandwidth / SECONDS[variable.ruler.per]:.3g}")
    unit = f" {variable.ruler.per}s" * (variable.ruler.column.kind != "f")
    legend(ax, keys, f"bandwidth {number(width)}{unit}")
    ax.set(ylabel=side.density_label, ymargin=0.3)
    note(ax, hidden, variable.missing)
    return rug(estimate.data, ax, jitter=False, color=colour)


def compare(
    data: Any,
    figure: FigureBase | Axes | None = None,
    *,
    column: Any = None,
    weights: Any = None,
    counts: Any = None,
    **settings: Any,
) -> FigureBase:
    """Draw one variable under several settings, side by side on shared axes.

    `settings` are those of `histogram` if `bins`, `width` or `origin` is among them, and otherwise
    of `kde`. A list gives a panel for each of its values, so `kernel=["gaussian", "tophat"]`,
    `bandwidth=[0.1, "sj"]` or `width=0.5, origin=[0, 0.25]`. Give a pair, such as `bounds`, as a
    tuple. The single value `[0]` with a `bandwidth` shows the kernels' own shapes.
    """
    varied = {k: v for k, v in settings.items() if is_sequence(v) and not isinstance(v, tuple)}
    cases = [dict(zip(varied, values, strict=True)) for values in product(*varied.values())]
    if not varied or not 0 < len(cases) <= _MOST_PANELS:
        raise ValueError(
            f"settings make {len(cases) * bool(varied)} panels; give from 1 to {_MOST_PANELS}, "
            "as in bandwidth=[0.1, 0.5]"
        )
    arguments = _one_column(data, Choice(column, (), weights, counts))
    binned = bool({"bins", "width", "origin"} & settings.keys())
    estimator, plot = cast(Any, (histogram, hist) if binned else (kde, curve))
    fits = [estimator(**arguments, **settings | case) for case in cases]
    axes, ends = panels(figure, len(cases), shared=True), list[float]()
    for ax, case, fit in zip(axes, cases, fits, strict=True):
        plot(fit, ax)
        ends += ax.get_xlim()
        rug(ax=ax, jitter=False, **arguments)
        title = ", ".join(f"{name} = {value}" for name, value in case.items())
        ax.set_title(plain_text(title), loc="left", size="medium", **LITERAL)
        ax.yaxis.label.set_visible(ax.get_subplotspec().is_first_col())  # type: ignore[union-attr]
    axes[0].set_xlim(np.min(ends), np.max(ends))
    return axes[0].figure


def _one_column(data: Any, choice: Choice) -> dict[str, Any]:
    series, *others = variable_of(data, choice, "linear").series
    if others or not isinstance(series.source, Sample):
        raise ValueError("this plot needs one column of raw data; give one, or name it by column")
    return raw_arguments(series.source)
