"""Rows of a spreadsheet or a text file that are no data."""

import re

import numpy as np
import polars as pl

from fitline.table.cells.numbers import is_number
from fitline.table.cells.values import floats
from fitline.table.part import LINE, Batch
from fitline.table.summary import NUMBER_READINGS

FOOT_ROWS = 4  # a total may be followed by an average and a source
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|totale|合计|总计)\b.*", re.IGNORECASE)


def without_empty_rows(batch: Batch) -> Batch:
    empty = pl.repeat(True, batch.frame.height, eager=True)
    for cells in map(batch.cells, _names(batch)):
        is_text = cells.dtype == pl.String
        empty &= cells.str.strip_chars().fill_null("") == "" if is_text else cells.is_null()
        if not empty.any():
            break
    return batch.filter(~empty.to_numpy())


def without_totals(batch: Batch, whole_file: bool) -> tuple[Batch, list[str]]:
    """A total is an outlier that would decide the fit."""
    rows = np.arange(batch.frame.height)
    for row in rows[2:][-FOOT_ROWS:].tolist():
        if _is_labelled_total(batch, row) or (whole_file and _is_sum(batch, row, slice(row))):
            note = f"Skipped a row of totals, and any below it: {batch.where(row)}."
            return batch.filter(rows < row), [note]
    if whole_file and _is_sum(batch, 0, slice(1, None)):
        return batch.filter(rows > 0), [f"Skipped a row of totals: {batch.where(0)}."]
    return batch, []


def _is_labelled_total(batch: Batch, row: int) -> bool:
    """This row alone says "Total", and one of its numbers is as large as the sum above it."""
    cells = batch.frame.row(row, named=True)
    labels = [name for name, cell in cells.items() if _TOTAL.fullmatch(str(cell).strip())]
    if not any((batch.cells(name) == cells[name]).sum() == 1 for name in labels):
        return False
    columns = (floats(batch.cells(name), r, []) for name in _names(batch) for r in NUMBER_READINGS)
    return any((total := np.nansum(c[:row])) and c[row] / total > 0.999 for c in columns)


def _is_sum(batch: Batch, row: int, others: slice) -> bool:
    """Every number of the row is the sum of the other rows', of which there are several."""

    def adds_up(values: np.ndarray) -> bool:
        rest = np.nan_to_num(values[others])
        exceeds = len(rest) >= 5 and abs(values[row]) > 1.5 * np.abs(rest).max()
        return bool(exceeds and np.isclose(values[row], rest.sum(), rtol=1e-5, atol=0))

    cells = batch.frame.row(row, named=True) if batch.frame.height else {}
    numeric = [
        name for name, cell in cells.items() if name != LINE and is_number(str(cell).strip())
    ]
    return bool(numeric) and all(
        any(adds_up(floats(batch.cells(name), reading, [])) for reading in NUMBER_READINGS)
        for name in numeric
    )


def _names(batch: Batch) -> list[str]:
    return [name for name in batch.frame.columns if name != LINE]
