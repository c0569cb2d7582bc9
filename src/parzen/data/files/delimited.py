"""Split delimited text into a grid of text cells."""

import csv
import io
import re
from itertools import islice

import clevercsv
import polars as pl

from parzen.data.files.column import EmptyError
from parzen.data.files.grid import Grid, trim
from parzen.data.files.options import ReadOptions

_SAMPLE_LINES = 200
_SAMPLE_CHARACTERS = 20_000
_NO_SEPARATOR = "\x1f"
_NUMBER_WITH_COMMA = re.compile(r"[-−+(]?[$€£]? ?(\d[\d. ]*,\d+|\d{1,3}(,\d{3})+(\.\d+)?) ?[%€)]?")


def split_cells(text: str, options: ReadOptions, notes: list[str]) -> Grid:
    """Find the separator and split the text, adding to `notes` what was assumed."""
    text = text.replace("\0", "")  # fixed-width exports pad with NUL
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    separator, skip = options.separator, options.skip
    if declared := re.match(r'"?sep=([ -~\t])\W*?\n', text, flags=re.IGNORECASE):
        separator, skip = separator or declared[1], max(skip, 1)
    if skip:
        # Blanked, not removed, so that messages give the file's own line numbers.
        *skipped, rest = (text + "\n").split("\n", skip)
        text = "\n" * len(skipped) + rest
    if not text or text.isspace():
        raise EmptyError("the file is empty" + (f" after line {skip}" if skip else ""))
    sample = _first_lines(text)
    separator = separator or _detect_separator(sample, options, notes)

    # The spare columns catch later rows that are longer than the first ones.
    width = max(line.count(separator) for line in sample) + 3
    cells = _parse(text, separator, width)
    line = pl.int_range(1, pl.len() + 1)
    if cells.height < text.count("\n") + (not text.endswith("\n")):
        breaks = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))
        line += breaks.cum_sum() - breaks
    return Grid(trim(cells, line), separator, text)


def _first_lines(text: str) -> list[str]:
    lines = re.finditer(r"[^ \n].*", text)
    return [line[0].rstrip(" ") for line in islice(lines, _SAMPLE_LINES)]


def _detect_separator(sample: list[str], options: ReadOptions, notes: list[str]) -> str:
    if _is_one_column_with_commas(sample, options):
        if options.decimal is None:
            notes.append("read one column of numbers with commas; for two, pass --separator ,")
        return _NO_SEPARATOR
    dialect = clevercsv.Detector().detect(
        "\n".join(sample)[:_SAMPLE_CHARACTERS], delimiters=[",", ";", "\t", "|"]
    )
    if dialect is None:
        raise ValueError("cannot tell what separates the columns; pass --separator, such as ';'")
    # One column in the first lines: a later comma is part of a value.
    return str(dialect.delimiter) or _NO_SEPARATOR


def _is_one_column_with_commas(sample: list[str], options: ReadOptions) -> bool:
    """Tell `3,5` the number from `3,5` the row, which no dialect detector can."""
    with_commas = [line for line in sample if "," in line]
    if not with_commas or not all(map(_NUMBER_WITH_COMMA.fullmatch, with_commas)):
        return False
    if len(with_commas) < len(sample) or options.decimal == ",":
        return True
    if options.decimal == ".":
        return False
    raise ValueError(
        f"{sample[0]!r} could be one number or two; "
        "pass --decimal , for one column or --separator , for two"
    )


def _parse(text: str, separator: str, width: int) -> pl.DataFrame:
    def read(source: str) -> pl.DataFrame:
        return pl.read_csv(
            source.encode(),
            has_header=False,
            separator=separator,
            schema={str(index): pl.String for index in range(width)},
            missing_columns="insert",
            extra_columns="ignore",
            truncate_ragged_lines=True,
        )

    if separator == " " or ('"' in text and f'{separator} "' in text):
        return read(_standardise(text, separator))
    try:
        return read(text)
    except pl.exceptions.ComputeError:
        return read(_standardise(text, separator))


def _standardise(text: str, separator: str) -> str:
    """Rewrite what polars refuses in typed files: inch marks, and spaces before a field."""
    rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    output = io.StringIO()
    writer = csv.writer(output, delimiter=separator, lineterminator="\n")
    line = 1
    try:
        for row in rows:
            writer.writerow(row)
            line = rows.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"line {line} has a quotation mark that does not close at the end of its cell; "
            "correct it in the file"
        ) from error
    return output.getvalue()
