"""Dask collections on a real cluster of two worker processes on loopback."""

import os
import pickle

import cloudpickle
import dask
import dask.array as da
import dask.bag
import dask.dataframe as dd
import numpy as np
import oracle
import pandas as pd
import pytest
from distributed import Client

import parzen as pz

SIZES = (0, 1, 7000, 0, 300, 112_699)
RNG = np.random.default_rng(0)
LINE = np.sort(RNG.standard_t(3, sum(SIZES)))
ROWS = RNG.normal(size=(sum(SIZES), 5)) * [1, 2, 3, 4, 5] + LINE[:, None]


@pytest.fixture(scope="module", autouse=True)
def _active(cluster):
    with Client(cluster):
        yield


def uneven(array):
    return da.from_array(array, chunks=(SIZES, *(2,) * (array.ndim - 1)))


def test_one_variable_gives_the_answers_of_memory():
    found = pz.kde(uneven(LINE))
    assert found.bandwidth == pytest.approx(pz.bandwidth(LINE), rel=0.01)
    exact, points = pz.kde(LINE, bandwidth=found.bandwidth), [-1e4, -3, 0.1, 900, np.inf, np.nan]
    assert found.logpdf(points) == pytest.approx(exact.logpdf(points), abs=2e-6, nan_ok=True)
    assert found.cdf(points) == pytest.approx(exact.cdf(points), rel=1e-5, nan_ok=True)
    assert (found.mean(), found.var()) == pytest.approx((exact.mean(), exact.var()))
    assert found.quantile(0.9) == pytest.approx(exact.quantile(0.9))
    (axis,), values = found.grid()
    assert np.abs(values - exact.pdf(axis)).max() < 1e-4 * values.max()
    assert np.trapezoid(values, axis) == pytest.approx(1, abs=1e-3)
    draws = found.sample(4000, rng=0)
    assert np.abs(np.sort(exact.cdf(draws)) - np.linspace(0, 1, 4000)).max() < 0.03
    assert "6 Dask partitions" in repr(pickle.loads(pickle.dumps(found)))


@pytest.mark.parametrize("kernel", ["gaussian", "epanechnikov"])
def test_logpdf_keeps_its_promise_in_five_dimensions(kernel):
    weights, points = np.exp(LINE.clip(-9, 9)), np.r_[ROWS[::12_000] + 0.1, ROWS[:3] + 100]
    found = pz.kde(uneven(ROWS), bandwidth=1.5, kernel=kernel, weights=weights)
    exact = oracle.logpdf(ROWS, points, 1.5, kernel, weights)
    assert found.logpdf(points) == pytest.approx(exact, abs=1e-6, rel=1e-14)


def test_rules_for_several_variables():
    data = uneven(ROWS)
    assert pz.bandwidth(data, "scott") == pytest.approx(pz.bandwidth(ROWS, "scott"), rel=1e-9)
    found = pz.kde(data)
    assert found.bandwidth == pytest.approx(pz.bandwidth(ROWS), rel=0.1)
    exact = pz.kde(ROWS, bandwidth=found.bandwidth).marginal([3, 1])
    assert found.marginal([3, 1]).logpdf(ROWS[:3, :2]) == pytest.approx(exact.logpdf(ROWS[:3, :2]))
    few = ROWS[::200, :2]
    assert pz.bandwidth(da.from_array(few, chunks=99)) == pytest.approx(pz.bandwidth(few))


@pytest.mark.parametrize("copied", [[0], [0, 1]])
def test_drawn_rows_show_that_values_are_copies(copied):
    rows = np.random.default_rng(1).normal(size=(len(LINE), 2))
    rows[:, copied] = rows[:400, copied].repeat(300, axis=0)
    assert pz.bandwidth(uneven(rows))[0] == pytest.approx(pz.bandwidth(rows)[0], rel=0.03)


@pytest.mark.parametrize("options", [{"period": [6, 6]}, {"metric": "haversine"}])
def test_a_formula_sees_rows_that_straddle_the_ends_of_a_cycle(options):
    turned = ROWS[:, :2].clip(-9, 9) / 8 + [0, np.pi]
    rows = (turned - [0, np.pi]) % 6 if "period" in options else np.angle(np.exp(1j * turned))
    found, exact = (pz.kde(each, bandwidth="scott", **options) for each in (uneven(rows), rows))
    assert found.bandwidth == pytest.approx(exact.bandwidth, rel=0.02)


@pytest.mark.parametrize("estimator", [pz.kde, pz.bandwidth, pz.histogram, pz.density])
def test_only_the_answer_reaches_the_client(estimator):
    def measured(graph, keys, **options):
        results = dask.get(graph, keys)
        assert len(cloudpickle.dumps(results)) < 100_000  # a column is 480,000
        return results

    frame = dd.from_pandas(pd.DataFrame({"a": LINE[::2], "b": np.arange(60_000)}), npartitions=3)
    with dask.config.set(scheduler=measured):
        estimator(frame["a"])
        if estimator is not pz.density:
            estimator(frame, **{"bins": ["auto", 3]} if estimator is pz.histogram else {})


