"""A table as the contents of a file, in which users' text stays text."""

import io
from datetime import date

import polars as pl

from parzen.data.files.numbers import looks_like_number

# They could drive a terminal. Tabs and line breaks are safe inside quotes.
_CONTROLS = {
    chr(code): repr(chr(code))[1:-1]
    for code in (*range(32), *range(127, 160))
    if chr(code) not in "\t\n"
}
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 1_048_575, 16_384, 32_767
_SHEET_DIGITS = 15
_FIRST_SHEET_DAY = date(1900, 3, 1)


def encode_table(table: pl.DataFrame, extension: str) -> bytes:
    """The contents of a `.csv`, `.tsv`, `.xlsx`, `.parquet` or `.jsonl` file."""
    content = io.BytesIO()
    if extension == ".parquet":
        table.write_parquet(content)
        return content.getvalue()
    # The others have no form for durations that other programs read, nor for bytes.
    table = table.with_columns(
        pl.col(pl.Duration).dt.total_seconds(fractional=True),
        pl.col(pl.Binary).bin.encode("hex"),
        pl.col(pl.Categorical, pl.Enum).cast(pl.String),
    )
    if extension == ".jsonl":
        table.write_ndjson(content)
        return content.getvalue()
    table = table.with_columns(_as_json(column) for column in table if column.dtype.is_nested())
    if extension == ".xlsx":
        _write_sheet(table, content)
    else:
        names = pl.select(_inert(pl.lit(pl.Series(table.columns)))).to_series()
        # Spreadsheets take a time with a T in it for text.
        times = pl.selectors.datetime(time_zone=None).dt.to_string("%F %T%.f")
        table = table.with_columns(_inert(pl.col(pl.String)), times)
        table.columns = names.to_list()
        table.write_csv(content, separator="\t" if extension == ".tsv" else ",")
    return content.getvalue()


def _as_json(column: pl.Series) -> pl.Series:
    wrapped = column.to_frame("_").to_struct(column.name).struct.json_encode()
    return wrapped.str.strip_prefix('{"_":').str.strip_suffix("}").set(column.is_null(), None)


def _inert(text: pl.Expr) -> pl.Expr:
    """Keep a spreadsheet from running text as a formula. `-35` and a lone dash are none."""
    is_formula = text.str.contains(r"^\s*([=@]|[-+]+[^-+])") & ~looks_like_number(text)
    return pl.when(~is_formula).then(text).otherwise("'" + text).str.replace_many(_CONTROLS)


def _write_sheet(table: pl.DataFrame, content: io.BytesIO) -> None:
    import xlsxwriter

    longest = max(
        (c.str.len_chars().max() or 0 for c in table.select(pl.col(pl.String))), default=0
    )
    if table.height > _SHEET_ROWS or table.width > _SHEET_COLUMNS or longest > _CELL_CHARACTERS:  # type: ignore[operator]
        raise ValueError(
            f"a sheet holds {_SHEET_ROWS:,} rows of {_SHEET_COLUMNS:,} cells, each of at most "
            f"{_CELL_CHARACTERS:,} characters; write .csv or .parquet"
        )
    table = table.with_columns(column.cast(pl.String) for column in table if _needs_text(column))
    has_times = any(dtype in (pl.Datetime, pl.Time) for dtype in table.dtypes)
    settings = {
        "constant_memory": True,
        "nan_inf_to_errors": True,
        "remove_timezone": True,
        "default_date_format": "yyyy-mm-dd" + " hh:mm:ss" * has_times,
    }
    with xlsxwriter.Workbook(content, settings) as workbook:
        sheet = workbook.add_worksheet()
        # Left to itself, the writer makes formulas and links of text.
        sheet.add_write_handler(str, type(sheet).write_string)
        sheet.set_column(0, table.width - 1, 19 if has_times else 12)
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, table.columns, workbook.add_format({"bold": True}))
        for index, row in enumerate(table.iter_rows(), start=1):
            sheet.write_row(index, 0, row)


def _needs_text(column: pl.Series) -> bool:
    """Whether a sheet would round the numbers, or has no such dates."""
    if column.dtype.is_integer():
        return (column.cast(pl.Float64).abs() >= 10.0**_SHEET_DIGITS).any()
    if column.dtype in (pl.Date, pl.Datetime):
        return (column.dt.date() < _FIRST_SHEET_DAY).any()
    return column.dtype == pl.Time
