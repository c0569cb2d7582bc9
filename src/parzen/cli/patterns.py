"""A FILE that stands for several, such as 'logs/*.csv'."""

import glob
import os


def matching(file: str) -> list[str]:
    """The files in order of name. A file of that very name comes before the pattern."""
    if os.path.exists(file):
        return [file]
    return sorted(filter(os.path.isfile, glob.glob(file, recursive=True))) or [file]


def refuse_expanded(file: str | None, columns: list[str]) -> None:
    """A shell turns a bare pattern into several arguments, which would be taken for columns."""
    suffix = os.path.splitext(file or "")[1]
    if suffix and columns and columns[0].endswith(suffix) and os.path.isfile(columns[0]):
        raise ValueError(
            f"{columns[0]!r} is a file, not a COLUMN; to read several, give one pattern in "
            f"quotes, such as '*{suffix}'"
        )
