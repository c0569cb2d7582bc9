"""Colours, markers and text that follow the user's style."""

import math
import textwrap
from collections.abc import Sequence
from datetime import date
from itertools import cycle, islice
from numbers import Real
from typing import Any, cast

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import is_color_like, to_rgb
from matplotlib.figure import Figure

from parzen.data.categories import Levels

LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
ELASTIC = "parzen"  # the gid of a figure that was made for the plot, and may grow to hold it
MARKERS = "os^Dv<P>X*"
_DASHES = ("-", "--", ":", "-.")
_LONGEST_LABEL = 60
_MOST_INCHES = 40
_MOST_HUES = 7
_KEYS_IN_A_COLUMN = 20
# Okabe and Ito's colours and four of Tol's, which stay apart in every kind of colour blindness.
_SAFE = "0072B2 E69F00 009E73 D55E00 CC79A7 56B4E9 882255 999999 332288 999933"


def colours(ax: Axes, count: int, chosen: Any = None) -> list[Any]:
    """The next colours of the axes. Matplotlib's own, with its red and green, are replaced."""
    if chosen is not None:
        palette = [chosen] if is_color_like(chosen) else chosen
        if isinstance(palette, str) or not all(map(is_color_like, palette)):
            raise ValueError(f"color={chosen!r:.60} is not a colour; give one, or a list of them")
        return [*islice(cycle(palette), count)]
    stock = map(mpl.colors.to_hex, mpl.rcParamsDefault["axes.prop_cycle"].by_key()["color"])
    safe = dict(zip(stock, (f"#{code}" for code in _SAFE.split()), strict=False))
    found = []
    for _ in range(count):
        (line,) = ax.plot([], [], scalex=False, scaley=False)
        found.append(safe.get(mpl.colors.to_hex(line.get_color()), line.get_color()))
        line.remove()
    return found


def group_colours(ax: Axes, labels: Sequence[Levels], chosen: Any = None) -> list[Any]:
    """Many groups that have an order, such as years, run from dark to light."""
    is_ordered = all(
        label and isinstance(label[0], Real | date | np.datetime64) for label in labels
    )
    if chosen is None and len(labels) > _MOST_HUES and is_ordered:
        chosen = [*map(tuple, mpl.colormaps["viridis"](np.linspace(0.1, 0.92, len(labels))))]
    return colours(ax, len(labels), chosen)


def drawn_colours(ax: Axes, count: int, chosen: Any = None) -> list[Any]:
    """The colours of what is on the axes already, if it has enough of them, or else new ones."""
    marks = [line.get_color() for line in ax.lines] + [p.get_facecolor() for p in ax.patches]
    found = [*dict.fromkeys(map(to_rgb, marks))]
    return found[:count] if chosen is None and len(found) >= count else colours(ax, count, chosen)


def dashes(shades: Sequence[Any]) -> list[Any]:
    """A colour that comes round again gets another kind of line."""
    return [_DASHES[list(shades[:at]).count(shade) % 4] for at, shade in enumerate(shades)]


def ink() -> Any:
    return mpl.rcParams["text.color"]


def soft_ink(ax: Axes) -> Any:
    """For solid marks, which in full ink would outweigh the colours."""
    return tuple(0.8 * np.array(to_rgb(ink())) + 0.2 * np.array(to_rgb(paper(ax))))


def paper(ax: Axes) -> Any:
    return ax.get_facecolor()


def backing(ax: Axes) -> dict[str, Any]:
    """A box that keeps text readable over marks."""
    return {"facecolor": paper(ax), "alpha": 0.7, "linewidth": 0, "pad": 0.6}


def plain_text(name: object, longest: int = _LONGEST_LABEL) -> str:
    text = "".join(sign if sign.isprintable() else " " for sign in str(name))
    if len(text) <= longest:
        return text
    return text[: longest - longest // 3 - 1] + "…" + text[-(longest // 3) :]  # ends often differ


def wrapped(name: object, lines: int = 3, letters: int = 24) -> list[str]:
    """A name in at most so many lines of so many letters."""
    for longest in range(min(lines * letters, _LONGEST_LABEL), 3, -2):
        if len(parts := textwrap.wrap(plain_text(name, longest), letters)) <= lines:
            break
    return parts


def percent(share: float) -> str:
    return f"{100 * share:.{3 if share > 0.99 else 2}g}%"


def grow(ax: Axes, wider: float = 0.0, taller: float = 0.0) -> None:
    """Give each panel so many more inches, unless the user made the figure."""
    figure = ax.figure
    if isinstance(figure, Figure) and figure.get_gid() == ELASTIC:
        down, across, *_ = cast(Any, ax.get_subplotspec()).get_geometry()
        inches = figure.get_size_inches() + np.maximum([wider * across, taller * down], 0)
        figure.set_size_inches(*np.minimum(inches, _MOST_INCHES))


def legend(ax: Axes, keys: Sequence[tuple[Any, str]], title: object = None, **placing: Any) -> None:
    """A legend of (artist, text) pairs, whose texts stay as they are."""
    if not keys:
        return
    artists, texts = zip(*keys, strict=True)
    heading = None if title is None else plain_text(title)
    placing = {
        "fontsize": "small",
        "title_fontsize": "small",
        "ncols": math.ceil(len(keys) / _KEYS_IN_A_COLUMN),
    } | placing
    box = cast(Any, ax).legend(artists, [" "] * len(keys), title=heading, **placing)
    for entry, text in zip(box.get_texts(), texts, strict=True):
        entry.set(text=text, **LITERAL)
    box.get_title().set(**LITERAL)
    if "bbox_to_anchor" in placing:  # beside the axes, which keep half of the width
        width = (box.get_window_extent().width - ax.bbox.width / 2) / ax.figure.dpi
        grow(ax, wider=1.5 * width)


BESIDE: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False}
