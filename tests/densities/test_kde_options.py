"""Metrics, bounds, periods and adaptive widths, against sums written out in full."""

from itertools import product

import numpy as np
import oracle
import pandas as pd
import pytest
from oracle import G, Z
from scipy.integrate import quad
from scipy.special import logsumexp
from scipy.stats import kstest
from shapes import SHAPES, clusters, queries_around, random_bandwidth

import parzen as pz
from parzen.engine.mixture import Accuracy


def on_both_routes(density, queries):
    return [
        density._built.sums.log_sums(queries, Accuracy(1e-6), route=r) for r in ("direct", "tree")
    ]


@pytest.mark.parametrize("kernel", oracle.KERNELS)
@pytest.mark.parametrize("metric", ["manhattan", "chebyshev"])
def test_flat_metrics(kernel, metric):
    for seed, (d, form) in enumerate([(2, "axes"), (3, "matrix"), (40, "axes")]):
        rng = np.random.default_rng([seed, len(kernel)])
        data, bandwidth = (
            SHAPES[rng.integers(7)](rng, 900, d),
            random_bandwidth(rng, d, form, 0.5 * d),
        )
        queries = queries_around(rng, data, 50, 0.3)
        for found in on_both_routes(
            pz.kde(data, bandwidth=bandwidth, kernel=kernel, metric=metric), queries
        ):
            oracle.assert_promise(found, data, queries, bandwidth, kernel, metric=metric)


@pytest.mark.parametrize(
    ("metric", "d", "h", "expected"),
    [("manhattan", 3, 1, 0.75), ("chebyshev", 3, 1, 0.125), ("haversine", 2, 2, 0.112386)],
)
def test_tophat_constants(metric, d, h, expected):
    density = pz.kde([[0] * d], bandwidth=h, kernel="tophat", metric=metric)
    assert density.pdf([0] * d) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("kernel", oracle.KERNELS)
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev"])
def test_draws_follow_the_kernel(kernel, metric):
    density = pz.kde([[0, 0, 0]], bandwidth=2, kernel=kernel, metric=metric)
    draws = density.sample(100_000, rng=0)
    radii = np.linalg.norm(draws / 2, oracle.norm_order(kernel, metric), axis=1)
    grid = np.linspace(0, radii.max(), 20_001)
    expected = np.cumsum(oracle.PROFILES[kernel](grid) * grid**2)
    assert kstest(radii, lambda r: np.interp(r, grid, expected / expected[-1])).pvalue > 1e-4
    np.testing.assert_allclose(draws.var(axis=0), density.var(), rtol=0.03)


def test_draws_of_the_chebyshev_tophat_and_the_epanechnikov():
    square = pz.kde([[0, 0]], bandwidth=1, kernel="tophat", metric="chebyshev").sample(
        400_000, rng=0
    )
    assert (np.hypot(*square.T) > 1).mean() == pytest.approx(0.2146, abs=0.003)
    assert pz.kde([0], bandwidth=1, kernel="epanechnikov").sample(
        400_000, rng=0
    ).var() == pytest.approx(0.2, abs=0.002)


def angles(a, b):
    """By Vincenty's formula, which is accurate at every distance."""
    (lat, lon), (lats, lons) = a, np.transpose(b)
    across = np.cos(lats) * np.sin(lons - lon)
    along = np.cos(lat) * np.sin(lats) - np.sin(lat) * np.cos(lats) * np.cos(lons - lon)
    return np.arctan2(
        np.hypot(across, along),
        np.sin(lat) * np.sin(lats) + np.cos(lat) * np.cos(lats) * np.cos(lons - lon),
    )


def globe(rng, n):
    return np.c_[np.arcsin(rng.uniform(-1, 1, n)), rng.uniform(-np.pi, np.pi, n)]


def cap_mass(kernel, h, end=np.pi):
    end = min(end, h * {"gaussian": 12, "exponential": 50, "hypercube": 0.5}.get(kernel, 1))
    return (
        2 * np.pi * quad(lambda t: oracle.PROFILES[kernel](t / h) * np.sin(t), 0, end, epsabs=0)[0]
    )


@pytest.mark.parametrize(
    "kernel", ["gaussian", "exponential", "tophat", "linear", "cosine", "hypercube"]
)
@pytest.mark.parametrize("h", [0.01, 0.7, 5])
def test_haversine(kernel, h):
    rng = np.random.default_rng(0)
    data = globe(rng, 5000) * [1, 0.3] + [0, 3]  # across the date line and up to the poles
    queries = np.r_[globe(rng, 900), data[:100] * 0.999]
    density = pz.kde(data, bandwidth=h, kernel=kernel, metric="haversine")
    r = np.array([angles(query, data) for query in queries[::20]]) / h
    with np.errstate(divide="ignore"):
        terms = {"gaussian": -(r**2) / 2, "exponential": -r}.get(
            kernel, np.log(np.abs(oracle.PROFILES[kernel](r)))
        )
        expected = logsumexp(terms, axis=1) - np.log(len(data) * cap_mass(kernel, h))
    np.testing.assert_allclose(density.logpdf(queries)[::20], expected, rtol=0, atol=1e-6)

    draws = pz.kde([[1.5, 3.1]], bandwidth=h, kernel=kernel, metric="haversine").sample(
        20_000, rng=0
    )
    assert (np.abs(draws) <= [np.pi / 2, np.pi]).all()
    distances = angles([1.5, 3.1], draws)
    for share in (0.1, 0.5, 0.9):
        assert cap_mass(kernel, h, np.quantile(distances, share)) / cap_mass(
            kernel, h
        ) == pytest.approx(share, abs=0.015)


