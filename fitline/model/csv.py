"""Writing CSV that is safe to open in a spreadsheet."""

import io
from collections.abc import Iterable

import polars as pl

_FORMULA = r"^(?:\s*[=+\-@＝＋－＠]|[\t\r])"
_NUMBER = r"^\s*[-+][0-9.,]+(?:[eE][-+]?[0-9]+)?\s*$"


def csv_header(names: Iterable[str]) -> bytes:
    return csv_rows(pl.Series([name]) for name in names)


def csv_rows(columns: Iterable[pl.Series]) -> bytes:
    buffer = io.BytesIO()
    frame = pl.DataFrame({str(index): _defused(cells) for index, cells in enumerate(columns)})
    frame.write_csv(buffer, include_header=False)
    return buffer.getvalue()


def _defused(cells: pl.Series) -> pl.Series:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    if cells.dtype != pl.String:
        return cells
    is_formula = cells.str.contains(_FORMULA) & ~cells.str.contains(_NUMBER)
    return ("'" + cells).zip_with(is_formula.fill_null(False), cells)
