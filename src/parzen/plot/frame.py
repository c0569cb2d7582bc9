"""What surrounds a drawing: its figure, axes and the note on what is left out."""

import math
from typing import Any, cast

import numpy as np
from matplotlib import dates, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import FigureBase

from parzen.compiled.jit import Floats
from parzen.densities.sketch.ruler import SECONDS, Ruler, Window
from parzen.densities.sketch.series import Variable
from parzen.densities.wording import joined
from parzen.plot.style import ELASTIC, LITERAL, percent, plain_text

_NOTE = "note"
_DAY = 86_400
_LETTERS_PER_INCH = 14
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

    if not pyplot.get_fignums():
        pyplot.figure(layout="constrained").set_gid(ELASTIC)
    return pyplot.gca()


def inches_of(ax: Axes) -> Floats:
    return np.asarray(np.divide(ax.bbox.size, ax.figure.dpi))


def scale_on(axis: Axis, scale: str) -> str:
    """An axis that is in use, or that the user made logarithmic, keeps its scale by default."""
    if scale != "auto":
        return scale
    if axis.get_scale() in ("log", "symlog", "asinh"):
        return "log"
    return "linear" if axis.axes.has_data() else scale


def fitted_to(axis: Axis, variable: Variable) -> Variable:
    """With the ruler that the axis has already, so that all its curves share one unit."""
    ruler, per = variable.ruler, axis.axes.get_ylabel().removeprefix("density per ")
    if ruler.knee is not None and axis.get_scale() == "asinh":
        ruler = ruler._replace(knee=cast(Any, axis.get_transform()).linear_width)
    elif ruler.column.kind != "f" and per in SECONDS:
        ruler = ruler._replace(per=per)
    return variable._replace(ruler=ruler)


def canvas(
    figure: FigureBase | Axes | None, shape: tuple[int, int], inches: tuple[float, float]
) -> tuple[FigureBase, Any]:
    """A grid for panels: in the given figure, in the place of an axes, or in a new figure."""
    if figure is None:
        from matplotlib import pyplot

        figure = pyplot.figure(figsize=inches, layout="constrained")
    if isinstance(figure, FigureBase):
        return figure, figure.add_gridspec(*shape)
    ax = current(figure)
    place, parent, corners = ax.get_subplotspec(), ax.figure, ax.get_position().extents
    ax.remove()
    if place is None:
        edges: dict[str, Any] = dict(zip(("left", "bottom", "right", "top"), corners, strict=True))
        return parent, parent.add_gridspec(*shape, **edges)
    return parent, place.subgridspec(*shape)


def panels(figure: FigureBase | Axes | None, count: int, shared: bool = False) -> list[Axes]:
    """So many axes, in rows."""
    across = count if count <= 3 else math.ceil(math.sqrt(count))
    down = math.ceil(count / across)
    figure, grid = canvas(figure, (down, across), (0.5 + 3.3 * across, 0.4 + 2.5 * down))
    axes: list[Axes] = []
    for index in range(count):
        first = axes[0] if shared and axes else None
        axes.append(figure.add_subplot(grid[index], sharex=first, sharey=first))
    return axes


class Side:
    """An axis that shows one variable. Calling it turns coordinates into places on the axis.

    Matplotlib has no axis for durations, and would round long integers.
    """

    def __init__(self, axis: Axis, ruler: Ruler, window: Window) -> None:
        self.axis, self.ruler, self.window = axis, ruler, window
        self._letter = "x" if axis is axis.axes.xaxis else "y"
        self._before = [*axis.get_view_interval()] if axis.axes.has_data() else []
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
        if name is not None or unit or not axis.get_label_text():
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
        return "density" if self.ruler.column.kind == "f" else f"density per {self.ruler.per}"

    def show(self, margin: float = 0.0) -> None:
        """Set the limits to the window, and to what the axes showed before."""
        is_point = self.window[0] == self.window[1]
        window = self.ruler.padded(self.window, margin) if margin or is_point else self.window
        ends = [*self(window), *(end for end in self._before if self.ruler.knee != 0 or end > 0)]
        getattr(self.axis.axes, f"set_{self._letter}lim")(min(ends), max(ends))

    def text(self, coordinate: float) -> str:
        value = self.ruler.column.decode(np.array([coordinate]))[0]
        if self.ruler.column.kind == "M":
            return str(np.datetime_as_string(value, "auto"))
        return number(float(self(coordinate)))

    def _make_logarithmic(self, knee: float) -> None:
        set_scale = getattr(self.axis.axes, f"set_{self._letter}scale")
        if knee:
            set_scale("asinh", linear_width=knee)
            self.axis.set_major_locator(ticker.SymmetricalLogLocator(linthresh=knee, base=10))
        else:
            set_scale("log")
            if np.ptp(self.ruler.even(self.window)) < 2.2:
                self.axis.set_major_locator(ticker.LogLocator(subs=(1, 3)))
        self.axis.set_major_formatter(lambda value, _: _short(value))
        self.axis.set_minor_locator(ticker.NullLocator())


def _short(value: float) -> str:
    """A tick on a logarithmic axis, such as 0.01, 100 or 10k."""
    for size, letter in (1e6, "M"), (1e3, "k"):
        if size <= abs(value) < 1e9:
            return number(value / size) + letter
    return number(value)


def number(value: float) -> str:
    text = f"{value:,.7g}" if 1e-4 <= abs(value) < 1e7 else f"{value:.6g}"
    return text.replace("-", "−")


def note(
    ax: Axes, hidden: float = 0.0, missing: int = 0, of: str = "mass", remark: str = ""
) -> None:
    """Say what the picture leaves out."""
    amount = percent(hidden) if hidden >= 1e-3 else "under 0.1%"
    parts = [
        remark,
        f"{amount} of the {of} is out of view" * bool(hidden > 0),
        f"{missing:,} missing" * bool(missing),
    ]
    if text := joined(parts, "; "):
        if len(text) > _LETTERS_PER_INCH * inches_of(ax)[0]:
            text = text.replace("; ", ";\n")
        _top_edge(ax).set_xlabel(text, loc="right", size="small", labelpad=3, usetex=False)


def _top_edge(ax: Axes) -> Axes:
    """Matplotlib lifts the user's title above the label of such an axes, but not above a text."""
    for child in ax.child_axes:
        if child.get_label() == _NOTE:
            return cast(Axes, child)
    edge = ax.inset_axes((0, 1, 1, 1e-9), label=_NOTE, frameon=False, xticks=[], yticks=[])
    edge.xaxis.set_label_position("top")
    return edge
