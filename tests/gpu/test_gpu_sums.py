"""The accuracy promise, through the real kernels."""

import numpy as np
import pytest
from oracle import KERNELS, SMOOTH, G, assert_promise

import parzen

torch = pytest.importorskip("torch")
triton = pytest.importorskip("triton")

from parzen.engine.gpu import forms, route  # noqa: E402

RTOLS = (1e-3, 1e-6, 0)


def check(data, queries, bandwidth, kernel="gaussian", rtols=RTOLS, factors=None, **options):
    for rtol in rtols:
        adaptive = False if factors is None else factors
        settings = {"bandwidth": bandwidth, "kernel": kernel, "rtol": rtol, "adaptive": adaptive}
        found = parzen.kde(data, device="cuda", **settings, **options).logpdf(queries)
        stretched = 1.0 if factors is None else factors
        assert_promise(
            found,
            data,
            queries,
            bandwidth,
            kernel,
            options.get("weights"),
            rtol,
            metric=options.get("metric", "euclidean"),
            factors=stretched,
        )


def ways_of(launches):
    return [(launch["METHOD"], launch["dtype"]) for launch in launches]


def queries_near(data, spread):
    """From on top of the data to far beyond them."""
    sizes = spread * np.r_[0, np.geomspace(1e-3, 100, 23)][:, None]
    return data[:24] + sizes * G(24, data.shape[1]) / data.shape[1] ** 0.5


@pytest.mark.parametrize("dimension", [1, 3, 9])
@pytest.mark.parametrize("kernel", KERNELS)
def test_every_kernel(kernel, dimension):
    data, bandwidth = 1e9 + G(37, dimension), 0.7 if kernel in SMOOTH else 1.3 * dimension**0.5
    weights = np.exp(3 * G(37))
    check(data, queries_near(data, bandwidth), bandwidth, kernel, weights=weights)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev"])
@pytest.mark.parametrize("kernel", ["gaussian", "linear"])
def test_metrics_bandwidth_forms_and_factors(kernel, metric):
    units = np.array([1e-9, 1, 1e9])
    data, queries = G(30, 3) * units, queries_near(G(30, 3), 1.0) * units
    matrix = np.array([[2, 1.2, 0], [1.2, 1, -0.3], [0, -0.3, 3]]) * np.outer(units, units)
    check(data, queries, 2 * units, kernel, factors=np.exp(G(30)), metric=metric)
    check(data, queries, matrix, kernel, metric=metric)


@pytest.mark.parametrize("kernel", ["gaussian", "biweight"])
def test_a_matrix_and_factors_in_many_dimensions(kernel):
    data, matrix = G(30, 35), 40 * (np.eye(35) + 0.5)
    check(data, queries_near(data, 6.0), matrix, kernel, (1e-3, 1e-9), np.exp(G(30) / 20))


@pytest.mark.parametrize("bandwidth", [0.05, 3.0])
def test_784_dimensions(bandwidth):
    data = 1e9 + G(30, 784)
    check(data, queries_near(data, 28 * bandwidth), bandwidth, rtols=(1e-3, 1e-6))


@pytest.mark.parametrize("dimension", [2, 12])
@pytest.mark.parametrize("kernel", ["gaussian", "exponential", "epanechnikov"])
def test_heavy_tails_and_weights_of_any_size(kernel, dimension):
    data = G(30, dimension) * np.geomspace(1, 1e11, 30)[::-1, None] ** (np.arange(30) % 2)[:, None]
    weights = np.geomspace(1, 1e-250, 30)
    check(data, queries_near(data, 1.0), 1.5, kernel, (1e-3, 1e-6), weights=weights)


@pytest.mark.parametrize("kernel", ["tophat", "epanechnikov", "linear", "cosine", "hypercube"])
def test_edges(kernel):
    radius, gaps = 49 / (1 + (kernel == "hypercube")), np.geomspace(1e-14, 1e-2, 13)
    data = np.array([[0.0, 0], [1e4, 1e4], [1e4, 1e4]])
    queries = np.c_[radius * np.r_[1 - gaps, 1 + gaps], np.zeros(26)]
    check(data, queries, 49.0, kernel)
    for bandwidth in (49.0, [49.0, 3.0]):
        estimate = parzen.kde(data, bandwidth=bandwidth, kernel=kernel, rtol=1e-3, device="cuda")
        assert estimate.logpdf([radius, 0]) == -np.inf


