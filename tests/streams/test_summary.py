"""A summary gives what the rows would, within what it states, and refuses to give more."""

import pickle
from copy import copy
from functools import cache

import numpy as np
import pandas as pd
import pytest

import parzen as pz
from parzen.engine.cells.rulers import Rulers
from parzen.streams.summary import digest_in

N = 400_000


def amounts(rng):
    paid = np.minimum(rng.lognormal(6.5, 1.2, N).round(2), 5000)
    return np.select([rng.random(N) < 0.23, rng.random(N) < 0.04], [0, 99.99], paid)


MAKERS = {
    "normal": lambda rng: rng.normal(size=N),
    "cauchy": lambda rng: rng.standard_cauchy(N),
    "lognormal": lambda rng: rng.lognormal(0, 2, N),
    "offset": lambda rng: 1e9 + rng.standard_t(2, N),
    "tiny": lambda rng: 1e-90 * rng.exponential(size=N),
    "outliers": lambda rng: np.r_[-1e100, rng.normal(size=N), 1e15],
    "sorted": lambda rng: np.sort(rng.gamma(3, size=N)),
    "drifting": lambda rng: rng.normal(np.linspace(0, 300, N), np.linspace(0.01, 30, N)),
    "amounts": amounts,
    "times": lambda rng: np.datetime64("2024-01-01", "ms") + rng.normal(0, 1e9, N).astype(int),
    "plane": lambda rng: rng.normal(size=(N, 2)) @ [[1, 8e4], [0, 6e4]],
    "ages": lambda rng: np.c_[rng.lognormal(size=N), rng.integers(18, 90, N)],
    "space": lambda rng: rng.normal([0, 1e6, 5], 1, size=(N, 3)),
}


def summarised(data, pieces=5, cells=None, **masses):
    summary = pz.Summary(cells=cells)
    for rows in np.array_split(np.arange(len(data)), pieces):
        summary.update(data[rows], **{name: given[rows] for name, given in masses.items()})
    return summary


@cache
def case(name):
    data = MAKERS[name](np.random.default_rng(0))
    return data, summarised(data)


def off(found, exact):
    return np.abs(found - exact).max() / exact.max()


@pytest.mark.parametrize("name", MAKERS)
def test_a_kernel_estimate_is_as_accurate_as_it_says(name):
    data, summary = case(name)
    found = pz.kde(summary)
    exact, points = pz.kde(data, bandwidth=found.bandwidth), data[::100]
    assert off(found.pdf(points), exact.pdf(points)) <= found.accuracy
    assert found.accuracy < (1e-3 if data.ndim == 1 else 0.02)
    assert (found.n, summary.exact) == (len(data), False)
    if found.rule == "auto":
        leeway = 0.03 if data.ndim == 1 else 0.3  # a joint rule looks at 2,000 random rows
        assert found.bandwidth == pytest.approx(pz.bandwidth(data), rel=leeway)
        assert np.array_equal(pz.bandwidth(summary), found.bandwidth)


@pytest.mark.parametrize("name", MAKERS)
def test_a_histogram_is_as_accurate_as_it_says(name):
    data, summary = case(name)
    found = pz.histogram(summary)
    assert off(found.counts, pz.histogram(data, found.edges).counts) <= found.accuracy
    assert found.counts.sum() == found.n == len(data)


@pytest.mark.parametrize(
    "name", [name for name in MAKERS if name not in ("plane", "ages", "space")]
)
def test_density_finds_what_it_would_in_the_rows(name):
    data, summary = case(name)
    found, exact = pz.density(summary), pz.density(data)
    assert (found.step, found.bounds) == (exact.step, exact.bounds)
    assert found.atoms == pytest.approx(exact.atoms, abs=1e-4)
    assert np.abs(found.cdf(data[::100]) - exact.cdf(data[::100])).max() < 3e-4


