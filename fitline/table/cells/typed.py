"""Cells that come with a type, from Parquet, a workbook or a frame."""

from collections.abc import Sequence
from datetime import timedelta
from decimal import Decimal

import polars as pl

from fitline.table.cells.marks import MISSING
from fitline.table.cells.numbers import is_number

MICROSECONDS_A_DAY = 86_400e6


def simplified(cells: pl.Series) -> pl.Series:
    """Any of Polars' types as Int64, Float64, Datetime or String."""
    kind, cells = cells.dtype, cells.alias("cell")
    if kind in (pl.Float64, pl.Int64, pl.String):
        return cells
    if kind.is_extension():
        return simplified(cells.ext.storage())
    if kind.is_integer() and kind not in (pl.UInt64, pl.Int128):
        return cells.cast(pl.Int64)
    if kind.is_float():
        return cells.cast(pl.Float64)
    if isinstance(kind, pl.Decimal) and kind.scale:  # through text, to round as a CSV would
        return cells.cast(pl.String).cast(pl.Float64)
    if kind in (pl.Date, pl.Datetime):
        return cells.dt.epoch("us").cast(pl.Datetime("us"))
    if kind == pl.Duration:
        return cells.dt.total_microseconds() / MICROSECONDS_A_DAY
    if kind.is_nested() or kind in (pl.Binary, pl.Object):
        return from_objects(cells.to_list())
    return cells.cast(pl.String)


def from_objects(cells: Sequence[object]) -> pl.Series:
    """Python values of any mix of types."""
    types = set(map(type, cells)) - {type(None)}
    if types == {int}:
        return simplified(pl.Series(cells, strict=False))
    if types <= {float, int}:
        return pl.Series(cells, dtype=pl.Float64, strict=False)
    if types & {Decimal, timedelta}:
        return from_objects([_as_float(cell) for cell in cells])
    spell = _without_mark if float in types and _are_mostly_floats(cells) else as_typed
    return pl.Series([None if cell is None else spell(cell) for cell in cells], dtype=pl.String)


def _are_mostly_floats(cells: Sequence[object]) -> bool:
    texts = [cell.strip() for cell in cells if isinstance(cell, str)]
    words = sum(text not in MISSING and not is_number(text) for text in texts)
    return words < sum(isinstance(cell, float) for cell in cells)


def as_typed(cell: object) -> str:
    cell = _as_float(cell)
    return repr(float(cell)).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _as_float(cell: object) -> object:
    if isinstance(cell, timedelta):
        return cell / timedelta(days=1)
    return float(cell) if isinstance(cell, Decimal) else cell


def _without_mark(cell: object) -> str:
    """1.125 as 1125e-3: among text with decimal commas, the point would be read as thousands."""
    text = as_typed(cell)
    if not isinstance(cell, float) or "." not in text:
        return text
    sign, digits, exponent = Decimal(text).as_tuple()
    return f"{'-' * sign}{''.join(map(str, digits))}e{exponent}"
