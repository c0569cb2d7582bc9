"""The pieces that every density's `repr` is made of."""

from collections.abc import Iterable, Sequence

from parzen.data.columns import Column


def one_line(kind: str, columns: Sequence[Column], *parts: str) -> str:
    """Such as "<kde of 'x': gaussian kernel; n = 5>". Empty parts are left out."""
    return f"<{kind} of {subject(columns)}: {joined(parts, '; ')}>"


def subject(columns: Sequence[Column]) -> str:
    if columns[0].name is None:
        return counted(len(columns), "variable")
    return listed([repr(column.name) for column in columns])


def sizes(n: int, missing: int, outside: str = "", *, effective: float | None = None) -> str:
    """How many rows were used, and how many were not."""
    used = f"n = {n:,}" + ("" if effective in (None, n) else f", effectively {effective:,.0f}")
    return joined([used, outside, f"{missing:,} missing" * bool(missing)], "; ")


def counted(count: float, noun: str) -> str:
    return f"{count:{',.0f' if count % 1 == 0 else ',.6g'}} {noun}" + "s" * (count != 1)


def listed(items: Sequence[str]) -> str:
    return ", ".join(items if len(items) <= 6 else [*items[:5], f"… ({len(items)} in all)"])


def joined(parts: Iterable[str], separator: str = ", ") -> str:
    """The parts that are not empty."""
    return separator.join(filter(None, parts))
