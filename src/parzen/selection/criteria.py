"""Cross-validation criteria for several variables: a loss and its gradient in the log widths."""

import math
from collections.abc import Callable

import numpy as np

from parzen.compiled.jit import Floats
from parzen.selection.neighbourhoods import Neighbourhoods
from parzen.selection.rows import Rows

Criterion = Callable[[Floats], tuple[float, Floats]]
Volume = Callable[[Floats], tuple[float, Floats]]
"""From log widths to the logarithm of the kernel's integral, and its gradient."""


def _flat_volume(log_widths: Floats) -> tuple[float, Floats]:
    return float((log_widths + math.log(2 * math.pi) / 2).sum()), np.ones(len(log_widths))


def likelihood_loss(
    rows: Rows, background: Floats, device: str = "cpu", volume: Volume = _flat_volume
) -> Criterion:
    """Minus the mean leave-one-out log-density, with the log `background` density added to it."""
    near, log_tied = _neighbourhoods(rows, device), _log(rows.shares - rows.own)
    log_rest = np.log1p(-rows.own)

    def loss(log_widths: Floats) -> tuple[float, Floats]:
        others, squares = near(np.exp(log_widths))
        log_volume, growth = volume(log_widths)
        sums = np.logaddexp(others, log_tied)
        logs = sums - log_rest - log_volume
        mixed = np.logaddexp(logs, background)
        explained = rows.shares * np.exp(logs - mixed)
        pull = np.einsum("i,ij->j", explained * np.exp(others - sums), squares)
        return -float((rows.shares * mixed).sum()), explained.sum() * growth - pull

    return loss


def least_squares_loss(rows: Rows) -> Criterion:
    """−log(2·mean leave-one-out density − ∫ estimate²), or infinity if that is undefined.

    The logarithm has the same minimum as the usual criterion, and a scale that is always the same.
    """
    near, log_shares = Neighbourhoods(rows.points, rows.shares), _log(rows.shares)

    def pair_sum(widths: Floats, at_home: Floats) -> tuple[float, Floats]:
        others, squares = near.at(widths)
        log_sum = float(np.logaddexp.reduce(log_shares + np.logaddexp(others, at_home)))
        return log_sum, np.einsum("i,ij->j", np.exp(log_shares + others - log_sum), squares)

    def loss(log_widths: Floats) -> tuple[float, Floats]:
        widths = np.exp(log_widths)
        fit, fit_slope = pair_sum(widths, _log(rows.shares - rows.own))
        square, square_slope = pair_sum(math.sqrt(2) * widths, log_shares)
        fit += math.log(2 / (1 - 1 / rows.size))
        log_ratio = square - len(widths) / 2 * math.log(2) - fit
        if log_ratio >= 0:
            return math.inf, np.zeros(len(widths))
        ratio = math.exp(log_ratio)
        value = float(log_widths.sum()) - fit - math.log(-math.expm1(log_ratio))
        return value, 1 + (fit_slope - ratio * square_slope) / math.expm1(log_ratio)

    return loss


def drawn_to(centre: Floats, strength: float, criterion: Criterion) -> Criterion:
    """`criterion` plus strength/2 times the squared distance from `centre`."""

    def loss(log_widths: Floats) -> tuple[float, Floats]:
        value, slope = criterion(log_widths)
        offsets = log_widths - centre
        return value + strength / 2 * float(offsets @ offsets), slope + strength * offsets

    return loss


def in_proportion(base: Floats, criterion: Criterion) -> Criterion:
    """`criterion`, for each axis, as a function of one number added to all log widths of `base`."""

    def loss(shift: Floats) -> tuple[float, Floats]:
        value, slope = criterion(base + shift)
        return value / len(base), slope.mean(keepdims=True)

    return loss


def _neighbourhoods(rows: Rows, device: str) -> Callable[[Floats], tuple[Floats, Floats]]:
    if device == "cpu":
        return Neighbourhoods(rows.points, rows.shares).at
    from parzen.engine.gpu.neighbourhoods import GpuNeighbourhoods

    return GpuNeighbourhoods(rows.points, rows.shares, device).at


def _log(shares: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(np.maximum(shares, 0))
