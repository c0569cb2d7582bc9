"""The layout that gives each group a lane, with its name and size at the end."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Patch

from parzen.compiled.jit import Floats
from parzen.densities.sketch.ruler import share_outside
from parzen.densities.sketch.series import Series, Variable
from parzen.plot.frame import Side, inches_of, note
from parzen.plot.keys import name_of
from parzen.plot.style import BESIDE, LITERAL, colours, grow, legend, plain_text, wrapped

_REACH = 3.0  # outliers are part of these pictures, so more of them stay in view
_LETTER, _LINE = 0.62, 1.2  # of the font's size
_SLOTS = 600  # places along the axis at which marks can be told apart


class Lanes:
    """The first part of a series' label picks its lane, and the second its colour and place."""

    def __init__(
        self, ax: Axes, variable: Variable, horizontal: bool | None, limits: Any, color: Any
    ) -> None:
        self.ax, self.variable, ruler = ax, variable, variable.ruler
        labels = [series.label for series in variable.series]
        self._lanes = [*dict.fromkeys(label[:1] for label in labels)]
        self.parts = _in_order([label for label in labels if len(label) > 1])
        self._shades = colours(ax, len(self.parts) or 1, color)
        sizes = [
            _sizes([s.source.n for s in variable.series if s.label[:1] == lane])
            for lane in self._lanes
        ]
        self._texts = [
            (name_of(lane, 56), f"n = {n}") for lane, n in zip(self._lanes, sizes, strict=True)
        ]
        longest = max(
            len(text) for name, size in self._texts for text in (name, *size.split(" + "))
        )
        self._font = FontProperties(size=rcParams["xtick.labelsize"]).get_size_in_points()
        letter, line = np.multiply((_LETTER, _LINE), self._font / 72)
        short = (longest + 1) * len(self._lanes) * letter - inches_of(ax)[0]
        self.horizontal = bool(short > 0 if horizontal is None else horizontal)
        if self.horizontal:
            grow(ax, taller=1.5 * line * len(labels) - inches_of(ax)[1])
        else:
            grow(ax, wider=short)
        self._lines = inches_of(ax)[1] / line
        window = ruler.limited(ruler.window(variable.ordered, _REACH), limits)
        self.side = Side(ax.xaxis if self.horizontal else ax.yaxis, ruler, window)
        self._margin = 0.05 * (limits is None)

    def place(self, series: Series) -> tuple[float, int, Any]:
        """The middle of its lane, its position there, and its colour."""
        part = self.parts.index(series.label[1]) if self.parts else 0
        return self._lanes.index(series.label[:1]), part, self._shades[part]

    def slot(self, series: Series) -> tuple[float, float, Any]:
        """Its middle and half width when series stand side by side, and its colour."""
        (lane, part, colour), count = self.place(series), len(self.parts) or 1
        return lane + 0.84 * ((part + 0.5) / count - 0.5), 0.4 / count, colour

    def xy(self, across: Any, along: Any) -> tuple[Floats, Floats]:
        across, along = np.broadcast_arrays(across, self.side(along))
        return (along, across) if self.horizontal else (across, along)

    def line(self, across: Any, along: Any, **look: Any) -> None:
        self.ax.plot(*self.xy(across, along), solid_capstyle="butt", **look)

    def dots(self, across: float, values: Floats, **look: Any) -> None:
        """One mark for each value that can be told from its neighbours."""
        (low, high), ruler = self.side.window, self.side.ruler
        inside = values[(values >= low) & (values <= high)]
        if len(inside) > _SLOTS:
            first, last = ruler.even([low, high])
            slots = ((ruler.even(inside) - first) / (last - first or 1) * _SLOTS).astype(int)
            inside = inside[np.unique(slots, return_index=True)[1]]
        self.line(across, inside, linestyle="", marker="o", **look)
        self.beyond(across, values, look["color"])

    def beyond(self, across: float, values: Floats, colour: Any) -> None:
        """An arrowhead at each end that has values out of view."""
        (low, high), ruler = self.side.window, self.side.ruler
        ends = ruler.padded((low, high), 0.6 * self._margin) if self._margin else (low, high)
        for end, beyond, signs in zip(
            ends, (values < low, values > high), ("v<", "^>"), strict=True
        ):
            if beyond.any():
                self.line(across, [end], marker=signs[self.horizontal], color=colour)

    def finish(self) -> Axes:
        ax, variable, count = self.ax, self.variable, len(self._lanes)
        axis = ax.yaxis if self.horizontal else ax.xaxis
        lines = self._lines / count if self.horizontal else 4
        texts = [
            "\n".join([*wrapped(name, int(lines) - 1), size])
            if lines >= 2
            else f"{plain_text(name, 20)} ({size})"
            for name, size in self._texts
        ]
        if not self.horizontal:
            texts = [text.replace(" + ", "\n+ ") for text in texts]
        axis.set_ticks(range(count), texts, **LITERAL)
        if lines < 1:
            axis.set_tick_params(labelsize=max(self._font * lines, 3))
        axis.grid(False)
        title, subtitle = (*variable.titles, None, None)[:2]
        axis.set_label_text("" if title is None else plain_text(title), **LITERAL)
        room = 0.55 + 0.25 * (count == 1)
        ends = -room, count - 1 + room
        ax.set(**{"ylim": ends[::-1]} if self.horizontal else {"xlim": ends})
        self.side.show(self._margin)
        keys = zip(self._shades, self.parts, strict=False)
        legend(
            ax,
            [(Patch(color=c, alpha=0.6), plain_text(p, 30)) for c, p in keys],
            subtitle,
            **BESIDE,
        )
        note(ax, share_outside(variable.ordered, self.side.window), variable.missing, "data")
        return ax


def _sizes(counts: list[int]) -> str:
    return " + ".join(f"{n:,}" for n in (counts if len(counts) <= 3 else [sum(counts)]))


def _in_order(labels: list[tuple[Hashable, ...]]) -> list[Hashable]:
    """The second parts, in the order of the lane that has most of them."""
    lanes = [label[0] for label in labels]
    return [*dict.fromkeys(label[1] for label in sorted(labels, key=lambda x: -lanes.count(x[0])))]
