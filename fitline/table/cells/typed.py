"""Cells that come with a type, from Parquet, a workbook or a frame."""

import json
from collections.abc import Sequence
from datetime import datetime, timedelta
from decimal import Decimal

lazy import polars as pl

from fitline.table.cells.dates import MONTHS, offset_of
from fitline.table.cells.marks import MISSING
from fitline.table.cells.numbers import is_number

_WEEK_ENDS = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"]
# pandas stores a period as a count of these.
_PERIODS = {"Y": "y", "A": "y", "Q": "q", "M": "mo", "W": "w", "D": "d", "H": "h", "MIN": "m"}


def simplified(cells: pl.Series) -> pl.Series:
    """Any of Polars' types as Int64, Float64, Datetime, Duration or String."""
    kind = cells.dtype
    if kind in (pl.Float64, pl.Int64, pl.String):
        return cells
    cells = cells.alias("cell")
    if kind.is_extension():
        return _from_extension(cells)
    if kind.is_integer() and kind not in (pl.UInt64, pl.Int128):
        return cells.cast(pl.Int64)
    if kind.is_float() or (isinstance(kind, pl.Decimal) and kind.scale):
        return cells.cast(pl.String).cast(pl.Float64)  # through text, to round as a CSV would
    if isinstance(kind, pl.Datetime) and (kind.time_zone or "").startswith(("+", "-")):
        zone = str(kind.time_zone)  # which Polars can't compute in
        wall = cells.dt.epoch("us").cast(pl.Datetime("us")) + offset_of(zone)
        return wall.cast(pl.String) + zone
    if kind == pl.Date:
        return cells.cast(pl.Datetime("us"))
    if kind in (pl.Datetime, pl.Duration):
        return cells.dt.cast_time_unit("us")
    if kind.is_nested() or kind in (pl.Binary, pl.Object):
        return from_objects(cells.to_list())
    return cells.cast(pl.String)


def _from_extension(cells: pl.Series) -> pl.Series:
    kind, stored = cells.dtype, cells.ext.storage()
    assert isinstance(kind, pl.BaseExtension)
    if kind.ext_name() != "pandas.period":
        return simplified(stored)
    frequency = json.loads(kind.ext_metadata() or "{}").get("freq", "")
    period, _, anchor = frequency.lstrip("0123456789").upper().partition("-")
    if period not in _PERIODS:
        return stored
    offsets = pl.lit(stored.cast(pl.String) + _PERIODS[period])
    return pl.select(pl.lit(_first_period(anchor)).dt.offset_by(offsets)).to_series()


def _first_period(anchor: str) -> datetime:
    """Where period 0 starts. Weeks name the day on which they end, and fiscal years the month."""
    if anchor in _WEEK_ENDS:
        return datetime(1969, 12, 22 + _WEEK_ENDS.index(anchor))
    months = [month[:3] for month in MONTHS.upper().split()[:-1]]
    return datetime(1969, months.index(anchor) + 2, 1) if anchor in months else datetime(1970, 1, 1)


def from_objects(cells: Sequence[object]) -> pl.Series:
    """Python values of any mix of types."""
    types = set(map(type, cells)) - {type(None)}
    if types == {int}:
        return simplified(pl.Series(cells, strict=False))
    if types <= {float, int}:
        return pl.Series(cells, dtype=pl.Float64, strict=False)
    if Decimal in types:
        return from_objects([float(c) if isinstance(c, Decimal) else c for c in cells])
    spell = _without_mark if float in types and _are_mostly_floats(cells) else as_typed
    return pl.Series([None if cell is None else spell(cell) for cell in cells], dtype=pl.String)


def _are_mostly_floats(cells: Sequence[object]) -> bool:
    texts = [cell.strip() for cell in cells if isinstance(cell, str)]
    words = sum(text not in MISSING and not is_number(text) for text in texts)
    return words < sum(isinstance(cell, float) for cell in cells)


def as_typed(cell: object) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    if isinstance(cell, timedelta):
        return f"PT{cell.total_seconds():f}S"
    return repr(float(cell)).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _without_mark(cell: object) -> str:
    """1.125 as 1125e-3: among text with decimal commas, the point would be read as thousands."""
    text = as_typed(cell)
    if not isinstance(cell, float) or "." not in text:
        return text
    sign, digits, exponent = Decimal(text).as_tuple()
    return f"{'-' * sign}{''.join(map(str, digits))}e{exponent}"
