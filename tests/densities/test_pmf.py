import pickle
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pytest

import parzen as pz
from parzen.densities.storage import save

RNG = np.random.default_rng(0)
DAYS = np.array(["2024-01-01", "2024-03-01", "2024-01-01", "NaT"], "datetime64[D]")
TABLE = {"kind": ["a", "b", "a", "a", "b"], "size": [1, 2, 1, 3, 3]}


@pytest.mark.parametrize(
    "data",
    [
        RNG.poisson(4, 70_000),
        RNG.integers(-5, 5, 300) + 0.5,
        RNG.normal(size=500).round(1),
        RNG.integers(9, size=99) * 10**12,
        np.array([-1.0, 1e-20, 0.0, -0.0, 1.0]),
        2**60 + RNG.integers(9, size=99),
        RNG.choice(["x", "y", "$z$"], 50),
        RNG.random(20) < 0.3,
    ],
)
def test_it_counts_as_a_counter_does(data):
    density, expected = pz.pmf(data), sorted(Counter(data.tolist()).items())
    assert density.values.tolist() == [value for value, _ in expected]
    shares = [count / len(data) for _, count in expected]
    assert density.probabilities.tolist() == density.prob(density.values).tolist() == shares
    np.testing.assert_allclose(density.logpdf(density.values), np.log(shares))
    assert density.entropy() == pytest.approx(-np.dot(shares, np.log(shares)))
    draws = Counter(density.sample(40_000, rng=0).tolist())
    np.testing.assert_allclose([draws[v] / 40_000 for v, _ in expected], shares, atol=0.01)


def test_numbers_answer_as_their_sample_does():
    data, levels = RNG.poisson(4, 200), np.arange(201) / 200
    density, x = pz.pmf(data), np.arange(-1, 15, 0.5)
    np.testing.assert_array_equal(density.cdf(x), (data <= x[:, None]).mean(axis=1))
    np.testing.assert_array_equal(density.sf(x), (data > x[:, None]).mean(axis=1))
    assert density.cdf(5, lower=2) == ((data > 2) & (data <= 5)).mean()
    expected = np.sort(data)[np.maximum(np.arange(201) - 1, 0)]
    np.testing.assert_array_equal(density.quantile(levels), expected)
    assert (density.mean(), density.var()) == pytest.approx((data.mean(), data.var()))
    assert density.sample(3).dtype == density.quantile(levels).dtype == np.int64
    assert density.prob([2.5, np.inf]).tolist() == [0, 0]
    assert np.isnan([density.prob(np.nan), density.cdf(None), density.quantile(np.nan)]).all()


def test_decimals_find_their_float32_values():
    density = pz.pmf(np.array([0.1, 0.1, 0.7, 0.3], np.float32))
    assert (density.prob(0.1), density.cdf(0.1), density.sf(0.1)) == (0.5, 0.5, 0.5)
    assert pz.pmf([0.5, 0.25]).prob(0.5 + 1e-12) == 0


def test_a_light_tail_keeps_its_probability():
    assert pz.pmf([0, 1, 2], weights=[1e-30, 1, 1e-30]).sf(1) == 1e-30


def test_modes_regions_and_grids():
    density = pz.pmf([1, 2, 5, 7, 9], counts=[3, 3, 1, 2, 1])
    assert density.modes().tolist() == [1, 2]
    region = density.region(0.8)
    assert (region.values.tolist(), region.intervals.tolist()) == ([1, 2, 7], [[1, 2], [7, 7]])
    assert region.contains([1, 1.5, 5, 7]).tolist() == [True, False, False, True]
    assert (region.mass, density.region(0.81).mass) == pytest.approx((0.8, 1))
    (axis,), values = density.grid(limits=(2, 7))
    assert (axis.tolist(), values.round(9).tolist()) == ([2, 5, 7], [0.3, 0.1, 0.2])
    with pytest.raises(ValueError, match="size=9"):
        density.grid(9)


def test_datetimes_come_back_as_datetimes():
    density = pz.pmf(DAYS)
    assert (density.prob("2024-01-01"), density.missing) == (2 / 3, 1)
    assert density.quantile(0.9) == DAYS[1]
    assert density.mean() == np.datetime64("2024-01-21")
    assert set(density.sample(50, rng=0).astype("datetime64[D]")) == set(DAYS[:2])


