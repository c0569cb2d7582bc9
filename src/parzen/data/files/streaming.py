"""Read files a piece at a time, by the rules for whole ones.

Each block of a text file is read behind the file's first lines. They lead to the same header,
separator and conventions every time, and are then dropped.
"""

import codecs
import gzip
import os
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any, BinaryIO, NamedTuple

import polars as pl

from parzen.data.files.column import AmbiguityError, Column, EmptyError
from parzen.data.files.delimited import split_cells
from parzen.data.files.formats import GZIP, decode, is_delimited, is_parquet, read_table, table_in
from parzen.data.files.grid import LINE
from parzen.data.files.options import ReadOptions
from parzen.data.files.table import Table

BLOCK_BYTES, BLOCK_VALUES = 1 << 23, 1 << 22
_BLOCKS_PER_PART = 8
_LEAD_LINES = 1200
_LONGEST_CELL = 1000  # lines
_SIGNATURE = 1 << 16
_TEXT_GROWTH, _PACKING = 8, 5  # from text to its table in memory, and from gzip to text


class Piece(NamedTuple):
    table: Table
    done: float
    """The share of its part that has now been read."""
    own: slice = slice(None)
    """The table's rows, apart from the lead."""
    lead: Table | None = None
    """The first lines, as the first piece has them."""

    def column(self, name: str) -> Column:
        column = self.table.column(name)
        if self.lead and column.kind != "empty":
            before, now = self.lead.column(name).values, column.values[: self.own.start]
            if (
                before.count()
                and (before.cast(now.dtype, strict=False) != now[: len(before)]).any()
            ):
                raise AmbiguityError(
                    f"column {name!r}: later rows show that the first ones are to be read another "
                    "way; pass --decimal, or --day-first or --month-first"
                )
        return replace(column, values=column.values[self.own])


