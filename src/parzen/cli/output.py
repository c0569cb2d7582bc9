"""Where results go: standard output, or a file that appears whole or not at all."""

import contextlib
import io
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from parzen.cli.terminal import printable
from parzen.data.writing import replacing

if TYPE_CHECKING:
    import polars as pl

TABLES = (".csv", ".tsv", ".parquet")
PICTURES = (".png", ".svg", ".pdf")
_EXTENSIONS = ", ".join(TABLES + PICTURES)

Output = Annotated[
    str | None,
    typer.Option(
        "--output", "-o", metavar="PATH", help=f"Write a table or a picture: {_EXTENSIONS}."
    ),
]


def choose_format(output: str | None, file: str | None) -> str:
    """The extension to write. Called before the work, so that a mistake costs no time."""
    if output is None or output == "-":
        return ".csv"
    path = Path(output)
    if path.suffix.lower() not in TABLES + PICTURES:
        raise ValueError(f"-o {output!r} has no known extension; use one of {_EXTENSIONS}")
    if not os.path.isdir(path.parent):
        raise ValueError(f"-o {output!r}: there is no folder {str(path.parent)!r}; create it first")
    with contextlib.suppress(OSError):
        if file and os.path.samestat(os.stat(0 if file == "-" else file), path.stat()):
            raise ValueError(f"-o {output!r} is the input file; choose another name")
    return path.suffix.lower()


def encode_table(table: "pl.DataFrame", extension: str) -> bytes:
    """The table as the contents of a file."""
    import polars as pl

    content = io.BytesIO()
    if extension == ".parquet":
        table.write_parquet(content)
        return content.getvalue()
    # Text has no form for durations that other programs read.
    table = table.with_columns(pl.col(pl.Duration).dt.total_seconds(fractional=True))
    table = table.rename(_inert).with_columns(
        column.replace({text: _inert(text) for text in column.unique()})
        for column in table.select(pl.col(pl.String))
    )
    table.write_csv(content, separator="\t" if extension == ".tsv" else ",")
    return content.getvalue()


def _inert(text: str) -> str:
    """Keep a spreadsheet from running text as a formula."""
    return "'" * text.lstrip().startswith(("=", "+", "-", "@")) + printable(text)


def write(content: bytes, output: str | None) -> None:
    """Write to the file, or with none to standard output."""
    try:
        if output is None or output == "-":
            sys.stdout.buffer.write(content)
            sys.stdout.buffer.flush()
        else:
            with replacing(output) as file:
                file.write(content)
    except BrokenPipeError:
        raise  # Typer ends quietly when the reader, such as `head`, has had enough
    except OSError as error:
        place = f"-o {output!r}" if output else "standard output"
        raise ValueError(f"cannot write {place}: {error.strerror}; choose another place") from error
