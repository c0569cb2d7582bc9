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
        self._count, place = len(points), place_of(device)
        self._points = tiled(on_device(points, place), DOUBLE.block)[..., 0]
        log_shares = on_device(np.log(np.maximum(shares, 1e-300))[:, None], place)
        self._log_shares = tiled(log_shares, DOUBLE.block, padding=-math.inf)

    def at(self, widths: Floats) -> tuple[Floats, Floats]:
        scales = on_device(math.sqrt(0.5) / widths[:, None], self._points.device)
        points = (self._points * scales).contiguous()
        tiles, axes, block = points.shape
        logs, moments = points.new_empty((tiles, 2, block)), points.new_zeros(points.shape)
        with torch.cuda.device_of(points):
            loop.sum_others[(tiles,)](
                points,
                self._log_shares,
                logs,
                moments,
                axes,
                BLOCK=block,
                num_warps=DOUBLE.warps,
                enable_fp_fusion=True,
            )
        top, total = untiled(logs, self._count).unbind(dim=1)
        squares = 2 * untiled(moments, self._count) / total[:, None]
        return (top + total.log()).numpy(force=True), squares.numpy(force=True)
