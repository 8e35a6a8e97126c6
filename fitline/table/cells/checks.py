"""The values of a column that a model uses as a number, or the reason why there are none."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from fitline.errors import FitlineError
from fitline.table.cells.marks import without_marks
from fitline.table.cells.values import floats, parse
from fitline.table.part import Batch, Cell
from fitline.table.summary import DATE_READINGS, NUMBER_READINGS, Reading, kin

_NOUNS = dict.fromkeys(NUMBER_READINGS, "a number") | dict.fromkeys(DATE_READINGS, "a date")
_NOUNS |= {"time": "a time of day", "flag": "yes or no"}
_SPELLINGS = {
    "point": " with a decimal point (see `read.decimal`)",
    "comma": " with a decimal comma (see `read.decimal`)",
    "date": " in a known order (see `read.dates`)",
    "day-first": " in day-first order (see `read.dates`)",
    "month-first": " in month-first order (see `read.dates`)",
}


def number_values(
    batch: Batch, name: str, reading: Reading, log: bool, missing: Sequence[str]
) -> np.ndarray:
    """NaN stands for a missing value, and never for a cell that could not be read."""
    cells = batch.cells(name)
    values = floats(cells, reading, missing)
    suspects = np.flatnonzero(~np.isfinite(values))
    if cells.dtype == pl.String:
        unread = cells.gather(suspects)
        bad = suspects[
            (
                without_marks(unread, missing).is_not_null() & parse(unread, reading).is_null()
            ).to_numpy()
        ]
    elif (cells.dtype == pl.Datetime) == (reading in DATE_READINGS):
        bad = suspects[np.isinf(values[suspects])]
    else:
        bad = np.flatnonzero(~np.isnan(values))
    if len(bad):
        raise FitlineError(
            bad_cell(name, Cell(batch.where(bad[0]), str(cells[int(bad[0])])), reading)
        )
    if log and (values <= 0).any():
        row = int((values <= 0).argmax())
        raise FitlineError(
            f'{batch.where(row)}: column "{name}" has {values[row]:g}, '
            "and `log` needs values above 0. "
            "Take the column off `log`, or add the value to `read.missing`."
        )
    return np.log(values) if log else values


def bad_cell(name: str, cell: Cell, reading: Reading) -> str:
    text = pl.Series([cell.text])
    spelt_otherwise = any(parse(text, other).count() for other in kin(reading) if other != reading)
    noun = _NOUNS[reading] + (_SPELLINGS[reading] if spelt_otherwise else "")
    return (
        f'{cell.where}: column "{name}" has "{cell.text[:80]}", which is not {noun}. '
        "Mend the cell, add it to `read.missing` if it means that there is no value, "
        "or train with the column in `categorical` or `drop`."
    )
