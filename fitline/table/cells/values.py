"""A column's values, whether it comes as text or already typed."""

import numpy as np
lazy import polars as pl

from fitline.table.cells.dates import parse_dates, parse_hours, to_utc, to_wall
from fitline.table.cells.durations import parse_durations
from fitline.table.cells.marks import FLAGS, numeric_codes, without_marks
from fitline.table.cells.numbers import parse_numbers, without_unit
from fitline.table.part import Part
from fitline.table.summary import DATES, DURATIONS, NUMBERS, Meaning

MICROSECONDS_A_DAY = 86_400e6


def parse(cells: pl.Series, meaning: Meaning) -> pl.Series:
    """Typed values, with null for each cell that the spelling doesn't accept."""
    spelling = meaning.spelling
    if cells.dtype != pl.String or spelling == "text":
        return cells
    if spelling in NUMBERS:
        cells = cells.str.replace(r"^\s*[-–]\s*$", "0") if meaning.dash_is_zero else cells
        cells = without_marks(cells, meaning.missing) if meaning.missing else cells
        return parse_numbers(without_unit(cells, meaning.unit), spelling)
    if spelling in DATES:
        return parse_dates(cells, meaning)
    if spelling in DURATIONS:
        return parse_durations(cells, spelling)
    if spelling == "time":
        return parse_hours(cells)
    return cells.str.strip_chars().str.to_lowercase().replace_strict(FLAGS, default=None)


def is_plain(part: Part, name: str, meaning: Meaning) -> bool:
    """Whether the column is stored as the very numbers that it means, with none missing."""
    return name in part.arrays and meaning.spelling in NUMBERS and not meaning.missing


def values_of(part: Part, name: str, meaning: Meaning) -> np.ndarray:
    if is_plain(part, name, meaning):
        return part.array(name).astype(float, copy=False)
    return floats(part.cells(name), meaning)


def floats(cells: pl.Series, meaning: Meaning) -> np.ndarray:
    """Numbers, or days (for a date, since 1970 in UTC), with NaN for a missing value."""
    values = parse(cells, meaning)
    codes = numeric_codes(meaning.missing, has_decimal_commas=meaning.spelling == "comma")
    if isinstance(values.dtype, pl.Datetime):
        numbers = _days(values, meaning.zone)
        marks = pl.Series(meaning.missing, dtype=pl.String)
        codes = list(_days(parse_dates(marks, meaning), meaning.zone)) if meaning.missing else []
    elif values.dtype == pl.Duration:
        numbers, codes = values.to_physical().to_numpy() / MICROSECONDS_A_DAY, []
    else:
        numbers = values.to_numpy().astype(float, copy=False)
    return np.where(np.isin(numbers, codes), np.nan, numbers) if codes else numbers


def _days(times: pl.Series, zone: str) -> np.ndarray:
    if isinstance(times.dtype, pl.Datetime) and not times.dtype.time_zone:
        times = to_utc(times, zone)
    return times.to_physical().to_numpy() / MICROSECONDS_A_DAY


def wall_times(days: np.ndarray, zone: str) -> pl.Series:
    """The inverse of `floats` for dates: what the zone's clocks showed."""
    microseconds = pl.Series(np.rint(days * MICROSECONDS_A_DAY), nan_to_null=True)
    utc = microseconds.cast(pl.Int64).cast(pl.Datetime("us")).dt.round("1ms")
    return to_wall(utc, zone)


def as_text(values: pl.Series) -> pl.Series:
    """A whole number has no `.0`, and a date no midnight."""
    if values.dtype == pl.Duration:
        return values.dt.to_string("iso")
    text = values.cast(pl.String)
    if values.dtype == pl.Datetime:
        return text.str.replace(r"( 00:00:00)?\.000000$", "")
    return text.str.strip_suffix(".0") if values.dtype == pl.Float64 else text
