"""Estimates as a picture with a panel for each."""

import io
import math
import warnings

from matplotlib.figure import Figure

from parzen import plot
from parzen.cli.estimates import Estimate

_MOST_PANELS = 64


def draw(estimates: list[Estimate], extension: str, notes: list[str]) -> bytes:
    """The contents of a picture file. No display is needed."""
    count = len(estimates)
    if count > _MOST_PANELS:
        raise ValueError(f"{count} columns are too many for -o {extension}; name a COLUMN")
    across = math.ceil(math.sqrt(count))
    down = math.ceil(count / across)
    inches = (7, 4.8) if count == 1 else (4.2 * across, 2.9 * down)
    figure = Figure(figsize=inches, layout="constrained")
    for panel, estimate in enumerate(estimates, start=1):
        ax = figure.add_subplot(down, across, panel)
        show = plot.curve if len(estimate.names) == 1 else plot.contour
        show(estimate.density, ax, size=estimate.size, limits=estimate.limits)

    content = io.BytesIO()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        figure.savefig(content, format=extension[1:], dpi=150)
    # Matplotlib warns once for every letter that its font lacks.
    lacking = "the font lacks some letters of the labels; set font.family in matplotlibrc"
    messages = (str(warning.message) for warning in caught)
    notes.extend(dict.fromkeys(lacking if "Glyph" in text else text for text in messages))
    return content.getvalue()
