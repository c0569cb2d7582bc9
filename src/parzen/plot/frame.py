"""What surrounds a drawing: its figure, axes and the note on what is left out."""

import math
from typing import Any

import numpy as np
from matplotlib import dates, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import FigureBase

from parzen.compiled.jit import Floats
from parzen.densities.sketch.ruler import LN10, Ruler, Window
from parzen.densities.wording import joined
from parzen.plot.style import LITERAL, percent, plain_text

_DAY = 86_400
_CALENDAR = np.array(["0001-01-02", "9999-12-30"], "datetime64[s]").astype(np.int64)


def current(ax: Axes | None) -> Axes:
    """The given axes, or else pyplot's. A new figure makes room for its labels."""
    if isinstance(ax, Axes):
        return ax
    if ax is not None:
        raise TypeError(
            f"ax={ax!r:.40} is not a Matplotlib axes; to choose from a table, name the argument, "
            "as in column='price'"
        )
    from matplotlib import pyplot

    return pyplot.gca() if pyplot.get_fignums() else pyplot.figure(layout="constrained").gca()


def canvas(figure: FigureBase | Axes | None, width: float, height: float) -> FigureBase:
    """Room for several panels: the given figure, the place of an axes, or a new figure."""
    if isinstance(figure, FigureBase):
        return figure
    if figure is not None:
        ax = current(figure)
        place, parent = ax.get_subplotspec(), ax.figure
        ax.remove()
        return parent if place is None else parent.add_subfigure(place)
    from matplotlib import pyplot

    return pyplot.figure(figsize=(width, height), layout="constrained")


def panels(figure: FigureBase | Axes | None, count: int, **sharing: Any) -> list[Axes]:
    """So many axes, in rows."""
    across = count if count <= 3 else math.ceil(math.sqrt(count))
    down = math.ceil(count / across)
    grid = canvas(figure, 1 + 3 * across, 0.5 + 2.5 * down).subplots(
        down, across, squeeze=False, **sharing
    )
    for above, spare in zip(grid.flat[count - across :], grid.flat[count:], strict=False):
        above.tick_params(labelbottom=True)
        spare.remove()
    return [*grid.flat[:count]]


class Side:
    """An axis that shows one variable. Calling it turns coordinates into places on the axis.

    Matplotlib has no axis for durations, and would round long integers.
    """

    def __init__(self, axis: Axis, ruler: Ruler, window: Window) -> None:
        self.axis, self.ruler, self.window = axis, ruler, window
        self._letter = "x" if axis is axis.axes.xaxis else "y"
        (name, kind, origin, *_), unit, self._shift = ruler.column, "", 0
        if kind == "f" and origin:
            digits = len(str(int(window[1] - window[0])))
            round_origin = round(origin + int(sum(window) / 2), -digits)
            unit, self._shift = f" − {round_origin:,}", origin - round_origin
        elif kind == "m":
            unit = " (s)"
        elif kind == "M":
            axis.axis_date()
            axis.set_major_locator(locator := dates.AutoDateLocator(minticks=3, maxticks=8))  # type: ignore[no-untyped-call]
            axis.set_major_formatter(dates.ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
        elif ruler.knee is not None:
            self._make_logarithmic(ruler.knee)
        self.name = "value" if name is None else plain_text(name)
        self.unit = unit or " (log scale)" * (ruler.knee is not None)
        if name is not None or self.unit or not axis.get_label_text():
            axis.set_label_text(self.name + self.unit, **LITERAL)

    def __call__(self, coordinates: Any) -> Floats:
        x, column = np.asarray(coordinates, np.float64), self.ruler.column
        if column.kind != "M":
            return np.asarray(x + self._shift)
        start = dates.date2num(np.datetime64(0, "s"))  # type: ignore[no-untyped-call]
        return np.asarray(start + (x + column.origin).clip(*_CALENDAR) / _DAY)

    @property
    def density_label(self) -> str:
        if self.ruler.knee is not None:
            return "density per factor of 10"
        return "density" if self.ruler.column.kind == "f" else "density per second"

    def show(self, margin: float = 0.0) -> None:
        """Set the limits to the window."""
        is_point = self.window[0] == self.window[1]
        window = self.ruler.padded(self.window, margin) if margin or is_point else self.window
        getattr(self.axis.axes, f"set_{self._letter}lim")(*self(window))

    def text(self, coordinate: float) -> str:
        value = self.ruler.column.decode(np.array([coordinate]))[0]
        if self.ruler.column.kind == "M":
            return str(np.datetime_as_string(value, "auto"))
        return number(float(self(coordinate)))

    def _make_logarithmic(self, knee: float) -> None:
        set_scale = getattr(self.axis.axes, f"set_{self._letter}scale")
        if knee:
            set_scale("symlog", linthresh=knee, linscale=0.9 / LN10)  # with no kink at the knee
        else:
            set_scale("log")
            if np.ptp(self.ruler.even(self.window)) < 2.2:
                self.axis.set_major_locator(ticker.LogLocator(subs=(1, 3)))
        self.axis.set_major_formatter(lambda value, _: number(value))
        self.axis.set_minor_locator(ticker.NullLocator())


def number(value: float) -> str:
    text = f"{value:,.8g}" if 1e-4 <= abs(value) < 1e7 else f"{value:.6g}"
    return text.replace("-", "−")


def note(ax: Axes, hidden: float = 0.0, missing: int = 0, of: str = "mass") -> None:
    """Say what the picture leaves out."""
    amount = percent(hidden) if hidden >= 1e-3 else "under 0.1%"
    parts = [
        f"{amount} of the {of} is out of view" * (hidden > 0),
        f"{missing:,} missing" * bool(missing),
    ]
    if text := joined(parts, "; "):
        ax.set_title(text, loc="right", size="small", usetex=False)