@dataclass(frozen=True)
class Part:
    """A file, or a run of its rows. It holds no data, so another machine can be sent to read it."""

    path: str
    options: ReadOptions
    start: int = 0
    stop: int | None = None
    """In rows of Parquet, or in bytes of text."""
    lines_before: int = 0

    def footprint(self) -> int:
        """Roughly how many bytes of memory it would take to read the file whole."""
        with _opened(self.path) as file:
            signature = file.read(_SIGNATURE)
            if is_parquet(signature):
                scan = pl.scan_parquet(self.path, glob=False)
                return 8 * _height(scan) * len(scan.collect_schema())
        return (
            os.path.getsize(self.path)
            * _TEXT_GROWTH
            * (_PACKING if signature.startswith(GZIP) else 1)
        )

    def divided(self) -> list["Part"]:
        """Parts that can be read side by side. Compressed or UTF-16 text stays in one."""
        with _opened(self.path) as file:
            if is_parquet(file.read(_SIGNATURE)):
                rows = _height(pl.scan_parquet(self.path, glob=False))
                step = BLOCK_VALUES * _BLOCKS_PER_PART
                starts = range(0, max(rows, 1), step)
                return [replace(self, start=at, stop=min(at + step, rows)) for at in starts]
            if self._text(file)[0] is not file:
                return [self]
            parts, start, lines = [], 0, 0
            for index, block in enumerate(_blocks(file, None)):
                if index % _BLOCKS_PER_PART == 0:
                    parts.append(replace(self, start=start, lines_before=lines))
                start, lines = start + len(block), lines + block.count(_newline(block))
                parts[-1] = replace(parts[-1], stop=start)
            return parts or [self]

    def pieces(self, names: list[str] | None = None) -> Iterator[Piece]:
        """At least the columns in `names`, or else all. An empty file may have no pieces."""
        with _opened(self.path) as file, suppress(EmptyError):
            if is_parquet(file.read(_SIGNATURE)):
                yield from self._row_groups(names)
            elif (text := self._text(file))[0]:
                yield from self._lines(file, *text)
            else:
                yield Piece(read_table(file.read(), self.options), 1.0)

    def _row_groups(self, names: list[str] | None) -> Iterator[Piece]:
        scan = pl.scan_parquet(self.path, glob=False)
        stop, found = self.stop or _height(scan), scan.collect_schema().names()
        scan = scan.select(pl.nth(i) for i, name in enumerate(found) if name in (names or found))
        step = BLOCK_VALUES // (max(len(names), 1) if names else 4 * len(found))
        for at in range(self.start, max(stop, 1), step):
            frame = scan.slice(at, min(step, stop - at)).collect()
            done = (at + frame.height - self.start) / max(stop - self.start, 1)
            yield Piece(Table(frame, self.options), done)

    def _text(self, file: BinaryIO) -> tuple[Any, ReadOptions]:
        """The file as delimited text in which a newline is one byte, or None if it is not text."""
        file.seek(0)
        stream: Any = gzip.open(file) if file.read(2) == GZIP else file  # noqa: SIM115
        file.seek(0)
        signature, options = stream.read(_SIGNATURE), self.options
        stream.seek(0)
        if not is_delimited(signature, options):
            file.seek(0)
            return None, options
        if b"\0" in signature[:4] or signature[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
            wide = (
                "utf-16"
                if b"\0" not in signature[:2]
                else "utf-16-le"
                if signature[0]
                else "utf-16-be"
            )
            stream = codecs.EncodedFile(stream, "utf-8", options.encoding or wide)
            options = replace(options, encoding="utf-8")
        return stream, options

    def _lines(self, file: BinaryIO, stream: Any, options: ReadOptions) -> Iterator[Piece]:
        size = os.path.getsize(self.path)
        blocks = _blocks(stream, None if self.start else self.stop)
        block = next(blocks, b"")
        lead = block[: _end_of_row(block, _end_of_line(block, options.skip + _LEAD_LINES))]
        newline, first = _newline(lead), None
        if self.start:
            stream.seek(self.start)
            blocks = _blocks(stream, (self.stop or size) - self.start)
            block = next(blocks)
        count, before, stop = lead.count(newline), self.lines_before, self.stop or size
        while True:
            following = next(blocks, None)
            is_last = following is None and stop == size
            text = lead * bool(before) + block
            table = _table(text, options, is_last, count, before - count if before else 0)
            assert table.lines is not None
            done = 1.0 if following is None else (file.tell() - self.start) / (stop - self.start)
            if before:
                first = first or _table(lead, options, False, count, 0)
                yield Piece(table, done, slice(int((table.lines <= count).sum()), None), first)
            else:
                yield Piece(table, done)
            if following is None:
                return
            block, before = following, before + block.count(newline)


def _table(content: bytes, options: ReadOptions, is_last: bool, lead: int, gap: int) -> Table:
    """The lines after the `lead` are `gap` further on in the file."""
    notes: list[str] = []
    grid = split_cells(decode(content, options.encoding, notes), options, notes)
    lines = pl.col(LINE) + (pl.col(LINE) > lead) * gap
    return table_in(
        replace(grid, cells=grid.cells.with_columns(lines), is_last=is_last), options, notes
    )


def _blocks(stream: Any, size: int | None) -> Iterator[bytes]:
    """The next `size` bytes, or all, in runs of whole rows. The last is never short."""
    held, left = b"", size
    while more := stream.read(BLOCK_BYTES if left is None else min(BLOCK_BYTES, left)):
        left = left and left - len(more)
        if len(held) >= BLOCK_BYTES and (end := _end_of_row(held, len(held) - BLOCK_BYTES // 16)):
            yield held[:end]
            held = held[end:]
        held += more
    if held:
        yield held


def _newline(text: bytes) -> bytes:
    return b"\n" if b"\n" in text else b"\r"


def _end_of_line(text: bytes, number: int) -> int:
    return len(text) - len((text.split(_newline(text), number)[number:] or [b""])[0])


def _end_of_row(text: bytes, limit: int) -> int:
    """The end of the last line up to `limit` that does not stop inside quotation marks."""
    newline = _newline(text)
    end = last = text.rfind(newline, 0, limit) + 1
    quotes = text.count(b'"', 0, end)
    for _ in range(_LONGEST_CELL):
        if quotes % 2 == 0:
            return end or last
        start = text.rfind(newline, 0, end - 1) + 1
        end, quotes = start, quotes - text.count(b'"', start, end)
    return last  # the odd one was an inch mark


def _height(scan: pl.LazyFrame) -> int:
    return int(scan.select(pl.len()).collect().item())


@contextmanager
def _opened(path: str) -> Iterator[BinaryIO]:
    """Whatever goes wrong in reading it becomes a message."""
    with ExitStack() as stack:
        try:
            file = stack.enter_context(open(path, "rb"))
        except OSError as error:
            raise ValueError(f"cannot read it: {error.strerror}; check the path") from error
        try:
            yield file
        except (OSError, EOFError, zlib.error, pl.exceptions.PolarsError) as error:
            raise ValueError("the file is damaged or cut short; get a fresh copy") from error
