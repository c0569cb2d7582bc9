"""Where results go: standard output, or a file that appears whole or not at all."""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from parzen.cli.patterns import matching
from parzen.data.writing import replacing

if TYPE_CHECKING:
    import polars as pl

TABLES = (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl")
PICTURES = (".png", ".svg", ".pdf")
RESULTS = TABLES + PICTURES
MODELS = (".parzen",)


def option(explanation: str, formats: tuple[str, ...]) -> Any:
    """`-o`, for a command that writes these formats."""
    explanation = f"{explanation}: {', '.join(formats)}."
    return typer.Option("--output", "-o", metavar="PATH", help=explanation)


Output = Annotated[str | None, option("Write a table or a picture", RESULTS)]
TableOutput = Annotated[str | None, option("Write the table to a file", TABLES)]


def choose_format(output: str | None, formats: tuple[str, ...], *inputs: str | None) -> str:
    """The extension to write, the first of `formats` for standard output.

    Called before the work, so that a mistake costs no time.
    """
    if output is None or output == "-":
        return formats[0]
    path = Path(output)
    if path.suffix.lower() not in formats:
        raise ValueError(f"-o {output!r} must end in one of {', '.join(formats)}")
    if not os.path.isdir(path.parent):
        raise ValueError(f"-o {output!r}: there is no folder {str(path.parent)!r}; create it first")
    for file in (file for given in filter(None, inputs) for file in matching(given)):
        with contextlib.suppress(OSError):
            if os.path.samestat(os.stat(0 if file == "-" else file), path.stat()):
                raise ValueError(f"-o {output!r} is the input file; choose another name")
    return path.suffix.lower()


def write_table(table: "pl.DataFrame", extension: str, output: str | None) -> None:
    from parzen.data.files.saving import encode_table

    write(encode_table(table, extension), output)


def write(content: bytes, output: str | None) -> None:
    """Write to the file, or with none to standard output."""
    with explaining_failure(output):
        if output is None or output == "-":
            sys.stdout.buffer.write(content)
            sys.stdout.buffer.flush()
        else:
            with replacing(output) as file:
                file.write(content)


@contextlib.contextmanager
def explaining_failure(output: str | None) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # Typer ends quietly when the reader, such as `head`, has had enough
    except OSError as error:
        place = f"-o {output!r}" if output else "standard output"
        raise ValueError(f"cannot write {place}: {error.strerror}; choose another place") from error
