"""Lengths of time as people and programs write them: 33:40:00, 1 days 02:00:00, PT52M."""

import re

lazy import polars as pl

from fitline.table.summary import Spelling

_AMOUNT = r"-?[0-9]+(?:\.[0-9]+)?"
PATTERNS: dict[Spelling, tuple[str, ...]] = {
    "duration": (
        r"^(?:(?P<d>-?[0-9]+) days?,? \+?)?(?P<minus>-)?"
        r"(?P<h>[0-9]+):(?P<m>[0-5][0-9]):(?P<s>[0-5][0-9](?:\.[0-9]+)?)$",
        rf"^(?P<minus>-)?p(?:(?P<d>{_AMOUNT})d)?t(?:(?P<h>{_AMOUNT})h)?"
        rf"(?:(?P<m>{_AMOUNT})m)?(?:(?P<s>{_AMOUNT})s)?$",
        rf"^(?P<minus>-)?p(?P<d>{_AMOUNT})d$",
    ),
    "hours": (r"^(?P<minus>-)?(?P<h>[0-9]+):(?P<m>[0-5][0-9])$",),
}
MAYBE_DURATION = r"(?i)^-?(?:[0-9]+:[0-9]|[0-9]+ day|p[t0-9])"
_SECONDS = {"d": 86_400, "h": 3600, "m": 60, "s": 1}


def is_duration(cell: str) -> bool:
    patterns = (pattern for some in PATTERNS.values() for pattern in some)
    return bool(re.match(MAYBE_DURATION, cell)) and any(re.match(p, cell.lower()) for p in patterns)


def parse_durations(cells: pl.Series, spelling: Spelling) -> pl.Series:
    """Whatever is no duration becomes null."""
    cells = cells.str.strip_chars().str.to_lowercase()
    found = [_parse(cells, pattern) for pattern in PATTERNS[spelling]]
    microseconds = (pl.select(pl.coalesce(found)).to_series() * 1e6).round().cast(pl.Int64)
    return microseconds.cast(pl.Duration("us"))


def _parse(cells: pl.Series, pattern: str) -> pl.Series:
    fields = cells.str.extract_groups(pattern).struct.unnest()
    amounts = [pl.col(n).cast(pl.Float64) * each for n, each in _SECONDS.items() if n in fields]
    sign = pl.when(pl.col("minus").is_null()).then(1).otherwise(-1)
    has_any = pl.any_horizontal(amount.is_not_null() for amount in amounts)
    return fields.select(pl.when(has_any).then(sign * pl.sum_horizontal(amounts))).to_series()
