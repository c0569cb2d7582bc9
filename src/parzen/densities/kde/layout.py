"""Where a kernel estimate's mass lies, and where to put points so as to see all of it."""

import math

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.extent import Box
from parzen.densities.grids import axis_near, check_fits
from parzen.densities.kde.model import Model
from parzen.engine.mixture import by_octave

PAST_THE_EDGE = 1.07  # so that a grid ends at 0, and its points miss the edges of compact kernels
_MOST_KINKED_POINTS = 20_000  # with more, each kink is too slight to matter


def box_within(model: Model, reach: float) -> Box:
    """The part of the domain that is within `reach` bandwidths of the data."""
    box, points = Box([], []), model.sample.points
    spans, data = model.spans(), model.sample.box
    for axis, span in enumerate(spans):
        low, high = data.low[axis] - reach * span, data.high[axis] + reach * span
        if model.factors is not None and reach < math.inf:
            reaches = model.factors * (reach * span / model.factors.max())
            low, high = (
                float((points[:, axis] - reaches).min()),
                float((points[:, axis] + reaches).max()),
            )
        low = min(low, math.nextafter(data.low[axis], -math.inf))
        high = max(high, math.nextafter(data.high[axis], math.inf))
        if model.domain:
            first, last, periodic = model.domain[axis]
            low, high = (first, last) if periodic else (max(low, first), min(high, last))
        box.low.append(low)
        box.high.append(high)
    return _on_the_globe(box, data, reach * spans[0]) if model.kernel.metric == "haversine" else box


def _on_the_globe(box: Box, data: Box, reach: float) -> Box:
    south, north = max(box.low[0], -math.pi / 2), min(box.high[0], math.pi / 2)
    margin = reach / math.cos(max(-south, north))  # meridians close in
    west, east = data.low[1] - margin, data.high[1] + margin
    start = 0.0 if data.high[1] > math.pi * (1 + 1e-6) and data.low[1] >= 0 else -math.pi
    if west < start or east > start + 2 * math.pi:
        west, east = start, start + 2 * math.pi
    return Box([south, west], [north, east])


def axis_by_mass(model: Model, low: float, high: float) -> Floats:
    values, (width,) = model.sample.points[:, 0], model.bandwidth.widths
    if model.factors is None:
        axis = _axis_for(model, values, width, width, low, high)
    else:
        groups = ((values[rows], width * least) for least, rows in by_octave(model.factors))
        axis = np.unique(
            np.concatenate([_axis_for(model, x, h, 2 * h, low, high) for x, h in groups])
        )
    if not model.domain or model.domain[0].periodic:
        return axis
    walls = np.array(model.domain[0][:2])
    jumps = np.r_[walls, np.nextafter(walls, [-np.inf, np.inf])]
    return np.union1d(axis, jumps[(jumps > low) & (jumps < high)])


def _axis_for(
    model: Model, values: Floats, least: float, most: float, low: float, high: float
) -> Floats:
    """For kernels on `values` whose bandwidths run from `least` to `most`."""
    kernel = model.kernel
    # A whole number of steps across a compact kernel makes even a tophat's area exact.
    step = least / 8 if kernel.name == "gaussian" else least * min(kernel.radius, 1) / 32
    coarsest = step * (2 if kernel.compact else 8 if kernel.name == "gaussian" else 4)
    # Far enough that a straight line across the longest gap holds no mass.
    depth = 14 + min(max(math.log(high - low) - math.log(most), 0), 680)
    if model.domain and model.domain[0].periodic:
        first, last, _ = model.domain[0]
        turns = range(
            math.floor((low - first) / (last - first)) - 1,
            math.ceil((high - first) / (last - first)) + 1,
        )
        check_fits(len(values) * len(turns), 1, None)
        values = (values + (last - first) * np.array(turns)[:, None]).ravel()
    return axis_near(values, low, high, step, coarsest, PAST_THE_EDGE * most * kernel.reach(depth))


def kinks(model: Model) -> Floats:
    values, kernel = model.sample.points[:, 0], model.kernel
    if (
        kernel.name == "gaussian"
        or len(values if model.factors is not None else np.unique(values)) > _MOST_KINKED_POINTS
    ):
        return np.empty(0)
    radii = (
        model.bandwidth.widths[0]
        * min(kernel.radius, 1)
        * (1.0 if model.factors is None else model.factors)
    )
    blur = np.maximum(1e-10 * radii, 4 * np.spacing(np.abs(values)))
    offsets = (
        [0.0, radii - blur, radii + blur, -radii - blur, blur - radii] if kernel.compact else [0.0]
    )
    found = np.concatenate([values + offset for offset in offsets])
    return model.domain[0].fold(found) if model.domain and not model.domain[0].free else found
