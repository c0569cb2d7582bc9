import gzip
import io
import json
from datetime import date, datetime

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

from parzen.data.files import ReadOptions, read_columns, read_table
from parzen.data.files.saving import encode_table


def whole(content, **options):
    table, notes = read_table(content, ReadOptions(**options)), []
    return read_columns(table, [], notes).to_dict(as_series=False), [*table.notes, *notes]


def workbook(**sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index, 1, row)
    return content.getvalue()


def npy(array):
    content = io.BytesIO()
    np.save(content, array)
    return content.getvalue()


def test_a_sheet_with_a_title_a_total_and_numbers_stored_as_text():
    rows = [
        ["Sales, 2024"],
        [],
        ["code", "day", "amount", "paid"],
        ["007", date(2024, 1, 31), 1.234, True],
        ["012", datetime(2024, 2, 1, 9, 30), "1.200,5", False],
        ["130", None, 1.25e-12, True],
        ["Total", None, 1201.734],
    ]
    columns, notes = whole(workbook(sales=rows))
    assert columns == {
        "code": ["007", "012", "130"],
        "day": [datetime(2024, 1, 31), datetime(2024, 2, 1, 9, 30), None],
        "amount": [1.234, 1200.5, 1.25e-12],
        "paid": [True, False, True],
    }
    for part in ["line 1", "line 7", "1 number(s) that the sheet stores as text"]:
        assert part in " ".join(notes)


def test_a_stored_number_does_not_settle_a_typed_one():
    table = read_table(workbook(a=[["x"], [0.5], ["1,234"]]))
    with pytest.raises(ValueError, match=r"'1,234' on line 3 .* --decimal"):
        table.column("x")


def test_choosing_a_sheet():
    content = workbook(Cover=[["x"], [9]], Data=[["x"], [1], [2]], Blank=[])
    columns, notes = whole(content)
    assert columns == {"x": [1, 2]}
    assert "--sheet picks 'Cover'" in notes[0]
    assert whole(content, sheet="cover") == whole(content, sheet="1") == ({"x": [9]}, [])
    for sheet, message in [("Dat", "choose from 'Cover', 'Data'"), ("Blank", "is empty")]:
        with pytest.raises(ValueError, match=message):
            whole(content, sheet=sheet)


RECORDS = [
    {"x": 1, "at": {"city": "Oslo"}},
    {"x": float("nan")},
    {"at": {"city": "Bo"}, "x": "2.5"},
]


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(map(json.dumps, RECORDS)),
        "\ufeff" + "\r\n\r\n".join(map(json.dumps, RECORDS)).replace("NaN", "null"),
        json.dumps(RECORDS, indent=1),
    ],
)
def test_json(text):
    expected = {"x": [1, None, 2.5], "at.city": ["Oslo", None, "Bo"]}
    assert whole(text.encode())[0] == whole(gzip.compress(text.encode()))[0] == expected


def test_a_key_that_comes_late_is_kept():
    columns, _ = whole(b'{"x": 1}\n' * 500 + b'{"x": 1.5, "y": 2}')
    assert (columns["x"][-1], columns["y"][-1]) == (1.5, 2)


def test_arrays():
    assert whole(npy(np.array([0.5, np.nan], ">f4")))[0] == {"1": [0.5, None]}
    assert whole(npy(np.asfortranarray([[1, 2], [3, 4]])))[0] == {"1": [1, 3], "2": [2, 4]}
    records = np.array([(3, "a", "2024-01-31")], [("n", "i2"), ("t", "S2"), ("d", "M8[D]")])
    assert whole(npy(records))[0] == {"n": [3], "t": ["a"], "d": [datetime(2024, 1, 31)]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (npy(np.array([{}, 1], object)), "Python objects"),
        (npy(np.ones(9))[:-5], "damaged"),
        (npy(np.ones((2, 2, 2))), r"shape \(2, 2, 2\)"),
        (npy(np.ones(2, complex)), "complex128"),
        (b'{"a": 1}\n\n{"a": 2\n', "line 3 is not valid JSON"),
        (workbook(a=[[1]])[:-30], "damaged"),
    ],
    ids=range(6),
)
def test_unreadable_files_name_the_cause(content, message):
    with pytest.raises(ValueError, match=message):
        read_table(content)


@pytest.mark.parametrize("extension", [".csv", ".tsv", ".xlsx", ".parquet", ".jsonl"])
def test_what_is_written_reads_back(extension):
    columns = {
        "code": ["007", "010", "123"],
        "x": [-1.5, None, 1e-20],
        "long": [2**60 + 1, 2**60 + 2, 5],
        "day": [date(1850, 1, 31), date(2024, 2, 1), None],
        "who": ['Al, "the"\nsecond', "Zoë", "None"],
        "paid": [True, False, None],
    }
    assert whole(encode_table(pl.DataFrame(columns), extension))[0] == columns


def test_text_stays_text_in_spreadsheets():
    cells = ["=1+1", "{=A1}", "@SUM(A1)", "-2+3", "+A1", "http://a.example", "-35", "-"]
    frame = pl.DataFrame({"=x": cells})
    sheet = CalamineWorkbook.from_filelike(io.BytesIO(encode_table(frame, ".xlsx")))
    assert [
        cell for (cell,) in sheet.get_sheet_by_index(0, load_merged_cells=False).to_python()
    ] == ["=x", *cells]
    lines = ["'=x", "'=1+1", "{=A1}", "'@SUM(A1)", "'-2+3", "'+A1", *cells[5:]]
    assert encode_table(frame, ".csv").decode().splitlines() == lines


def test_a_table_too_long_for_a_sheet_is_refused():
    with pytest.raises(ValueError, match="a sheet holds"):
        encode_table(pl.DataFrame({"x": np.zeros(2**20)}), ".xlsx")


def test_times_are_written_as_spreadsheets_read_them():
    times = pl.Series("at", ["2024-01-31 15:30:00", "2024-01-31 15:30:00.25"]).str.to_datetime()
    lines = encode_table(times.to_frame(), ".csv").decode().splitlines()
    assert lines == ["at", "2024-01-31 15:30:00", "2024-01-31 15:30:00.250"]