def test_histograms_are_exact():
    for data, bins in (LINE, "auto"), (LINE, 77), (ROWS[:, :2], ["fd", [-1, 0, 4]]):
        found, exact = pz.histogram(uneven(data), bins), pz.histogram(data, bins)
        assert np.median(
            np.diff(np.ravel(found.centers if data.ndim == 1 else found.centers[0]))
        ) == pytest.approx(
            np.median(np.diff(exact.centers if data.ndim == 1 else exact.centers[0])), rel=0.02
        )
        same = pz.histogram(data, found.edges)
        assert np.array_equal(found.counts, same.counts)
        assert (found.n, found.outside) == (same.n, same.outside)


def test_a_frame_with_times_gaps_weights_and_filtered_partitions():
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta((LINE[::10] * 1e7).round(), "ms")
    frame = pd.DataFrame(
        {"when": times, "paid": ROWS[::10, 0].clip(0).round(1), "w": LINE[::10] ** 2}
    )
    frame.loc[::7, "paid"] = None
    data = dd.from_pandas(frame, npartitions=5)
    data, frame = data[data["when"] > "2024-01-01"], frame[frame["when"] > "2024-01-01"]
    found, exact = (pz.kde(each, bandwidth=[600, 0.2], weights="w") for each in (data, frame))
    assert (found.n, found.missing, found.names) == (exact.n, exact.missing, ("when", "paid"))
    assert found.logpdf(frame[:9]) == pytest.approx(exact.logpdf(frame[:9]), nan_ok=True)
    bins, same = (pz.histogram(each["when"], 40, weights=each["w"]) for each in (data, frame))
    assert np.array_equal(bins.edges, same.edges)
    assert np.r_[bins.counts, bins.errors] == pytest.approx(np.r_[same.counts, same.errors])
    assert repr(pz.density(data["paid"])) == repr(pz.density(frame["paid"]))
    scored = data.assign(score=exact.logpdf(data)).compute()
    assert scored["score"].to_numpy() == pytest.approx(exact.logpdf(frame), nan_ok=True)


def test_logpdf_of_a_collection_is_lazy(tmp_path):
    def touched(block):
        (tmp_path / "read").touch()
        return block

    points = da.from_array(LINE[::500], chunks=((0, 40, 200),)).map_blocks(touched, meta=LINE[:0])
    densities = pz.kde(uneven(LINE), bandwidth=0.1), pz.density(LINE)
    answers = [density.pdf(points) for density in densities]
    assert not (tmp_path / "read").exists()
    for answer, density in zip(answers, densities, strict=True):
        assert answer.compute() == pytest.approx(density.pdf(LINE[::500]), rel=1e-5)


def test_the_rows_stay_on_the_workers():
    def made(client_process, seed):
        assert os.getpid() != client_process
        return np.random.default_rng(seed).normal(size=1_000_000)

    parts = [dask.delayed(made)(os.getpid(), seed) for seed in range(3)]
    data = da.concatenate([da.from_delayed(part, (np.nan,), float) for part in parts])
    found = pz.kde(data)
    assert found.pdf(0.0) == pytest.approx(0.3989, rel=0.01)
    assert len(cloudpickle.dumps(found)) < 100_000


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda data: pz.density(uneven(ROWS)), "only one"),
        (lambda data: pz.kde(dask.bag.from_sequence([1, 2])), "is a Dask Bag"),
        (lambda data: pz.kde(dask.delayed(LINE)), "is a delayed value"),
        (lambda data: pz.kde(ROWS[:9, :2]).pdf(data), "points has one column"),
        (lambda data: pz.kde(data, weights=[1, 2]), "does not line up"),
        (lambda data: pz.kde(data * np.nan), "no usable rows"),
        (lambda data: pz.histogram(data + np.inf), "infinite"),
        (lambda data: pz.kde(data, bandwidth=1).leave_one_out(), "on the workers"),
        (lambda data: pz.kde(data, bandwidth=1).save("unused.parzen"), "on the workers"),
    ],
)
def test_what_cannot_be_done_is_refused(act, message):
    with pytest.raises((ValueError, TypeError), match=message):
        act(uneven(LINE))


def test_a_worker_that_dies_mid_run_changes_nothing(tmp_path):
    def fatal(block, client_process):
        if len(block) == 300 and not (tmp_path / "died").exists():
            assert os.getpid() != client_process
            (tmp_path / "died").touch()
            os._exit(1)
        return block

    found = pz.kde(uneven(LINE).map_blocks(fatal, os.getpid(), meta=LINE[:0]))
    assert (tmp_path / "died").exists()
    assert (found.n, found.bandwidth) == (len(LINE), pytest.approx(pz.bandwidth(uneven(LINE))))
    assert found.logpdf(ROWS[:9, 0]) == pytest.approx(
        pz.kde(LINE, bandwidth=found.bandwidth).logpdf(ROWS[:9, 0])
    )
