"""Dates and times of day as people write them."""

import re

import polars as pl

from fitline.table.summary import Reading

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    name[:length]: str(number)
    for number, name in enumerate(_MONTHS.split(), 1)
    for length in (3, 4, None)
}
_MONTH = "|".join(_MONTH_NUMBERS)
_CLOCK = (
    r"(?P<hour>[0-9]{1,2})[:.](?P<minute>[0-5][0-9])(?:[:.](?P<second>[0-5][0-9](?:\.[0-9]+)?))?"
    r"\s*(?:(?P<half>[ap])\.?m\.?)?"
)
_ZONE = r"\s*(?:z|utc|gmt|(?P<zone>[+-][0-9]{2}:?(?:[0-9]{2})?))?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_YEAR = r"(?P<year>[0-9]{4}|[0-9]{2})"

# Spellings that leave no doubt about which number is the day.
_CLEAR = (
    r"(?P<year>[0-9]{4})[-/.年](?P<month>[0-9]{1,2})[-/.月](?P<day>[0-9]{1,2})日?",
    rf"(?P<day>[0-9]{{1,2}})(?:st|nd|rd|th|\.)?[-/ ]?(?P<month>{_MONTH})[.,]?[-/ ]?{_YEAR}",
    rf"(?P<month>{_MONTH})\.?[-/ ](?P<day>[0-9]{{1,2}})(?:st|nd|rd|th)?,?[-/ ]{_YEAR}",
    r"(?P<year>(?:19|20)[0-9]{2})[-/年](?P<month>[0-9]{2})月?",
    r"(?P<month>[0-9]{2})/(?P<year>(?:19|20)[0-9]{2})",
    rf"(?P<month>{_MONTH})[- ](?P<year>[0-9]{{4}})",
)
_ORDERED = {
    "day-first": rf"(?P<day>[0-9]{{1,2}})[-/.](?P<month>[0-9]{{1,2}})[-/.]{_YEAR}",
    "month-first": rf"(?P<month>[0-9]{{1,2}})[-/.](?P<day>[0-9]{{1,2}})[-/.]{_YEAR}",
}

# A quick, generous test, to spare most text the patterns above.
MAYBE_DATE = (
    rf"(?i)^{_WEEKDAY}(?:[0-9]{{1,4}}[-/.:年][0-9]"
    rf"|(?:[0-9]{{1,2}}[a-z.]{{0,2}}[-/ ]?)?(?:{_MONTH})[-/ .,]*[0-9])"
)


def is_date_or_time(cell: str) -> bool:
    patterns = (f"{_CLOCK}$", *map(_with_clock, (*_CLEAR, _ORDERED["day-first"])))
    return bool(re.match(MAYBE_DATE, cell)) and any(re.match(p, cell.lower()) for p in patterns)


def _with_clock(spelling: str) -> str:
    return rf"^{_WEEKDAY}{spelling}(?:(?:t|,? +){_CLOCK}{_ZONE})?$"


def parse_dates(cells: pl.Series, reading: Reading) -> pl.Series:
    """Datetimes, in UTC where a zone is given, with null for whatever is no date."""
    distinct = cells.drop_nulls().unique()
    if 2 * len(distinct) < len(cells):
        return cells.replace_strict(distinct, parse_dates(distinct, reading), default=None)
    cells = cells.str.strip_chars().str.to_lowercase()
    dates = pl.Series(dtype=pl.Datetime("us")).extend_constant(None, len(cells))
    for spelling in _CLEAR + ((_ORDERED[reading],) if reading in _ORDERED else ()):
        pattern = _with_clock(spelling)
        found = cells.str.contains(pattern).arg_true()
        if len(found):
            fields = cells.gather(found).str.extract_groups(pattern).struct.unnest()
            dates.scatter(found, fields.select(_datetime("day" in fields)).to_series())
        if dates.null_count() == cells.null_count():
            break
    return dates


def parse_hours(cells: pl.Series) -> pl.Series:
    """The hour of each time of day, with null for whatever is none."""
    cells = cells.str.strip_chars().str.to_lowercase()
    fields = cells.str.extract_groups(f"^{_CLOCK}$").struct.unnest()
    return fields.select(_hour()).to_series()


def _hour() -> pl.Expr:
    hour, half = pl.col("hour").cast(pl.Int64), pl.col("half")
    on_half_clock = hour % 12 + (half == "p").cast(pl.Int64) * 12
    return pl.when(hour <= 24).then(pl.coalesce(on_half_clock, hour))


def _datetime(has_day: bool) -> pl.Expr:
    year = pl.col("year").cast(pl.Int64)
    century = pl.when(year < 69).then(2000).when(year < 100).then(1900).otherwise(0)  # as POSIX
    month = pl.col("month").replace(_MONTH_NUMBERS)
    day = pl.col("day") if has_day else pl.lit("1")
    date = pl.format("{}-{}-{}", year + century, month, day).str.to_date("%Y-%m-%d", strict=False)
    zone = pl.col("zone").str.replace(":", "").str.pad_end(5, "0").cast(pl.Int64).fill_null(0)
    zone_minutes = zone.sign() * (zone.abs() // 100 * 60 + zone.abs() % 100)
    minutes = _hour() * 60 + pl.col("minute").cast(pl.Int64) - zone_minutes
    seconds = minutes * 60 + pl.col("second").cast(pl.Float64).fill_null(0)
    clock = pl.when(pl.col("hour").is_null()).then(0).otherwise((seconds * 1e6).round())
    return date.cast(pl.Datetime("us")) + clock.cast(pl.Int64).cast(pl.Duration("us"))
