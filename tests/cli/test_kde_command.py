import gzip
import io
import os
import re
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.stats import norm

import parzen as pz
from parzen.selection.rules import RULES

X = np.array([1.0, 2.5, 4.0, 8.0, 9.5])
Y = np.array([30.0, 10.0, 25.0, 20.0, 45.0])
TIMES = np.array([1, 2, 1, 3, 1])
TEXT = """label,x,y,times,day,same,dirty
a,1,30,1,2024-01-01,7,1
b,2.5,10,2,2024-01-03,7,2
c,4,25,1,2024-01-04,7,oops
d,8,20,3,2024-01-08,7,4
e,9.5,45,1,2024-01-09,7,5
"""


@pytest.fixture
def run(parzen, tmp_path):
    (tmp_path / "data.csv").write_text(TEXT)
    return parzen


def table(output):
    return pl.read_csv(output.out.encode(), try_parse_dates=True, infer_schema_length=None)


def assert_density(found, expected):
    np.testing.assert_allclose(found, expected, atol=2e-4 * expected.max())


def bumps(points, data, bandwidth):
    return norm.pdf(np.asarray(points)[:, None], data, bandwidth)


@pytest.mark.parametrize("option", ["", "--counts times", "--weights times"])
def test_one_column(run, option):
    result = table(run(f"kde data.csv x --bandwidth 1.5 --size 13 --limits -2,10 {option}"))
    assert result.columns == ["x", "density"]
    np.testing.assert_allclose(result["x"], np.arange(-2, 11), atol=1e-12)
    expected = np.average(bumps(result["x"], X, 1.5), axis=1, weights=TIMES if option else None)
    assert_density(result["density"], expected)


def test_joint_density(run):
    result = table(run("kde data.csv x y --bandwidth 1,5 --size 9 --limits 0,8 --limits 10,50"))
    assert result.shape == (81, 3)
    assert (result["x"].max(), result["y"].max()) == (8, 50)
    expected = (bumps(result["x"], X, 1) * bumps(result["y"], Y, 5)).mean(axis=1)
    assert_density(result["density"], expected)


def test_kernel(run):
    result = table(run("kde data.csv x --kernel tophat --bandwidth 1 --size 2 --limits 1.75,6"))
    assert_density(result["density"], np.array([0.2, 0]))


def test_dates(run):
    options = "--bandwidth 86400 --size 3 --limits 2024-01-02,2024-01-06"
    result = table(run(f"kde data.csv day {options}"))
    assert result["day"].dt.day().to_list() == [2, 4, 6]
    assert_density(result["density"], bumps([2, 4, 6], [1, 3, 4, 8, 9], 1).mean(axis=1) / 86400)


@pytest.mark.parametrize("rule", RULES)
def test_every_rule_works_and_is_listed(run, rule):
    result = table(run(f"kde data.csv x --bandwidth {rule}"))
    assert_density(result["density"], pz.kde(X, bandwidth=rule).pdf(result["x"]))
    assert rule in re.findall(r"\w+", run("kde --help").out)
    assert f"`{rule}`" in (Path(__file__).parents[2] / "docs/command-line.md").read_text()


def test_a_bandwidth_matrix(run):
    result = table(run("kde data.csv x y --bandwidth plugin --size 9"))
    expected = pz.kde(np.c_[X, Y], bandwidth="plugin").pdf(result["x", "y"].to_numpy())
    assert_density(result["density"], expected)
    run("kde data.csv x y --bandwidth plugin -o a.svg")


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        ("x --bounds 0,", {"bounds": (0, None)}),
        ("x --bounds ,10", {"bounds": (None, 10)}),
        ("x --period 10", {"period": 10}),
        ("x --period -5,5", {"period": (-5, 5)}),
        ("x --adaptive", {"adaptive": True}),
        ("x y --bounds 0,", {"bounds": (0, None)}),
        ("x y --bounds , --bounds 9,46", {"bounds": [None, (9, 46)]}),
        ("x y --period 10 --period none", {"period": [10, None]}),
    ],
)
def test_bounds_periods_and_adaptive_widths(run, options, settings):
    points = table(run(f"kde data.csv {options} --size 9")).to_numpy()
    density = pz.kde(np.c_[X, Y][:, : points.shape[1] - 1], **settings)
    assert_density(points[:, -1], density.pdf(points[:, :-1]))


