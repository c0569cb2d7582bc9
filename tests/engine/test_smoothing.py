import numpy as np
import pytest
from scipy import integrate, optimize, stats

from parzen.engine.log_linear import LogLinear, piece_masses
from parzen.engine.smoothing.grading import graded_edges
from parzen.engine.smoothing.normals import growing_mixtures
from parzen.engine.smoothing.spline import fit_spline


@pytest.mark.parametrize("seed", range(6))
def test_the_spline_equals_a_dense_newton_fit(seed):
    rng = np.random.default_rng(seed)
    places = np.sort(rng.uniform(-2, 2, 25))
    offsets, stiffness = rng.normal(3, 0.3, 25), np.exp(rng.normal(-3, 1, 24))
    counts = rng.poisson(np.exp(offsets - places**2 / 2 + np.sin(3 * places) / 2)).astype(float)
    past = np.maximum(places[:, None] - places, 0) ** 3 / 6
    basis = np.c_[np.vander(places - places[0], 3, True) / [1, 1, 2], -np.diff(past)]
    penalty = np.r_[0, 0, 0, stiffness]

    def means(c):
        return np.exp(basis @ c + offsets)

    def curvature(c):
        return basis.T * means(c) @ basis + np.diag(penalty)

    best = optimize.minimize(
        lambda c: means(c).sum() - counts @ (basis @ c + offsets) + penalty @ c**2 / 2,
        np.zeros(27),
        jac=lambda c: basis.T @ (means(c) - counts) + penalty * c,
        hess=curvature,
        method="trust-exact",
    )
    variances = np.diag(basis @ np.linalg.solve(curvature(best.x), basis.T))
    evidence = -best.fun + (np.log(stiffness).sum() - np.linalg.slogdet(curvature(best.x))[1]) / 2

    spline = fit_spline(places, offsets, counts, stiffness, np.zeros(25))
    spline = fit_spline(places, offsets, counts, stiffness, spline.logs)
    np.testing.assert_allclose(spline.logs, basis @ best.x, atol=1e-4)
    np.testing.assert_allclose(spline.variances, variances, rtol=1e-2)
    assert spline.freedom == pytest.approx(variances @ means(best.x), rel=1e-2)
    assert spline.log_evidence == pytest.approx(evidence, abs=1e-2)


def test_the_third_mixture_finds_three_normals():
    places = np.linspace(-8, 8, 321)
    truth = stats.norm.pdf(places[:, None], [-3, 0, 2], [1, 0.3, 0.8]) @ [0.5, 0.2, 0.3]
    mixtures = growing_mixtures(places, np.full(321, 0.05), 1e4 * 0.05 * truth)
    errors = [np.abs(next(mixtures) - truth).max() for _ in range(3)]
    assert errors[2] < 2e-3 < 0.05 < errors[1]


@pytest.mark.parametrize("seed", range(5))
def test_cells_grow_gradually_from_the_sizes_asked(seed):
    rng = np.random.default_rng(seed)
    places, sizes = np.sort(rng.standard_cauchy(20)), 10 ** rng.uniform(-6, 0, 20)
    edges = graded_edges(places, sizes, places[0] - 100, places[-1] + 1)
    widths = np.diff(edges)
    assert (edges[0], edges[-1]) == (places[0] - 100, places[-1] + 1)
    assert (widths[edges.searchsorted(places) - 1] < 1.2 * sizes).all()
    assert np.abs(np.diff(np.log(widths))).max() < 0.3


@pytest.mark.parametrize("seed", range(5))
def test_log_linear_integrals_and_their_inverse(seed):
    rng = np.random.default_rng(seed)
    nodes, logs = np.sort(rng.normal(size=12)), rng.normal(0, 3, 12)
    logs[5] = logs[4]
    logs -= np.log(piece_masses(nodes, logs).sum())
    curve, x = LogLinear(nodes, logs), rng.uniform(nodes[0], nodes[-1], 20)
    np.testing.assert_allclose(curve.logpdf(x), np.interp(x, nodes, logs), atol=1e-12)
    below = [
        integrate.quad(lambda t: np.exp(np.interp(t, nodes, logs)), nodes[0], end, points=nodes)[0]
        for end in x
    ]
    np.testing.assert_allclose(curve.below(x), below, rtol=1e-8)
    np.testing.assert_allclose(curve.above(x), 1 - curve.below(x), atol=1e-14)
    np.testing.assert_allclose(curve.inverse_below(curve.below(x)), x, atol=1e-8)
    np.testing.assert_allclose(curve.inverse_above(curve.above(x)), x, atol=1e-8)
    np.testing.assert_array_equal(curve.below(np.array([-np.inf, np.nan, np.inf])), [0, np.nan, 1])
