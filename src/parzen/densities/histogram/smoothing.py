"""Estimates that join a histogram's bars: the frequency polygon and the averaged shifted one."""

import math
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from parzen.compiled.jit import Floats
from parzen.data.sample import unchecked
from parzen.densities.histogram import wording
from parzen.densities.histogram.bins import Bins
from parzen.densities.histogram.fitting import Edges, binned, saved_cells
from parzen.densities.histogram.lines import Outline, Polygon
from parzen.densities.histogram.request import are_edges
from parzen.densities.histogram.shapes import divided, widths_of
from parzen.densities.storage import State
from parzen.densities.wording import counted
from parzen.selection.bins.edges import check_bins

# The best widths for a standard normal, times n^(1/5).
_POLYGON_WIDTH, _ASH_WIDTH = 2.15, 2.576
# Odd, so that no shifted edge falls on a rounded value.
_SHIFTS = (1, 3, 5, 7, 15, 31)
_COMFORTABLE_CELLS = 1 << 18
_MOST_SHIFTS = 256


def polygon(
    data: Any,
    bins: Any = "auto",
    *,
    range: Any = None,
    width: Any = None,
    origin: Any = None,
    centers: Any = None,
    closed: str = "left",
    weights: Any = None,
    counts: Any = None,
) -> Polygon:
    """The frequency polygon: straight lines through the middles of a histogram's bar tops.

    It falls to 0 half a bin beyond each end. Between unequal bins it bends once more, at their
    edge, so that its area stays 1. The arguments and the cost are those of `histogram`; "auto"
    gives the wider bins that suit a polygon.

    >>> polygon([0.5, 1.5, 1.5, 1.5], [0, 1, 2]).pdf([0.5, 1, 1.5, 2]).round(6).tolist()
    [0.25, 0.5, 0.75, 0.375]
    """
    arguments = bins, range, width, origin, centers
    found = binned(unchecked(data, weights, counts), arguments, closed, _POLYGON_WIDTH)
    return _joined(found, 1, "polygon", wording.layout(found, found.edges))


def ash(
    data: Any,
    bins: Any = "auto",
    *,
    shifts: int | None = None,
    range: Any = None,
    width: Any = None,
    origin: Any = None,
    centers: Any = None,
    closed: str = "left",
    weights: Any = None,
    counts: Any = None,
) -> Polygon:
    """The averaged shifted histogram, which hardly depends on where the bins start.

    It is the mean of `shifts` histograms along each axis, each moved on by 1/shifts of a bin, with
    the middles of its small steps joined by lines. The default is 31 shifts, or down to 3 if the
    cells would be very many. The other arguments are those of `histogram`.

    >>> ash([0.25], width=1, shifts=2).pdf([-0.25, 0.25, 0.75]).round(6).tolist()
    [0.5, 1.0, 0.5]
    """
    if not (
        shifts is None or (isinstance(shifts, int | np.integer) and 1 <= shifts <= _MOST_SHIFTS)
    ):
        raise ValueError(f"shifts={shifts!r} must be a whole number from 1 to {_MOST_SHIFTS}")
    parts = 1

    def refine(edges: Edges) -> Edges:
        nonlocal parts
        wide, dimension = math.prod(len(axis) + 1 for axis in edges), len(edges)
        blur = max(float((np.spacing(np.abs(axis[1:])) / np.diff(axis)).max()) for axis in edges)
        most = min(max((_COMFORTABLE_CELLS / wide) ** (1 / dimension), 3), max(1 / 8 / blur, 1))
        parts = int(shifts or max(count for count in _SHIFTS if count <= most))
        check_bins(wide * parts**dimension, f"shifts={parts}")
        return tuple(_distinct(divided(axis, parts), "ash") for axis in edges)

    arguments = bins, range, width, origin, centers
    fine = binned(unchecked(data, weights, counts), arguments, closed, _ASH_WIDTH, refine)
    layout = wording.layout(fine, tuple(axis[::parts] for axis in fine.edges))
    return _joined(fine, parts, "ash", f"{layout}, {counted(parts, 'shift')}")


def restore(state: State) -> Polygon:
    """The inverse of `Polygon._state`."""
    settings = state.settings
    layout, left_out = settings["details"]
    knots, amounts = saved_cells(state, 0)
    described = settings["outside"], settings["method"], (layout, left_out)
    return Polygon(Outline(state.columns, knots, amounts, state.n, state.missing, *described))


def _joined(bins: Bins, shifts: int, method: str, layout: str) -> Polygon:
    amounts, all_knots = bins.counts / bins.counts.max(), []
    for axis, edges in enumerate(bins.edges):
        # Empty bins at each end take the shifted mass, and then one more brings the line to 0.
        widths, more = widths_of(edges), np.arange(1, shifts + 1)
        edges = np.r_[edges[0] - widths[0] * more[::-1], edges, edges[-1] + widths[-1] * more]
        centres, even = edges[:-1] + np.diff(edges) / 2, widths.min() == widths.max()
        knots = centres if even else np.c_[centres, edges[1:]].ravel()[:-1]
        check_bins(amounts.size // len(widths) * len(knots), f"this {method}")
        all_knots.append(_distinct(knots, method))
        widths = _padded(widths / widths.max(), shifts, "edge")
        heights = _mean_heights(_padded(np.moveaxis(amounts, axis, -1), shifts), widths, shifts)
        amounts = np.moveaxis(heights if even else _with_edges(heights, widths), -1, axis)
    described = bins.beyond(), method, (layout, wording.left_out(bins))
    amounts = np.ascontiguousarray(amounts)
    return Polygon(
        Outline(bins.columns, tuple(all_knots), amounts, bins.n, bins.missing, *described)
    )


def _padded(lines: Floats, count: int, mode: Any = "constant") -> Floats:
    return np.pad(lines, [(0, 0)] * (lines.ndim - 1) + [(count, count)], mode)


def _mean_heights(masses: Floats, widths: Floats, shifts: int) -> Floats:
    """Along the last axis, the mean height of the wide bins that cover each narrow one."""

    def windows(lines: Floats) -> Floats:  # running totals would lose light bins beside heavy ones
        return np.asarray(sliding_window_view(lines, shifts, axis=-1).sum(axis=-1))

    return windows(_padded(windows(masses) / windows(widths), shifts - 1)) / shifts


def _with_edges(heights: Floats, widths: Floats) -> Floats:
    """The masses of tents at the bins' middles and, at the two bins' joint height, their edges."""
    masses = heights * widths
    tents = np.empty((*masses.shape[:-1], 2 * len(widths) - 1))
    tents[..., ::2] = masses / 2
    tents[..., 1::2] = (masses[..., :-1] + masses[..., 1:]) / 4
    return tents


def _distinct(points: Floats, method: str) -> Floats:
    if not are_edges(points):
        raise ValueError(
            f"the bins are too narrow for floats near {points[-1]} to hold their {method}; "
            "use wider ones, or subtract an offset from the data"
        )
    return points
