"""One column of a table, and what the readers of its cells share."""

from dataclasses import dataclass, field
from typing import Literal

import polars as pl

from parzen.data.files.options import ReadOptions

_MISSING = (
    r"(?i)^(|n/?a|n\.a\.|n\.?d\.?|<na>|-?nan|nat|null|none|nil|missing|\\n|[-–—.?]+"
    r"|#(n/a|nv|div/0!|value!|ref!|num!|name\?|null!))$"
)
# Among words these are answers: no insurance, North Dakota, a minus.
_ALSO_WORDS = r"(?i)^(none|nil|nd|nat|missing|[-–—]+)$"


class EmptyError(ValueError):
    """The file has no rows, which is no fault in one file of many."""


class AmbiguityError(ValueError):
    """The cells read well in two ways, and an option says which."""


@dataclass(frozen=True)
class Column:
    """A column's values, null where missing, and what was assumed in reading them."""

    values: pl.Series
    kind: Literal["number", "date", "duration", "category", "other", "empty"]
    notes: tuple[str, ...] = ()
    marks: frozenset[str] = frozenset()
    """The decimal mark by which its text was read, if that made a difference."""

    def __str__(self) -> str:
        """What the column holds, for a message that says why it is of no use."""
        subject, dtype = f"column {self.values.name!r}: it", self.values.dtype
        if self.kind == "empty":
            return f"{subject} has no values"
        if self.kind == "other":
            holds = "bytes" if dtype == pl.Binary else "records" if dtype == pl.Struct else "lists"
            return f"{subject} holds {holds}"
        if self.kind == "category":
            return f"{subject} holds values such as {quote(str(self.values.drop_nulls()[0]))}"
        return f"{subject} holds {self.kind}s"


@dataclass(frozen=True)
class Cells:
    """The text of a column, null where missing, while it is being interpreted."""

    text: pl.Series
    lines: pl.Series | None
    notes: list[str] = field(default_factory=list)
    marks: set[str] = field(default_factory=set)

    def first(self, where: pl.Series) -> str:
        """Quote and locate the first of the chosen cells, for a message."""
        index = where.arg_true()[0]
        place = f"in row {index + 1}" if self.lines is None else f"on line {self.lines[index]}"
        return f"{quote(self.text[index])} {place}"

    def note(self, assumption: str) -> None:
        self.notes.append(f"column {self.text.name!r}: {assumption}")

    def error(self, problem: str, kind: type[ValueError] = ValueError) -> ValueError:
        return kind(f"column {self.text.name!r}: {problem}")

    def require_all(self, values: pl.Series, kind: str) -> None:
        """Refuse to lose a cell that could not be read."""
        unread = self.text.is_not_null() & values.is_null()
        if unread.any():
            others = f" (nor are {unread.sum() - 1} more)" if unread.sum() > 1 else ""
            raise self.error(
                f"{self.first(unread)} is not a {kind}{others}; correct it, or leave it out "
                f"with --missing {quote(self.text.filter(unread)[0])}"
            )


def is_missing(text: pl.Expr, options: ReadOptions, *, among_words: bool = False) -> pl.Expr:
    """Whether a cell is one of the usual markers of a missing value, or one the user named."""
    usual = text.str.contains(_MISSING)
    if among_words:
        usual &= ~text.str.contains(_ALSO_WORDS)
    return usual | text.is_in([marker.strip() for marker in options.missing])


def quote(text: str) -> str:
    """Show a cell in a one-line message."""
    return repr(text if len(text) <= 50 else text[:47] + "...")
