"""Rows with nothing in them."""

import polars as pl

from fitline.table.part import Part


def without_empty_rows(part: Part) -> Part:
    empty = pl.repeat(True, part.rows, eager=True)
    for cells in map(part.cells, part.names):
        is_text = cells.dtype == pl.String
        empty &= cells.str.strip_chars().fill_null("") == "" if is_text else cells.is_null()
        if not empty.any():
            break
    return part.filter(~empty.to_numpy())
