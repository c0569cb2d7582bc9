"""`parzen describe`, from files to what it prints and writes."""

import json

import numpy as np
import polars as pl
import pytest

from parzen.cli import main


@pytest.fixture
def sales(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    table = pl.DataFrame(
        {
            "order_id": np.arange(300) + 7000,
            "day": np.datetime64("2024-01-01") + rng.integers(0, 360, 300),
            "amount": np.r_[rng.lognormal(4, 0.5, 299).round(2), 99999.5],
            "region": rng.choice(["north", "south"], 300),
            "paid": rng.random(300) < 0.7,
            "remark": pl.Series([None] * 300, dtype=pl.String),
        }
    )
    table.write_csv("sales.csv")
    return table


def described(capsys, *arguments):
    assert main(["describe", *arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)


def test_the_first_command(tmp_path, capsys):
    assert main(["describe", "--example", "iris", "-o", str(tmp_path / "report.html")]) == 0
    text, page = capsys.readouterr().out, (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "petal_length (number)" in text
    assert "█" in text
    assert "2 peaks, near 1.4 and 4.8" in text
    assert "2 peaks, near 1.4 and 4.8" in page


def test_columns_are_the_same_from_any_file(sales, capsys):
    sales.reverse().write_parquet("other.parquet")
    sales.write_csv("german.csv", separator=";", decimal_comma=True, date_format="%d.%m.%Y")
    first, *others = (described(capsys, f) for f in ("sales.csv", "other.parquet", "german.csv"))
    assert [other["columns"] for other in others] == [first["columns"]] * 2
    kinds = [column["kind"] for column in first["columns"]]
    assert kinds == ["identifier", "date", "number", "category", "boolean", "empty"]
    odd = first["unusual_rows"][0]
    assert (odd["row"], odd["line"], odd["column"]) == (300, 301, "amount")
    assert odd["values"]["order_id"] == 7299


def test_named_columns_and_groups(sales, capsys):
    columns = described(capsys, "sales.csv", "order_id", "--by", "Region")["columns"]
    assert [(column["name"], column["kind"]) for column in columns] == [
        ("order_id", "number"),
        ("region", "category"),
    ]
    assert [group["name"] for group in columns[0]["groups"]] == ["north", "south"]


def test_a_bad_cell_costs_only_its_column(sales, capsys):
    sales.with_columns(sales["amount"].cast(pl.String).scatter(5, "ask Kim")).write_csv("bad.csv")
    _, day, amount, *_ = described(capsys, "bad.csv")["columns"]
    assert (day["kind"], amount["kind"]) == ("date", "unreadable")
    assert "'ask Kim' on line 7" in amount["findings"][0]["text"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--by", "regoin"], "did you mean 'region'"), (["-o", "report.png"], ".html")],
)
def test_mistakes(sales, capsys, arguments, message):
    assert main(["describe", "sales.csv", *arguments]) == 1
    assert message in capsys.readouterr().err
