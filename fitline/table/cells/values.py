"""A column as floats or as levels, whether it comes as text or already typed."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from fitline.table.cells.dates import parse_dates, parse_hours
from fitline.table.cells.marks import FLAGS, numeric_codes, without_marks
from fitline.table.cells.numbers import parse_numbers
from fitline.table.cells.typed import MICROSECONDS_A_DAY
from fitline.table.summary import DATE_READINGS, NUMBER_READINGS, Reading


def parse(cells: pl.Series, reading: Reading) -> pl.Series:
    """Typed values, with null for each cell that the reading doesn't accept."""
    if cells.dtype != pl.String or reading == "text":
        return cells
    if reading in NUMBER_READINGS:
        return parse_numbers(cells, reading)
    if reading in DATE_READINGS:
        return parse_dates(cells, reading)
    if reading == "time":
        return parse_hours(cells)
    return cells.str.strip_chars().str.to_lowercase().replace_strict(FLAGS, default=None)


def floats(cells: pl.Series, reading: Reading, missing: Sequence[str]) -> np.ndarray:
    """Numbers, or days since 1970, with NaN for a missing value."""
    values = parse(cells, reading)
    if values.dtype == pl.Datetime:
        if missing:
            codes = parse_dates(pl.Series(missing), reading).drop_nulls()
            values = values.set(values.is_in(codes.implode()), None)
        return (values.to_physical() / MICROSECONDS_A_DAY).to_numpy()
    numbers = values.cast(pl.Float64).to_numpy()
    return (
        np.where(np.isin(numbers, numeric_codes(missing)), np.nan, numbers) if missing else numbers
    )


def as_text(values: pl.Series) -> pl.Series:
    """A whole number has no `.0`, and a date no midnight."""
    text = values.cast(pl.String)
    if values.dtype == pl.Datetime:
        return text.str.replace(r"( 00:00:00)?\.000000$", "")
    return text.str.strip_suffix(".0") if values.dtype == pl.Float64 else text


def levels(cells: pl.Series, reading: Reading, missing: Sequence[str]) -> pl.Series:
    """Each cell's level as it is shown, with "" for a missing value."""
    values = parse(cells, "text" if reading == "flag" else reading)
    shown = as_text(values).str.strip_chars()
    if values.dtype != cells.dtype:  # in new data, a word among numbers is a level too
        shown = shown.fill_null(without_marks(cells, missing))
    absent = shown.str.to_lowercase().is_in([word.strip().lower() for word in missing])
    if values.dtype != pl.String:
        absent |= values.is_not_null() & pl.Series(np.isnan(floats(values, reading, missing)))
    return shown.set(absent, None).fill_null("")


def level_keys(shown: pl.Series, reading: Reading) -> pl.Series:
    """Equal for spellings of one level."""
    keys = shown.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\s+", " ")
    if reading == "flag":
        return keys.replace({word: str(value) for word, value in FLAGS.items()})
    return keys


def factorise(cells: pl.Series) -> tuple[pl.Series, np.ndarray]:
    """The distinct cells, and each row's place among them."""
    distinct = cells.unique(maintain_order=True)
    if distinct.is_empty():
        return distinct, np.zeros(0, int)
    return distinct, cells.replace_strict(
        distinct, pl.int_range(len(distinct), eager=True)
    ).to_numpy()
