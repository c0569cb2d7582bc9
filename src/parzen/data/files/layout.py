"""Find the table among the titles, units, totals and footnotes around it."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import pairwise

import polars as pl

from parzen.data.files.column import EmptyError, is_missing, quote
from parzen.data.files.dates import looks_like_date
from parzen.data.files.grid import LINE, Grid
from parzen.data.files.numbers import looks_like_number
from parzen.data.files.options import ReadOptions

_EDGE_ROWS = 100
_TOTAL = (
    r"(?i)^((grand |sub[- ]?)?(total(s|e|es)?|totaal)|sum(me|ma)?|somme|gesamt(summe)?"
    r"|average|mean|итого|合计|合計)\s*:?$"
)


@dataclass(frozen=True)
class _Row:
    line: int
    cells: tuple[str | None, ...]
    values: frozenset[int]  # positions of numbers and dates
    words: frozenset[int]  # positions of other text, markers of missing values aside

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell is not None]

    @property
    def is_remark(self) -> bool:
        first = self.filled[0]
        return first.endswith(":") or first.startswith(("# ", "```"))

    def __str__(self) -> str:
        return f"line {self.line} ({quote(' '.join(self.filled))})"


def find_table(
    grid: Grid, options: ReadOptions, notes: list[str]
) -> tuple[pl.DataFrame, dict[str, str]]:
    """The rows of data, and the name of each column to keep. What is left out is noted."""
    head = _classify(grid.cells.head(_EDGE_ROWS), options)
    measured = _measured_positions(head)
    header, start = _find_header(head, measured, options.header)
    if above := [row for row in head[:start] if row is not header]:
        notes.append(f"skipped {_describe(above)} above the data")
    if header is None and options.header is None:
        notes.append("found no header, so the columns are named 1, 2, ...; --header overrides")
    body = grid.cells.slice(start)

    if options.skip_footer is None:
        if footer := _find_footer(body, measured, options) if grid.is_last else []:
            notes.append(f"skipped {_describe(footer)} below the data; --skip-footer 0 keeps all")
        body = _check_totals(body.head(body.height - len(footer)), measured, notes)
    elif grid.is_last:
        body = body.head(max(body.height - options.skip_footer, 0))
    if header is not None:
        body = _drop_repeated_header(body, header, notes)
    if body.is_empty():
        raise EmptyError("the file has no rows of data" + (f" after {header}" if header else ""))
    first = header or head[start]
    _check_width(body, first, grid.count_fields(first.line), notes)
    return body, _name_columns(body, header)


def _classify(cells: pl.DataFrame, options: ReadOptions) -> list[_Row]:
    width = cells.width - 1
    text = pl.col("text")
    kinds = pl.DataFrame({"text": pl.concat(cells.drop(LINE).get_columns())}).select(
        pl.when(is_missing(text, options))
        .then(None)
        .otherwise(looks_like_number(text) | looks_like_date(text))
    )
    is_value = kinds.to_series().to_list()
    rows = []
    for index, row in enumerate(cells.iter_rows()):
        flags = is_value[index :: cells.height]
        values = frozenset(i for i in range(width) if flags[i])
        words = frozenset(i for i in range(width) if flags[i] is False)
        rows.append(_Row(row[-1], row[:-1], values, words))
    return rows


def _measured_positions(rows: list[_Row]) -> frozenset[int]:
    """The columns that hold mostly numbers or dates, from their first one down."""
    balance: dict[int, int] = {}
    for row in rows:
        for position in row.values:
            balance[position] = balance.get(position, 0) + 1
        for position in row.words & balance.keys():
            balance[position] -= 1
    return frozenset(position for position, excess in balance.items() if excess >= 0)


def _find_header(
    rows: list[_Row], measured: frozenset[int], has_header: bool | None
) -> tuple[_Row | None, int]:
    """Return the header, if any, and the index of the first row of data."""
    widths = sorted(len(row.filled) for row in rows)
    width = widths[len(widths) // 2]
    full = [i for i, row in enumerate(rows) if len(row.filled) >= width and not row.is_remark]
    first_full = full[0] if full else 0
    data = next((i for i in full if rows[i].values and not rows[i].words & measured), len(rows))

    def rank(index: int) -> tuple[int, ...]:
        row = rows[index]
        blank_lines_above = row.line - index
        labels = len(row.words & measured)
        return labels, -len(row.values), len(row.filled), not row.is_remark, blank_lines_above

    # A header has words where the rows below it have numbers.
    labelled = [
        index
        for index, row in enumerate(rows[:data])
        if row.words & measured and 2 * len(row.filled) >= width
    ]
    if labelled and has_header is not False:
        index = max(labelled, key=rank)
        has_units = index + 2 < len(rows) and _is_units(rows[index + 1], measured)
        return rows[index], index + 1 + has_units
    if has_header or (has_header is None and not measured):
        return rows[first_full], first_full + 1

    start = next((i for i, row in enumerate(rows) if row.values and not row.is_remark), 0)
    start = min(start, first_full)
    if has_header is None and _could_be_names(rows[start]):
        raise ValueError(f"{rows[start]} could be names or data; pass --header or --no-header")
    return None, start


def _is_units(row: _Row, measured: frozenset[int]) -> bool:
    return bool(row.words & measured) and not re.search(r"(?<![\w^])\d", " ".join(row.filled))


def _could_be_names(row: _Row) -> bool:
    """Years, and the 0, 1, 2 that pandas writes, are numbers that often name columns."""
    cells = [str(row.cells[position]) for position in sorted(row.values)]
    if len(cells) < 2:
        return False
    years = all(re.fullmatch(r"(19|20)\d\d(-\d\d){0,2}", cell) for cell in cells)
    counting = cells == [str(number) for number in range(len(cells))]
    return counting or (years and all(left < right for left, right in pairwise(cells)))


def _find_footer(body: pl.DataFrame, measured: frozenset[int], options: ReadOptions) -> list[_Row]:
    rows = _classify(body.tail(_EDGE_ROWS), options)
    start = len(rows)
    while start > 1 and measured:
        row = rows[start - 1]
        label = row.filled[0]
        # Under a name, empty cells are missing values; a footnote is a sentence or stands apart.
        apart = row.line > rows[start - 2].line + 1
        alone = len(row.filled) <= 2 and (" " in label or 0 in measured)
        is_note = not row.values and row.words and (apart or alone)
        # A label that recurs is a category, or the subtotal of a group.
        is_total = _has_total_label(row) and sum(other.filled[0] == label for other in rows) == 1
        if not (row.is_remark or is_note or is_total):
            break
        start -= 1
    return rows[start:]


def _has_total_label(row: _Row) -> bool:
    return any(re.match(_TOTAL, cell) for cell in row.filled[:2])


def _check_totals(body: pl.DataFrame, measured: frozenset[int], notes: list[str]) -> pl.DataFrame:
    """Drop subtotals. `Total` inside a table may be a category or a company, so only say so."""
    position = min(set(range(body.width - 1)) - measured, default=0)
    label = pl.nth(position)
    found = body.select(label.alias("label"), LINE).filter(pl.col("label").str.contains(_TOTAL))
    is_subtotal = found["label"].str.contains("(?i)^sub")
    if not (kept := found.filter(~is_subtotal)).is_empty():
        notes.append(
            f"kept {kept.height} row(s) labelled {quote(kept['label'][0])}, the first on line "
            f"{kept[LINE][0]}; if they are totals, remove them from the file"
        )
    return _drop_lines(body, found[LINE].filter(is_subtotal), "subtotal", notes)


def _drop_repeated_header(body: pl.DataFrame, header: _Row, notes: list[str]) -> pl.DataFrame:
    if not header.words:
        return body
    repeats = body.filter(pl.nth(position) == header.cells[position] for position in header.words)
    return _drop_lines(body, repeats[LINE], "repeated header", notes)


def _drop_lines(body: pl.DataFrame, lines: pl.Series, what: str, notes: list[str]) -> pl.DataFrame:
    if lines.is_empty():
        return body
    notes.append(f"skipped {lines.len()} {what} row(s), the first on line {lines[0]}")
    return body.filter(~pl.col(LINE).is_in(lines.implode()))


def _check_width(body: pl.DataFrame, first: _Row, width: int, notes: list[str]) -> None:
    """Look for rows with extra cells: a stray separator shifts values into the wrong columns."""
    used = max(position for position, cell in enumerate(first.cells) if cell) + 1
    width = max(width, used)
    filled = [column.is_not_null() for column in body.drop(LINE)]
    if lines := [body[LINE].filter(rows)[0] for rows in filled[width:] if rows.any()]:
        raise ValueError(
            f"line {min(lines)} has more cells than the {width} of {first}; name every column "
            "and quote values that hold the separator, or pass --separator or --skip"
        )
    if lines := [body[LINE].filter(rows)[0] for rows in filled[used:width] if rows.any()]:
        notes.append(f"line {min(lines)} goes further right than line {first.line}; check it")


def _name_columns(body: pl.DataFrame, header: _Row | None) -> dict[str, str]:
    named: dict[str, str] = {}
    for position, column in enumerate(body.drop(LINE)):
        label = header.cells[position] if header else None
        if label is None and column.null_count() == body.height:
            continue
        name = " ".join(unicodedata.normalize("NFC", label or str(position + 1)).split())
        # polars would take a name like ^...$ for a pattern.
        while name in named or re.fullmatch(r"\^.*\$", name):
            name = f"{name}_{position + 1}"
        named[name] = column.name
    return {key: name for name, key in named.items()}


def _describe(rows: list[_Row]) -> str:
    return str(rows[0]) + (f" and {len(rows) - 1} more" if len(rows) > 1 else "")
