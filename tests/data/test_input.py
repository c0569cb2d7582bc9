"""Whatever holds the data, the estimate is the same."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from oracle import G, Z

import parzen as pz
from parzen.data.extent import extent

GAPPY = [0, 1, None, 2]


@pytest.mark.parametrize(
    "data",
    [
        GAPPY,
        (0, 1, float("nan"), 2),
        [[0], [1], [None], [2]],
        [Decimal(0), Decimal(1), pd.NA, Decimal(2)],
        {"x": GAPPY},
        np.array(GAPPY, np.float32),
        np.ma.masked_equal([0, 1, 2, -9999], -9999),
        np.ma.masked_invalid([[0], [1], [2], [np.inf]]),
        pd.Series(GAPPY),
        pd.Series(GAPPY, dtype="Int8"),
        pd.Series(GAPPY, dtype="Float64"),
        pd.Series(GAPPY, dtype=object),
        pd.Series(GAPPY, dtype="int64[pyarrow]"),
        pd.Index(GAPPY),
        pd.DataFrame({7: GAPPY}),
        pl.Series(GAPPY),
        pl.Series(GAPPY).cast(pl.Decimal(5, 2)),
        pl.DataFrame({"x": [0, 1, float("nan"), 2]}, strict=False),
        pa.array(GAPPY),
        pa.chunked_array([GAPPY]),
        pa.table({"x": GAPPY}),
    ],
    ids=lambda data: type(data).__name__,
)
def test_missing_values_are_left_out_and_counted(data):
    density = pz.kde(data, bandwidth="scott")
    assert (density.n, density.missing) == (3, 1)
    assert density.pdf(1) == pytest.approx(0.318156, abs=1e-6)
    assert "1 missing" in repr(density)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch, dict])
def test_named_queries_are_matched_by_name(frame):
    X, Q = G(50, 2), G(5, 2) * 2
    density = pz.kde(frame({"a": X[:, 0], "b": X[:, 1]}), bandwidth={"b": 2, "a": 0.5})
    expected = pz.kde(X, bandwidth=[0.5, 2]).logpdf(Q)
    assert density.names == ("a", "b")
    np.testing.assert_array_equal(
        density.logpdf(frame({"b": Q[:, 1], "c": list("vwxyz"), "a": Q[:, 0]})), expected
    )
    np.testing.assert_array_equal(density.logpdf(Q), expected)
    for one in (
        {"b": Q[0, 1], "a": Q[0, 0]},
        pd.Series(Q[0, ::-1], ["b", "a"]),
        pd.Series(Q[0]),
        Q[0],
    ):
        assert density.logpdf(one) == expected[0]
    with pytest.raises(ValueError, match="no column 'b'"):
        density.logpdf(frame({"a": Q[:, 0], "c": Q[:, 1]}))


def test_a_named_bandwidth_is_matched_by_name():
    frame = pd.DataFrame(G(50, 2) @ [[1, 2], [0, 3]], columns=["a", "b"])
    turned = frame[["b", "a"]]
    np.testing.assert_array_equal(pz.kde(frame, bandwidth=turned.std()).bandwidth, frame.std())
    np.testing.assert_array_equal(pz.kde(frame, bandwidth=turned.cov()).bandwidth, frame.cov())


def test_shapes_of_answers():
    line, plane = pz.kde(Z(9)), pz.kde(G(9, 2))
    assert isinstance(line.pdf(0), float)
    assert isinstance(plane.pdf([0, 0]), float)
    assert line.pdf([0]).shape == line.pdf([[0]]).shape == plane.pdf([[0, 0]]).shape == (1,)
    assert line.pdf([]).shape == plane.pdf([]).shape == plane.pdf(np.empty((0, 2))).shape == (0,)
    assert plane.pdf(np.zeros((3, 4, 2))).shape == (3, 4)


@pytest.mark.parametrize("kernel", ["gaussian", "tophat"])
def test_queries_that_are_not_finite(kernel):
    found = pz.kde([0], bandwidth=1, kernel=kernel).logpdf([np.nan, None, np.inf, -np.inf, 1e300])
    np.testing.assert_array_equal(found, [np.nan, np.nan, -np.inf, -np.inf, -np.inf])


@pytest.mark.parametrize("dtype", [np.int64, np.uint64, list])
def test_long_integers_keep_their_differences(dtype):
    data = [1_700_000_000_000_000_000 + offset for offset in (0, 300, 700, 1000)]
    data = data if dtype is list else np.array(data, dtype)
    density = pz.kde(data, bandwidth="scott")
    assert density.pdf(data[0]) == pytest.approx(5.35145e-4, rel=1e-5)
    assert pz.kde([*data, None], bandwidth="scott").pdf([data[1], None])[0] == density.pdf(data[1])
    (axis,), values = density.grid(50)
    np.testing.assert_allclose(values, density.pdf(axis), atol=1e-4 * values.max())


@pytest.mark.parametrize("dtype", [np.int8, np.float16, np.float32, ">f8", np.longdouble])
def test_small_types_do_not_overflow(dtype):
    data = np.round(40 * Z(300))
    assert pz.bandwidth(data.astype(dtype)) == pz.bandwidth(data)


DAYS = [dt.datetime(2024, 1, day) for day in (1, 2, 5)]


@pytest.mark.parametrize(
    "data",
    [
        [*DAYS, None],
        [*(day.date() for day in DAYS), None],
        np.array([*DAYS, None], "datetime64[D]"),
        np.array([*DAYS, None], "datetime64[ns]"),
        pd.Series([*DAYS, None]),
        pd.Series([*DAYS, None]).dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
        pd.DatetimeIndex([*DAYS, None]),
        pl.Series([*DAYS, None]),
        pl.Series([*DAYS, None]).dt.date(),
    ],
)
def test_datetimes_go_in_and_come_back(data):
    density = pz.kde(data, bandwidth=dt.timedelta(days=1))
    in_days = pz.kde([1, 2, 5], bandwidth=1)
    assert (density.missing, density.bandwidth) == (1, 86400)
    np.testing.assert_allclose(density.pdf(data) * 86400, in_days.pdf([1, 2, 5, None]))
    (axis,), values = density.grid(3, ("2024-01-01", np.datetime64("2024-01-02")))
    assert axis[1] == np.datetime64("2024-01-01T12")
    np.testing.assert_allclose(values * 86400, in_days.pdf([1, 1.5, 2]), rtol=1e-4)
    with pytest.raises(TypeError, match="holds numbers"):
        density.pdf(5)


def test_times_with_and_without_a_zone_do_not_mix():
    density = pz.kde(pd.Series(DAYS).dt.tz_localize("Asia/Tokyo"))
    assert density.pdf(pd.Timestamp("2024-01-01T15:00Z")) == density.pdf(
        pd.Timestamp("2024-01-02", tz="Asia/Tokyo")
    )
    with pytest.raises(TypeError, match="no time zone"):
        density.pdf(DAYS)


def test_durations():
    density = pz.kde(pd.to_timedelta([1, 2, 5], "min"), bandwidth=30)
    assert density.pdf(np.timedelta64(90, "s")) == pytest.approx(
        pz.kde([60, 120, 300], bandwidth=30).pdf(90)
    )
    assert density.grid(5).axes[0].dtype.kind == "m"


@pytest.mark.parametrize(
    "wrap",
    [
        lambda x: x,
        lambda x: x[:, None],
        lambda x: pd.Series(x, copy=False),
        lambda x: {"x": x},
        np.ma.array,
    ],
)
@pytest.mark.parametrize("argument", ["weights", "counts"])
def test_a_density_owns_its_data(wrap, argument):
    x, masses = Z(100), np.arange(1.0, 101)
    density = pz.kde(wrap(x), **{argument: masses})
    x += 50
    masses[:] = 0
    assert density.pdf(0) == pz.kde(Z(100), **{argument: np.arange(1, 101)}).pdf(0)


def test_weights_may_name_a_column_and_be_missing():
    density = pz.kde(
        pl.DataFrame({"w": [1, None, 3, 0], "x": [0, 1, 2, np.inf]}, strict=False),
        weights="w",
        bandwidth=1,
    )
    assert (density.names, density.n, density.missing) == (("x",), 2, 1)
    assert density.pdf(0) == pytest.approx(pz.kde([0, 2, 2, 2], bandwidth=1).pdf(0))


@pytest.mark.parametrize("kernel", ["gaussian", "tophat"])
def test_a_weight_that_underflows_is_zero(kernel):
    x = G(20_000)
    density = pz.kde(x, bandwidth=0.2, kernel=kernel, weights=np.exp(300 - 600 * x**2))
    assert 0 < density.n < len(x)
    assert not np.isnan(density.logpdf(x)).any()


def test_one_long_integer_does_not_round_the_grid():
    assert pz.kde(np.array([1, 2, 3, 4, 2**63 - 1])).grid(3, (0, 1)).axes[0].tolist() == [0, 0.5, 1]


def test_a_column_of_vectors_is_a_table():
    assert pz.kde(pl.Series(G(9, 2))).pdf([0, 0]) == pz.kde(G(9, 2)).pdf([0, 0])


def test_counts_count_in_n_and_missing():
    density = pz.kde([0, 1, None], counts=[2, 3, 4])
    assert (density.n, density.missing) == (5, 4)


@pytest.mark.parametrize(
    ("n", "d"), [(1, 1), (31, 3), (32, 1), (1001, 7), (600_000, 1), (100, 9000)]
)
def test_extent(n, d):
    points, copy = G(n, d), np.empty((n, d))
    assert extent(points, copy) == (points.min(0).tolist(), points.max(0).tolist())
    np.testing.assert_array_equal(copy, points)
    for row, bad in [(0, np.nan), (n - 1, np.inf), (n // 2, -np.inf)]:
        copy[:] = points
        copy[row, d // 2] = bad
        assert extent(copy) is None


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([], {}, "data is empty"),
        (pl.DataFrame(), {}, "no columns"),
        ([None, np.nan], {}, "2 have a missing value"),
        (3.0, {}, "is one float"),
        ((x for x in range(3)), {}, "is one generator"),
        (np.zeros((2, 2, 2)), {}, r"shape \(2, 2, 2\)"),
        ([[1, 2], [3]], {}, "different lengths"),
        ({"a": [1, 2], "b": [3]}, {}, "lengths"),
        ([1, np.inf], {}, "inf at index 1"),
        ([1, "x"], {}, "text, such as 'x'"),
        (pl.DataFrame({"a": [1], "b": ["x"]}), {}, "column 'b' of data holds text"),
        (pd.Series(list(G(3, 2))), {}, "ndarray values"),
        ([1j, 2], {}, "complex"),
        (pl.LazyFrame({"a": [1]}), {}, "collect"),
        ([1, 2], {"weights": [1, -2]}, "weights has -2.0"),
        ([1, 2], {"weights": [1, np.inf]}, "weights has inf"),
        ([1, 2], {"weights": [0, 0]}, "2 have weights of 0"),
        ([1, 2], {"weights": [1]}, "1 values for 2 rows"),
        ([1, 2], {"weights": "w"}, "weights='w' is not a column"),
        ([1, 2], {"counts": [1, 1.5]}, "counts has 1.5"),
        ([1, 2], {"counts": [1, 1], "weights": [1, 1]}, "both"),
        ([1, 2], {"kernel": "gauss"}, "kernel='gauss'.*gaussian"),
        ([1, 2], {"rtol": -1}, "rtol=-1"),
        ([1, 2], {"bandwidth": 0}, "bandwidth=0 is not positive"),
        ([1, 2], {"bandwidth": np.nan}, "bandwidth=nan"),
        ([1, 2], {"bandwidth": None}, "bandwidth=None"),
        ([1, 2], {"bandwidth": True}, "bandwidth=True"),
        ([1, 2], {"bandwidth": dt.timedelta(1)}, "bandwidth=datetime"),
        ([1, 2], {"bandwidth": "scot"}, "'scot' is unknown.*scott"),
        ([1, 2], {"bandwidth": [1, 2]}, r"bandwidth has shape \(2,\)"),
        (G(5, 2), {"bandwidth": [[1, 1], [1, 1]]}, "positive definite"),
        (G(5, 2), {"bandwidth": [[1, 0.5], [0, 1]]}, "symmetric"),
        (G(5, 2), {"bandwidth": [[-1, 0], [0, 1]]}, "positive definite"),
        (G(5, 2), {"bandwidth": "sj"}, "for one variable"),
    ],
)
def test_bad_input_is_named(data, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        pz.kde(data, **options)


def test_queries_of_the_wrong_shape():
    with pytest.raises(ValueError, match=r"points has shape \(2, 5\).*transpose"):
        pz.kde(G(9, 2)).pdf(G(2, 5))
    with pytest.raises(ValueError, match="1-dimensional"):
        pz.kde(Z(9)).pdf(G(5, 2))
