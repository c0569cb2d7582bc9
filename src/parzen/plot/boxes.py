"""Groups side by side as boxes or violins."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba

from parzen.densities.sketch.boxes import box_summary
from parzen.densities.sketch.groups import Choice
from parzen.densities.sketch.profiles import Profile, violin_profile
from parzen.densities.sketch.series import Series, variable_of
from parzen.plot.frame import current, inches_of
from parzen.plot.lanes import Lanes
from parzen.plot.style import backing, ink, paper, percent, soft_ink

_LEAST_LABELLED = 0.03
_LABEL = (0.4, 0.16)  # inches
_MOST_LABELS = 30


def box(
    data: Any,
    ax: Axes | None = None,
    *,
    column: Any = None,
    by: Any = None,
    split: Any = None,
    weights: Any = None,
    counts: Any = None,
    notch: bool = True,
    horizontal: bool | None = None,
    scale: str = "auto",
    limits: Any = None,
    color: Any = None,
) -> Axes:
    """Draw Tukey's box plot of each group, with the group's size.

    Whiskers end at the last values within 1.5 quartile ranges of the box, whatever the `scale`.
    The notch is the median ± 1.58 · quartile range / √n: where two notches do not overlap, the
    medians probably differ. One that is longer than the box is cut off with it.
    A group of fewer than 5 rows is drawn as dots.

    `split` divides each group of `by` again, by colour. Boxes lie `horizontal` by default if
    their names need the room. The rest is as for `curve`.
    """
    variable = variable_of(data, _choice(column, by, split, weights, counts), scale)
    return draw_boxes(Lanes(current(ax), variable, horizontal, limits, color), notch)


def draw_boxes(lanes: Lanes, notch: bool) -> Axes:
    for series in lanes.variable.series:
        middle, half, colour = lanes.slot(series)
        if series.is_few:
            lanes.dots(middle, series.ordered.values, color=colour, markersize=5)
            continue
        whiskers, (first, median, third), (low, high), outliers = box_summary(series)
        half, waist = 0.7 * half, 0.5 if notch else 1.0
        along = np.array([first, max(low, first), median, min(high, third), third])
        widths = half * np.interp(along, [low, median, high], [1, waist, 1])
        _shape(lanes, middle - widths, middle + widths, along, colour)
        lanes.line(middle + half * waist * np.array([-1, 1]), median, color=ink(), linewidth=2)
        for end, quartile in zip(whiskers, (first, third), strict=True):
            across = middle + half * np.array([0, 0, -0.4, 0.4])
            lanes.line(across, [quartile, end, end, end], color=colour, linewidth=1.1)
        lanes.dots(middle, outliers, color=colour, markersize=3.5, markeredgewidth=0, alpha=0.6)
    return lanes.finish()


def violin(
    data: Any,
    ax: Axes | None = None,
    *,
    column: Any = None,
    by: Any = None,
    split: Any = None,
    weights: Any = None,
    counts: Any = None,
    horizontal: bool | None = None,
    scale: str = "auto",
    limits: Any = None,
    color: Any = None,
) -> Axes:
    """Draw each group's `density` as a violin, with its box, median and size.

    A violin runs from the group's least value to its greatest, and all are equally wide. A point
    mass is a bar with its share. A `split` with two levels gives each one half of the violin, and
    with more puts them side by side. The rest is as for `box`.
    """
    variable = variable_of(data, _choice(column, by, split, weights, counts), scale)
    lanes = Lanes(current(ax), variable, horizontal, limits, color)
    profiles = [violin_profile(s, variable.ruler, lanes.side.window) for s in variable.series]
    largest = max(profile.shares.max(initial=0.4) for profile in profiles)
    is_labelled = sum(len(profile.atoms) for profile in profiles) <= _MOST_LABELS
    for series, profile in zip(variable.series, profiles, strict=True):
        middle, half, colour = lanes.slot(series)
        wings, spine = np.array([-half, half]), middle
        if len(lanes.parts) == 2:
            middle, part, _ = lanes.place(series)
            wings = np.array([0, 0.44 if part else -0.44])
            spine = middle + wings[1] / 9
        if series.is_few:
            lanes.dots(spine, series.ordered.values, color=colour, markersize=5)
            continue
        if len(profile.points):
            left, right = middle + np.outer(wings, profile.heights / profile.heights.max())
            _shape(lanes, left, right, profile.points, colour)
        _bars(lanes, profile, middle, wings / largest, colour, is_labelled)
        _inner_box(lanes, series, spine, min(max(24 / len(profiles), 2.5), 5), colour)
    return lanes.finish()


def _choice(column: Any, by: Any, split: Any, weights: Any, counts: Any) -> Choice:
    if by is None and split is not None:
        raise ValueError("split divides the groups of by, which is not given; use by instead")
    return Choice(column, (by, split), weights, counts)


def _shape(lanes: Lanes, left: Any, right: Any, along: Any, colour: Any) -> None:
    outline = lanes.xy(np.r_[left, right[::-1]], np.r_[along, along[::-1]])
    # A patch would be slow to find its own extent.
    shape = PolyCollection(
        [np.column_stack(outline)], facecolor=to_rgba(colour, 0.4), edgecolor=colour, linewidth=1.1
    )
    lanes.ax.add_collection(shape)


def _bars(
    lanes: Lanes, profile: Profile, middle: float, wings: Any, colour: Any, is_labelled: bool
) -> None:
    ruler, inches = lanes.side.ruler, inches_of(lanes.ax)
    room = np.ptp(ruler.even(lanes.side.window)) * (_LABEL / inches)[1 - lanes.horizontal]
    labelled: list[Any] = []
    for share, atom in sorted(zip(profile.shares, profile.atoms, strict=True), reverse=True):
        ends = middle + wings * share
        lanes.line(ends, atom, color=colour, linewidth=5)
        is_clear = all(abs(ruler.even(atom) - other) >= room for other in labelled)
        if not (is_labelled and is_clear and share >= _LEAST_LABELLED):
            continue
        labelled.append(ruler.even(atom))
        sign, (x, y) = np.sign(wings[1]), lanes.xy(ends[1], atom)
        shift, ha, va = (3 * sign, 0), "left" if sign > 0 else "right", "center"
        if lanes.horizontal:
            shift, ha, va = (0, -2 * sign), "center", "top" if sign > 0 else "bottom"
        elif not wings[0]:  # at the end of the bar it would meet the next lane's
            x, shift, va = np.array(middle + 0.05 * sign), (5 * sign, 4), "bottom"
        look: dict[str, Any] = {
            "size": "x-small",
            "bbox": backing(lanes.ax),
            "usetex": False,
            "ha": ha,
            "va": va,
        }
        place = float(x), float(y)
        lanes.ax.annotate(percent(share), place, shift, textcoords="offset points", **look)


def _inner_box(lanes: Lanes, series: Series, spine: float, thickness: float, colour: Any) -> None:
    whiskers, (first, median, third), _, outliers = box_summary(series)
    lanes.line(spine, whiskers, color=soft_ink(lanes.ax), linewidth=0.9)
    lanes.line(spine, [first, third], color=soft_ink(lanes.ax), linewidth=thickness)
    dot = {
        "markerfacecolor": paper(lanes.ax),
        "markeredgewidth": 0.7,
        "markersize": thickness + 0.5,
    }
    lanes.line(spine, [median], marker="o", color=ink(), **dot)
    lanes.beyond(spine, outliers, colour)
