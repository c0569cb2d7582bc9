"""What every density must do. A new estimator adds a module to `tests/cases`."""

import multiprocessing
import os
import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest
from cases import all_cases
from scipy.stats import kstest

import parzen as pz

CASES = all_cases()
built = cache(lambda case: CASES[case]())
LINES = [case for case in CASES if not case.startswith("plane")]
every_case = pytest.mark.parametrize("case", CASES)


def fine_grid(density):
    """The middles of small cells, the density there, and a cell's volume."""
    ends = density.grid(2).axes
    edges = [np.linspace(*pair, 200_001 if len(ends) == 1 else 501) for pair in ends]
    middles = np.stack(np.meshgrid(*((e[1:] + e[:-1]) / 2 for e in edges), indexing="ij"), axis=-1)
    points = middles.reshape(-1, len(ends))
    return points, density.pdf(points), np.prod([e[1] - e[0] for e in edges])


def answers(density, unit=1.0, origin=0.0):
    """Many of its answers, in the original units."""
    d = density.dimension
    points = origin + unit * np.linspace([0.53] * d, [6.31] * d, 7)
    found = [density.pdf(points) * unit**d, density.cdf(points), density.sf(points)]
    found += [(density.mean() - origin) / unit, density.var() / unit**2]
    if d == 1:
        found += [
            (density.quantile([0.01, 0.4, 0.9]) - origin) / unit,
            density.entropy() - np.log(unit),
        ]
    return np.hstack(found)


@every_case
def test_integrals_agree_with_the_pdf(case):
    density = built(case)
    points, values, cell = fine_grid(density)
    masses = values * cell
    assert masses.sum() == pytest.approx(1, abs=1e-4)
    mean = masses @ points
    np.testing.assert_allclose(density.mean(), mean.squeeze(), atol=1e-3)
    np.testing.assert_allclose(density.var(), (masses @ (points - mean) ** 2).squeeze(), rtol=2e-3)
    entropy = -masses[values > 0] @ np.log(values[values > 0])
    assert density.entropy() == pytest.approx(
        entropy, abs=1e-3 if density.dimension == 1 else 0.006
    )
    corner = points[len(points) // 2 + 200] + (points[-1] - points[0]) / (
        2 * len(points) ** (1 / len(mean)) - 2
    )
    assert density.cdf([corner])[0] == pytest.approx(
        masses[(points < corner).all(1)].sum(), abs=1e-4
    )
    assert density.sf([corner])[0] == pytest.approx(
        masses[(points > corner).all(1)].sum(), abs=1e-4
    )


@every_case
def test_samples_follow_the_cdf(case):
    density = built(case)
    draws = density.sample(100_000, rng=1)
    np.testing.assert_array_equal(draws, density.sample(100_000, np.random.default_rng(1)))
    assert (density.pdf(draws) > 0).all()
    for axis, column in enumerate(draws.reshape(len(draws), -1).T):
        assert kstest(column, density.marginal(axis).cdf).pvalue > 1e-4
    if density.dimension > 1:
        assert (draws <= [3, 4]).all(axis=1).mean() == pytest.approx(density.cdf([3, 4]), abs=0.006)


@pytest.mark.parametrize("case", LINES)
def test_quantile_inverts_cdf(case):
    density = built(case)
    for levels in (np.linspace(0.001, 0.999, 37), np.random.default_rng(0).random(50_000)):
        found = density.cdf(density.quantile(levels))
        assert (np.abs(found - levels) <= 1e-6 * np.minimum(levels, 1 - levels)).all()
    assert density.cdf(density.quantile(1e-7)) == pytest.approx(1e-7, rel=1e-6)
    assert density.sf(density.quantile(1 - 2.0**-24)) == pytest.approx(2.0**-24, rel=1e-6)
    assert density.cdf(density.quantile([0, 1])) == pytest.approx([0, 1], abs=1e-15)


@pytest.mark.parametrize("case", LINES)
def test_cdf_rises_from_0_to_1(case):
    density, x = built(case), np.r_[-np.inf, np.linspace(-30, 40, 20_001), np.inf]
    below, above = density.cdf(x), density.sf(x)
    assert (below[0], below[-1], above[0], above[-1]) == (0, 1, 1, 0)
    assert (np.diff(below) >= 0).all()
    np.testing.assert_allclose(below + above, 1, atol=1e-7)
    assert np.isnan([density.cdf(np.nan), density.sf(None), density.quantile(np.nan)]).all()


@every_case
def test_a_region_holds_its_mass(case):
    density = built(case)
    points, values, cell = fine_grid(density)
    region = density.region(0.8)
    inside = region.contains(points)
    assert values[inside].sum() * cell == pytest.approx(region.mass, abs=3e-3)
    assert values[inside].min() >= values[~inside].max(initial=0)
    excess = 0.15 if case in ("tophat", "hypercube") else 1e-5
    if "histogram" in case:  # the lowest bins come in whole
        excess = values[inside & (values <= region.level * (1 + 1e-8))].sum() * cell
    assert 0.8 - 1e-5 <= region.mass <= 0.8 + excess
    if density.dimension == 1:
        assert ((points > region.intervals[:, 0]) & (points < region.intervals[:, 1])).any(
            1
        ).tolist() == inside.tolist()


@every_case
def test_modes_are_local_maxima_and_include_the_highest(case):
    density = built(case)
    modes = density.modes().reshape(-1, density.dimension)
    heights = density.pdf(modes)
    assert heights.max() >= fine_grid(density)[1].max() * (1 - 1e-7)
    for step in 1e-5 * np.r_[np.eye(density.dimension), -np.eye(density.dimension)]:
        assert (density.pdf(modes + step) <= heights * (1 + 1e-9)).all()


@every_case
@pytest.mark.parametrize(("unit", "origin"), [(1e-9, 0), (1e9, 0), (1, 1e9)])
def test_units_do_not_matter(case, unit, origin):
    np.testing.assert_allclose(
        answers(CASES[case](unit, origin), unit, origin), answers(built(case)), rtol=2e-5, atol=2e-6
    )


@every_case
def test_counts_equal_repeats(case):
    counts = np.arange(60) % 4
    np.testing.assert_allclose(
        answers(CASES[case](counts=counts)), answers(CASES[case](repeats=counts)), rtol=1e-6
    )


@every_case
def test_save_and_pickle(case, tmp_path):
    density = CASES[case](weights=np.arange(60) % 7)
    density.save(tmp_path / "saved")
    for copy in (pz.load(tmp_path / "saved"), pickle.loads(pickle.dumps(density))):
        assert repr(copy) == repr(density)
        np.testing.assert_array_equal(answers(copy), answers(density))
        np.testing.assert_array_equal(copy.sample(5, rng=0), density.sample(5, rng=0))


@every_case
def test_threads_share_it(case):
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(answers, [CASES[case]()] * 4))
    np.testing.assert_array_equal(found, [answers(built(case))] * 4)


def answers_of(case):
    return answers(built(case))


@pytest.mark.skipif(os.name != "posix", reason="needs fork")
def test_all_work_after_a_fork():
    expected = [answers_of(case) for case in CASES]
    reader, writer = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: writer.send([*map(answers_of, CASES)]), daemon=True
    )
    child.start()
    assert reader.poll(120)
    np.testing.assert_array_equal(np.hstack(reader.recv()), np.hstack(expected))
    child.join()
