import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from parzen.data.queries import queries_of
from parzen.data.sample import sample_of

WORDS = ["b", "a", None, "c", "a"]


@pytest.mark.parametrize(
    "data",
    [
        WORDS,
        np.array(["b", "a", np.nan, "c", "a"], object),
        np.ma.array(["b", "a", "x", "c", "a"], mask=[0, 0, 1, 0, 0]),
        pd.Series(WORDS),
        pd.Series(WORDS, dtype="string"),
        pd.Series(WORDS, dtype=object),
        pd.Series(WORDS, dtype="category"),
        pd.Categorical(WORDS),
        pl.Series(WORDS),
        pl.Series(WORDS, dtype=pl.Categorical),
        pa.chunked_array([WORDS]),
        pa.chunked_array([WORDS]).dictionary_encode(),
    ],
)
def test_every_container_gives_the_same_codes(data):
    sample = sample_of(data, categories=True)
    assert sample.columns[0].levels == ("a", "b", "c")
    assert (sample.points[:, 0].tolist(), sample.missing) == ([1, 0, 2, 0], 1)


@pytest.mark.parametrize(
    "data",
    [
        pd.Categorical(WORDS, list("cxba")),
        pd.Series(pd.Categorical(WORDS, list("cxba"))),
        pd.Series(pd.Categorical(WORDS, list("cxba"), ordered=True)),
        pl.Series(WORDS, dtype=pl.Enum(list("cxba"))),
    ],
)
def test_a_declared_order_is_kept(data):
    assert sample_of(data, categories=True).columns[0].levels == ("c", "b", "a")


@pytest.mark.parametrize(
    "data", [np.array([True, False]), [True, None, False], pl.Series([True, False])]
)
def test_booleans_come_back_as_booleans(data):
    sample = sample_of(data, categories=True)
    decoded = sample.columns[0].decode(sample.points[:, 0])
    assert (decoded.dtype, decoded.tolist()) == (bool, [True, False])


def test_a_level_goes_with_its_last_row():
    sample = sample_of({"x": [1, 2, None, 4], "kind": list("abcd")}, [1, 0, 1, 1], categories=True)
    assert sample.columns[1].levels == ("a", "d")
    assert sample.points.tolist() == [[1, 0], [4, 1]]


def test_queries_tell_unseen_from_missing():
    columns = sample_of(WORDS, categories=True).columns
    np.testing.assert_array_equal(
        queries_of(["c", "z", None], columns, "q")[0][:, 0], [2, -1, np.nan]
    )
    assert queries_of("b", columns, "q")[0].tolist() == [[1]]
