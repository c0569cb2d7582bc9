import gzip
import io

import polars as pl
import pytest

from parzen.data.files import ReadOptions, read_example, read_table

HEADER = "name,größe,rate\n"
ROWS = "Zoë,1200.5,0.25\nBob,-35.25,0.5\nCy,18000,0.125\n"
CLEAN = HEADER + ROWS
SIZES = [1200.5, -35.25, 18000]


def read(text, **options):
    return read_table(text.encode(), ReadOptions(**options))


def values(table, name):
    return table.column(name).values.to_list()


def assert_clean(table):
    assert table.names == ["name", "größe", "rate"]
    assert values(table, "größe") == SIZES
    assert values(table, "rate") == [0.25, 0.5, 0.125]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", "\n\n  \n,,\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ", ").replace("Bob, -35.25", 'Bob, "-35.25"'),
        CLEAN.replace("Bob", '"Bob,\nthe second"'),
        CLEAN.replace("Bob", '5" nail'),
        CLEAN.replace("Cy", "Total Recall"),
        CLEAN.replace("Cy", "Cy\0"),
        CLEAN.replace("Cy", "Alien: Covenant"),
        CLEAN.replace("ö", "o\u0308"),
        "\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
    ],
)
def test_dialects_read_as_the_clean_file_without_comment(text):
    table = read(text)
    assert_clean(table)
    assert table.notes == ()


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("Sales report\n\n" + CLEAN, 1),
        ("Sales report,,\n,,\n" + CLEAN, 1),
        ("Sales, north, 2024, final, v2\n\n" + CLEAN.replace(",", ";"), 1),
        ("# Exported: 2024-03-08\n# Source: till\n" + CLEAN, 1),
        ("Account,12345\nExported,2024-03-08\n" + CLEAN, 1),
        ("Who,Measures,\n" + CLEAN, 1),
        ("```csv\n" + CLEAN + "```\n", 1),
        (HEADER + ",cm,m/s2\n" + ROWS, 2),
        (CLEAN + "Total,19165.25,0.875\n", 5),
        (CLEAN + "\nSource: till, and the books\n", 6),
        (CLEAN + "Grand total,19165.25,\nRows:,3\n", 5),
        (CLEAN.replace("Cy", "Subtotal,1165.25,0.75\nCy"), 4),
        (CLEAN.replace("Cy", HEADER + "Cy"), 4),
    ],
)
def test_what_surrounds_the_table_is_skipped_and_named(text, line):
    table = read(text)
    assert_clean(table)
    assert f"line {line}" in table.notes[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("padding", ["", "\n"])
def test_encodings(encoding, padding):
    assert_clean(read_table((CLEAN + padding).encode(encoding)))
    for sign in "£€":
        prices = f"x\n{sign}12\n{sign}13\n{padding}"
        assert values(read_table(prices.encode(encoding)), "x") == [12, 13]


def test_a_stated_encoding():
    table = read_table("вес\n1\n2\n".encode("cp1251"), ReadOptions(encoding="cp1251"))
    assert table.names == ["вес"]


def test_gzip_and_parquet():
    assert_clean(read_table(gzip.compress(CLEAN.encode())))
    stored = io.BytesIO()
    pl.read_csv(CLEAN.encode()).with_columns(pl.col("rate").cast(str)).write_parquet(stored)
    assert_clean(read_table(stored.getvalue()))


def test_no_header_keeps_the_first_row():
    table = read(ROWS)
    assert values(table, "2") == SIZES
    assert "no header" in table.notes[0]
    assert values(read("Al,NA\n" + "Bo,1\nCy,2\n"), "2") == [None, 1, 2]


def test_years_as_names_need_an_option():
    text = "country,2019,2020\nPeru,1.5,2.5\nChad,3.5,4.5\n"
    with pytest.raises(ValueError, match="--header or --no-header"):
        read(text)
    assert values(read(text, header=True), "2020") == [2.5, 4.5]
    assert values(read(text, header=False), "3") == [2020, 2.5, 4.5]


def test_one_column_of_decimal_commas():
    assert values(read("x\n1,5\n2,25\n3\n"), "x") == [1.5, 2.25, 3]
    assert values(read("x,y\n1,5\n2,25\n"), "y") == [5, 25]
    with pytest.raises(ValueError, match="one number or two"):
        read("1,5\n2,25\n")
    assert values(read("1,5\n2,25\n", decimal=","), "1") == [1.5, 2.25]
    assert values(read("1,5\n2,25\n", separator=","), "2") == [5, 25]


def test_aligned_columns():
    assert values(read("  a    b\n1.5   20\n 12  3.5\n", separator=" "), "b") == [20, 3.5]


def test_unnamed_and_repeated_names():
    assert read(",x,x\n0,1,2\n1,3,4\n").names == ["1", "x", "x_3"]


def test_a_remark_in_the_margin():
    table = read("a,b,,\n1,2,,\n3,4,,check this\n")
    assert values(table, "b") == [2, 4]
    assert "line 3" in table.notes[0]


def test_a_last_row_of_missing_values_is_data():
    assert values(read(CLEAN + "Di,,\n"), "größe") == [*SIZES, None]
    assert values(read("who,sex,eyes,x\nAl,m,blue,1\nDi Lee,f,grey,\n"), "x") == [1, None]


def test_a_category_called_total_is_kept():
    table = read("sex,x\nMale,1\nTotal,3\nMale,4\nTotal,9\n")
    assert values(table, "x") == [1, 3, 4, 9]
    assert "kept 2 row(s) labelled 'Total'" in table.notes[0]


def test_stated_skips():
    assert values(read(CLEAN + "Total,7,1\n", skip_footer=0), "größe") == [*SIZES, 7]
    assert_clean(read("a,1,2\n" + CLEAN + "All,7,1\n", skip=1, skip_footer=1))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b",,\n,,\n", "only empty cells"),
        (b"a,b\n", "no rows of data"),
        (b"a,b\n1,2\n1,200,3\n4,5\n", "line 3 has more cells"),
        (b"a,b\n" + b"1,2\n" * 500 + b"1,2,3,4,5,6,7\n", "line 502 has more cells"),
        (b'a,b\n1,x\n2,"y\n3,z\n', "line 3 has a quotation mark"),
        (b"1.5,2\n1,200,3\n4,5\n", "line 2 has more cells"),
        (b"PK\x03\x04", "zip archive"),
        (b"PAR1\0\0", "Parquet file is damaged"),
        (gzip.compress(b"a\n1\n")[:-6], "gzip file is damaged"),
    ],
)
def test_unreadable_files_name_the_cause(content, message):
    with pytest.raises(ValueError, match=message):
        read_table(content)


def test_finding_a_column():
    table = read_example("iris")
    assert table.find("Petal Length") == table.find("3") == "petal_length"
    assert table.column("petal_length").values.mean() == pytest.approx(3.758)
    with pytest.raises(ValueError, match="did you mean 'petal_width'"):
        table.find("petal_widht")
    with pytest.raises(ValueError, match="choose from 'sepal_length'"):
        table.find("zzz")
