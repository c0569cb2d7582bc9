"""The options that say what to read, shared by every command that takes a table."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from parzen.data.files import ReadOptions, Table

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


File = Annotated[
    str | None,
    typer.Argument(metavar="FILE", help="CSV, TSV (also gzipped) or Parquet; - reads a pipe."),
]
Example = Annotated[
    str | None, typer.Option(metavar="NAME", help="Read an example in place of FILE: iris.")
]
Separator = Annotated[
    str | None,
    _option("--separator", "A character, tab or space.", metavar="CHAR", callback=_check_separator),
]
Decimal = Annotated[
    str | None,
    _option("--decimal", "The decimal mark: . or ,", metavar="MARK", callback=_check_decimal),
]
Encoding = Annotated[str | None, _option("--encoding", "Such as cp1251.", metavar="NAME")]
Header = Annotated[bool | None, _option("--header/--no-header", "Whether a row names the columns.")]
DayFirst = Annotated[bool | None, _option("--day-first/--month-first", "How to read 01/02/2024.")]
Skip = Annotated[int, _option("--skip", "Lines to ignore at the top.", metavar="N", min=0)]
SkipFooter = Annotated[
    int | None, _option("--skip-footer", "Rows to ignore at the end.", metavar="N", min=0)
]
Missing = Annotated[
    list[str] | None,
    _option("--missing", "A cell that means no value. Repeatable.", metavar="TEXT"),
]


def load(file: str | None, example: str | None, options: "ReadOptions") -> "Table":
    """Read the example, the pipe or the file."""
    from parzen.data.files import read_example, read_table

    if example is not None:
        return read_example(example)
    if file is None:
        raise ValueError("name a FILE, - for a pipe, or try --example iris")
    try:
        return read_table(
            sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes(), options
        )
    except OSError as error:
        raise ValueError(f"cannot read FILE {file!r}: {error.strerror}; check the path") from error
    except ValueError as error:
        raise ValueError(f"{'standard input' if file == '-' else file}: {error}") from error
