"""Projected rows with an arrow for each column, and the sorted star plot."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.colors import to_rgba
from matplotlib.patches import Circle, Patch, Wedge

from parzen.abstract.projections.result import Projected
from parzen.abstract.projections.stars import Stars, sorted_stars
from parzen.compiled.jit import Floats
from parzen.densities.sketch.groups import Choice
from parzen.densities.sketch.planes import scatter_of, thinned
from parzen.densities.sketch.ruler import Window
from parzen.plot.contours import draw_dots, group_key
from parzen.plot.curves import curve
from parzen.plot.frame import Side, current, inches_of, note
from parzen.plot.style import (
    BESIDE,
    LITERAL,
    backing,
    colours,
    legend,
    paper,
    percent,
    plain_text,
    soft_ink,
    wrapped,
)

_MOST_ARROWS, _SHORTEST_ARROW = 12, 0.2  # inches
_MOST_STARS, _MOST_WEDGES = 150, 20
_LETTER, _LINE = 0.07, 0.14  # inches, of small text


def projection(
    result: Projected, ax: Axes | None = None, *, axes: Sequence[int] = (0, 1), arrows: bool = True
) -> Axes:
    """Draw the scores of `pca` or `project` on two `axes`, at equal aspect and coloured by class.

    Each column gets an arrow along its weights, all at one scale; those beyond the 12 longest or
    under 0.2 inch are left out. A class shows at most 1,500 rows. A result with one axis is drawn
    as each class's density.
    """
    if not isinstance(result, Projected) or not len(result.scores):
        raise TypeError(
            "result must hold scores; give what parzen.abstract.pca or project returned"
        )
    if result.k == 1:
        by = (
            None
            if result.codes is None
            else np.array([*result.classes, None], object)[result.codes]
        )
        scores = {_axis_name(result, 0): result.scores[:, 0]}
        return curve(scores, ax, by=by, weights=result.row_weights)
    if len({*axes}) != 2 or len(axes) != 2 or not all(axis in range(result.k) for axis in axes):
        raise ValueError(f"axes={axes!r} must be two different numbers from 0 to {result.k - 1}")
    scores = {_axis_name(result, axis): result.scores[:, axis] for axis in axes}
    codes = None if result.codes is None else np.where(result.codes < 0, np.nan, result.codes)
    scatter = scatter_of(scores, Choice(by=(codes,), weights=result.row_weights), "linear")
    ax, samples = current(ax), scatter.rows.samples([0, 1])
    across, up = map(
        Side, (ax.xaxis, ax.yaxis), scatter.rulers, _at_equal_scale(scatter.windows, ax)
    )
    shades = colours(ax, len(scatter.rows.labels))
    for code, sample in samples:
        draw_dots(across, up, thinned(sample.points), code, shades[code])
    across.show()
    up.show()
    ax.set_aspect("equal")
    if arrows:
        _arrows(ax, result.weights[:, [*axes]], result.names)
    keys = [group_key(at, shades[at], plain_text(c, 30)) for at, c in enumerate(result.classes)]
    legend(ax, keys, **BESIDE)
    shown = scatter._replace(windows=[across.window, up.window])
    note(ax, shown.hidden(samples, (0, 1)), result.missing, "data")
    return ax


def _axis_name(result: Projected, axis: int) -> str:
    name = result.axis_names[axis]
    if result.method != "pca":
        return f"{name} of the {result.method} projection"
    return f"{name} ({percent(np.diff(result.objectives, prepend=0)[axis])} of the variance)"


def _at_equal_scale(windows: Sequence[Window], ax: Axes) -> list[Window]:
    """The windows, of which one is widened to fill the axes."""
    inches, ends = inches_of(ax), np.array(windows)
    halves = (np.ptp(ends, axis=1) / inches).max() * inches / 2
    return [
        (middle - half, middle + half)
        for middle, half in zip(ends.mean(axis=1), halves, strict=True)
    ]


def _arrows(ax: Axes, weights: Floats, names: Sequence[object]) -> None:
    low, high = np.transpose([ax.get_xlim(), ax.get_ylim()])
    inch = (high - low)[0] / inches_of(ax)[0]
    start = np.zeros(2) if ((low < 0) & (high > 0)).all() else (low + high) / 2
    longest = np.argsort(-np.hypot(*weights.T), kind="stable")[:_MOST_ARROWS]
    pulls = (weights[longest] / np.where(weights[longest] > 0, high - start, low - start)).max()
    taken: list[tuple[Floats, Floats]] = []
    for column in longest:
        reach = 0.85 * weights[column] / pulls
        if (length := float(np.hypot(*reach))) < _SHORTEST_ARROW * inch:
            continue
        look = {"arrowstyle": "->", "color": soft_ink(ax), "shrinkA": 0, "shrinkB": 0}
        (x, y), (dx, dy) = start, reach
        ax.annotate("", (x + dx, y + dy), (x, y), arrowprops=look)
        text = plain_text(names[column], 24)
        half = inch * np.array([_LETTER * len(text), _LINE]) / 2
        tip = start + reach + np.sign(reach) * half * np.minimum(3 * np.abs(reach) / length, 1.2)
        # The nearest place above or below the tip that is inside the axes and still free.
        lifts = (np.array([0, 1.05 * half[1] * step]) for step in sorted(range(-16, 17), key=abs))
        places = [np.clip(tip + lift, low + half, high - half) for lift in lifts]
        free = (p for p in places if all((np.abs(p - q) >= half + h).any() for q, h in taken))
        taken.append((place := next(free, places[0]), half))
        style: dict[str, Any] = {
            "ha": "center",
            "va": "center",
            "size": "small",
            "bbox": backing(ax),
        }
        ax.text(place[0], place[1], text, **style, **LITERAL)


def stars(
    data: Any,
    ax: Axes | None = None,
    *,
    labels: Any = None,
    weights: Any = None,
    counts: Any = None,
) -> Axes:
    """Draw a star for each row of a table, so ordered that like rows and columns are neighbours.

    A wedge's area is the value's place in its column's range, and the ring is the column's
    greatest value. A missing value is a cross. `data` is a table with the arguments of
    `sorted_stars`, or its result, or that of `pca`. A picture holds 150 stars of 20 wedges.
    """
    found = data.stars() if isinstance(data, Projected) else data
    if not isinstance(found, Stars):
        found = sorted_stars(data, labels, weights=weights, counts=counts)
    count, wedges = found.radii.shape
    if count > _MOST_STARS or wedges > _MOST_WEDGES:
        raise ValueError(
            f"data makes {count:,} stars of {wedges:,} wedges, and a picture holds {_MOST_STARS} "
            f"of {_MOST_WEDGES}; select some, or give labels for one star per class"
        )
    ax = current(ax)
    (width, height), shades = inches_of(ax) * [0.85, 1], colours(ax, wedges)
    shades = [to_rgba(c, 0.5 if c in shades[:at] else 1) for at, c in enumerate(shades)]
    across = min(math.ceil(math.sqrt(count * width / height * 1.2)), count)
    down = math.ceil(count / across)
    centres = np.c_[np.arange(count) % across * 2.5, np.arange(count) // across * -3.0]
    angles = 90 - np.linspace(0, 360, wedges + 1)  # clockwise from the top, as the legend reads
    rings = [Circle(tuple(centre), 1) for centre in centres]
    ax.add_collection(
        PatchCollection(rings, facecolor="none", edgecolor=to_rgba(soft_ink(ax), 0.2), lw=0.5)
    )
    for radii, colour, first, last in zip(found.radii.T, shades, angles, angles[1:], strict=False):
        parts = [
            Wedge(tuple(c), r, last, first) for c, r in zip(centres, radii, strict=True) if r > 0
        ]
        ax.add_collection(PatchCollection(parts, facecolor=colour, edgecolor=paper(ax), lw=0.3))
        turn = np.exp(1j * np.radians(first + last) / 2) * 0.7
        ax.plot(*(centres[np.isnan(radii)] + [turn.real, turn.imag]).T, "x", color=colour, ms=3)
    cell = 72 * min(width / across, height / down / 1.2)  # points
    size = float(np.clip(cell / 7, 4, 10))
    for centre, name in zip(centres, found.rows, strict=True):
        letters = max(int(cell / size / 0.52), 5)
        text = "\n".join(wrapped(name, 2, letters))
        ax.text(
            centre[0],
            centre[1] - 1.08,
            text,
            ha="center",
            va="top",
            size=size,
            linespacing=0.9,
            **LITERAL,
        )
    ax.set(
        xlim=(-1.25, 2.5 * across - 1.25), ylim=(1.1 - 3 * down, 1.1), aspect="equal", anchor="W"
    )
    ax.set_axis_off()
    keys = [(Patch(color=c), plain_text(n, 30)) for c, n in zip(shades, found.columns, strict=True)]
    legend(ax, keys, "clockwise", **BESIDE)
    return ax
