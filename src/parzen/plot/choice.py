"""The plot that `Density.plot` chooses."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from parzen.densities.density import Density
from parzen.densities.discrete import Discrete
from parzen.densities.histogram.estimate import Histogram
from parzen.densities.sketch.parts import discrete_axes, margins, slices
from parzen.plot.boxes import violin
from parzen.plot.contours import contour
from parzen.plot.curves import curve
from parzen.plot.frame import panels
from parzen.plot.histograms import hist
from parzen.plot.masses import masses
from parzen.plot.pairs import pairs

_MOST_PAIRED, _MOST_COLOURS, _MOST_LANES, _MOST_PANELS = 8, 8, 30, 36


def suited(density: Density, ax: Axes | None = None, **options: Any) -> Axes | FigureBase:
    """Draw the plot that suits a density's kind and columns, and pass it the `options`."""
    count, discrete = density.dimension, discrete_axes(density)
    keys = density.names or range(count)
    if count <= 2 and isinstance(density, Discrete):
        return masses(density, ax, **options)
    if count <= 2 and not discrete:
        plot: Any = hist if isinstance(density, Histogram) else (curve, contour)[count - 1]
        return plot(density, ax, **options)  # type: ignore[no-any-return]
    if not discrete and count <= _MOST_PAIRED:
        return pairs(density, ax, **options)
    if len(discrete) == 1:
        ((axis, levels),) = discrete.items()
        if count == 2 and levels <= _MOST_LANES:
            return violin(slices(density, axis), ax, **options)
        if count <= _MOST_PAIRED and levels <= _MOST_COLOURS:
            return pairs(density, ax, **{"by": keys[axis], **options})
    shown = panels(ax, min(count, _MOST_PANELS))
    for panel, margin in zip(shown, margins(density), strict=False):
        if isinstance(margin, Density):
            suited(margin, panel, **options)
        else:
            curve(margin, panel, **options)
    if count > len(shown):
        shown[0].figure.supxlabel(f"the first {len(shown)} of {count:,} columns", size="small")
    return shown[0].figure
