"""Spikes, gaps and outliers are found where they were put, and nowhere in smooth data."""

import numpy as np
import pytest

from parzen.data.columns import Column
from parzen.densities.automatic.landmarks import landmarks_of

SMOOTH = {
    "normal": lambda rng, n: rng.normal(size=n),
    "uniform": lambda rng, n: rng.random(n),
    "exponential": lambda rng, n: rng.exponential(size=n),
    "lognormal": lambda rng, n: rng.lognormal(0, 2.5, n),
    "Cauchy": lambda rng, n: rng.standard_cauchy(n),
    "pole": lambda rng, n: rng.gamma(0.2, size=n),
    "arcsine": lambda rng, n: rng.beta(0.5, 0.5, n),
    "two far normals": lambda rng, n: rng.normal(size=n) + 10 * (rng.random(n) < 0.4),
}
ROUNDINGS = {
    "none": lambda x: x,
    "single precision": lambda x: x.astype(np.float32).astype(float),
    "cents": lambda x: x.round(2),
    "whole": np.rint,
    "down": lambda x: np.floor(4 * x),
    "converted": lambda x: np.rint(np.rint(10 * x) * 2.54),
    "two digits": lambda x: np.array([float(f"{value:.2g}") for value in x]),
}


def found(x):
    marks = landmarks_of(np.asarray(x, float), Column())
    values = marks.tally.values
    gaps = [tuple(values[at : at + 2]) for at, _ in marks.gaps]
    return values[marks.spikes.places].tolist(), gaps


@pytest.mark.parametrize("shape", SMOOTH)
def test_smooth_data_have_no_spike_or_gap(shape):
    rng = np.random.default_rng(0)
    for n in (12, 100, 600, 5000, 20_000):
        for name, rounded in ROUNDINGS.items():
            assert found(rounded(SMOOTH[shape](rng, n))) == ([], []), (n, name)


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-9, 0), (1e9, 0), (1, 1e9)])
def test_a_gap_and_a_spike_are_found_in_any_unit(scale, shift):
    x = np.random.default_rng(1).normal(100, 15, 5000)
    x = np.r_[x[(x < 108) | (x > 111)], np.full(15, 130.25)]
    spikes, gaps = found(x * scale + shift)
    assert (np.array(spikes) - shift) / scale == pytest.approx([130.25])
    assert (np.array(gaps) - shift) / scale == pytest.approx(np.array([[108, 111]]), abs=0.1)


def test_one_missing_whole_number_is_a_gap():
    ages = np.random.default_rng(2).normal(40, 10, 5000).round()
    assert found(ages[ages != 45]) == ([], [(44, 46)])


def test_copied_rows_make_no_gap():
    x = np.random.default_rng(3).normal(size=300).round(2)
    assert found(np.repeat(x, 100))[1] == []


def test_extra_zeros_among_counts_are_a_spike():
    rng = np.random.default_rng(4)
    assert found(rng.poisson(6, 2000) * (rng.random(2000) > 0.2))[0] == [0]


def test_a_spike_in_the_tail_comes_before_larger_heaps():
    rng = np.random.default_rng(5)
    heaped = rng.normal(500, 100, 10_000).round(-1)
    spikes, _ = found(np.r_[rng.normal(500, 100, 10_000).round(2), heaped, np.full(60, 912.34)])
    assert spikes[0] == 912.34
    assert len(spikes) > 30


@pytest.mark.parametrize(
    ("extra", "strays"), [([], (0, 0)), ([500, 5000], (0, 2)), ([-999] * 40, (1, 0))]
)
def test_strays(extra, strays):
    x = np.r_[np.random.default_rng(6).normal(50, 10, 2000).round(), extra]
    assert landmarks_of(x, Column()).strays == strays


def test_modes_of_a_skewed_column_are_those_on_its_log_scale():
    rng = np.random.default_rng(7)
    marks = landmarks_of(np.r_[rng.lognormal(0, 0.5, 2000), rng.lognormal(6, 1, 1000)], Column())
    assert np.log(marks.modes) == pytest.approx([0, 6], abs=0.3)


def test_tiny_values_at_a_pole_are_no_spike():
    x = np.random.default_rng(8).gamma(0.1, size=150)
    assert found(np.r_[x, 10.0 ** -np.arange(19, 31)].astype(np.float32)) == ([], [])


def test_a_dozen_equal_rows_among_a_thousand_are_mostly_found():
    samples = np.random.default_rng(9).normal(size=(20, 1000)).round(3)
    assert sum(found(np.r_[x, [1.234] * 12])[0] == [1.234] for x in samples) >= 15
