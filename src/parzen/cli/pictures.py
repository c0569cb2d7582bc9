"""A picture of one or more panels, as the contents of a file."""

import io
import math
import warnings
from collections.abc import Callable, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from parzen.plot.style import ELASTIC

_MOST_PANELS = 64


def draw(panels: Sequence[Callable[[Axes], object]], extension: str, notes: list[str]) -> bytes:
    """Each panel draws on the axes that it is given. No display is needed."""
    count = len(panels)
    if count > _MOST_PANELS:
        raise ValueError(f"{count} columns are too many for -o {extension}; name a COLUMN")
    across = math.ceil(math.sqrt(count))
    down = math.ceil(count / across)
    inches = (7 * count, 4.8) if count <= 2 else (4.2 * across, 2.9 * down)

    def fill(figure: Figure) -> None:
        for place, panel in enumerate(panels, start=1):
            panel(figure.add_subplot(down, across, place))

    return draw_figure(fill, inches, extension, notes)


def draw_figure(
    fill: Callable[[Figure], object], inches: tuple[float, float], extension: str, notes: list[str]
) -> bytes:
    figure = Figure(figsize=inches, layout="constrained")
    figure.set_gid(ELASTIC)
    fill(figure)
    content = io.BytesIO()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        figure.savefig(content, format=extension[1:], dpi=150)
    # Matplotlib warns once for every letter that its font lacks.
    lacking = "the font lacks some letters of the labels; set font.family in matplotlibrc"
    messages = (str(warning.message) for warning in caught)
    notes.extend(dict.fromkeys(lacking if "Glyph" in text else text for text in messages))
    return content.getvalue()
