"""The lattice's error bound, checked at its worst: a single point, at any place in its cell."""

import math

import numpy as np
import pytest

from parzen.engine.lattice.design import designs, filter_taps, spline_table
from parzen.engine.mixture import Accuracy


def one_pair(design):
    """Distances in bandwidths, and what the lattice gives for the Gaussian at each."""
    order, places = design.order, np.linspace(0, 1, 16, endpoint=False)
    splines = (np.vander(places, order, increasing=True) @ spline_table(order))[:, :order]
    taps = filter_taps(design)
    both_sides = np.r_[taps[:0:-1], taps]
    distances, values = [], []
    for x, at_x in zip(places, splines, strict=True):
        for y, at_y in zip(places, splines, strict=True):
            line = np.convolve(np.convolve(both_sides, at_x), at_y[::-1])
            distances.append((np.arange(len(line)) - len(line) // 2 + y - x) / design.resolution)
            values.append(line)
    return np.ravel(distances), np.ravel(values)


@pytest.mark.parametrize("order", [4, 6, 8, 10, 12, 16])
def test_splines_sum_to_one(order):
    weights = np.vander(np.linspace(0, 1, 9), order, increasing=True) @ spline_table(order)
    np.testing.assert_allclose(weights.sum(axis=1), 1, atol=1e-15)


@pytest.mark.parametrize("rtol", [0.5, 1e-3, 1e-4, 1e-6, 1e-7, 1e-8, 1e-11])
@pytest.mark.parametrize("log2_mass", [1, 10, 30])
@pytest.mark.parametrize("dimension", [1, 2, 3])
def test_a_trusted_sum_is_within_rtol(dimension, log2_mass, rtol):
    for design in designs(dimension, log2_mass, Accuracy(rtol)):
        distances, values = one_pair(design)
        exact = np.exp(-(distances**2) / 2)
        errors = np.abs(values - exact)
        # If error ≤ a·exact + b·trusted for every pair, a trusted sum is within a + b.
        slopes = np.linspace(0, rtol, 41)[:, None]
        bounds = slopes[:, 0] + (errors - slopes * exact).max(axis=1) / design.trusted_share
        other_axes = (dimension - 1) * (errors / exact)[np.abs(distances) < 1].max()
        assert bounds.min() + other_axes < rtol


@pytest.mark.parametrize("dimension", [1, 2, 3])
def test_an_error_relative_to_the_peak_is_within_rtol(dimension):
    for design in designs(dimension, 10, Accuracy(5e-5, of_peak=True)):
        distances, values = one_pair(design)
        errors = np.abs(values - np.exp(-(distances**2) / 2))
        # Points placed wherever they do most harm, under a flat density.
        worst = [
            errors[np.abs(distances - at) <= 0.125].max(initial=0) for at in np.arange(-7, 7, 0.25)
        ]
        assert dimension * np.sum(worst) * 0.25 / math.sqrt(2 * math.pi) < 5e-5
