"""Read JSON Lines, or one JSON list of objects."""

import json
import re

import polars as pl

_START = re.compile(r'\s*(\[?)\s*\{\s*"')


def looks_like_json(text: str) -> bool:
    return bool(_START.match(text))


def read_records(text: str) -> pl.DataFrame:
    """A column for each key. Those of a nested object are named like `address.city`."""
    is_list = text.lstrip().startswith("[")
    read = pl.read_json if is_list else pl.read_ndjson
    try:
        try:
            frame = read(text.encode(), infer_schema_length=None)
        except pl.exceptions.PolarsError:
            parts = [text] if is_list else re.split(r"\r\n?|\n", text)
            frame = read(_standardise(parts).encode(), infer_schema_length=None)
        while nested := [name for name, dtype in frame.schema.items() if dtype == pl.Struct]:
            frame = frame.unnest(nested, separator=".")
    except pl.exceptions.PolarsError as error:
        raise ValueError(
            f"the JSON records do not make a table ({str(error).splitlines()[0][:100]}); "
            "write objects in which each key holds one kind of value"
        ) from error
    return frame


def _standardise(parts: list[str]) -> str:
    """Python writes NaN and Infinity, which polars refuses; and polars names no line."""
    constants = {"NaN": None, "Infinity": "inf", "-Infinity": "-inf"}
    rewritten = []
    for before, part in enumerate(parts):
        try:
            if part.strip():
                rewritten.append(json.dumps(json.loads(part, parse_constant=constants.get)))
        except json.JSONDecodeError as error:
            raise ValueError(
                f"line {before + error.lineno} is not valid JSON ({error.msg}, at character "
                f"{error.colno}); write one whole object on each line"
            ) from error
    return "\n".join(rewritten)