def test_categories_keep_their_order_and_refuse_arithmetic():
    sizes = pd.Series(pd.Categorical(["L", "S", None, "S"], ["S", "M", "L"]), name="size")
    density = pz.pmf(sizes)
    assert density.values.tolist() == ["S", "L"]
    assert repr(density) == "<pmf of 'size': 2 values, most often 'S' (66.7%); n = 3; 1 missing>"
    assert density.region(0.5).values.tolist() == ["S"]
    for ask in (density.mean, density.var, lambda: density.cdf("S"), lambda: density.quantile(0.5)):
        with pytest.raises(ValueError, match="'size' of data holds categories"):
            ask()


def test_several_columns():
    density = pz.pmf(pl.DataFrame(TABLE))
    assert density.prob([["a", 1], ["b", 1], ["c", 1], ["b", 9]]).tolist() == [0.4, 0, 0, 0]
    assert density.marginal("size").probabilities.tolist() == [0.4, 0.2, 0.4]
    assert density.conditional({"kind": "b"}).prob([1, 2]).tolist() == [0, 0.5]
    assert density.modes().tolist() == [["a", 1]]
    assert isinstance(density.sample(1)[0, 1], int)
    np.testing.assert_allclose(density.grid().values, [[0.4, 0, 0.2], [0, 0.2, 0.2]])
    with pytest.raises(ValueError, match="no observation"):
        density.conditional({"kind": "c"})


def test_boxes_in_several_columns():
    data, corners = RNG.integers(4, size=(200, 3)), RNG.integers(-1, 5, size=(30, 3))
    density = pz.pmf(data)
    np.testing.assert_allclose(density.cdf(corners), (data <= corners[:, None]).all(2).mean(1))
    np.testing.assert_allclose(density.sf(corners), (data > corners[:, None]).all(2).mean(1))
    np.testing.assert_allclose(density.prob(corners), (data == corners[:, None]).all(2).mean(1))


@pytest.mark.parametrize("data", [TABLE, {"day": DAYS}, {"x": [0.1, 0.2, 0.1, 7]}])
def test_counts_equal_repeats_and_survive_saving(data, tmp_path):
    counts = np.arange(len(next(iter(data.values())))) % 3
    density = pz.pmf(data, counts=counts)
    density.save(tmp_path / "saved")
    repeats = pz.pmf({name: np.repeat(column, counts) for name, column in data.items()})
    for other in (repeats, pz.load(tmp_path / "saved"), pickle.loads(pickle.dumps(density))):
        assert repr(other) == repr(density)
        np.testing.assert_array_equal(other.sample(20, rng=0), density.sample(20, rng=0))


@pytest.mark.parametrize(
    "values",
    [
        np.array([2**64 - 2, 2**64 - 1], np.uint64),
        np.array([2**63 - 1, 2**63 + 1], np.uint64),
        np.array([1, 2, 2**63 + 1, 2**63 + 2], np.uint64),
        np.array([-(2**63), 10**17 + 1, 10**17 + 2, 9 * 10**18 + 1]),
    ],
)
def test_long_integers_stay_exact(values, tmp_path):
    pz.pmf(values).save(tmp_path / "file")
    found = pz.load(tmp_path / "file")
    assert found.values.tolist() == values.tolist()
    assert found.prob(values).tolist() == [1 / len(values)] * len(values)


def test_a_mean_needs_no_variance():
    assert pz.pmf([1e200, 3e200]).mean() == pytest.approx(2e200)


@pytest.mark.parametrize(("name", "value"), [("points", 2), ("points", np.nan), ("masses", np.inf)])
def test_a_file_with_impossible_values_is_refused(name, value, tmp_path):
    state = pz.pmf(["a", "b"])._state()
    save(
        state._replace(arrays=state.arrays | {name: state.arrays[name] + value}), tmp_path / "file"
    )
    with pytest.raises(ValueError, match="not a whole file"):
        pz.load(tmp_path / "file")