def test_a_code_below_amounts_leaves_them_positive():
    data = np.r_[np.full(N // 9, -999.0), case("lognormal")[0]]
    assert repr(pz.density(summarised(data))) == repr(pz.density(data))


@pytest.mark.parametrize("power", [0.35, 0.5])
def test_a_steep_rise_to_a_bound_is_no_point_mass(power):
    found = pz.density(summarised(np.random.default_rng(0).beta(power, power, N)))
    assert (found.atoms, found.bounds) == ({}, (0, 1))


def test_a_pile_narrower_than_a_cell_keeps_its_share():
    data = np.random.default_rng(0).beta(0.2, 0.2, N)
    assert pz.density(summarised(data)).sf(0.999) == pytest.approx((data > 0.999).mean(), rel=0.03)


@pytest.mark.parametrize("most", [4, 30])
def test_copied_rows_are_not_taken_for_structure(most):
    rng = np.random.default_rng(0)
    data, counts = rng.random(N), rng.integers(1, most + 1, N)
    for summary in summarised(data, counts=counts), summarised(data.repeat(counts)):
        found = pz.density(summary)
        assert (found.atoms, found.bounds, found.n) == ({}, (0, 1), counts.sum())
        assert pz.bandwidth(summary) == pytest.approx(pz.bandwidth(data, counts=counts), rel=0.1)


def test_a_table_that_was_tripled_has_the_bandwidth_of_one():
    data = case("normal")[0][:100_000]
    assert pz.bandwidth(summarised(np.tile(data, 3))) == pytest.approx(pz.bandwidth(data), rel=0.01)


def test_a_copy_is_updated_on_its_own():
    summary = pz.Summary().update([1, 2])
    assert pz.histogram(copy(summary).update([3]), 1).counts.tolist() == [3]
    assert pz.histogram(summary, 1).counts.tolist() == [2]


@pytest.mark.parametrize("name", ["cauchy", "drifting", "amounts", "times", "ages", "space"])
def test_the_cells_do_not_depend_on_the_order(name):
    data, summary = case(name)
    rng, merged = np.random.default_rng(1), pz.Summary()
    for piece in np.split(rng.permutation(data), [0, 3, 70_000, 70_000, 250_000]):
        merged = pickle.loads(pickle.dumps(pz.Summary().update(piece))).merge(merged)
    one, other = (digest_in(each, None, None) for each in (summary, merged))
    for field in ("lows", "highs", "masses"):
        assert np.array_equal(getattr(one, field), getattr(other, field))
    slack = 1e-9 * (one.highs - one.lows) + 2 * np.abs(np.spacing(one.means))
    assert (np.abs(one.means - other.means) <= slack).all()


@pytest.mark.parametrize("seed", range(6))
def test_cells_are_those_of_a_naive_grouping(seed):
    rng = np.random.default_rng(seed)
    values = rng.standard_cauchy(80_000) ** rng.choice([1, 3, 9]) * 10.0 ** rng.integers(-200, 200)
    values = np.r_[values + rng.choice([0, 1e4]) * np.abs(values[0]), 0.0, -0.0, 5e-324]
    most, sizes, signs = 300, np.abs(values), values < 0
    spreading = lambda dropped: sizes.view(np.int64) >> dropped  # noqa: E731
    even = lambda level: sizes - np.fmod(sizes, 2.0 ** (level - 1075))  # noqa: E731
    dropped, level = Rulers().coarsened(values + 0.0, most)
    for ruler, setting in (spreading, dropped), (even, level):
        used = [len(np.unique(np.c_[signs, ruler(s)], axis=0)) for s in (setting, setting - 1)]
        assert used[0] <= most < used[1]
    keys = [signs, spreading(dropped), even(level)]
    groups = pd.Series(values).groupby(keys).agg(["min", "max", "mean", "size"]).sort_values("min")
    digest = digest_in(summarised(values, cells=most), None, None)
    assert np.array_equal(
        np.c_[digest.lows, digest.highs, digest.rows], groups[["min", "max", "size"]]
    )
    assert digest.means[:, 0] == pytest.approx(groups["mean"], rel=1e-12, abs=0)


@pytest.mark.parametrize("argument", [None, "weights", "counts"])
def test_few_distinct_values_are_kept_exactly(argument):
    rng = np.random.default_rng(2)
    data = np.where(rng.random(50_000) < 0.3, 0, rng.gamma(2, 9, 50_000).round(1).clip(max=60))
    masses = {argument: rng.integers(0, 4, len(data))} if argument else {}
    summary = summarised(data, **masses)
    found, exact = pz.density(summary), pz.density(data, **masses)
    assert summary.exact
    assert (found.step, found.bounds, found.n) == (0.1, exact.bounds, exact.n)
    assert found.atoms == pytest.approx(exact.atoms, rel=1e-3)
    for closed in ("left", "right"):
        bins = pz.histogram(summary, width=0.3, closed=closed)
        same = pz.histogram(data, width=0.3, closed=closed, **masses)
        assert np.array_equal(bins.counts, same.counts)
        assert bins.errors == pytest.approx(same.errors)
    kernels = pz.kde(summary, bandwidth=0.01)
    assert kernels.accuracy == 0
    points = [0, 0.05, 7.3, 500]
    assert kernels.logpdf(points) == pytest.approx(
        pz.kde(data, bandwidth=0.01, **masses).logpdf(points)
    )


def test_rounded_values_in_shared_cells_fall_on_the_right_side_of_an_edge():
    data, summary = case("amounts")
    for closed in ("left", "right"):
        found = pz.histogram(summary, [0, 50, 99.99, 1000.01, 5000], closed=closed)
        assert (
            np.abs(found.counts - pz.histogram(data, found.edges, closed=closed).counts).max() < 6
        )


@pytest.mark.parametrize("argument", ["weights", "counts"])
def test_masses_count_in_proportion_across_chunks(argument):
    data = case("sorted")[0]
    masses = {argument: np.floor(data * 2)}
    summary = summarised(data, **masses)
    found, exact = pz.kde(summary), pz.kde(data, **masses)
    assert found.n == exact.n
    if argument == "weights":  # cells show only roughly how many copies uneven counts make
        assert found.bandwidth == pytest.approx(exact.bandwidth, rel=0.05)
    assert (
        off(
            found.pdf(data[::100]),
            pz.kde(data, bandwidth=found.bandwidth, **masses).pdf(data[::100]),
        )
        < 1e-5
    )
    assert pz.density(summary).mean() == pytest.approx(exact.mean(), rel=1e-3)


def test_chunks_with_and_without_weights_mix():
    plain, weighted = pz.Summary().update([1, 2]), pz.Summary().update([2, 3], weights=[0.5, 2])
    for both in pz.Summary().merge(plain).merge(weighted), weighted.update([1, 2]):
        bins = pz.histogram(both, centers=[1, 2, 3])
        assert (bins.counts.tolist(), bins.n) == ([1, 1.5, 2], 4)
        assert bins.errors**2 == pytest.approx([1, 1.25, 4])
    assert plain.n == 2


def test_empty_and_missing_chunks_change_only_the_count_of_missing():
    summary, frame = pz.Summary(), pd.DataFrame({"a": [1.0, None, 4], "b": [2, 3, 5]})
    for chunk in [], frame[:0], frame[1:2], np.empty((0, 2)):
        summary.update(chunk).merge(pz.Summary())
    with pytest.raises(ValueError, match="no usable rows: all 1 have a missing"):
        pz.kde(summary)
    found = pz.kde(summary.update(frame).update(frame, weights=[0, 0, 0]), bandwidth=1)
    assert (found.n, found.missing, found.names) == (2, 2, ("a", "b"))
    assert pz.histogram(summary.merge(summary), 1).n == 4


def test_memory_is_bounded_as_the_range_grows():
    summary, rng = pz.Summary(cells=1000), np.random.default_rng(3)
    for power in range(-250, 300, 25):
        summary.update(rng.normal(size=20_000) * 10.0**power)
    assert len(pickle.dumps(summary)) < 2 * 1000 * 33 + 1000


def test_more_resolution_than_was_kept_is_refused():
    coarse = summarised(case("normal")[0], cells=32)
    hidden = summarised(1e13 + np.random.default_rng(4).standard_cauchy(N) ** 3, cells=1000)
    for ask in (
        lambda: pz.density(hidden),
        lambda: pz.bandwidth(hidden),
        lambda: pz.kde(coarse, bandwidth=0.01),
        lambda: pz.bandwidth(coarse, "scott"),
        lambda: pz.histogram(coarse, 1000),
        lambda: pz.density(coarse),
        lambda: pz.kde(case("normal")[1], bandwidth=1e-6),
        lambda: pz.bandwidth(case("normal")[1], "lscv"),
        lambda: pz.histogram(case("normal")[1], "blocks"),
    ):
        with pytest.raises(ValueError, match="needs more resolution than"):
            ask()


@pytest.mark.parametrize("options", [{"kernel": "tophat"}, {"bounds": (0, None)}, {"period": 4}])
def test_options_of_kde_apply(options):
    data, summary = case("sorted")
    found, exact = pz.kde(summary, **options), pz.kde(data, **options)
    assert found.bandwidth == pytest.approx(exact.bandwidth, rel=0.03)
    exact = pz.kde(data, bandwidth=found.bandwidth, **options)
    assert off(found.pdf(data[::100]), exact.pdf(data[::100])) <= found.accuracy


@pytest.mark.parametrize("estimator", [pz.kde, pz.histogram])
def test_the_accuracy_is_shown_and_saved(estimator, tmp_path):
    found = estimator(case("normal")[1])
    found.save(tmp_path / "d.parzen")
    assert "from a summary, within" in repr(found)
    for twin in pz.load(tmp_path / "d.parzen"), pickle.loads(pickle.dumps(found)):
        assert (repr(twin), twin.pdf(0.3)) == (repr(found), pytest.approx(found.pdf(0.3)))


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda s: pz.Summary().update(np.ones((2, 4))), "at most 3"),
        (lambda s: s.update(np.ones((2, 2))), "same columns"),
        (lambda s: s.update(np.array(["2024-01-01"], "M8[D]")), "chunk has times"),
        (lambda s: s.update([np.inf]), "infinite"),
        (lambda s: s.update([2**60 + 1]), "would round"),
        (lambda s: s.update([1], weights=[1e200]), "divide them"),
        (lambda s: s.merge([1]), "use update"),
        (lambda s: pz.Summary(cells=2), "cells=2"),
        (lambda s: pz.kde(s, weights=[1, 2, 3]), "give it to update"),
        (lambda s: pz.kde(s, adaptive=True), "adaptive"),
        (lambda s: pz.kde(s).leave_one_out(), "does not keep"),
        (lambda s: pz.density(case("plane")[1]), "only one"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(act, message):
    summary = pz.Summary().update([1, 2, 4])
    with pytest.raises((ValueError, TypeError), match=message):
        act(summary)
    assert repr(summary) == "<Summary: n = 3; exact>"
