"""A report as plain text."""

import textwrap
from typing import Any

import numpy as np

from parzen.compiled.jit import Floats
from parzen.report.chart import Chart
from parzen.report.contents import Contents
from parzen.report.profile import Bar, Profile
from parzen.report.spelling import label, share

_BLOCKS = " ▁▂▃▄▅▆▇█"
_CELLS, _BAR = 40, 20
_ONE_SCREEN = 6  # columns
_GLUE = "\ue000"  # a space at which no line breaks; users' text has it spelt out


def as_text(contents: Contents, width: int) -> str:
    width = max(width, 40)
    title = f"{label(contents.source, 200)}: " if contents.source else ""
    blocks = [[title + contents.size], *(_column(column, width) for column in contents.columns)]
    if contents.unusual.rows or contents.unusual.scope:
        rows = [f"{row.place}: {row.reason}" for row in contents.unusual.rows]
        lines = [_wrapped(text, width) for text in (*rows, contents.unusual.scope) if text]
        blocks.append(["Most unusual rows", *lines])
    # Last, where a long report leaves the reader's eye.
    if len(contents.columns) > _ONE_SCREEN and (highlights := contents.highlights):
        texts = [f"{label(contents.columns[at].name)}: {found.text}" for at, found in highlights]
        blocks.append(["What stands out", *(_wrapped(text, width, "!") for text in texts)])
    return "\n\n".join("\n".join(block) for block in blocks) + "\n"


def _column(profile: Profile, width: int) -> list[str]:
    lines = [f"{label(profile.name, 200)} ({profile.kind})"]
    if chart := profile.chart:
        cells = max(min(_CELLS, width - 6 - len("".join(chart.ends))), 16)
        curve = f"  {chart.ends[0]} {_sparkline(chart, cells)} {chart.ends[1]}"
        fits = len(curve) + len(chart.caption) + 4 <= width
        lines.append(curve + f"  ({chart.caption})" * (fits and bool(chart.caption)))
        lines += [_wrapped(f"({chart.caption})", width)] * (not fits and bool(chart.caption))
        middle = [f"{name} {profile.figures[name]}" for name in ("25%", "median", "75%", "mean")]
        lines.append(_in_a_row("", middle, width))
    elif len(profile.levels) > 1:
        lines += _bars(profile.levels, profile.count)
    for topic, text, weight in sorted(profile.findings, key=lambda finding: -finding.weight):
        if topic not in ("levels", "groups"):  # the bars say the first
            lines.append(_wrapped(text, width, "!" if weight else " "))
    if profile.bins:
        bins = [f"{name} ({share(rows, profile.count)})" for name, rows in profile.bins]
        lines.append(_in_a_row("Bins: ", bins, width))
    lines += [_wrapped(found.text, width) for found in profile.findings if found.topic == "groups"]
    room = max((len(group.name) for group in profile.groups), default=0)
    for group in profile.groups:
        if group.chart:
            picture = f"{_sparkline(group.chart, _CELLS // 2)} median {group.figures['median']}"
        else:
            largest = sorted(group.levels, key=lambda bar: -bar.rows)[:3]
            picture = ", ".join(
                f"{name} {share(rows, group.count)}" for name, rows in largest if rows
            )
        lines.append(f"    {group.name:<{room}}  {picture or '–'} (n = {group.count:,})")
    for group in profile.groups:
        lines += [_wrapped(f"In {group.name}: {f.text}", width, "!") for f in group.news(profile)]
    return lines


def _sparkline(chart: Chart, cells: int) -> str:
    """The curve and the spikes. A cell is blank where there are no values, or a gap."""
    edges = np.linspace(0, 1, cells + 1)

    def masses(places: Floats, heights: Floats) -> Any:
        return np.diff(np.interp(edges, places, np.append(0, (heights * np.diff(places)).cumsum())))

    heights = observed = masses(chart.edges, chart.bars)
    if len(chart.curve):
        heights = masses(np.linspace(0, 1, len(chart.curve) + 1), chart.curve)
        for place, mass, _ in chart.spikes:
            heights[min(int(place * cells), cells - 1)] += mass
    levels = np.rint(8 * heights / (heights.max() or 1)).astype(int)
    levels = np.maximum(levels, observed > 0)
    for low, high in chart.gaps:
        levels[min(int((low + high) / 2 * cells), cells - 1)] = 0
    return "".join(_BLOCKS[level] for level in levels)


def _bars(bars: list[Bar], count: int) -> list[str]:
    room, most = max(len(bar.label) for bar in bars), max(bar.rows for bar in bars)
    return [
        f"  {name:<{room}} {'▇' * round(_BAR * rows / most) or '▏':<{_BAR}} "
        f"{rows:>{len(f'{most:,}')},} ({share(rows, count)})"
        for name, rows in bars
    ]


def _in_a_row(lead: str, items: list[str], width: int) -> str:
    text = lead + " · ".join(item.replace(" ", _GLUE) for item in items)
    return _wrapped(text, width).replace(_GLUE, " ")


def _wrapped(text: str, width: int, mark: str = " ") -> str:
    return textwrap.fill(
        text, width, initial_indent=f"{mark} ", subsequent_indent="    ", break_on_hyphens=False
    )
