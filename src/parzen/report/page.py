"""A report as HTML, with its pictures as inline SVG."""

from functools import cache
from typing import Any

import jinja2
import numpy as np

from parzen.compiled.jit import Floats
from parzen.report.chart import Chart
from parzen.report.contents import Contents
from parzen.report.spelling import label, share

_WIDTH, _HEIGHT = 1000, 200
_TOWER = 2.0  # how far a bar may rise above the curve before it is cut off


def as_html(contents: Contents, *, whole: bool) -> str:
    """A page or, for a notebook, a fragment whose styles reach nothing outside it."""
    return _environment().get_template("report.html").render(report=contents, whole=whole)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("parzen.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {
        "label": label,
        "share": share,
        "paths": _paths,
        "commas": "{:,}".format,
        "percent": lambda place: f"{100 * place:.4g}%",
    }
    return environment


def _paths(chart: Chart) -> tuple[str, str]:
    """The outline of the bars, and the curve."""
    top = chart.bars.max()
    if len(chart.curve) and chart.curve.any():
        spiked = np.isin(
            np.arange(len(chart.bars)), [_bar_at(chart, p) for p, _, _ in chart.spikes]
        )
        rest = chart.bars[~spiked].max(initial=0)
        top = max(min(top, _TOWER * rest) or top, min(chart.curve.max(), 1.5 * top))

    def scaled(heights: Floats) -> Any:
        return _HEIGHT * (1 - np.minimum(heights / (top or 1), 1))

    # A single row stays visible, however many the others are.
    tops = np.minimum(np.rint(scaled(chart.bars)), _HEIGHT - 3 * (chart.bars > 0))
    steps = "".join(
        f"V{y:.0f}H{_WIDTH * x:.0f}" for y, x in zip(tops, chart.edges[1:], strict=True)
    )
    places = _WIDTH * (np.arange(len(chart.curve)) + 0.5) / max(len(chart.curve), 1)
    points = " ".join(f"{x:.0f},{y:.1f}" for x, y in zip(places, scaled(chart.curve), strict=True))
    return f"M0 {_HEIGHT}{steps}V{_HEIGHT}Z", points


def _bar_at(chart: Chart, place: float) -> int:
    return int(chart.edges[1:-1].searchsorted(place, "right"))