@pytest.mark.parametrize("adaptive", [False, True])
@pytest.mark.parametrize("h", [0.05, 0.6])
def test_the_globe_holds_unit_mass(adaptive, h):
    data = [[0.9, 1.0], [1.0, 1.1], [0.95, 1.05], [0.2, 0.0]]
    (latitudes, longitudes), values = pz.kde(
        data, bandwidth=h, metric="haversine", adaptive=adaptive
    ).grid()
    assert np.trapezoid(
        np.trapezoid(values, longitudes) * np.cos(latitudes), latitudes
    ) == pytest.approx(1, abs=1e-3)


def unfolded(data, axes, copies):
    """The data and its images; each axis is None, a wall, or (low, high, periodic)."""

    def column_images(x, axis):
        if not isinstance(axis, tuple):
            return [x] if axis is None else [x, 2 * axis - x]
        low, high, periodic = axis
        turns = range(-copies, copies + 1)
        if periodic:
            return [x + k * (high - low) for k in turns]
        return [y + 2 * k * (high - low) for k in turns for y in (x, 2 * low - x)]

    stacks = [np.stack(chosen, axis=1) for chosen in product(*map(column_images, data.T, axes))]
    return np.concatenate(stacks), np.log(len(stacks))


@pytest.mark.parametrize("kernel", ["gaussian", "exponential", "epanechnikov", "hypercube"])
@pytest.mark.parametrize("h", [0.01, 0.2, 1.3])
@pytest.mark.parametrize(
    ("axes", "options"),
    [
        ([0], {"bounds": (0, None)}),
        ([(0, 1, False)], {"bounds": (0, 1)}),
        ([(0, 1, True)], {"period": 1}),
        ([1, (0, 1, True)], {"bounds": {0: (None, 1)}, "period": [None, 1]}),
        ([None, (0, 1, False)], {"bounds": [None, (0, 1)]}),
    ],
)
def test_bounds_and_periods_sum_over_images(kernel, h, axes, options):
    rng = np.random.default_rng(0)
    data, queries = rng.uniform(0, 0.4, (40, len(axes))), rng.uniform(0, 1, (30, len(axes)))
    data[0], queries[0] = 0, 0
    density = pz.kde(data, bandwidth=h, kernel=kernel, **options)
    images, log_copies = unfolded(data, axes, 40)
    oracle.assert_promise(density.logpdf(queries) - log_copies, images, queries, h, kernel)
    others = unfolded(data[1:], axes, 40)[0]
    oracle.assert_promise(density.leave_one_out()[:1] - log_copies, others, data[:1], h, kernel)
    draws = density.sample(5000, rng=0)
    assert (density.pdf(draws) > 0).all()
    assert draws.reshape(5000, -1)[:, -1].min() >= 0


def test_a_uniform_sample_stays_flat_at_its_bounds():
    density = pz.kde((np.arange(500) + 0.5) / 500, bounds=(0, 1))
    assert density.pdf([-1e-9, 0, 1, 1.5]) == pytest.approx([0, 1, 1, 0], abs=1e-6)
    assert (density.cdf(0), density.sf(1), *density.quantile([0, 1])) == (0, 0, 0, 1)
    assert density.modes() == pytest.approx([0.5])
    (axis,), values = density.grid(limits=(-1, 2))
    assert np.trapezoid(values, axis) == pytest.approx(1)


def test_a_cycle_has_no_seam():
    hours = 0.5 * Z(300)
    density = pz.kde(hours % 24, period=24)
    assert density.bandwidth == pytest.approx(pz.bandwidth(hours))
    np.testing.assert_allclose(density.pdf([23, -1, 47, 1]), pz.kde(hours).pdf(1))
    (mode,) = density.modes()
    assert min(mode, 24 - mode) < 1e-4
    assert pz.kde(hours, period=24).grid().axes[0][[0, -1]].tolist() == [-12, 12]


def test_an_arc_may_cross_the_cut():
    x = 5 * G(1000)
    plain, wrapped = pz.kde(x, bandwidth=1), pz.kde(x % 360, bandwidth=1, period=360)
    np.testing.assert_allclose(
        wrapped.cdf([3, 3, 363, 723], lower=[350, -10, 350, 710]), plain.cdf(3, lower=-10)
    )
    assert wrapped.cdf([5, 365, 900], lower=5) == pytest.approx([0, 1, 1])


