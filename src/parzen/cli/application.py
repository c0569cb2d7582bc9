"""The commands, and how a run ends."""

import re
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from parzen.cli.bins import bins
from parzen.cli.classify import classify
from parzen.cli.describe import describe
from parzen.cli.fit import fit
from parzen.cli.kde import kde
from parzen.cli.merge import merge
from parzen.cli.plot import plot
from parzen.cli.project import project
from parzen.cli.sample import sample
from parzen.cli.score import score
from parzen.cli.terminal import say

application = typer.Typer(add_completion=False, rich_markup_mode="markdown")
for _command in (describe, plot, kde, fit, sample, score, classify, bins, merge, project):
    application.command()(_command)

_ARGUMENT = re.compile(r"^(k|n|kernel|bandwidth|bins|bounds|period|method|weights|counts|device)=")


def _flag(argument: str) -> str:
    return f"{'-' if len(argument) == 1 else '--'}{argument} "


def _print_version(requested: bool) -> None:
    if requested:
        from importlib.metadata import version

        print(f"parzen {version('parzen')}")
        raise typer.Exit


@application.callback(context_settings={"help_option_names": ["-h", "--help"]})
def _overview(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """See and use the distribution of the columns of a file.

    Try: parzen describe --example iris -o report.html
    """


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return the exit status. A mistake gets one line, not a traceback."""
    arguments = sys.argv[1:] if arguments is None else arguments
    command = typer.main.get_command(application)
    try:
        return command.main(arguments or ["--help"], "parzen", standalone_mode=False) or 0
    except typer.TyperException as error:
        problem, status = error.format_message(), error.exit_code
    except (ValueError, TypeError) as error:
        # The library's arguments are our options.
        problem, status = _ARGUMENT.sub(lambda found: _flag(found[1]), str(error)), 1
    except MemoryError:
        problem, status = (
            "out of memory; use fewer rows, fewer columns or a smaller -n or --size",
            1,
        )
    say(f"error: {problem}")
    return status
