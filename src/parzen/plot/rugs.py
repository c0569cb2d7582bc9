"""A tick for each observation."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from parzen.densities.sketch.groups import Choice
from parzen.densities.sketch.series import Variable, marks_of, variable_of
from parzen.plot.frame import Side, current
from parzen.plot.lanes import Lanes
from parzen.plot.style import drawn_colours

_MOST_TICKS = 2000
_STRIP = 0.05  # of the axes' height


def rug(
    data: Any,
    ax: Axes | None = None,
    *,
    column: Any = None,
    by: Any = None,
    weights: Any = None,
    counts: Any = None,
    jitter: bool = True,
    scale: str = "auto",
    limits: Any = None,
    color: Any = None,
) -> Axes:
    """Draw a tick at each value: along the foot of axes in use, or else in a strip for each group.

    `jitter` scatters the ticks across the strip, so that ties show and no value moves. A group of
    more than 2,000 shows that many evenly spaced ranks. A weight only says whether a row counts.
    The rest is as for `curve`; axes in use keep their scale and limits.
    """
    ax = current(ax)
    choice, is_used = Choice(column, (by,), weights, counts), ax.has_data()
    variable = variable_of(data, choice, "linear" if is_used else scale)
    if is_used:
        _along_the_foot(ax, variable, jitter, color)
        return ax
    lanes = Lanes(ax, variable, True, limits, color)
    for series in variable.series:
        (middle, half, colour), values = lanes.slot(series), marks_of(series, _MOST_TICKS)
        across = middle + 0.8 * half * _offsets(len(values), jitter)
        lanes.line(across, values, **_look(len(values), colour, 7 if jitter else 18))
        lanes.beyond(middle, values, colour)
    return lanes.finish()


def _along_the_foot(ax: Axes, variable: Variable, jitter: bool, color: Any) -> None:
    count, name, limits = len(variable.series), ax.get_xlabel(), ax.get_xlim()
    side = Side(ax.xaxis, variable.ruler, variable.ruler.window(variable.ordered))
    height = _STRIP / count**0.5
    for index, colour in enumerate(drawn_colours(ax, count, color)):
        values = marks_of(variable.series[index], _MOST_TICKS)
        heights = 0.012 + height * (index + (0.5 + 0.35 * _offsets(len(values), True)) * jitter)
        look = _look(len(values), colour, 4 if jitter else 9)
        ax.plot(side(values), heights, transform=ax.get_xaxis_transform(), **look)
    ax.set_xlim(limits)
    ax.xaxis.label.set_text(name)


def _offsets(count: int, jitter: bool) -> Any:
    return np.random.default_rng(0).uniform(-1, 1, count) * (jitter and count > 1)


def _look(count: int, colour: Any, length: float) -> dict[str, Any]:
    alpha = float(np.clip(12 / count**0.5, 0.3, 0.9))
    return {"linestyle": "", "marker": "|", "color": colour, "markersize": length, "alpha": alpha}
