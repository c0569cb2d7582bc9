"""Read one sheet of an Excel or OpenDocument workbook as a grid of cells."""

import io
from typing import Any

import polars as pl
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from parzen.data.files.column import quote
from parzen.data.files.grid import Grid, trim
from parzen.data.files.options import ReadOptions


def read_sheet(content: bytes, options: ReadOptions, notes: list[str]) -> tuple[Grid, pl.DataFrame]:
    """Every cell as text, and for each row of the sheet the cells that were stored as numbers."""
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        name = _choose_sheet(workbook, options.sheet, notes)
        rows = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(
            skip_empty_area=False
        )
    except CalamineError as error:
        raise ValueError(
            "the file is a zip archive, or a workbook that is damaged or has a password; "
            "extract it, or save it again as .xlsx or CSV"
        ) from error
    if not rows[options.skip :]:
        raise ValueError(f"sheet {name!r} is empty; choose another with --sheet")
    columns = {str(position): cells for position, cells in enumerate(zip(*rows, strict=True))}
    text = pl.DataFrame({key: list(map(_as_text, cells)) for key, cells in columns.items()})
    numbers = pl.DataFrame(
        pl.Series(key, [cell if type(cell) in (int, float) else None for cell in cells], pl.Float64)
        for key, cells in columns.items()
    )
    # Blanked, not removed, so that messages give the sheet's own row numbers.
    text = text.select(pl.when(pl.int_range(pl.len()) >= options.skip).then(pl.all()))
    return Grid(trim(text, pl.int_range(1, pl.len() + 1))), numbers


def _choose_sheet(workbook: CalamineWorkbook, wanted: str | None, notes: list[str]) -> str:
    names = workbook.sheet_names
    if wanted is not None:
        known = {str(position): name for position, name in enumerate(names, start=1)}
        known |= {name.casefold(): name for name in names}
        if wanted.casefold() not in known:
            raise ValueError(f"there is no sheet {wanted!r}; choose from {_listed(names)}")
        return known[wanted.casefold()]
    shown = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    if len(shown) < 2:
        return (shown or names)[0]
    # A cover or a summary often comes before the data.
    heights = {
        name: workbook.get_sheet_by_name(name, load_merged_cells=False).height for name in shown
    }
    longest = max(shown, key=heights.__getitem__)
    if others := [name for name in shown if name != longest and heights[name]]:
        notes.append(f"read the longest sheet, {quote(longest)}; --sheet picks {_listed(others)}")
    return longest


def _listed(names: list[str]) -> str:
    return ", ".join(map(quote, names))


def _as_text(cell: Any) -> str:
    return repr(cell).removesuffix(".0") if type(cell) is float else str(cell)
