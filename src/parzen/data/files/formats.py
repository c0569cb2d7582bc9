"""Recognise a file's format by its first bytes, since a pipe has no extension."""

import gzip
import io
import re
import zlib

import charset_normalizer
import numpy as np
import polars as pl

from parzen.data.files.delimited import split_cells
from parzen.data.files.grid import LINE, Grid
from parzen.data.files.layout import find_table
from parzen.data.files.options import ReadOptions
from parzen.data.files.table import Table
from parzen.data.files.workbooks import read_sheet
from parzen.data.tables import Array

# In order of preference. To rank all code pages, the few accents in a table of numbers
# are too little to go by.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON = re.compile(r'\s*(\[?)\s*\{\s*"')


def read_table(content: bytes, options: ReadOptions | None = None) -> Table:
    """Read delimited text, a workbook, Parquet, JSON Lines or `.npy`, gzipped or not."""
    options = options or ReadOptions()
    notes: list[str] = []
    if content.startswith(b"\x1f\x8b"):
        content = _decompress(content)
    if content.startswith(_WORKBOOKS):
        grid, numbers = read_sheet(content, options, notes)
        return _table_in(grid, options, notes, numbers)
    if options.sheet is not None:
        raise ValueError("the file is not a workbook; leave out --sheet")
    if content.startswith(b"PAR1") and b"\0" in content:
        return Table(_read_parquet(content), options)
    if content.startswith(np.lib.format.MAGIC_PREFIX):
        return Table(_read_array(content), options)
    text = _decode(content, options.encoding, notes).removeprefix("\ufeff")
    if start := _JSON.match(text):
        return Table(_read_records(text, is_list=bool(start[1])), options, notes=tuple(notes))
    return _table_in(split_cells(text, options, notes), options, notes)


def _table_in(
    grid: Grid, options: ReadOptions, notes: list[str], numbers: pl.DataFrame | None = None
) -> Table:
    body, names = find_table(grid, options, notes)
    if numbers is not None:
        numbers = numbers[body[LINE] - 1].select(list(names)).rename(names)
    frame = body.select(list(names)).rename(names)
    return Table(frame, options, body[LINE], grid.separator, numbers, tuple(notes))


def _decompress(content: bytes) -> bytes:
    try:
        return gzip.decompress(content)
    except (OSError, EOFError, zlib.error) as error:
        raise ValueError("the gzip file is damaged or cut short; get a fresh copy") from error


def _read_parquet(content: bytes) -> pl.DataFrame:
    try:
        return pl.read_parquet(content)
    except (pl.exceptions.PolarsError, OSError) as error:
        raise ValueError("the Parquet file is damaged or cut short; get a fresh copy") from error


def _read_array(content: bytes) -> pl.DataFrame:
    try:
        array = np.load(io.BytesIO(content), allow_pickle=False)
    except (ValueError, EOFError) as error:
        raise ValueError(
            "the .npy file is damaged, or holds Python objects, which are unsafe to load; "
            "save an array of numbers or text"
        ) from error
    if array.ndim not in ((1,) if array.dtype.names else (1, 2)) or not array.size:
        raise ValueError(f"the array has shape {array.shape}; save one of shape (n,) or (n, d)")
    if array.dtype.names:
        columns = {name: array[name] for name in array.dtype.names}
    else:
        by_column = np.atleast_2d(array.T)
        columns = {str(position): values for position, values in enumerate(by_column, start=1)}
    return pl.DataFrame({name: _for_polars(values) for name, values in columns.items()})


def _for_polars(values: Array) -> Array:
    kind = values.dtype.kind
    if kind in "cV":
        raise ValueError(f"the array holds {values.dtype.name} values; save real numbers or text")
    if kind in "Mm" and np.datetime_data(values.dtype)[0] != "ns":
        return values.astype(f"{kind}8[us]")
    return values.astype({"f": np.float64, "S": str}.get(kind, values.dtype.newbyteorder("=")))


def _read_records(text: str, is_list: bool) -> pl.DataFrame:
    read = pl.read_json if is_list else pl.read_ndjson
    try:
        frame = read(text.encode(), infer_schema_length=None)
    except pl.exceptions.PolarsError as error:
        raise ValueError(
            f"the file is not valid JSON Lines ({str(error).splitlines()[0][:100]}); "
            "write one object on each line, with null for a missing value"
        ) from error
    while nested := [name for name, dtype in frame.schema.items() if dtype == pl.Struct]:
        frame = frame.unnest(nested, separator=".")
    return frame


def _decode(content: bytes, encoding: str | None, notes: list[str]) -> str:
    if encoding is not None:
        try:
            return content.decode(encoding)
        except (LookupError, UnicodeError) as error:
            raise ValueError(
                f"--encoding {encoding!r} cannot read the file ({error}); "
                "try utf-8, utf-16 or cp1252"
            ) from error
    matches = charset_normalizer.from_bytes(
        content, cp_isolation=_ENCODINGS, threshold=float("inf"), preemptive_behaviour=False
    )
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None:
        raise ValueError(
            "the file is not a workbook, Parquet or .npy, nor text in UTF-8, UTF-16 or cp1252; "
            "if it is text, pass --encoding, such as --encoding shift_jis"
        )
    if not match.encoding.startswith("utf"):
        notes.append(f"read the text as {match.encoding}; if names look wrong, pass --encoding")
    return str(match)
