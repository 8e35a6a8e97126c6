"""Dates and times of day as people write them."""

import re
from collections.abc import Iterator, Set
from datetime import timedelta
from itertools import pairwise

lazy import polars as pl

from fitline.table.summary import USUAL_FIRST_YEAR, Meaning, Spelling

MONTHS = "January February March April May June July August September October November December"
_MONTH_NUMBERS = {
    name[:length]: str(number)
    for number, name in enumerate(MONTHS.lower().split(), 1)
    for length in (3, 4, None)
}
_MONTH = "|".join(_MONTH_NUMBERS)
_SECOND = r"(?P<second>[0-5][0-9](?:[.,][0-9]+)?)"
_CLOCK = (
    rf"(?P<hour>[0-9]{{1,2}})[:.](?P<minute>[0-5][0-9])(?:[:.]{_SECOND})?"
    r"\s*(?:(?P<half>[ap])\.?m\.?)?"
)
_BASIC_CLOCK = rf"(?P<hour>[0-9]{{2}})(?:(?P<minute>[0-5][0-9]){_SECOND}?)?(?P<half>[ap]m)?"
_ZONE = r"\s*(?P<utc>z|utc|gmt)?(?P<zone>[+-][0-9]{2}:?(?:[0-9]{2})?)?(?:\[[a-z_/+0-9-]+\])?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_YEAR = r"(?P<year>[0-9]{4}|[0-9]{2})"
_FULL_YEAR = r"(?P<year>(?:19|20)[0-9]{2})"


def _with_clock(day: str) -> str:
    return rf"^{_WEEKDAY}{day}(?:(?:t|,? +){_CLOCK}{_ZONE})?$"


# Patterns that leave no doubt about which number is the day.
_CLEAR = (
    *map(
        _with_clock,
        (
            r"(?P<year>[0-9]{4})[-/.年](?P<month>[0-9]{1,2})[-/.月](?P<day>[0-9]{1,2})日?",
            rf"(?P<day>[0-9]{{1,2}})(?:st|nd|rd|th|\.)?[-/ ]?(?P<month>{_MONTH})[.,]?[-/ ]?{_YEAR}",
            rf"(?P<month>{_MONTH})\.?[-/ ](?P<day>[0-9]{{1,2}})(?:st|nd|rd|th)?,?[-/ ]{_YEAR}",
            rf"{_FULL_YEAR}-?w(?P<week>[0-9]{{2}})(?:-?(?P<weekday>[1-7]))?",
            rf"{_FULL_YEAR}[-/年m](?P<month>[0-9]{{2}})月?",
            rf"(?P<month>[0-9]{{1,2}})[-/]{_FULL_YEAR}",
            rf"(?P<month>{_MONTH})\.?[-/ ]'?{_YEAR}",
            rf"{_FULL_YEAR}[-/ ](?P<month>{_MONTH})",
            rf"{_FULL_YEAR}[-/ ]?q(?P<quarter>[1-4])",
            rf"q(?P<quarter>[1-4])[-/ ]'?{_YEAR}",
        ),
    ),
    rf"^(?P<year>[0-9]{{4}})-?(?P<month>[0-9]{{2}})-?(?P<day>[0-9]{{2}})t{_BASIC_CLOCK}{_ZONE}$",
    _with_clock(r"(?P<year>[0-9]{4})-(?P<month>[0-9]{2})-(?P<day>[0-9]{2})/[0-9-]{10}"),  # a week
    rf"^{_FULL_YEAR}-(?P<ordinal>[0-3][0-9]{{2}})t{_CLOCK}{_ZONE}$",
)
_ORDERED: dict[Spelling, str] = {
    "day-first": _with_clock(rf"(?P<day>[0-9]{{1,2}})[-/.](?P<month>[0-9]{{1,2}})[-/.]{_YEAR}"),
    "month-first": _with_clock(rf"(?P<month>[0-9]{{1,2}})[-/.](?P<day>[0-9]{{1,2}})[-/.]{_YEAR}"),
}

# A quick, generous test, to spare most text the patterns above.
MAYBE_DATE = (
    rf"(?i)^{_WEEKDAY}(?:[0-9]{{1,4}}[-/.:年][0-9]|[0-9]{{8}}t|[0-9]{{4}}[-/ ]?[a-z]|q[1-4][-/ ]"
    rf"|(?:[0-9]{{1,2}}[a-z.]{{0,2}}[-/ ]?)?(?:{_MONTH})[-/ .,']*[0-9])"
)
WITH_OFFSET = r"(?i)[:t][0-9.,]+\s*(?:[ap]m\s*)?(z|(?:utc|gmt)?[+-][0-9:]+|utc|gmt)(?:\[.*\])?\s*$"


def is_date_or_time(cell: str) -> bool:
    patterns = (f"{_CLOCK}$", *_CLEAR, _ORDERED["day-first"])
    return bool(re.match(MAYBE_DATE, cell)) and any(re.match(p, cell.lower()) for p in patterns)


def parse_dates(cells: pl.Series, meaning: Meaning) -> pl.Series:
    """Datetimes, with null for whatever is no date. If any has a zone, all are in UTC."""
    distinct = cells.drop_nulls().unique()
    if 2 * len(distinct) < len(cells):
        return cells.replace_strict(distinct, parse_dates(distinct, meaning), default=None)
    dates = pl.Series("cell", dtype=pl.Datetime("us")).extend_constant(None, len(cells))
    is_zoned = bool(meaning.zone)
    for rows, fields in _fields(cells, meaning.spelling):
        wall = fields.select(_day(fields, meaning.first_year) + _time_of_day()).to_series()
        offsets = fields.select(_offset()).to_series()
        is_zoned |= bool(offsets.count())
        dates.scatter(rows, (wall - offsets).fill_null(to_utc(wall, meaning.zone)))
    return dates.dt.replace_time_zone("UTC") if is_zoned else dates


