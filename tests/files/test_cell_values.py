import io
from datetime import date, datetime

import polars as pl
import pytest

from parzen.data.files import ReadOptions, read_table


def column(cells, separator="\t", beside="7", **options):
    rows = [f'row{separator}"{cell}"{separator}{beside}' for cell in cells]
    text = "\n".join([separator.join(["label", "x", "other"]), *rows])
    return read_table(text.encode(), ReadOptions(**options)).column("x")


@pytest.mark.parametrize(
    "cells",
    [
        ["1200.5", "-35", "0.25"],
        ["1.2005e3", "-3.5E+01", "+.25"],
        ["1,200.50", "-35", "0.25"],
        ["1.200,5", "-35", "0,25"],
        ["1\u202f200,5", "−35", "0,25"],
        ["1'200.5", "35-", "0.25"],
        ["$1,200.50", "($35.00)", "0.25"],
        ["$ 1,200.50", "$ (35.00)", "$0.25"],
        ["£1200.5", "-£35", "£.25"],
        ["1.200,50 €", "-35,00 €", "0,25 €"],
        ["Rs. 1,200.5", "Rs. -35", "Rs. 0.25"],
        ["1200.5 kg", "-35kg", "0.25 kg"],
        ["120050%", "-3500%", "25 %"],
        ["１２００.５", "-35", "0.25"],
    ],
)
def test_spellings_of_numbers(cells):
    assert column(cells).values.to_list() == [1200.5, -35, 0.25]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1700000000000000001", "NA", "-5"], [1700000000000000001, None, -5]),
        (["1,700,000,000,000,000,001", "(5)"], [1700000000000000001, -5]),
        (["18000000000000000001 ns", "5 ns"], [18000000000000000001, 5]),
        (["1700000000000000001", "0.5"], [1.7e18, 0.5]),
        (["1" + "0" * 30, "5"], [1e30, 5]),
    ],
)
def test_long_whole_numbers_stay_exact(cells, expected):
    assert column(cells).values.to_list() == expected


def test_long_whole_numbers_in_parquet_stay_exact():
    content, first = io.BytesIO(), 1700000000000000001
    pl.DataFrame({"x": [first, first + 1]}).write_parquet(content)
    table = read_table(content.getvalue(), ReadOptions(missing=(str(first),)))
    assert table.column("x").values.to_list() == [None, first + 1]


def test_indian_grouping():
    assert column(["12,34,567", "1,000"]).values.to_list() == [1234567, 1000]


def test_missing_values_are_kept_as_rows_and_named():
    read = column(["1", "NA", "", "#DIV/0!", "-", "nan", "-999", "2"], missing=("-999",))
    assert read.values.to_list() == [1, *[None] * 6, 2]
    assert "'NA', '#DIV/0!'" in read.notes[0]


@pytest.mark.parametrize(
    ("cell", "context", "expected"),
    [
        ("1.234", {"separator": ","}, 1.234),
        ("1,234", {"separator": ","}, 1234),
        ("1.234", {}, 1.234),
        ("1,234", {"beside": "0.5"}, 1234),
        ("1,234", {"beside": "0,5"}, 1.234),
        ("1.234", {"separator": ";", "beside": "0,5"}, 1234),
        ("1.234", {"decimal": ","}, 1234),
        ("1,234", {"decimal": ","}, 1.234),
    ],
)
def test_three_digits_after_a_mark_follow_the_file(cell, context, expected):
    assert column([cell, "5"], **context).values.to_list() == [expected, 5]


@pytest.mark.parametrize(
    ("cells", "context", "message"),
    [
        (["1,234", "5"], {}, "'1,234' on line 2 .* --decimal"),
        (["1.234", "5"], {"separator": ";"}, "--decimal"),
        (["1.5", "2.5", "3,5"], {}, "'3,5' on line 4 is not a number"),
        (["1.5", "2"], {"decimal": ","}, "'1.5' on line 2 is not a number"),
        (["1", "about 2", "3"], {}, "line 3 is not a number.*--missing 'about 2'"),
        (["about 1", "2", "3"], {}, "line 2 is not a number"),
        (["1", "2", "<3"], {}, "line 4 is not a number"),
        (["1", "2", "3-4"], {}, "line 4 is not a number"),
        (["1", "2", "(3"], {}, "line 4 is not a number"),
        (["1", "inf", "3"], {}, "line 3 is not a finite number"),
        (["$1", "€2"], {}, "different units"),
        (["5k", "700"], {}, "different units"),
        (["50%", "0.5"], {}, "different units"),
        (["01/02/2024", "03/04/2024"], {}, "--day-first or --month-first"),
        (["2024-01-31", "2024-02-30"], {}, "'2024-02-30' on line 3 is not a date"),
    ],
)
def test_doubtful_cells_stop_with_the_line_and_the_remedy(cells, context, message):
    with pytest.raises(ValueError, match=message):
        column(cells, **context)


def test_a_bad_column_harms_no_other():
    table = read_table(b'a,b,c\n1,2,"two\nlines"\n3,oops,x\n5,6,y\n')
    assert table.column("a").values.to_list() == [1, 3, 5]
    with pytest.raises(ValueError, match="'oops' on line 4"):
        table.column("b")


def test_a_late_fraction_is_not_rounded():
    assert column(["1"] * 3000 + ["1.5"]).values[-1] == 1.5


def test_an_unlabelled_total_is_pointed_out():
    assert "sum of the rest" in column(["1", "2", "4", "7"]).notes[0]


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-31", "2024-03-02"],
        ["2024/1/31", "2024/3/2"],
        ["31/01/2024", "02/03/2024"],
        ["1/31/24", "3/2/24"],
        ["31.01.2024", "2.3.2024"],
        ["31 Jan 2024", "2-MAR-24"],
        ["January 31st, 2024", "Sat, Mar 2, 2024"],
    ],
)
def test_spellings_of_dates(cells):
    assert column(cells).values.to_list() == [date(2024, 1, 31), date(2024, 3, 2)]


@pytest.mark.parametrize(
    "cell",
    [
        "2024-01-31T15:30:00",
        "2024-01-31 15:30",
        "2024-01-31T15:30:00.000Z",
        "2024-01-31T16:30:00+01:00",
        "2024-01-31 15:30:00 UTC",
        "1/31/2024 3:30 PM",
    ],
)
def test_times_of_day(cell):
    expected = [datetime(2024, 1, 31, 15, 30), None, datetime(2024, 2, 1)]
    assert column([cell, "", "2024-02-01"]).values.to_list() == expected


def test_stated_order_of_day_and_month():
    assert column(["01/02/2024"], day_first=True).values[0] == date(2024, 2, 1)
    assert column(["01/02/2024"], day_first=False).values[0] == date(2024, 1, 2)


@pytest.mark.parametrize(
    ("cells", "kind"),
    [(["INV001", "INV002"], "category"), (["a", "b", "3"], "category"), (["NA", ""], "empty")],
)
def test_other_kinds(cells, kind):
    assert column(cells).kind == kind
