"""Every route, forced in turn, against the naive oracle."""

import numpy as np
import oracle
import pytest
from shapes import SHAPES, clusters, heavy_tails, queries_around, random_bandwidth

import parzen as pz
from parzen.engine import kernel_sum
from parzen.engine.mixture import Accuracy


def by_route(route, data, queries, rtol=1e-6, **settings):
    return pz.kde(data, **settings)._built.sums.log_sums(queries, Accuracy(rtol), route=route)


def random_case(seed, d, most_points=3000):
    rng = np.random.default_rng([seed, d])
    data = SHAPES[seed % len(SHAPES)](rng, int(rng.choice([1, 2, 64, 65, 700, most_points])), d)
    width = float(rng.choice([0.02, 0.25, 1.0, 30.0]))
    form = rng.choice(["scalar", "axes", "matrix"])
    weights = [None, rng.uniform(size=len(data)), np.exp(rng.normal(0, 30, len(data)))][
        rng.integers(3)
    ]
    return (
        data,
        queries_around(rng, data, 70, width),
        random_bandwidth(rng, d, form, width),
        weights,
    )


def check(route, kernel, seed, d, rtol):
    data, queries, bandwidth, weights = random_case(seed, d)
    found = by_route(
        route, data, queries, rtol, bandwidth=bandwidth, kernel=kernel, weights=weights
    )
    oracle.assert_promise(found, data, queries, bandwidth, kernel, weights, rtol)


@pytest.mark.parametrize("kernel", oracle.KERNELS)
@pytest.mark.parametrize("route", ["direct", "tree"])
@pytest.mark.parametrize("d", [1, 2, 3, 7, 40])
def test_pairs(route, kernel, d):
    for seed in range(7):
        check(route, kernel, seed + 7 * len(kernel), d, [1e-6, 0][seed % 2])


@pytest.mark.parametrize("rtol", [1e-2, 1e-6, 1e-11])
@pytest.mark.parametrize("d", [1, 2, 3])
def test_lattice(d, rtol):
    for seed in range(14):
        check("lattice", "gaussian", seed, d, rtol)


@pytest.mark.parametrize("rtol", [1e-6, 1e-11])
@pytest.mark.parametrize("kernel", oracle.KERNELS[1:])
def test_sorted(kernel, rtol):
    for seed in range(35):
        check("sorted", kernel, seed, 1, rtol)


@pytest.mark.parametrize("rtol", [1e-2, 1e-6, 0])
@pytest.mark.parametrize("kernel", oracle.SMOOTH)
@pytest.mark.parametrize("d", [2, 8, 70])
def test_pruning_and_the_quick_exponential_on_jobs_large_enough_to_use_them(d, kernel, rtol):
    rng = np.random.default_rng(d)
    data = clusters(rng, 5000, d)
    queries, weights = queries_around(rng, data, 2000, 0.3), rng.uniform(size=5000)
    for route in ("direct", "tree"):
        found = by_route(route, data, queries, rtol, bandwidth=0.3, kernel=kernel, weights=weights)
        oracle.assert_promise(found[:40], data, queries[:40], 0.3, kernel, weights, rtol)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("d", "kernel"),
    [(1, "gaussian"), (2, "gaussian"), (3, "gaussian"), (1, "triweight"), (2, "epanechnikov")],
)
def test_the_cost_models_choice_on_many_points(shape, d, kernel):
    rng = np.random.default_rng(d)
    data = shape(rng, 150_000, d)
    queries, weights = (
        queries_around(rng, data, 70_000 if d < 3 else 5000, 0.05),
        None if d == 2 else rng.uniform(size=len(data)),
    )
    found = pz.kde(data, bandwidth=0.2, kernel=kernel, weights=weights).logpdf(queries)
    probes = np.r_[np.argsort(found)[:: len(found) // 8], -1]
    oracle.assert_promise(found[probes], data, queries[probes], 0.2, kernel, weights)


@pytest.mark.parametrize(
    ("route", "kernel"),
    [("lattice", "gaussian"), ("sorted", "biweight"), ("sorted", "exponential")],
)
def test_a_forced_route_answers_by_itself(monkeypatch, route, kernel):
    monkeypatch.delattr(kernel_sum.KernelSum, "_by_pairs")
    data = oracle.G(500, 1)
    oracle.assert_promise(
        by_route(route, data, data, bandwidth=0.3, kernel=kernel), data, data, 0.3, kernel
    )


@pytest.mark.parametrize("d", [1, 2])
def test_outliers_leave_the_bulk_to_a_small_lattice(monkeypatch, d):
    plans, build = [], kernel_sum.Lattice
    monkeypatch.setattr(
        kernel_sum, "Lattice", lambda mixture, plan: plans.append(plan) or build(mixture, plan)
    )
    data = heavy_tails(np.random.default_rng(0), 200_000, d)
    pz.kde(data, bandwidth=0.3).logpdf(data)
    low, high = plans[0].served
    assert ((data >= low) & (data <= high)).all(axis=1).mean() > 0.8
    assert np.prod(plans[0].shape) < 3e6


@pytest.mark.parametrize("route", ["direct", "tree", "sorted"])
@pytest.mark.parametrize("kernel", ["tophat", "hypercube"])
@pytest.mark.parametrize("width", [0.3, 0.2, 4.9, 1.0])
def test_points_on_the_edge_fall_as_in_the_formula(route, kernel, width):
    data = np.round(np.arange(-300, 300) * 0.1, 1)[:, None]
    found = by_route(route, data, data, bandwidth=width, kernel=kernel)
    np.testing.assert_allclose(found, oracle.logpdf(data, data, width, kernel), rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    ("bandwidth", "on_edge"), [(13, (5, 12)), ([49, 3], (49, 0)), ([49, 3], (0, 3))]
)
def test_an_edge_through_whole_numbers_is_outside(bandwidth, on_edge):
    assert pz.kde([[0, 0]], bandwidth=bandwidth, kernel="epanechnikov").logpdf(on_edge) == -np.inf


@pytest.mark.parametrize("route", ["direct", "tree"])
def test_784_dimensions(route):
    data = oracle.G(260, 784)
    found = by_route(route, data[:200], data[190:], bandwidth=0.5)
    oracle.assert_promise(found, data[:200], data[190:], 0.5)
