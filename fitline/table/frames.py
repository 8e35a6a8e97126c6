"""Polars and pandas frames in and out, without importing pandas."""

import sys
from collections.abc import Container
from typing import Any

import numpy as np
import polars as pl

from fitline.table.cells.typed import from_objects, simplified


def is_frame(table: object) -> bool:
    pandas = sys.modules.get("pandas")
    return isinstance(table, pl.DataFrame) or bool(pandas and isinstance(table, pandas.DataFrame))


def is_category(dtype: object) -> bool:
    return str(dtype).lower().startswith(("categor", "enum", "dictionary"))


def like(table: Any, result: pl.DataFrame) -> Any:
    if isinstance(table, pl.DataFrame):
        return result
    columns = {cells.name: cells.to_numpy(writable=True) for cells in result}
    return type(table)(columns, index=table.index, copy=False)


def rows_of(table: Any, rows: np.ndarray, place: int) -> Any:
    """Some cells of the column at this place, with its own type."""
    if isinstance(table, pl.DataFrame):
        return table.to_series(place).gather(rows)
    return table.iloc[rows, place].reset_index(drop=True)


def times_like(table: Any, place: int, times: pl.Series, text: pl.Series) -> Any:
    """The times with the type of the column at this place, or as their text if it has no times."""
    if isinstance(table, pl.DataFrame):
        dtype = table.dtypes[place]
        return times.cast(dtype) if dtype.is_temporal() or dtype.is_numeric() else text
    own = table.iloc[:, place]
    cells = type(own)(text.to_list())
    return cells if is_category(own.dtype) else cells.astype(own.dtype)


def columns(table: Any, places: Container[int]) -> list[pl.Series]:
    """The columns at these places, from left to right."""
    if isinstance(table, pl.DataFrame):
        return [simplified(cells) for place, cells in enumerate(table) if place in places]
    every_column = enumerate(table.items())  # which is three times as quick as `iloc`
    return [_from_pandas(cells) for place, (_, cells) in every_column if place in places]


def _from_pandas(cells: Any) -> pl.Series:
    """Polars converts pandas' own types only through PyArrow, which may not be installed."""
    if hasattr(cells.dtype, "freq"):
        cells = cells.dt.to_timestamp()
    if zone := getattr(getattr(cells.dtype, "tz", None), "key", None):
        utc = _from_numpy(cells.dt.tz_convert(None).to_numpy())
        return utc.dt.replace_time_zone("UTC").dt.convert_time_zone(zone)
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind != "O":
        return _from_numpy(cells.to_numpy())
    try:
        places, distinct = cells.factorize()  # a missing value has the place -1, the last
    except TypeError, NotImplementedError:  # lists and the like, as objects or in Arrow
        places, distinct = cells.astype(object).map(str, na_action="ignore").factorize()
    return from_objects([*distinct.tolist(), None]).gather(places)


def _from_numpy(values: np.ndarray) -> pl.Series:
    kind = values.dtype.kind  # pandas may count time in seconds, which Polars lacks
    return simplified(pl.Series(values.astype(f"{kind}8[us]") if kind in "mM" else values))
