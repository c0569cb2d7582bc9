import datetime as dt

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import parzen as pz

RNG = np.random.default_rng(1)
NORMAL = RNG.normal(size=1000)
SPIKED = np.r_[np.zeros(300), np.full(100, 2.5), RNG.gamma(2, 1.5, 600).round(1) + 0.1]


@pytest.mark.parametrize(
    ("truth", "most"),
    [
        (stats.norm(), 0.8),
        (stats.gumbel_r(), 0.8),
        (stats.lognorm(0.8), 0.1),
        (stats.uniform(-1, 3), 0.2),
        (stats.expon(-2), 0.1),
        (stats.t(1.5), 0.1),
    ],
)
def test_the_squared_error_is_well_below_scipys(truth, most):
    x = np.linspace(truth.ppf(0.005) - 1, truth.isf(0.005) + 1, 2000)
    errors = np.zeros(2)
    for seed in range(6):
        data = truth.rvs(1000, random_state=seed)
        curves = np.array([pz.density(data).pdf(x), stats.gaussian_kde(data)(x)])
        errors += np.square(curves - truth.pdf(x)).sum(axis=1)
    assert errors[0] < most * errors[1]


@pytest.mark.parametrize("far", [1e5, 1e20])
def test_an_outlier_leaves_the_bulk_alone(far):
    d = pz.density(np.r_[NORMAL, far])
    assert d.pdf(0) == pytest.approx(0.39, abs=0.03)
    assert d.leave_one_out().argmin() == 1000
    grid = d.grid()
    assert np.trapezoid(grid.values, grid.axes[0]) == pytest.approx(1, abs=2e-3)


def test_scales_far_apart_are_each_resolved():
    d = pz.density(np.r_[NORMAL, 1e6 + 1e-3 * NORMAL])
    np.testing.assert_allclose(d.pdf([0, 1e6]), [0.2, 200], rtol=0.1)
    tiny = RNG.gamma(0.02, size=2000)
    assert stats.kstest(tiny, pz.density(tiny).cdf).statistic < 0.03


def test_tails_fall_but_stay_finite():
    logs = pz.density(NORMAL).logpdf(np.logspace(0.7, 300, 200))
    assert np.isfinite(logs).all()
    assert (np.diff(logs) < 0).all()


@pytest.mark.parametrize("n", [2, 3, 5, 10])
def test_a_few_values_give_a_broad_curve(n):
    d = pz.density(x := NORMAL[:n])
    assert x.std() < np.sqrt(d.var()) < 2 * x.std()
    assert d.pdf(x).max() < 1 / x.std()


@pytest.mark.parametrize(
    "truth", [stats.poisson(0.3), stats.poisson(3), stats.geom(0.2, -1), stats.randint(1, 7)]
)
def test_counts_keep_their_probabilities_and_moments(truth):
    x, k = truth.rvs(5000, random_state=0), np.arange(-2, 200)
    d = pz.density(x)
    np.testing.assert_allclose(d.prob(k), truth.pmf(k), atol=0.015)
    assert d.prob(k).sum() == pytest.approx(1)
    assert (d.prob(0.5), d.cdf(-1e-9)) == (0, 0)
    assert (d.mean(), d.var()) == (
        pytest.approx(x.mean(), abs=0.01),
        pytest.approx(x.var(), rel=0.03),
    )
    draws = d.sample(1000, rng=0)
    assert draws.dtype == np.int64
    assert truth.pmf(draws).all()


