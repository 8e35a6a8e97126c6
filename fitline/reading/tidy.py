"""Rows of a spreadsheet or a text file that are no data."""

import re

import polars as pl

from fitline.cells.batch import LINE, Batch
from fitline.cells.values import parse
from fitline.records.table import NUMBER_READINGS

_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|totale|合计|总计):?", re.IGNORECASE)


def without_empty_rows(batch: Batch) -> Batch:
    empty = pl.repeat(True, batch.frame.height, eager=True)
    for cells in (batch.cells(name) for name in batch.frame.columns if name != LINE):
        empty &= (
            cells.str.strip_chars().fill_null("") == ""
            if cells.dtype == pl.String
            else cells.is_null()
        )
        if not empty.any():
            break
    return batch.filter(~empty.to_numpy())


def ends_with_total(batch: Batch) -> bool:
    """The last row alone says "Total", and one of its numbers is as large as the sum above it."""
    if batch.frame.height < 3:
        return False
    last = batch.frame.row(-1, named=True)
    labels = [
        name
        for name, cell in last.items()
        if isinstance(cell, str) and _TOTAL.fullmatch(cell.strip())
    ]
    if not any((batch.cells(name) == last[name]).sum() == 1 for name in labels):
        return False
    columns = (
        parse(batch.cells(name), reading)
        for name in last.keys() - {LINE}
        for reading in NUMBER_READINGS
    )
    return any(c[-1] and c[:-1].sum() and c[-1] / c[:-1].sum() > 0.999 for c in columns)