def test_bounds_and_periods_of_dates(run):
    assert table(run("kde data.csv day --bounds 2024-01-01,"))["day"].dt.year().min() == 2024
    days = table(run("kde data.csv day --period 604800"))["day"]
    assert days.max() - days.min() == timedelta(days=7)


def test_long_whole_numbers(run, tmp_path):
    first = 1_700_000_000_000_000_001
    (tmp_path / "t.csv").write_text(
        "\n".join(["t", *(str(first + k) for k in (0, 300, 700, 1000))])
    )
    result = table(run(f"kde t.csv t --bandwidth scott --size 2 --limits {first},{first + 1000}"))
    assert result["t"].to_list() == [first, first + 1000]
    assert result["density"][0] == pytest.approx(5.35145e-4, rel=1e-4)
    output = run("kde t.csv")
    assert table(output)["value"].dtype == pl.Int64
    assert "coarse" not in output.err


def test_long_whole_numbers_beside_floats(run, tmp_path):
    times = 1_700_000_000_000_000_001 + np.array([0, 300, 700, 1000, 1100])
    pl.DataFrame({"t": times, "x": X}).write_csv("t.csv")
    output = run("kde t.csv")
    assert set(table(output)["column"]) == {"t", "x"}
    assert "rounded the values of 't'" in output.err
    run("kde t.csv t x -o t.svg")


def test_durations_and_nested_columns(run):
    waits = [timedelta(seconds=x) for x in X]
    frame = {"wait": waits, "x": X, "tags": [[1, 2]] * 5, "point": [{"a": 1}] * 5}
    pl.DataFrame(frame).write_parquet("w.parquet")
    result = table(run("kde w.parquet wait --bandwidth 1.5 --size 3 --limits 0,1 --bounds -50,"))
    assert result["wait"].to_list() == [0, 0.5, 1]
    assert_density(result["density"], bumps([0, 0.5, 1], X, 1.5).mean(axis=1))
    run("kde w.parquet wait -o out.parquet")
    assert pl.read_parquet("out.parquet")["wait"].dtype == pl.Duration
    run("kde w.parquet wait -o out.svg")
    notes = run("kde w.parquet").err
    for reason in ["durations; name it", "'tags': it holds lists\n", "'point': it holds records\n"]:
        assert reason in notes


@pytest.mark.parametrize("sentinel", ["9999-12-31", "0001-01-01"])
@pytest.mark.parametrize("options", ["day", "day x", "day --bandwidth scott"])
def test_a_date_at_the_end_of_the_calendar(run, tmp_path, sentinel, options):
    (tmp_path / "data.csv").write_text(TEXT + f"f,3,15,1,{sentinel},7,6\n")
    run(f"kde data.csv {options} -o out.svg")
    run(f"kde data.csv {options} --size 9")


def test_every_numeric_column_and_the_reasons_for_the_rest(run):
    output = run("kde data.csv --counts times")
    curves = table(output).partition_by("column")
    assert [curve["column"][0] for curve in curves] == ["x", "y"]
    for curve in curves:
        assert np.trapezoid(curve["density"], curve["value"]) == pytest.approx(1, abs=0.01)
    for name in ["label", "day", "same", "dirty"]:
        assert f"skipped column {name!r}" in output.err


def test_example(run):
    assert table(run("kde --example iris"))["column"].n_unique() == 4
    assert table(run("kde --example iris petal_width")).columns == ["petal_width", "density"]


def test_gzipped_pipe(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(TEXT.encode()))))
    assert run("kde - x").out == run("kde data.csv x").out


def test_table_files(run):
    expected = table(run("kde data.csv x"))
    assert run("kde data.csv x -o out.TSV").out == run("kde data.csv x -o out.parquet").out == ""
    assert pl.read_csv("out.TSV", separator="\t").equals(expected)
    assert pl.read_parquet("out.parquet").equals(expected)


@pytest.mark.parametrize(
    ("columns", "name", "start"),
    [("", "a.png", b"\x89PNG"), ("x y", "a.svg", b"<?xml"), ("day", "a.pdf", b"%PDF")],
)
def test_pictures(run, tmp_path, columns, name, start):
    run(f"kde data.csv {columns} -o {name}")
    assert (tmp_path / name).read_bytes().startswith(start)


