import io
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.stats import norm

import parzen as pz
from parzen.data.files import read_table

SIZE = 60
_rng = np.random.default_rng(0)
KIND = np.repeat(["low", "high", "=mid"], SIZE // 3)
X = (_rng.normal(size=SIZE) + np.repeat([20, 60, 40], SIZE // 3)).round(2)
Y = _rng.normal(50, 9, SIZE).round(2)
SHOP = pl.DataFrame(
    {"code": [f"{i:04}" for i in _rng.permutation(SIZE)], "kind": KIND, "x": X, "y": Y}
).with_columns(x=pl.Series(X).scatter(3, None), times=1 + pl.int_range(SIZE) % 3)
COMPLETE = SHOP.drop_nulls()


@pytest.fixture(autouse=True)
def _files(parzen):
    SHOP.write_csv("shop.csv")


def table(printed):
    return pl.read_csv(printed.out.encode(), infer_schema_length=None)


ADDING = {
    "score": "log_density",
    "classify --label kind": "predicted",
    "project --label kind": "h1",
    "bins --rows": "x_bin",
    "merge --rows": "group",
}


@pytest.mark.parametrize("command", ADDING)
@pytest.mark.parametrize("output", ["out.csv", "out.xlsx"])
def test_results_stand_beside_the_rows_as_they_were(parzen, command, output):
    printed = parzen(f"{command} shop.csv -o {output}")
    assert printed.out == ""
    assert "skipped identifier 'code'" in printed.err
    found = read_table(Path(output).read_bytes())
    assert found.names[:5] == SHOP.columns
    assert found.frame["code"].equals(SHOP["code"])
    assert found.column("x").values.equals(SHOP["x"])
    assert found.frame["kind"][-1] == ("=mid" if output == "out.xlsx" else "'=mid")
    assert found.frame[ADDING[command]].is_null().arg_true().to_list() == [3]


def test_a_saved_family_scores_by_its_formula(parzen):
    assert "normal fit of 'y'" in parzen("fit shop.csv y --method normal -o m.parzen").out
    expected = norm(Y.mean(), Y.std())
    scores = table(parzen("score shop.csv --model m.parzen"))["log_density"]
    np.testing.assert_allclose(scores, expected.logpdf(Y))
    scores = table(parzen("score shop.csv times --model m.parzen"))["log_density"]
    np.testing.assert_allclose(scores, expected.logpdf(SHOP["times"]))


@pytest.mark.parametrize(
    ("options", "fit"),
    [
        ("--bounds 0,", lambda: pz.density(Y, bounds=(0, None))),
        (
            "--method kde --bandwidth 2 --kernel tophat",
            lambda: pz.kde(Y, bandwidth=2, kernel="tophat"),
        ),
        (
            "--method histogram --bins 4 --counts times",
            lambda: pz.histogram(Y, 4, counts=SHOP["times"]),
        ),
        ("--method knn", lambda: pz.knn(Y)),
        ("--method best", lambda: pz.rank_families(Y).best),
    ],
)
def test_fit_saves_what_the_library_fits(parzen, options, fit):
    parzen(f"fit shop.csv y {options} -o m.parzen")
    np.testing.assert_allclose(pz.load("m.parzen").logpdf(Y), fit().logpdf(Y))


def test_a_file_and_its_model_give_the_same_draws(parzen):
    parzen("fit shop.csv -o m.parzen")
    first = parzen("sample shop.csv")
    seed = first.err.split("--seed ")[1].split()[0]
    assert parzen(f"sample m.parzen --seed {seed}").out == first.out
    assert table(first).columns == ["kind", "x", "y", "times"]
    draws = table(parzen("sample m.parzen x times -n 500 --seed 1"))
    expected = pz.density(SHOP.drop("code")).sample(500, rng=1)
    assert draws.equals(expected["x", "times"])


def test_rows_are_scored_without_their_own_help(parzen):
    scores = table(parzen("score shop.csv x y"))["log_density"].drop_nulls()
    np.testing.assert_allclose(scores, pz.density(COMPLETE["x", "y"]).leave_one_out())


@pytest.mark.parametrize("decimals", [1, 12])
def test_a_model_finds_a_common_zero_likely(parzen, decimals):
    pl.DataFrame(
        {"y": np.r_[np.zeros(40), Y.round(decimals) + Y / 997 * (decimals > 1)]}
    ).write_csv("z.csv")
    parzen("fit z.csv -o m.parzen")
    scores = table(parzen("score z.csv --model m.parzen"))["log_density"]
    assert scores[0] > scores[40:].max()


def test_classify_new_rows_whose_columns_come_in_another_order(parzen):
    Path("new.csv").write_text("note,y,x\na,50,59\nb,50,\nc,48,21\n")
    found = table(parzen("classify shop.csv x y --label kind --new new.csv"))
    assert found["predicted"].to_list() == ["high", None, "low"]
    assert found.select(pl.sum_horizontal("^p_.*$"))[0, 0] == pytest.approx(1)


def test_unlabelled_rows_are_classified_and_no_row_sees_its_own_label(parzen):
    SHOP.with_columns(SHOP["kind"].clone().scatter([0, 1], [None, "high"])).write_csv("gaps.csv")
    printed = parzen("classify gaps.csv x --label kind")
    assert table(printed)["predicted"][:2].to_list() == ["low", "low"]
    assert f"{57 / 58:.1%} of the labelled rows" in printed.err


def test_counted_rows_are_split_between_folds(parzen):
    Path("n.csv").write_text("sex,lived,n\nf,yes,300\nf,no,100\nm,yes,100\nm,no,300\n")
    printed = parzen("classify n.csv --label lived --counts n")
    assert table(printed)["p_yes"].to_list() == pytest.approx([0.75, 0.75, 0.25, 0.25], abs=0.05)
    assert "75.0% of the labelled rows" in printed.err


def test_project(parzen):
    for options, expected in [
        ("--no-scale", pz.abstract.pca(SHOP["x", "y"])),
        ("--label kind -k 1", pz.abstract.project(SHOP["x", "y"], KIND, 1)),
    ]:
        found = table(parzen(f"project shop.csv x y {options}")).select(r"^h\d$")
        np.testing.assert_allclose(found, expected.scores)


@pytest.mark.parametrize("method", ["ward", "kmeans"])
def test_bins_between_clusters(parzen, method):
    found = table(parzen(f"bins shop.csv x --method {method} -k 3"))
    assert found["size"].to_list() == [19, 20, 20]
    assert found["high"][:2].to_list() == pytest.approx([30, 50], abs=1)


def test_bins_agree_with_their_rows(parzen):
    bins = table(parzen("bins shop.csv x"))
    assert bins["low"].to_list() == pz.abstract.merge_bins(SHOP["x"]).edges[:-1].tolist()
    rows = table(parzen("bins shop.csv x --rows")).join(bins, left_on="x_bin", right_on="bin")
    assert rows.height == bins["size"].sum() == SIZE - 1
    assert rows["x"].is_between(rows["low"], rows["high"]).all()


def test_merge_chooses_its_method_by_the_columns(parzen):
    rows = zip("aabbcc" * 9, [1, 2, 8, 9, 2, 3] * 9, "nnyynn" * 9, strict=True)
    pl.DataFrame(rows, ["level", "amount", "paid"], orient="row").write_csv("m.csv")
    found = table(parzen("merge m.csv level --response amount -k 2"))
    assert found["members", "mean_amount"].rows() == [("a; c", 2), ("b", 8.5)]
    assert set(table(parzen("merge m.csv level --response paid"))["group"]) == {"a, c", "b"}
    assert sorted(table(parzen("merge m.csv paid level -k 2"))["size"]) == [18, 36]
    found = table(parzen("merge shop.csv x --ordered -k 3"))
    assert found["group"].to_list() == ["1 to 20", "21 to 40", "41 to 60"]


def test_a_mostly_empty_column_costs_no_rows(parzen):
    SHOP.with_columns(remark=pl.when(pl.col("y") > 65).then(pl.lit("see"))).write_csv("r.csv")
    printed = parzen("fit r.csv")
    assert f"n = {SIZE - 1}" in printed.out
    assert "'remark': it is mostly empty" in printed.err


def test_a_workbook_in_a_pipe(parzen, monkeypatch):
    SHOP.write_excel(content := io.BytesIO())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.getvalue())))
    assert parzen("bins - y").out == parzen("bins shop.csv y").out


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fit shop.csv -o m.csv", ".parzen"),
        ("fit shop.csv y --method lognorml", "did you mean 'lognormal'?"),
        ("fit shop.csv --method gamma", "fits one column"),
        ("fit shop.csv --bins 3", "--bins does not apply"),
        ("fit shop.csv y --method kde --kernel round", "--kernel 'round'"),
        ("fit shop.csv --sheet 2", "not a workbook"),
        ("sample absent.parzen", "cannot read 'absent.parzen'"),
        ("sample shop.csv -o shop.csv", "is the input file"),
        ("score shop.csv --model shop.csv", "is not a whole file"),
        ("score shop.csv knid", "did you mean 'kind'?"),
        ("classify --example iris --label species --new shop.csv -o shop.csv", "is the input file"),
        ("classify --example iris --label species --new shop.csv", "no column 'sepal_length'"),
        ("classify shop.csv x kind --label kind", "named twice"),
        ("bins shop.csv kind", "choose columns of numbers"),
        ("bins shop.csv x --rows -o a.png", ".xlsx"),
        ("merge shop.csv kind x", "--response 'x'"),
        ("merge shop.csv --response x", "name one COLUMN"),
        ("project shop.csv --method mv", "--label"),
        ("project shop.csv -k 9 -o a.csv", "-k 9"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(parzen, command, message):
    printed = parzen(command, status=1)
    (line,) = printed.err.splitlines()
    assert message in line
    assert (printed.out, os.listdir()) == ("", ["shop.csv"])
    assert Path("shop.csv").read_text() == SHOP.write_csv()


def test_compiling_is_announced_once_and_only_when_it_happens(parzen, tmp_path):
    command = [sys.executable, "-m", "parzen", "fit", "shop.csv", "y", "--method", "pmf"]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    runs = [subprocess.run(command, env=environment, capture_output=True, check=True) for _ in "12"]
    assert [run.stderr.count(b"compiling") for run in runs] == [1, 0]
