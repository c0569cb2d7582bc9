"""The ways to find squared distances, and rows laid out as each of them needs."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import torch

from parzen.data.tensors import Tensor
from parzen.engine.gpu import loop


class Way(NamedTuple):
    method: int
    dtype: Any
    """That of the arithmetic on each pair."""
    rows: int
    """The queries in a tile."""
    columns: int
    """The points in a tile."""
    step: int
    """The axes that are taken at once."""
    warps: int

    @property
    def rounding(self) -> float:
        return float(torch.finfo(self.dtype).eps) / 2


# Differences have a thread for each query and fewer points, so that no sum crosses threads.
SINGLE = Way(loop.DIFFERENCES.value, torch.float32, 128, 32, 1, 4)
DOUBLE = Way(loop.DIFFERENCES.value, torch.float64, 128, 16, 1, 4)
HALF_PRODUCTS = Way(loop.SPLIT_PRODUCTS.value, torch.float32, 128, 128, 32, 8)
DOUBLE_PRODUCTS = Way(loop.PRODUCTS.value, torch.float64, 64, 64, 16, 8)
RAW = Way(loop.RAW_DIFFERENCES.value, torch.float64, 128, 16, 1, 4)

_WHOLE_HALVES = 2048  # float16 holds every whole number up to this
_LEAST_SCALE = 2.0**-40


class Form(NamedTuple):
    coordinates: Tensor
    """(tiles, steps, …, block, step)."""
    sizes: Tensor
    """(tiles, 2, block, 1): each row's squared length, and the unit of its coordinates."""
    fraction: float = 0.0
    """If rows are split, the greatest length of a row's fractions, as a share of its own."""
    lost: float = 0.0
    """The same for what rounding took from those fractions."""


def tiled(rows: Tensor, block: int, step: int = 1, padding: float = 0.0) -> Tensor:
    """From (rows, axes) to (tiles, steps, block, step), in new and so aligned memory."""
    count, axes = rows.shape
    padded = rows.new_full((count + -count % block, axes + -axes % step), padding)
    padded[:count, :axes] = rows
    return padded.view(len(padded) // block, block, -1, step).transpose(1, 2).contiguous()


def untiled(tiles: Tensor, count: int) -> Tensor:
    """From (…, tiles, axes, block) to (…, rows, axes)."""
    return tiles.transpose(-1, -2).flatten(-3, -2)[..., :count, :]


def form_of(rows: Tensor, way: Way, block: int) -> Form:
    """`rows` are float64."""
    squares = rows.square().sum(dim=1)
    if way is not HALF_PRODUCTS:
        sizes = torch.stack([squares, torch.ones_like(squares)], dim=1).to(way.dtype)
        return Form(tiled(rows.to(way.dtype), block, way.step), tiled(sizes, block))
    # Once rounded, a row is shorter than 2¹², so no partial sum of a product reaches 2²⁴.
    longest = 4095 - math.sqrt(rows.shape[1]) / 2
    units = torch.maximum(squares.sqrt() / longest, rows.abs().amax(dim=1) / _WHOLE_HALVES)
    units = units.clamp(min=_LEAST_SCALE).float()
    scaled = rows / units[:, None]
    lengths, wholes = scaled.norm(dim=1).clamp(min=_WHOLE_HALVES), scaled.round()
    fractions = (scaled - wholes).half()
    parts = [tiled(part, block, way.step) for part in (wholes.half(), fractions)]
    return Form(
        torch.stack(parts, dim=2).contiguous(),
        tiled(torch.stack([squares.float(), units], dim=1), block),
        float((fractions.double().norm(dim=1) / lengths).max()),
        float(((scaled - wholes - fractions).norm(dim=1) / lengths).max()),
    )


def joined(forms: Iterable[Form]) -> Form:
    """All but the last must fill their tiles."""
    coordinates, sizes, fractions, lost = zip(*forms, strict=True)
    # PyTorch may take four axes for images, and put their channels last.
    whole = torch.cat(coordinates).contiguous(), torch.cat(sizes).contiguous()
    return Form(*whole, max(fractions), max(lost))
