"""The options that say what to read, shared by every command that takes a table."""

import functools
import inspect
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from parzen.cli.patterns import matching, refuse_expanded
from parzen.cli.terminal import say

if TYPE_CHECKING:
    from parzen.data.files import Table

_SEPARATORS = {"tab": "\t", r"\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


def _option(flag: str, explanation: str, **settings: Any) -> Any:
    return typer.Option(flag, help=explanation, rich_help_panel="Ambiguous files", **settings)


def _check_separator(given: str | None) -> str | None:
    separator = given and _SEPARATORS.get(given, given)
    if separator is not None and (len(separator.encode()) != 1 or separator in '"\r\n'):
        raise typer.BadParameter(f"{given!r}; use one character such as ';', or tab or space")
    return separator


def _check_decimal(given: str | None) -> str | None:
    if given not in (None, ".", ","):
        raise typer.BadParameter(f"{given!r}; use . or ,")
    return given


Columns = Annotated[
    list[str] | None, typer.Argument(metavar="COLUMN", help="Names, or positions counted from 1.")
]
Weights = Annotated[str | None, typer.Option(metavar="COLUMN", help="How important each row is.")]
Counts = Annotated[str | None, typer.Option(metavar="COLUMN", help="How often each row occurred.")]

_FILE = Annotated[
    str | None,
    typer.Argument(
        metavar="FILE",
        help="CSV, TSV, Excel, Parquet, JSON Lines or .npy; a pattern in quotes; or - for a pipe.",
    ),
]
_EXAMPLE = Annotated[
    str | None, typer.Option(metavar="NAME", help="Read an example in place of FILE: iris.")
]
# One for each field of ReadOptions.
_READING = {
    "sheet": Annotated[
        str | None, _option("--sheet", "A workbook's sheet, by name or position.", metavar="NAME")
    ],
    "separator": Annotated[
        str | None,
        _option(
            "--separator", "A character, tab or space.", metavar="CHAR", callback=_check_separator
        ),
    ],
    "decimal": Annotated[
        str | None,
        _option("--decimal", "The decimal mark: . or ,", metavar="MARK", callback=_check_decimal),
    ],
    "encoding": Annotated[str | None, _option("--encoding", "Such as cp1251.", metavar="NAME")],
    "header": Annotated[
        bool | None, _option("--header/--no-header", "Whether a row names the columns.")
    ],
    "day_first": Annotated[
        bool | None, _option("--day-first/--month-first", "How to read 01/02/2024.")
    ],
    "skip": Annotated[
        int | None, _option("--skip", "Lines to ignore at the top.", metavar="N", min=0)
    ],
    "skip_footer": Annotated[
        int | None, _option("--skip-footer", "Rows to ignore at the end.", metavar="N", min=0)
    ],
    "missing": Annotated[
        list[str] | None,
        _option("--missing", "A cell that means no value. Repeatable.", metavar="TEXT"),
    ],
}


@dataclass(frozen=True)
class Source:
    """What the user asked to read, and the notes to print once the command has succeeded."""

    file: str | None
    example: str | None
    options: dict[str, Any]
    notes: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.example or ("standard input" if self.file == "-" else str(self.file))

    @functools.cached_property
    def paths(self) -> list[str]:
        """The file, or those that its pattern matches. An example or a pipe has none."""
        return [] if self.file in (None, "-") else matching(str(self.file))

    def read(self) -> "Table":
        """Read the example, the pipe or the files."""
        from parzen.data.files import read_example
        from parzen.data.files.stacking import stacked

        if self.example is not None:
            return read_example(self.example)
        if self.file is None:
            raise ValueError("name a FILE, - for a pipe, or try --example iris")
        tables = {path: table for path in self.paths or ["-"] if (table := self._read(path))}
        if not tables:
            raise ValueError(f"{self.name} has no rows of data")
        table = stacked(tables) if len(tables) > 1 else next(iter(tables.values()))
        self.notes.extend(table.notes)
        return table

    def _read(self, path: str) -> "Table | None":
        from parzen.data.files import ReadOptions, read_table
        from parzen.data.files.column import EmptyError

        try:
            content = sys.stdin.buffer.read() if self.file == "-" else Path(path).read_bytes()
        except OSError as error:
            raise ValueError(f"cannot read {path!r}: {error.strerror}; check the path") from error
        try:
            return read_table(content, ReadOptions(**self.options))
        except ValueError as error:
            if isinstance(error, EmptyError) and len(self.paths) > 1:
                return None
            raise ValueError(f"{path if self.paths else self.name}: {error}") from error


def reads_table(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command FILE, `--example` and the reading options in place of its first parameter.

    That parameter is a `Source`, and the next is `columns`.
    """

    @functools.wraps(command)
    def run(file: str | None, example: str | None, columns: list[str] | None, **rest: Any) -> None:
        from parzen.cli.compiling import announcing

        if example is not None and file is not None:
            columns = [file, *(columns or [])]
            file = None
        refuse_expanded(file, columns or [])
        given = {name: rest.pop(name) for name in _READING}
        source = Source(file, example, {key: x for key, x in given.items() if x is not None})
        try:
            with announcing(), warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", UserWarning)
                command(source, columns, **rest)
        except BrokenPipeError:
            say(*source.notes)
            raise
        source.notes.extend(str(warning.message) for warning in caught)
        # Last, so that the table does not scroll them away and a failure is one line.
        say(*dict.fromkeys(source.notes))

    keyword = inspect.Parameter.KEYWORD_ONLY
    _, *own = (p.replace(kind=keyword) for p in inspect.signature(command).parameters.values())
    file, *shared = (
        inspect.Parameter(name, keyword, default=None, annotation=annotation)
        for name, annotation in {"file": _FILE, "example": _EXAMPLE, **_READING}.items()
    )
    run.__signature__ = inspect.Signature([file, *own, *shared])  # type: ignore[attr-defined]
    return run
