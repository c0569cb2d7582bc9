"""Probabilities on each route, against sums of SciPy's distribution functions."""

import numpy as np
import oracle
import pytest
from scipy import stats
from scipy.integrate import quad
from scipy.special import ndtr
from shapes import SHAPES, clusters, queries_around

import parzen as pz

LOWER_TAILS = {
    "gaussian": ndtr,
    "exponential": stats.laplace.cdf,
    "tophat": stats.uniform(-1, 2).cdf,
    "hypercube": stats.uniform(-0.5, 1).cdf,
    "linear": stats.triang(0.5, -1, 2).cdf,
    "cosine": lambda u: np.sin(np.pi / 4 * (1 + u.clip(-1, 1))) ** 2,
    **{
        name: stats.beta(k, k, -1, 2).cdf
        for k, name in enumerate(["epanechnikov", "biweight", "triweight"], 2)
    },
}


def naive(data, queries, h, kernel="gaussian", weights=None, factors=1.0):
    scales = np.reshape(factors, (-1, 1)) * h
    return np.array(
        [
            np.average(LOWER_TAILS[kernel]((q - data) / scales).prod(axis=1), weights=weights)
            for q in queries
        ]
    )


def assert_both_tails(data, queries, h, kernel="gaussian", weights=None, factors=None):
    density = pz.kde(data, bandwidth=h, kernel=kernel, weights=weights, adaptive=factors)
    for function, sign in ((density.cdf, 1), (density.sf, -1)):
        found = function(queries)
        probes = np.r_[np.argsort(found)[np.geomspace(1, len(found), 12).astype(int) - 1], :8]
        expected = naive(
            sign * data,
            sign * queries[probes],
            h,
            kernel,
            weights,
            1.0 if factors is None else factors,
        )
        np.testing.assert_allclose(found[probes], expected, rtol=1e-6, atol=1e-290)


@pytest.mark.parametrize("kernel", oracle.KERNELS)
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("n", "m"), [(1, 20), (300, 40), (5000, 3000)])
def test_lines(kernel, shape, n, m):
    rng = np.random.default_rng([n, len(kernel)])
    data = shape(rng, n, 1)
    weights = np.exp(rng.normal(0, 3, n)) if rng.integers(2) else None
    assert_both_tails(data, queries_around(rng, data, m, 0.25), 0.25, kernel, weights)


@pytest.mark.parametrize("kernel", ["gaussian", "exponential", "tophat", "biweight"])
@pytest.mark.parametrize("m", [30, 60_000])
def test_adaptive_lines(kernel, m):
    rng = np.random.default_rng(0)
    data, factors = clusters(rng, 2000, 1), rng.uniform(0.5, 3, 2000)
    assert_both_tails(data, queries_around(rng, data, m, 0.05), 0.3, kernel, factors=factors)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("d", "n", "m"), [(2, 100, 20), (2, 20_000, 4000), (3, 20_000, 4000), (6, 500, 50)]
)
def test_several_dimensions(shape, d, n, m):
    rng = np.random.default_rng(d)
    data = shape(rng, n, d)
    assert_both_tails(
        data,
        queries_around(rng, data, m, 0.3),
        rng.uniform(0.7, 1.5, d),
        weights=rng.uniform(size=n),
    )


@pytest.mark.parametrize("kernel", ["tophat", "epanechnikov", "gaussian"])
@pytest.mark.parametrize("bounds", [None, (-3.1, 3.1)])
def test_every_value_from_a_table_is_right(kernel, bounds):
    data, queries = oracle.G(30), np.linspace(-4, 4, 400_000)
    tabled, exact = (
        pz.kde(data, bandwidth=0.7, kernel=kernel, bounds=bounds, rtol=r) for r in (1e-6, 0)
    )
    np.testing.assert_allclose(tabled.cdf(queries), exact.cdf(queries), rtol=1e-6, atol=1e-15)
    np.testing.assert_allclose(tabled.sf(queries), exact.sf(queries), rtol=1e-6, atol=1e-15)


def test_far_tails():
    density = pz.kde([-1, 0, 1], bandwidth=0.80274156)
    assert density.sf(10) == density.cdf(-10) == pytest.approx(5.9626e-30, rel=1e-4, abs=0)
    assert density.quantile(5.9626e-30) == pytest.approx(-10, abs=1e-5)
    assert density.cdf(11, lower=10) == pytest.approx(
        density.sf(10) - density.sf(11), rel=1e-9, abs=0
    )
    assert density.cdf(density.quantile(1e-250)) == pytest.approx(1e-250, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("d", "n", "m"), [(1, 50, 9), (1, 9000, 900), (2, 50, 9), (2, 20_000, 3000), (5, 50, 9)]
)
def test_boxes(d, n, m):
    rng = np.random.default_rng(0)
    data = clusters(rng, n, d)
    low = queries_around(rng, data, m, 0.1) - 1
    high = low + rng.uniform(0, 3, (m, d))
    low[0, 0], high[1, -1], high[2] = -np.inf, np.inf, low[2] - 1
    expected = [
        np.maximum(ndtr((b - data) / 0.5) - ndtr((a - data) / 0.5), 0).prod(1).mean()
        for a, b in zip(low[:9], high, strict=False)
    ]
    np.testing.assert_allclose(
        pz.kde(data, bandwidth=0.5).cdf(high, lower=low)[:9], expected, rtol=1e-6, atol=1e-12
    )


@pytest.mark.parametrize("correlation", [-0.999, -0.5, 0.1, 0.95])
@pytest.mark.parametrize("factor", [1.0, 2.5])
def test_a_matrix_bandwidth_in_the_plane(correlation, factor):
    def below(x, y):
        rest = np.sqrt(1 - correlation**2)
        kink = [y / correlation] if -9 < y / correlation < x else None
        return quad(
            lambda t: stats.norm.pdf(t) * ndtr((y - correlation * t) / rest),
            -9,
            x,
            points=kink,
            epsabs=1e-12,
        )[0]

    matrix = np.array([[4, 6 * correlation], [6 * correlation, 9]]) / factor**2
    density, queries = (
        pz.kde([[1, 2]], bandwidth=matrix, adaptive=[factor] if factor > 1 else False),
        oracle.G(6, 2),
    )
    np.testing.assert_allclose(
        density.cdf(queries * [2, 3] + [1, 2]), [below(*q) for q in queries], atol=2e-8
    )
    np.testing.assert_allclose(
        density.sf(queries * [2, 3] + [1, 2]), [below(*-q) for q in queries], atol=2e-8
    )


def test_a_matrix_bandwidth_on_many_points():
    data = oracle.G(20_000, 2)
    density = pz.kde(data, bandwidth=[[0.1, 0.06], [0.06, 0.1]])
    np.testing.assert_allclose(
        density.cdf(data[:2000])[:3], [density.cdf(row) for row in data[:3]], atol=1e-9
    )


@pytest.mark.parametrize(("d", "error"), [(3, 2e-8), (7, 1e-3)])
def test_orthants_of_equal_correlations(d, error):
    density = pz.kde([[0] * d], bandwidth=(np.eye(d) + 1) / 2)
    assert density.cdf([0] * d) == pytest.approx(1 / (d + 1), abs=error)