def test_atoms_enter_every_answer():
    d = pz.density(SPIKED)
    assert d.cdf(2.5) - d.cdf(2.5 - 1e-5) == pytest.approx(d.atoms[2.5], abs=1e-5)
    assert d.cdf(2.5, lower=0) == pytest.approx(d.sf(0) - d.sf(2.5))
    levels = np.linspace(0.001, 0.999, 999)
    found = d.quantile(levels)
    assert (d.cdf(found) >= levels - 1e-12).all()
    assert (d.cdf(found - 1e-5) < levels).all()
    values, draws = np.arange(2000) / 10, d.sample(200_000, rng=0)
    assert d.prob(values).sum() == pytest.approx(1)
    assert d.mean() == pytest.approx(d.prob(values) @ values, rel=1e-4)
    shares = np.bincount((10 * draws).round().astype(int), minlength=2000)[:2000] / len(draws)
    np.testing.assert_allclose(shares, d.prob(values), atol=3e-3)
    grid = d.grid()
    assert np.trapezoid(grid.values, grid.axes[0]) == pytest.approx(
        1 - sum(d.atoms.values()), abs=1e-3
    )
    assert d.region(0.2).intervals.tolist() == [[0, 0]]
    region = d.region(0.8)
    assert region.mass == pytest.approx(0.8)
    assert region.contains([0, 2.5, 1.5, 20]).tolist() == [True, True, True, False]


def test_leave_one_out_is_close_to_refitting():
    x = np.r_[RNG.gumbel(size=150), 25.0]
    rows = np.argsort(x)[np.r_[:3, 10:140:13, -3:0]]
    refitted = [pz.density(np.delete(x, row)).logpdf(x[row]) for row in rows]
    d = pz.density(x)
    np.testing.assert_allclose(d.leave_one_out()[rows], refitted, rtol=0.08)
    assert d.leave_one_out()[-1] < d.logpdf(25) - 3


@pytest.mark.parametrize("decimals", [1, 12])
def test_a_saved_fit_scores_a_point_mass_as_leave_one_out_does(decimals, tmp_path):
    d = pz.density(np.r_[np.zeros(400), np.exp(NORMAL / 4).round(decimals)])
    d.save(tmp_path / "saved")
    at_zero, elsewhere, missing = pz.load(tmp_path / "saved").score([0, 1.1, np.nan])
    assert at_zero == pytest.approx(d.leave_one_out()[0], abs=0.01)
    assert elsewhere == pytest.approx(d.logpdf(1.1))
    assert np.isnan(missing)


def test_clock_time_wraps():
    hours = (23 + RNG.vonmises(0, 2, 2000) * 12 / np.pi) % 24
    d = pz.density(hours, period=24)
    assert d.modes() == pytest.approx([23], abs=0.5)
    assert d.pdf(24 - 1e-9) == pytest.approx(d.pdf(0)) == d.pdf(48)
    assert d.cdf(2, lower=22) == pytest.approx(((hours > 22) | (hours <= 2)).mean(), abs=0.02)
    whole = pz.density(hours.round() % 24, period=24)
    assert whole.prob(np.arange(24)).sum() == pytest.approx(1)
    assert set(whole.sample(20_000, rng=0).tolist()) == set(range(24))
    days = np.datetime64("2024-01-01") + RNG.integers(300, size=2000).astype("m8[D]")
    times = days + (3600 * hours).astype("m8[s]")
    by_second = pz.density(times, period=np.timedelta64(1, "D")).pdf(times[:50])
    np.testing.assert_allclose(by_second * 3600, d.pdf(hours[:50]), rtol=0.05)


def test_times_of_day_are_durations_since_midnight():
    minutes = (1380 + 90 * NORMAL).astype(int) % 1440
    times = [dt.time(*divmod(minute, 60)) for minute in minutes.tolist()]
    expected = pz.density(minutes, period=1440).pdf(30) / 60
    for data in times, pd.Series(times), pl.Series(times):
        d = pz.density(data, period=dt.timedelta(days=1))
        assert d.step == np.timedelta64(1, "m")
        assert d.pdf(dt.time(0, 30)) == pytest.approx(expected, rel=0.02)


def test_dates_come_back_as_dates():
    dates = pd.Series(
        np.datetime64("2024-06-01") + (40 * NORMAL).round().astype("m8[D]"), name="day"
    )
    d = pz.density(dates)
    draws = d.sample(500, rng=0)
    assert d.step == np.timedelta64(1, "D")
    assert (draws == draws.astype("M8[D]")).all()
    assert abs(d.quantile(0.5) - np.datetime64("2024-06-01")) < np.timedelta64(5, "D")
    assert repr(d) == "<density of 'day': unbounded, step 1 day, 1 mode; n = 1,000>"


