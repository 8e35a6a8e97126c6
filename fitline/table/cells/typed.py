"""Cells that come with a type, from Parquet, a workbook or a frame."""

import json
import re
from collections.abc import Sequence
from datetime import timedelta
from decimal import Decimal

import polars as pl

from fitline.table.cells.dates import offset_of
from fitline.table.cells.marks import MISSING
from fitline.table.cells.numbers import is_number

# pandas stores a period as a count of these from 1970, and a week from the Monday before.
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
    step = _PERIODS.get(re.sub(r"^[0-9]+|-.*", "", frequency).upper())
    if step is None:
        return stored
    start = pl.datetime(1969, 12, 22) if step == "w" else pl.datetime(1970, 1, 1)
    return pl.select(start.dt.offset_by(pl.lit(stored.cast(pl.String) + step))).to_series()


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
