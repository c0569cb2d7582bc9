"""Each row's Gaussian sum over the other rows, and its slopes, on a GPU in float64."""

import math

import numpy as np
import torch

from parzen.compiled.jit import Floats
from parzen.engine.gpu import loop
from parzen.engine.gpu.devices import on_device, place_of
from parzen.engine.gpu.forms import DOUBLE, tiled, untiled


class GpuNeighbourhoods:
    """Answers as `selection.neighbourhoods.Neighbourhoods` does."""

    def __init__(self, points: Floats, shares: Floats, device: str) -> None:
        self._points = on_device(points, place_of(device))
        log_shares = on_device(np.log(np.maximum(shares, 1e-300))[:, None], self._points.device)
        self._log_shares = tiled(log_shares, DOUBLE.columns, padding=-math.inf)

    def at(self, widths: Floats) -> tuple[Floats, Floats]:
        scaled = self._points * on_device(math.sqrt(0.5) / widths, self._points.device)
        rows, points = tiled(scaled, DOUBLE.rows), tiled(scaled, DOUBLE.columns)
        out, moments = rows.new_empty((len(rows), 2, DOUBLE.rows)), rows.new_zeros(rows.shape[:3])
        with torch.cuda.device_of(out):
            loop.sum_others[(len(rows),)](
                *(rows, points, self._log_shares, out, moments, len(widths), len(points)),
                ROWS=DOUBLE.rows,
                COLUMNS=DOUBLE.columns,
                num_warps=DOUBLE.warps,
                enable_fp_fusion=True,
            )
        total, top = untiled(out, len(scaled)).unbind(dim=1)
        squares = 2 * untiled(moments, len(scaled)) / total[:, None]
        return (top + total.log()).numpy(force=True), squares.numpy(force=True)
