"""Polars and pandas frames in and out, without importing pandas."""

from typing import Any

import numpy as np
import polars as pl

from fitline.cells.values import simplified
from fitline.reading.header import unique_names


def column_names(table: Any) -> list[str]:
    is_pandas = hasattr(table, "iloc") and table.ndim == 2
    if not is_pandas and not isinstance(table, pl.DataFrame):
        raise TypeError(f"predict takes a Polars or pandas DataFrame, not {type(table).__name__}")
    return unique_names([str(name) for name in table.columns])


def to_polars(table: Any, names: list[str]) -> pl.DataFrame:
    places = {name: index for index, name in enumerate(column_names(table))}
    return pl.DataFrame({name: simplified(_column(table, places[name])) for name in names})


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
    values = cells.astype(object).where(cells.notna(), None).tolist()
    if all(type(value) in (int, float, type(None)) for value in values):
        return pl.Series(values, strict=False)
    return pl.Series([value if value is None else str(value) for value in values], dtype=pl.String)
