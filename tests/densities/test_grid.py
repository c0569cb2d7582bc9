import numpy as np
import oracle
import pytest
from oracle import G, Z
from shapes import SHAPES, random_bandwidth

import parzen as pz


def area(grid):
    values = grid.values
    for axis in reversed(grid.axes):
        values = np.trapezoid(values, axis)
    return values


def assert_own_values(grid, data, bandwidth, kernel="gaussian", weights=None):
    rng = np.random.default_rng(0)
    chosen = np.r_[grid.values.argmax(), rng.integers(grid.values.size, size=60)]
    at = np.unravel_index(chosen, grid.values.shape)
    points = np.stack([axis[index] for axis, index in zip(grid.axes, at, strict=True)], axis=1)
    exact = np.exp(oracle.logpdf(data, points, bandwidth, kernel, weights))
    assert np.abs(grid.values[at] - exact).max() <= 1e-4 * exact.max()
    assert grid.values.min() >= 0


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("size", [(700,), (90, 70), (30, 20, 25), (5, 6, 7, 8)])
@pytest.mark.parametrize("kernel", ["gaussian", "exponential", "epanechnikov"])
def test_values_are_the_densitys_own(shape, size, kernel):
    rng = np.random.default_rng([len(size), SHAPES.index(shape), len(kernel)])
    data = shape(rng, 4000, len(size))
    bandwidth = random_bandwidth(rng, len(size), rng.choice(["scalar", "axes", "matrix"]), 0.4)
    weights = rng.exponential(size=4000) if rng.integers(2) else None
    grid = pz.kde(data, bandwidth=bandwidth, kernel=kernel, weights=weights).grid(size)
    assert grid.values.shape == size == tuple(map(len, grid.axes))
    assert_own_values(grid, data, bandwidth, kernel, weights)


@pytest.mark.parametrize("limits", [(-0.01, 0.01), (3.9, 9), (8, 9), (-1e3, 1e3), (None, -3)])
@pytest.mark.parametrize("d", [1, 2])
def test_limits_anywhere(limits, d):
    data = G(20_000, d)
    grid = pz.kde(data, bandwidth=0.2).grid(200, limits)
    assert all(axis[-1] == limits[1] for axis in grid.axes)
    assert_own_values(grid, data, 0.2)


def test_many_points_on_a_line():
    data, weights = G(1_200_000), np.linspace(0, 1, 1_200_000)
    assert_own_values(
        pz.kde(data, bandwidth=0.05, weights=weights).grid(64), data, 0.05, weights=weights
    )


def test_more_points_than_are_spread_at_once():
    data, weights = G(1_100_000, 2), np.linspace(0, 1, 1_100_000)
    assert_own_values(
        pz.kde(data, bandwidth=0.2, weights=weights).grid(64), data, 0.2, weights=weights
    )


def test_a_far_outlier_does_not_stretch_the_grid():
    grid = pz.kde(np.r_[Z(999), 1e5], bandwidth=0.3).grid()
    assert area(grid) == pytest.approx(1, abs=1e-4)
    assert grid.values.max() == pytest.approx(0.3817, abs=1e-4)
    assert len(grid.values) < 2000


@pytest.mark.parametrize("kernel", oracle.KERNELS)
@pytest.mark.parametrize(
    "data",
    [
        60000 + 20000 * Z(200),
        1e-7 * Z(200),
        np.exp(2.5 * Z(2000)),
        np.r_[Z(50), -1e9, 1e11],
        np.arange(100) % 7,
        [0, 1],
    ],
)
def test_the_default_line_has_unit_area(kernel, data):
    grid = pz.kde(data, kernel=kernel).grid()
    assert area(grid) == pytest.approx(1, abs=5e-4)
    assert grid.values.min() >= 0
    assert (np.diff(grid.axes[0]) > 0).all()


@pytest.mark.parametrize("kernel", ["gaussian", "hypercube", "triweight"])
def test_the_default_plane_holds_the_mass(kernel):
    grid = pz.kde(G(3, 2), bandwidth=[[4, -1.5], [-1.5, 1]], kernel=kernel).grid()
    assert area(grid) == pytest.approx(1, abs=5e-3)


@pytest.mark.parametrize("fill", [1e20, -9.97e36])
def test_a_fill_value_does_not_inflate_the_area(fill):
    assert area(pz.kde(np.r_[Z(999), fill], bandwidth=0.3).grid()) == pytest.approx(0.999, abs=1e-4)


def test_many_lone_points_get_a_coarser_line():
    grid = pz.kde(np.arange(5000.0), bandwidth=0.001).grid()
    assert len(grid.values) < 100_000
    assert area(grid) == pytest.approx(1, abs=1e-4)


def test_nothing_wraps_round():
    grid = pz.kde([0] + [0.2] * 8 + [5], bandwidth=1).grid(512, (0, 5))
    assert grid.values[-1] == pytest.approx(0.0398975, abs=1e-6)


def test_limits_without_a_size():
    density = pz.kde(np.r_[Z(500), Z(500) + 1e6], bandwidth=0.3)
    assert area(density.grid(limits=(0, 2e6))) == pytest.approx(0.75, abs=1e-4)
    assert area(density.grid(limits=(1e3, 1e5))) == 0


@pytest.mark.parametrize(
    ("d", "options", "message"),
    [
        (1, {"size": 10**12}, "size=1000000000000.*limit"),
        (3, {"size": 1024}, "size=1024.*limit"),
        (784, {}, "784-dimensional grid"),
        (1, {"size": 1}, "size=1"),
        (1, {"size": 2.5}, "size=2.5"),
        (2, {"size": (4, 4, 4)}, "2 axes"),
        (1, {"limits": (2, 1)}, r"limits=\(2, 1\)"),
        (1, {"limits": (0, np.inf)}, "finite"),
        (1, {"limits": 3}, "limits=3"),
        (2, {"limits": [(0, 1)]}, "2 axes"),
    ],
)
def test_bad_grids_are_refused(d, options, message):
    with pytest.raises(ValueError, match=message):
        pz.kde(G(5, d)).grid(**options)