def short_years(cells: pl.Series) -> set[int]:
    """The years that are written with two digits."""
    found = (fields["year"] for _, fields in _fields(cells.unique(), "day-first"))
    return {int(year) for years in found for year in years.unique() if len(year) == 2}


def first_year(years: Set[int]) -> int:
    """The hundred years that keep these together start in the middle of the widest gap."""
    pivot = USUAL_FIRST_YEAR % 100
    if not years or not min(years) < pivot <= max(years):
        return USUAL_FIRST_YEAR
    gaps = pairwise([*sorted(years), min(years) + 100])
    last, first = max(gaps, key=lambda gap: gap[1] - gap[0])
    if last < pivot <= first:  # the usual hundred already do
        return USUAL_FIRST_YEAR
    latest = last + (2000 if last < pivot else 1900)
    return latest + (first - last + 1) // 2 - 100


def lack_years(named_months: Set[tuple[int, int]]) -> bool:
    """Whether cells such as Jan-04 hold a day, which varies over twice as much as the month."""
    numbers, months = zip(*named_months or [(0, 0)], strict=True)
    counted_on = sorted(12 * number + month for number, month in named_months)
    steps = {later - earlier for earlier, later in pairwise(counted_on)}
    is_regular = len(steps) == 1 and min(steps) < 12  # every month, quarter or half-year
    if min(numbers) < 1 or max(numbers) > 31 or is_regular:
        return False
    return bool(max(numbers) - min(numbers) > 2 * (max(months) - min(months)))


def parse_hours(cells: pl.Series) -> pl.Series:
    """The hour of each time of day, with null for whatever is none."""
    cells = cells.str.strip_chars().str.to_lowercase()
    fields = cells.str.extract_groups(f"^{_CLOCK}$").struct.unnest()
    return fields.select(_hour()).to_series()


def offset_of(zone: str) -> timedelta:
    """The offset of a zone such as +05:30."""
    digits = zone[1:].replace(":", "").ljust(4, "0")
    return int(zone[0] + "1") * timedelta(hours=int(digits[:2]), minutes=int(digits[2:]))


def to_utc(wall: pl.Series, zone: str) -> pl.Series:
    """Converts the times on a zone's clocks. Neither side carries a zone."""
    if not zone or zone[0] in "+-":
        return wall - offset_of(zone) if zone else wall

    def placed(times: pl.Series) -> pl.Series:
        zoned = times.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")
        return zoned.dt.epoch("us").cast(pl.Datetime("us"))

    # The hour that clocks skip in spring is read as the next.
    return placed(wall).fill_null(placed(wall + timedelta(hours=1)))


def to_wall(utc: pl.Series, zone: str) -> pl.Series:
    if not zone or zone[0] in "+-":
        return utc + offset_of(zone) if zone else utc
    return utc.dt.replace_time_zone("UTC").dt.convert_time_zone(zone).dt.replace_time_zone(None)


def _fields(cells: pl.Series, spelling: Spelling) -> Iterator[tuple[pl.Series, pl.DataFrame]]:
    """For each pattern, the rows that match it and their named groups."""
    cells = cells.str.strip_chars().str.to_lowercase()
    left = cells.count()
    for pattern in (_ORDERED[spelling], *_CLEAR) if spelling in _ORDERED else _CLEAR:
        if not left:
            return
        rows = cells.str.contains(pattern).arg_true()
        if len(rows):
            yield rows, cells.gather(rows).str.extract_groups(pattern).struct.unnest()
            left -= len(rows)


def _day(fields: pl.DataFrame, first_year: int) -> pl.Expr:
    year = pl.col("year").cast(pl.Int64)
    year = pl.when(year < 100).then(first_year + (year - first_year) % 100).otherwise(year)
    if "week" in fields:
        form, parts = "%G-%V-%u", [pl.col("week"), pl.col("weekday").fill_null("1")]
    elif "ordinal" in fields:
        form, parts = "%Y-%j", [pl.col("ordinal")]
    elif "quarter" in fields:
        form, parts = "%Y-%m-%d", [pl.col("quarter").cast(pl.Int64) * 3 - 2, pl.lit(1)]
    else:
        day = pl.col("day") if "day" in fields else pl.lit(1)
        form, parts = "%Y-%m-%d", [pl.col("month").replace(_MONTH_NUMBERS), day]
    text = pl.concat_str([year, *parts], separator="-")
    return text.str.to_date(form, strict=False).cast(pl.Datetime("us"))


def _hour() -> pl.Expr:
    hour, half = pl.col("hour").cast(pl.Int64), pl.col("half")
    on_half_clock = hour % 12 + half.str.starts_with("p").cast(pl.Int64) * 12
    return pl.when(hour <= 24).then(pl.coalesce(on_half_clock, hour))


def _time_of_day() -> pl.Expr:
    minutes = _hour() * 60 + pl.col("minute").cast(pl.Int64).fill_null(0)
    seconds = minutes * 60 + pl.col("second").str.replace(",", ".").cast(pl.Float64).fill_null(0)
    clock = pl.when(pl.col("hour").is_null()).then(0).otherwise((seconds * 1e6).round())
    return clock.cast(pl.Int64).cast(pl.Duration("us"))


def _offset() -> pl.Expr:
    """Null where the cell names no zone."""
    zone = pl.col("zone").str.replace(":", "").str.pad_end(5, "0").cast(pl.Int64)
    minutes = zone.sign() * (zone.abs() // 100 * 60 + zone.abs() % 100)
    minutes = minutes.fill_null(pl.when(pl.col("utc").is_not_null()).then(0))
    return (minutes * 60_000_000).cast(pl.Duration("us"))
