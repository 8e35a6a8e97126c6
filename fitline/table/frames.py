"""Polars and pandas frames in and out, without importing pandas."""

from typing import Any

import numpy as np
import polars as pl

from fitline.names import unique_names
from fitline.table.cells.typed import from_objects, simplified


def column_names(table: Any) -> list[str]:
    is_pandas = hasattr(table, "iloc") and table.ndim == 2
    if not is_pandas and not isinstance(table, pl.DataFrame):
        raise TypeError(f"predict takes a Polars or pandas DataFrame, not {type(table).__name__}")
    return unique_names([str(name) for name in table.columns])


def to_polars(table: Any, places: dict[str, int]) -> pl.DataFrame:
    return pl.DataFrame({name: simplified(_column(table, place)) for name, place in places.items()})


def like(table: Any, result: pl.DataFrame) -> Any:
    if isinstance(table, pl.DataFrame):
        return result
    return type(table)({cells.name: cells.to_numpy() for cells in result}, index=table.index)


def _column(table: Any, index: int) -> pl.Series:
    if isinstance(table, pl.DataFrame):
        return table.to_series(index)
    cells = table.iloc[:, index]
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind != "O":
        values = cells.to_numpy()
        kind = values.dtype.kind  # pandas may count time in seconds, which Polars lacks
        return pl.Series(values.astype(f"{kind}8[us]") if kind in "mM" else values)
    # Polars converts pandas' own types only through PyArrow, which may not be installed.
    return from_objects(cells.astype(object).where(cells.notna(), None).tolist())
