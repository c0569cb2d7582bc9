"""Messages for the person at the terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def printable(text: str) -> str:
    """Spell out control characters, which in a file's text could drive the terminal."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def say(*messages: str) -> None:
    """Write each message as one line of plain text on standard error."""
    for message in messages:
        print(printable(f"parzen: {message}"), file=sys.stderr)


def summary(result: object) -> list[str]:
    """What the library says of a result, as messages."""
    first, *rest = repr(result).split("\n")
    return [first.removeprefix("<").removesuffix(">"), *rest]


@contextmanager
def progress(activity: str, steps: int | None = None) -> Iterator[Callable[..., None]]:
    """Show a bar on standard error, if that is a terminal. Call the result after each step, or
    with a number of steps.
    """
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    parts = (f"parzen: {activity}", BarColumn(), TimeElapsedColumn())
    console = Console(stderr=True)
    with Progress(*parts, console=console, transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task(activity, total=steps)
        yield lambda count=1: bar.advance(task, count)
