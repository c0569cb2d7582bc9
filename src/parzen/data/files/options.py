"""What a user can state about a file."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    """Each field settles one ambiguity; `None` leaves it to the file's contents."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    day_first: bool | None = None
    skip: int = 0
    skip_footer: int | None = None
    missing: tuple[str, ...] = ()
