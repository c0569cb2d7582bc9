"""Read numbers as people and spreadsheets write them."""

from collections.abc import Callable

import polars as pl

from parzen.data.files.column import AmbiguityError, Cells

_CURRENCY = r"[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|kr\.?|Rs\.?"
_UNIT = rf"{_CURRENCY}|[%‰]|°\p{{L}}?|\p{{L}}{{1,5}}[²³]?(?:/\p{{L}}{{1,3}}[²³]?)?"
_MINUS = "[-−–－]"
_GROUP = r"[\s'’]"
_DIGITS = rf"[.,]?\d(?:[\d.,]|{_GROUP}\d{{3}})*(?:[eE][-+]?\d+)?"
_PARTS = (
    rf"^(?:\+|{_MINUS})?\(?\s*(?:(?:{_CURRENCY})\s*)?(?:\(|{_MINUS})?\s*{_DIGITS}"
    rf"\)?\s*(?:{_UNIT})?\s*(?:\)|{_MINUS})?$"
)
_WIDE_DIGITS = dict(zip("０１２３４５６７８９．，", "0123456789.,", strict=True))
_OTHER_MARK = {".": ",", ",": "."}


def looks_like_number(text: pl.Expr) -> pl.Expr:
    """Whether a cell is a number, with any sign, grouping, currency or unit."""
    return text.str.contains(_PARTS) | text.str.contains(r"(?i)^[-+]?inf(inity)?$")


def proven_marks(digits: pl.Series) -> set[str]:
    """The decimal marks that some cell needs: `1,5` needs a comma, and `1,500` needs neither."""
    point, comma = _fits(digits, "."), _fits(digits, ",")
    return {mark for mark, only in [(".", point & ~comma), (",", comma & ~point)] if only.any()}


def read_numbers(
    cells: Cells, decimal: str | None, likely_mark: Callable[[str], str | None]
) -> pl.Series:
    """Convert the cells to floats, or to integers if floats would round them.

    Where they read both ways, `likely_mark` is given the mark in doubt and returns the decimal
    mark that the rest of the file suggests.
    """
    text = cells.text
    plain = text.cast(pl.Float64, strict=False)
    if plain.is_infinite().any():
        cells.require_all(plain.is_infinite().replace(True, None), "finite number")
    is_plain = plain.null_count() == text.null_count()
    if is_plain and (decimal or _only(proven_marks(text.head(1000)))) == ".":
        cells.marks.add(".")
        return keep_whole(text, plain)

    bare = is_plain or text.str.contains(r"^-?[0-9][0-9.,]*$").all()
    if not bare:
        text = text.str.replace_many(_WIDE_DIGITS)
    digits = text if bare else text.str.extract(_DIGITS, 0).str.replace_all(_GROUP, "")
    if mark := decimal or _choose_mark(cells, digits, likely_mark):
        cells.marks.add(mark)
    mark = mark or "."
    ungrouped = digits.str.replace_all(_OTHER_MARK[mark], "", literal=True)
    ungrouped = ungrouped.str.replace(",", ".", literal=True)
    values = keep_whole(ungrouped, ungrouped.cast(pl.Float64, strict=False))
    readable = _fits(digits, mark)
    if not bare:
        balanced = text.str.count_matches(r"\(") == text.str.count_matches(r"\)")
        readable &= text.str.contains(_PARTS) & balanced
    values = values.set(~readable.fill_null(True), None)
    cells.require_all(values, "number" if mark == "." else "number with a decimal comma")
    return values if bare else _apply_units(cells, text, _apply_signs(cells, text, values))


def keep_whole(source: pl.Series, floats: pl.Series) -> pl.Series:
    """`floats`, unless they round whole numbers of `source` that 64 bits can hold."""
    if source.dtype.is_float() or not (floats.abs() >= 2.0**53).any():
        return floats
    for dtype in (pl.Int64, pl.UInt64):
        whole = source.cast(dtype, strict=False)
        if whole.null_count() == floats.null_count():
            return whole
    return floats


def _only(marks: set[str]) -> str | None:
    return next(iter(marks)) if len(marks) == 1 else None


def _fits(digits: pl.Series, mark: str) -> pl.Series:
    group = f"[{_OTHER_MARK[mark]}]"
    # Groups of two are Indian: 12,34,567.
    whole = rf"\d*|[1-9]\d{{0,2}}({group}\d{{3}})+|[1-9]\d?({group}\d\d)+{group}\d{{3}}"
    return digits.str.contains(rf"^[-+]?({whole})([{mark}]\d*)?([eE][-+]?\d+)?$")


def _choose_mark(
    cells: Cells, digits: pl.Series, likely_mark: Callable[[str], str | None]
) -> str | None:
    marked = digits.str.contains("[.,]")
    if not marked.any():
        return None
    point, comma = _fits(digits, ".").sum(), _fits(digits, ",").sum()
    if point > comma:
        return "."
    if comma > point:
        cells.note("read the comma as the decimal mark")
        return ","
    if proven_marks(digits) or not (_fits(digits, ".") & marked).any():
        return "."  # some cell is wrong either way, and the caller names it
    seen = "," if "," in digits.filter(marked)[0] else "."
    mark = likely_mark(seen)
    if mark is None:
        raise cells.error(
            f"{cells.first(marked)} could have a decimal mark or a thousands separator; "
            "pass --decimal . or --decimal ,",
            AmbiguityError,
        )
    if "," in (seen, mark):
        role = "the decimal mark" if seen == mark else "a thousands separator"
        cells.note(f"read {seen!r} in {cells.first(marked)} as {role}; --decimal overrides")
    return mark


def _apply_signs(cells: Cells, text: pl.Series, values: pl.Series) -> pl.Series:
    bracketed = text.str.contains("(", literal=True)
    if bracketed.any():
        cells.note(f"read brackets as a minus sign, as in {cells.first(bracketed)}")
    negative = bracketed | text.str.contains(rf"^\D*{_MINUS}|{_MINUS}$")
    if not negative.any():
        return values
    if values.dtype == pl.UInt64:
        values = values.cast(pl.Float64)
    return (-values).zip_with(negative.fill_null(False), values)


def _apply_units(cells: Cells, text: pl.Series, values: pl.Series) -> pl.Series:
    units = text.str.replace(_DIGITS, "").str.replace_all(rf"[\s()+]|{_MINUS}", "")
    if not (units != "").any():
        return values
    unit = units.filter(units != "")[0]
    # Spreadsheets often sign only the first amount, but 5 beside 5% or 5k is another scale.
    is_currency = pl.Series([unit]).str.contains(f"^({_CURRENCY})$")[0]
    different = (units != unit) & (values != 0) & ((units != "") | (not is_currency))
    if different.any():
        raise cells.error(
            f"{cells.first(units == unit)} and {cells.first(different)} have different units; "
            "write the column in one unit"
        )
    if unit == "%":
        cells.note("read percentages as fractions, so 50% is 0.5")
        return values / 100
    cells.note(f"left off the unit {unit!r}")
    return values