def test_adaptive_boxes_at_many_points():
    density, low = pz.kde(G(2000), adaptive=True, bounds=(-4, None)), 2 * G(5000)
    np.testing.assert_allclose(
        density.cdf(low + 1, lower=low)[:99], density.cdf(low[:99] + 1, lower=low[:99]), rtol=1e-6
    )


def test_a_daily_cycle_of_datetimes():
    times = pd.to_datetime(["2024-03-01 23:00", "2024-05-07 01:00", "2025-01-01 00:00"])
    density = pz.kde(times, period=pd.Timedelta(days=1), bandwidth=3600)
    assert density.pdf("2030-06-01T00:30") == pytest.approx(
        pz.kde([-3600, 0, 3600], bandwidth=3600).pdf(1800)
    )
    assert density.cdf(["1999-01-01T12:00", "2030-06-01T12:00"]) == pytest.approx(0.5)
    start = density.grid(2).axes[0][0]
    assert start == start.astype("datetime64[D]")


@pytest.mark.parametrize("kernel", ["gaussian", "exponential", "tophat", "triweight"])
@pytest.mark.parametrize(("d", "form"), [(1, "scalar"), (2, "matrix"), (5, "axes"), (40, "scalar")])
def test_a_factor_for_each_point(kernel, d, form):
    rng = np.random.default_rng(d)
    data, bandwidth = clusters(rng, 2000, d), random_bandwidth(rng, d, form, 0.3 * d**0.5)
    factors, weights = np.exp(rng.normal(0, 0.7, 2000)), rng.uniform(size=2000)
    queries = queries_around(rng, data, 60, 0.3)
    density = pz.kde(data, bandwidth=bandwidth, kernel=kernel, adaptive=factors, weights=weights)
    for found in on_both_routes(density, queries):
        oracle.assert_promise(found, data, queries, bandwidth, kernel, weights, factors=factors)


@pytest.mark.parametrize("shape", SHAPES)
def test_an_adaptive_line_at_many_points(shape):
    rng = np.random.default_rng(0)
    data = shape(rng, 3000, 1)
    queries = queries_around(rng, data, 200_000, 0.03)
    density = pz.kde(data, bandwidth=0.2, adaptive=True)
    oracle.assert_promise(
        density.logpdf(queries)[:300], data, queries[:300], 0.2, factors=density.factors
    )


def test_abramsons_law():
    x, weights = np.exp(G(200)), np.arange(1.0, 201)
    pilot = oracle.logpdf(x, x, 0.3, weights=weights)
    expected = np.exp(-0.5 * (pilot - np.average(pilot, weights=weights)))
    np.testing.assert_allclose(
        pz.kde(x, bandwidth=0.3, weights=weights, adaptive=True).factors, expected, rtol=1e-6
    )


def test_factors_stay_with_their_rows():
    density = pz.kde([0, None, 5], bandwidth=1, adaptive=[1, None, 2])
    np.testing.assert_array_equal(
        [density.factors, density.rows, density.data], [[1, 2], [0, 2], [0, 5]]
    )


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (G(9), {"metric": "cosine"}, "metric='cosine'.*euclidean"),
        (G(9), {"metric": "haversine"}, "two columns"),
        ([[48, 2], [51, 0]], {"metric": "haversine"}, "latitude 48.*radians"),
        (G(9, 2) / 9, {"metric": "haversine", "bandwidth": [1, 2]}, "haversine"),
        (G(9, 2) / 9, {"metric": "haversine", "bounds": (-1, 1)}, "wraps by itself"),
        ([-1, 2], {"bounds": (0, None)}, r"-1.0, outside bounds=\(0, None\)"),
        ([1, 2], {"bounds": (3, 0)}, "low < high"),
        ([1, 2], {"bounds": 0}, "bounds=0"),
        ([1, 2], {"bounds": "auto"}, "bounds='auto'"),
        ([1, 2], {"bounds": {"x": (0, 3)}}, "'x', which is not an axis"),
        ([1, 2], {"bounds": (0, 3), "period": 3}, "both"),
        ([1, 2], {"bounds": (0, 3), "bandwidth": 1e9}, "limit is 20,000"),
        (G(9, 40), {"bounds": (-9, 9)}, "limit is 20,000"),
        ([1, 2], {"period": -1}, "period=-1"),
        ([1, 2], {"period": "day"}, "period='day'"),
        (G(9, 2), {"period": 9, "bandwidth": [[1, 0.5], [0.5, 1]]}, "matrix"),
        (G(99, 2), {"bounds": (-9, 9), "bandwidth": "plugin"}, "matrix"),
        ([1, 2], {"adaptive": [1]}, "1 values for 2 rows"),
        ([1, 2], {"adaptive": [1, 0]}, "adaptive has 0"),
    ],
)
def test_bad_options_are_named(data, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        pz.kde(data, **options)