def test_contours_leave_a_far_outlier_out_of_view(run, tmp_path):
    data = np.vstack([np.random.default_rng(0).normal(size=(99, 2)), [1e6, -1e6]])
    pl.DataFrame(data).write_csv("far.csv")
    run("kde far.csv 1 2 --bandwidth 0.5 -o far.svg")
    assert "1% of the mass is out of view" in (tmp_path / "far.svg").read_text()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("", "--example iris"),
        ("absent.csv", "'absent.csv'"),
        ("--example rose", "use --example iris"),
        ("data.csv tmies", "did you mean 'times'?"),
        ("data.csv label", "numbers, dates or durations"),
        ("data.csv dirty", "'oops' on line 4"),
        ("data.csv same", "same"),
        ("data.csv x X", "named twice"),
        ("data.csv x --weights label", "--weights: column 'label'"),
        ("data.csv x --bandwidth -1", "--bandwidth '-1'"),
        ("data.csv x --bandwidth 1,2", "one for each column"),
        ("data.csv --bandwidth best", "silverman"),
        ("data.csv --kernel round", "gaussian"),
        ("data.csv x --limits 5,1", "--limits '5,1'"),
        ("data.csv x --limits 1,", "--limits '1,'"),
        ("data.csv x --bounds 0", "--bounds '0'"),
        ("data.csv x --bounds 5,1", "--bounds '5,1'"),
        ("data.csv x --bounds 2,", "outside bounds"),
        ("data.csv x --bounds 0, --bounds 0,", "one for each column"),
        ("data.csv x --period -3", "--period '-3'"),
        ("data.csv x --period 12 --bounds 0,", "both bounds and a period"),
        ("data.csv day --limits 1,5", "2024-01-01,2024-12-31"),
        ("data.csv x y --size 100000", "--size 100000"),
        ("data.csv --encoding klingon", "--encoding 'klingon'"),
        ("data.csv x y times -o out.png", "one or two columns"),
        ("data.csv -o out.doc", ".parquet"),
        ("data.csv -o nowhere/out.csv", "no folder 'nowhere'"),
        ("data.csv -o ./data.csv", "is the input file"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(run, tmp_path, command, message):
    output = run(f"kde {command}", status=1)
    assert output.out == ""
    assert output.err.count("\n") == 1
    assert message in output.err
    assert os.listdir() == ["data.csv"]
    assert (tmp_path / "data.csv").read_text() == TEXT


@pytest.mark.parametrize("option", ["--size many", "--decimal x", "--separator ab", "--bandwith 1"])
def test_a_malformed_command_gets_one_line(run, option):
    (line,) = run(f"kde data.csv {option}", status=2).err.splitlines()
    assert option.split()[0] in line


def test_ctrl_c_while_writing_is_quiet_and_keeps_the_old_file(run, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    (tmp_path / "out.csv").write_text("old")
    monkeypatch.setattr("pathlib.Path.replace", interrupt)
    assert run("kde data.csv x -o out.csv", status=130).err == ""
    assert sorted(os.listdir()) == ["data.csv", "out.csv"]
    assert (tmp_path / "out.csv").read_text() == "old"


def test_names_stay_text(run, tmp_path):
    (tmp_path / "odd.csv").write_text("=1+1,[red]\x1b[2J,density\n1,2,3\n2,5,4\n4,6,9\n")
    output = run("kde odd.csv")
    assert set(table(output)["column"]) == {"'=1+1", r"[red]\x1b[2J", "density"}
    assert "[red]" in output.err
    assert "\x1b" not in output.err
    assert table(run("kde odd.csv 1 3 --size 4")).columns == ["'=1+1", "density", "density_"]


def test_a_closed_pipe_is_quiet(run):
    command = [sys.executable, "-m", "parzen", "kde", "data.csv", "x"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert all(line.startswith(b"parzen: ") and b"error" not in line for line in process.stderr)


def test_version(run):
    assert run("--version").out.startswith("parzen 0.")


def test_help_imports_nothing_heavy():
    script = """
import sys
from parzen.cli.application import application, main
assert main([]) == main(["--help"]) == 0
for command in application.registered_commands:
    assert main([command.callback.__name__, "--help"]) == 0
heavy = {"numpy", "numba", "scipy", "polars", "matplotlib", "sklearn"} & set(sys.modules)
sys.exit(", ".join(heavy) or 0)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "bandwidth" in done.stdout
