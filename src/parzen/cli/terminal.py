"""Messages for the person at the terminal."""

import sys


def printable(text: str) -> str:
    """Spell out control characters, which in a file's text could drive the terminal."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def say(*messages: str) -> None:
    """Write each message as one line of plain text on standard error."""
    for message in messages:
        print(printable(f"parzen: {message}"), file=sys.stderr)