def test_whole_numbers_on_a_circle_are_outside_it():
    estimate = parzen.kde([[0, 0]], bandwidth=13, kernel="tophat", device="cuda")
    assert (estimate.pdf([[5, 12], [12, 5], [5, 11]]) > 0).tolist() == [False, False, True]


@pytest.mark.parametrize("kernel", ["gaussian", "hypercube"])
def test_queries_and_points_at_the_ends_of_the_floats(kernel):
    data = [[0.0, 0], [-1.7e308, 1e300]]
    queries = [[np.nan, np.inf], [np.inf, 0], [1.7e308, -1.7e308], [0.01, 0], data[1]]
    matrix = [[0.01, 0.005], [0.005, 0.01]]
    found = parzen.kde(data, bandwidth=matrix, kernel=kernel, device="cuda").logpdf(queries)
    near = parzen.kde(data[:1], bandwidth=matrix, kernel=kernel).logpdf([[0.01, 0], [0, 0]])
    np.testing.assert_allclose(found, [np.nan, -np.inf, -np.inf, *near - np.log(2)], atol=1e-6)


@pytest.mark.parametrize(
    "options",
    [
        {"metric": "haversine"},
        {"metric": "haversine", "kernel": "epanechnikov", "adaptive": True},
        {"bounds": [(-1.5, 1.5), None], "period": [None, 3.0]},
        {"counts": np.arange(40) % 3, "rtol": 1e-3},
    ],
)
def test_other_options_agree_with_the_cpu(options):
    data = np.tanh(G(40, 2))
    here, there = (parzen.kde(data, bandwidth=0.6, device=d, **options) for d in ("cpu", "cuda"))
    slack = 10 * here.rtol
    np.testing.assert_allclose(there.logpdf(data * 1.4), here.logpdf(data * 1.4), atol=slack)
    np.testing.assert_allclose(there.leave_one_out(), here.leave_one_out(), atol=slack)


@pytest.mark.parametrize("programs", [1, 4, 2048])
@pytest.mark.parametrize(("dimension", "rtol"), [(2, 1e-3), (9, 1e-3), (9, 1e-6)])
def test_leaving_one_out_across_tiles_parts_and_batches(monkeypatch, dimension, rtol, programs):
    monkeypatch.setattr(route, "_PROGRAMS", programs)
    monkeypatch.setattr(route, "_VALUES_PER_BATCH", 1 if programs == 4 else 1 << 24)
    data = G(131, dimension)
    data[129] = 1e3  # too far out for float32
    found = parzen.kde(data, bandwidth=0.5, rtol=rtol, device="cuda").leave_one_out()
    for row in (0, 31, 32, 64, 127, 128, 129, 130):
        rest = np.delete(data, row, axis=0)
        assert_promise(found[[row]], rest, data[[row]], 0.5, rtol=rtol)


def test_few_queries_share_out_the_points(launches):
    parzen.kde(G(100), bandwidth=1, rtol=1e-3, device="cuda").logpdf(0)
    assert [launch["grid"] for launch in launches] == [(1, 4)]


@pytest.mark.parametrize(
    ("dimension", "rtol", "way", "dtype"),
    [
        (2, 1e-3, forms.SINGLE, torch.float32),
        (2, 1e-6, forms.DOUBLE, torch.float64),
        (2, 0, forms.RAW, torch.float64),
        (128, 1e-3, forms.HALF_PRODUCTS, torch.float16),
        (128, 1e-6, forms.DOUBLE_PRODUCTS, torch.float64),
    ],
)
def test_rtol_chooses_the_precision_and_one_pass_is_enough(launches, dimension, rtol, way, dtype):
    data = 1e9 + G(60, dimension)
    check(data[:30], data[30:], 1.0, rtols=[rtol])
    assert ways_of(launches) == [(way.method, dtype)]


def test_only_doubtful_queries_are_summed_again(launches):
    queries = np.r_[G(200), 60, 1e7]
    check(G(20), queries, 0.5, rtols=[1e-3])
    assert [launch["grid"][0] for launch in launches] == [2, 1, 1]
    assert ways_of(launches)[-1] == (forms.RAW.method, torch.float64)
