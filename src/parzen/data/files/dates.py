"""Read dates and times by rewriting each spelling in year, month, day order."""

import re

import polars as pl

from parzen.data.files.column import AmbiguityError, Cells

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"({'|'.join(_MONTHS)})[a-z]*\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_YEAR = r"(\d{4}|\d\d)\b"
_YEAR_LAST = rf"^(\d\d?)[-/.](\d\d?)[-/.]{_YEAR}"
_SPELLINGS = {
    r"^(\d{4})[-/.](\d\d?)[-/.](\d\d?)": "${1}-${2}-${3}",
    r"^(\d{4})[-/](0[1-9]|1[0-2])$": "${1}-${2}-01",
    rf"(?i)^{_WEEKDAY}(\d\d?)(?:st|nd|rd|th|\.)?[- /]?{_MONTH}[- /,]*{_YEAR}": "${3}-${2}-${1}",
    rf"(?i)^{_WEEKDAY}{_MONTH} (\d\d?)(?:st|nd|rd|th)?,? {_YEAR}": "${3}-${1}-${2}",
    rf"(?i)^{_MONTH}[- ](\d{{4}})$": "${2}-${1}-01",
}
_TIMES = ["", " %H:%M:%S%.f", " %H:%M", " %I:%M:%S%.f %p", " %I:%M %p"]
_ZONED_TIMES = [" %H:%M:%S%.f%#z", " %H:%M%#z"]
_DATE_NAME = re.compile(r"(?i)(.*[ _.-])?(date|datum|fecha)|(date|datum|fecha) (of|de) .*")
_SERIAL_OF_1970 = 25569
_MILLISECONDS = (3e11, 4e12)  # since 1970, as in JSON; 202401311530 is less


def looks_like_date(text: pl.Expr) -> pl.Expr:
    """Whether a cell starts with a date."""
    return text.str.contains("|".join(f"(?:{pattern})" for pattern in [_YEAR_LAST, *_SPELLINGS]))


def read_dates(cells: Cells, day_first: bool | None) -> pl.Series:
    """Convert the cells to dates, or to datetimes if any has a time of day."""
    values = cells.text.str.to_date("%Y-%m-%d", strict=False)
    if values.null_count() == cells.text.null_count() and (cells.text.str.len_bytes() == 10).all():
        return values
    text = _reorder(cells, day_first)
    moments = pl.Series(text.name, [None], pl.Datetime("us")).new_from_index(0, text.len())
    for time in _TIMES + _ZONED_TIMES:
        unread = (moments.is_null() & text.is_not_null()).arg_true()
        parsed = text[unread].str.to_datetime("%Y-%m-%d" + time, time_unit="us", strict=False)
        if parsed.count():
            moments = moments.scatter(unread, parsed.dt.replace_time_zone(None))
            if time in _ZONED_TIMES:
                cells.note("converted the times to UTC")
    cells.require_all(moments, "date")
    return moments if text.str.contains(":").any() else moments.dt.date()


def read_day_numbers(values: pl.Series) -> pl.Series | None:
    """Dates from a column named as one that holds 20240131, 45322 or 1706659200000."""
    if not values.count() or not _DATE_NAME.fullmatch(values.name):
        return None
    is_whole = (values == values.floor()).all()
    if values.is_between(_SERIAL_OF_1970, 60_000).all():
        moments = ((values - _SERIAL_OF_1970) * 86_400).round().cast(pl.Int64) * 10**6
        return moments.cast(pl.Datetime("us")).cast(pl.Date if is_whole else pl.Datetime("us"))
    if is_whole and values.is_between(*_MILLISECONDS).all():
        moments = values.cast(pl.Int64).cast(pl.Datetime("ms")).cast(pl.Datetime("us"))
        return moments if (values % 86_400_000 > 0).any() else moments.dt.date()
    if is_whole and values.is_between(1800_01_01, 2199_12_31).all():
        dates = values.cast(pl.Int64).cast(pl.String).str.to_date("%Y%m%d", strict=False)
        return dates if dates.count() == values.count() else None
    return None


def _reorder(cells: Cells, day_first: bool | None) -> pl.Series:
    text = cells.text
    for pattern, replacement in _SPELLINGS.items():
        if text.str.contains(pattern).any():
            text = text.str.replace(pattern, replacement)
    year_last = cells.text.str.contains(_YEAR_LAST)
    if year_last.any():
        if day_first is None:
            day_first = _is_day_first(cells, year_last)
        order = "${3}-${2}-${1}" if day_first else "${3}-${1}-${2}"
        text = cells.text.str.replace(_YEAR_LAST, order).zip_with(year_last.fill_null(False), text)
    if text.str.contains(r"^\d\d-").any():
        cells.note("read two-digit years as 1969 to 2068")
        text = text.str.replace(r"^(69|[7-9]\d)-", "19${1}-").str.replace(r"^(\d\d)-", "20${1}-")
    numbers = [str(number) for number in range(1, 13)]
    text = text.str.replace_many(_MONTHS, numbers, ascii_case_insensitive=True)
    return text.str.replace(r" ?UTC$", "Z").str.replace(r"T|,\s+|\s+", " ")


def _is_day_first(cells: Cells, year_last: pl.Series) -> bool:
    first, second = (
        cells.text.str.extract(_YEAR_LAST, group).cast(pl.Int8, strict=False) for group in (1, 2)
    )
    days_first, days_second = (first > 12).sum(), (second > 12).sum()
    dotted = cells.text.filter(year_last).str.contains(r"^\d+\.").all()
    # Nobody writes the month first with dots.
    if days_first == days_second == 0 and not dotted and (first != second).any():
        raise cells.error(
            f"{cells.first(first != second)} could have the day or the month first; "
            "pass --day-first or --month-first",
            AmbiguityError,
        )
    day_first = days_first >= days_second
    cells.note(f"read the dates with the {'day' if day_first else 'month'} first")
    return day_first