@pytest.mark.parametrize(
    "x", [["a", "b", "a", None, "a"], [True, False, True, None, True], [7, 9, 7, None, 7] * 5]
)
def test_separate_values_get_their_shares(x, tmp_path):
    pz.density(x).save(tmp_path / "saved")
    for d in pz.density(x), pz.load(tmp_path / "saved"):
        assert (d.prob(x[0]), d.atoms) == (0.75, {x[0]: 0.75, x[1]: 0.25})
        assert set(d.sample(100, rng=0).tolist()) == set(x[:2])
        assert d.missing == len(x) // 5


@pytest.mark.parametrize("x", [[0.7] * 7, [0.7], [0.7, 0.1 * 7] * 9])
def test_constant_data_are_a_point_mass(x):
    d = pz.density(x)
    assert pz.density(x[:1], bounds=d.bounds).atoms == d.atoms
    assert (d.prob(x[-1]), d.cdf(0.69), d.cdf(0.71), d.quantile(0.5), d.var()) == (1, 0, 1, 0.7, 0)


def test_weights_counts_and_order():
    x, reference = np.linspace(0, 9, 40), pz.density(SPIKED)
    values, counts = np.unique(SPIKED, return_counts=True)
    for d in (
        pz.density(values, counts=counts),
        pz.density(RNG.permutation(SPIKED)),
        pz.density(np.r_[SPIKED, -50], weights=np.r_[np.full(1000, 3), 0]),
    ):
        np.testing.assert_allclose(d.cdf(x), reference.cdf(x), rtol=1e-9)
    tilted = pz.density(NORMAL, weights=np.exp(NORMAL / 2))
    assert tilted.mean() == pytest.approx(np.average(NORMAL, weights=np.exp(NORMAL / 2)), abs=0.02)


def test_a_saved_file_holds_the_fit_but_no_rows(tmp_path):
    d = pz.density(np.r_[SPIKED, RNG.gamma(2, 1.5, 100_000).round(1)])
    d.save(tmp_path / "saved")
    loaded = pz.load(tmp_path / "saved")
    assert (tmp_path / "saved").stat().st_size < 50_000
    assert (repr(loaded), loaded.atoms, loaded.bounds) == (repr(d), d.atoms, d.bounds)
    np.testing.assert_array_equal(loaded.sample(50, rng=0), d.sample(50, rng=0))
    with pytest.raises(ValueError, match="needs the rows that were fitted"):
        loaded.leave_one_out()


@pytest.mark.parametrize("seed", range(40))
def test_any_mix_of_quirks_gives_a_proper_density(seed):
    r = np.random.default_rng(seed)
    n = int(10 ** r.uniform(0.4, 3.7))
    x = [r.normal(size=n), r.lognormal(0, 2, n), r.random(n), r.standard_cauchy(n)][seed % 4]
    x = np.round(x, r.integers(-1, 9))
    x[r.random(n) < r.choice([0, 0.02, 0.5, 0.97])] = r.choice([0, x.max(), x[0], -999])
    x = x * r.choice([1, -1, 1e-9, 3.7e6]) + r.choice([0, 0, 10])
    weights = r.lognormal(0, 1, n) if seed % 3 == 0 else None
    d = pz.density(x, weights=weights)
    (low, high), draws = d.bounds, d.sample(2000, rng=0)
    assert (d.cdf(np.inf), d.cdf(-np.inf)) == (1, 0)
    assert low is None or draws.min() >= low
    assert high is None or draws.max() <= high
    assert np.isfinite([d.mean(), d.var(), d.entropy()]).all()
    assert not np.isnan(d.leave_one_out()).any()
    assert ((d.prob(x) > 0) | (d.pdf(x) > 0)).all()
    rows = r.choice(x, 2000, p=None if weights is None else weights / weights.sum())
    # Single precision hides the last bits, in which a rounded draw may differ from a scaled value.
    rows, draws = rows.astype("f4"), draws.astype("f4")
    assert stats.ks_2samp(rows, draws, method="asymp").statistic < 0.07 + 2 / np.sqrt(n)
