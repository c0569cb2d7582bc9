"""Recognise a file's format by its first bytes, since a pipe has no extension."""

import gzip
import zlib

import charset_normalizer
import numpy as np
import polars as pl

from parzen.data.files.arrays import read_array
from parzen.data.files.delimited import split_cells
from parzen.data.files.grid import LINE, Grid
from parzen.data.files.layout import find_table
from parzen.data.files.options import ReadOptions
from parzen.data.files.records import looks_like_json, read_records
from parzen.data.files.table import Table
from parzen.data.files.workbooks import read_sheet

# In order of preference. To rank all code pages, the few accents in a table of numbers
# are too little to go by.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
GZIP = b"\x1f\x8b"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_table(content: bytes, options: ReadOptions | None = None) -> Table:
    """Read delimited text, a workbook, Parquet, JSON Lines or `.npy`, gzipped or not."""
    options = options or ReadOptions()
    notes: list[str] = []
    if content.startswith(GZIP):
        content = _decompress(content)
    if content.startswith(_WORKBOOKS):
        grid, numbers = read_sheet(content, options, notes)
        return table_in(grid, options, notes, numbers)
    if options.sheet is not None:
        raise ValueError("the file is not a workbook; leave out --sheet")
    if is_parquet(content):
        return Table(_read_parquet(content), options)
    if content.startswith(np.lib.format.MAGIC_PREFIX):
        return Table(read_array(content), options)
    text = decode(content, options.encoding, notes).removeprefix("\ufeff")
    if looks_like_json(text):
        return Table(read_records(text), options, notes=tuple(notes))
    return table_in(split_cells(text, options, notes), options, notes)


def is_parquet(start: bytes) -> bool:
    return start.startswith(b"PAR1") and b"\0" in start


def is_delimited(start: bytes, options: ReadOptions) -> bool:
    """Whether `read_table` would split a file that starts so, once unpacked, into cells."""
    if is_parquet(start) or start.startswith((*_WORKBOOKS, np.lib.format.MAGIC_PREFIX)):
        return False
    text = start.replace(b"\0", b"").decode(errors="ignore").removeprefix("\ufeff")
    return options.sheet is None and not looks_like_json(text)


def table_in(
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


def decode(content: bytes, encoding: str | None, notes: list[str]) -> str:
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
