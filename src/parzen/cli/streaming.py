"""Summarise the columns of files that are too large to read whole, here or on a Dask cluster."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import polars as pl

from parzen.cli.source import Source
from parzen.cli.terminal import progress
from parzen.data.files import ReadOptions, Table
from parzen.data.files.streaming import Part, Piece
from parzen.streams.partitions import in_a_tree, task
from parzen.streams.summary import Summary

Group = tuple[str, ...]
MOST_BYTES = 1 << 30
_CONNECTING_SECONDS = 10
_DETAILS, _MORE = r" \d[\d,]*|(?<!^column) '.*?'", " (and the like further on)"


@dataclass
class Found:
    """The summary of each group of columns, or why it has none, and what was assumed."""

    summaries: dict[Group, Summary | str]
    notes: dict[str, str] = field(default_factory=dict)
    """The first of each kind, as every piece would repeat them with other line numbers."""
    marks: set[tuple[str, str]] = field(default_factory=set)
    """Each column's name with each decimal mark by which some piece of it was read."""

    def note(self, notes: Iterable[str]) -> None:
        for note in notes:
            first = self.notes.setdefault(kind := re.sub(_DETAILS, "", note), note)
            if first != note and not first.endswith(_MORE):
                self.notes[kind] += _MORE


class Stream:
    """The files of a source, of which only the `head` is in memory."""

    def __init__(self, source: Source, forced: bool, scheduler: str | None) -> None:
        self._source, self._forced, self._scheduler = source, forced, scheduler
        self.parts = [Part(path, ReadOptions(**source.options)) for path in source.paths]

    def head(self, *names: str | None) -> Table:
        """The first piece that has rows, and if possible values in all the named columns."""
        first = None
        for part in self.parts:
            with _naming(part):
                for piece in part.pieces():
                    if (table := piece.table).frame.height:
                        if all(_has_values(table, name) for name in names if name):
                            return table
                        first = first or table
        if not first:
            raise ValueError(f"{self._source.name} has no rows of data")
        return first

    def serves(self, obstacle: str | None) -> bool:
        """If something needs all the rows they are read whole, unless the user said to stream."""
        if obstacle and self._forced:
            flag = "--scheduler" if self._scheduler else "--stream"
            raise ValueError(f"{obstacle} needs all the rows in memory; leave out {flag}")
        return not obstacle

    def summaries(self, groups: list[Group], masses: dict[str, Any]) -> Callable[[Group], Summary]:
        """Read the files once. The result gives a group's summary, or raises its problem."""
        names = {argument: series.name for argument, series in masses.items()}
        read = partial(_summarised, groups, names)
        found = self._on_cluster(read) if self._scheduler else self._here(read)
        self._source.notes.extend(found.notes.values())

        def summary_of(group: Group) -> Summary:
            if isinstance(summary := found.summaries[group], str):
                raise ValueError(summary)
            for name in *group, *names.values():
                if {(name, "."), (name, ",")} <= found.marks:
                    raise ValueError(
                        f"column {name!r}: some rows seem to have a decimal point and others a "
                        "decimal comma; pass --decimal . or --decimal ,"
                    )
            return summary

        return summary_of

    def _here(self, read: Callable[..., Found]) -> Found:
        sizes = [os.path.getsize(part.path) for part in self.parts]
        with progress("reading", sum(sizes)) as advance:
            return read(self.parts, lambda index, share: advance(sizes[index] * share))

    def _on_cluster(self, read: Callable[..., Found]) -> Found:
        try:
            from distributed import Client, as_completed
        except ImportError:
            raise ValueError("--scheduler needs Dask; pip install 'parzen[dask]'") from None
        try:
            client = Client(self._scheduler, timeout=_CONNECTING_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ValueError(
                f"--scheduler {self._scheduler!r} cannot be reached; give the address of a "
                "running Dask scheduler, such as tcp://host:8786"
            ) from error
        with client:
            leaves = []
            for whole in self.parts:
                with _naming(whole):
                    parts = replace(whole, path=os.path.abspath(whole.path)).divided()
                leaves += [task(partial(read, [part]))() for part in parts]
            ticks = [task(bool)(leaf) for leaf in leaves]
            result, *ticks = client.compute([in_a_tree(leaves, _merged), *ticks])
            with progress("reading", len(ticks)) as advance:
                for _ in as_completed(ticks, loop=client.loop, with_results=True):
                    advance(1)
            found: Found = result.result()
            return found


def stream_of(source: Source, wanted: bool | None, scheduler: str | None) -> Stream | None:
    """None if the source is to be read whole."""
    if scheduler and wanted is False:
        raise ValueError("--scheduler always streams; leave out --no-stream")
    forced = bool(wanted or scheduler)
    if wanted is False or not (source.paths and all(map(os.path.isfile, source.paths))):
        if forced:
            source.read()  # which says so if the file is not there
            raise ValueError(
                f"{source.name} cannot be streamed; name a file, or a pattern of files"
            )
        return None
    stream, size = Stream(source, forced, scheduler), 0
    for part in () if forced else stream.parts:
        with _naming(part):
            size += part.footprint()
    return stream if forced or size > MOST_BYTES else None


def obstacle_in(columns: int, most: int) -> str | None:
    """For `Stream.serves`, if a summary can stand in for at `most` so many columns."""
    return f"this estimate of {columns} columns" if columns > most else None


def _has_values(table: Table, name: str) -> bool:
    try:
        return table.labels(name).values.count() > 0
    except ValueError:
        return True  # which the command will report


@contextmanager
def _naming(part: Part) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{part.path}: {error}") from error


def _summarised(
    groups: list[Group],
    masses: dict[str, str],
    parts: list[Part],
    advance: Callable[[int, float], None] = lambda index, share: None,
) -> Found:
    found = Found({group: Summary() for group in groups})
    names = [*dict.fromkeys(name for group in [*groups, masses.values()] for name in group)]
    for index, part in enumerate(parts):
        done = 0.0
        with _naming(part):
            for piece in _read_ahead(part.pieces(names)):
                found.note(piece.table.notes)
                given = {argument: _values(piece, name, found) for argument, name in masses.items()}
                for group, summary in found.summaries.items():
                    try:
                        if isinstance(summary, Summary):
                            summary.update(
                                {name: _values(piece, name, found) for name in group}, **given
                            )
                    except ValueError as error:
                        found.summaries[group] = f"{part.path}: {error}"
                advance(index, piece.done - done)
                done = piece.done
                if not any(isinstance(summary, Summary) for summary in found.summaries.values()):
                    return found
    return found


def _read_ahead(pieces: Iterator[Piece]) -> Iterator[Piece]:
    """Each piece is read while the one before it is summarised."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, pieces, None)
        while piece := coming.result():
            coming = pool.submit(next, pieces, None)
            yield piece


def _values(piece: Piece, name: str, found: Found) -> pl.Series:
    if name not in piece.table.names:
        raise ValueError(f"there is no column {name!r}; use a pattern that matches like files")
    column = piece.column(name)
    if column.kind not in ("number", "date", "duration", "empty"):
        lines = piece.table.lines
        where = "" if lines is None else f" from line {lines[piece.own][0]} on"
        raise ValueError(f"column {name!r}: it holds mostly text{where}, unlike the first rows")
    found.note(column.notes)
    found.marks.update((name, mark) for mark in column.marks)
    return column.values.cast(pl.Float64) if column.kind == "empty" else column.values


def _merged(*parts: Found) -> Found:
    whole = Found({group: Summary() for group in parts[0].summaries})
    for part in parts:
        whole.note(note.removesuffix(_MORE) for note in part.notes.values())
        whole.marks |= part.marks
        for group, summary in part.summaries.items():
            if isinstance(held := whole.summaries[group], Summary):
                whole.summaries[group] = (
                    held.merge(summary) if isinstance(summary, Summary) else summary
                )
    return whole
