"""Storing numbers in fewer bytes, without loss: DVC hashes and copies each byte that `load` writes.

A column of short decimals such as 12.75 is stored as the 32-bit integers 1275. Dividing by 100
rounds correctly, so it gives back the very float that the text gave; `pack` checks that it does.
"""

import numpy as np
import polars as pl

_POWERS = 10.0 ** np.arange(10)


def pack(values: pl.Series) -> tuple[pl.Series, int | None]:
    """The column to store, and the decimals that `unpack` needs if it holds floats as integers."""
    if values.dtype == pl.Int64:
        return values.shrink_dtype(), None
    if values.dtype != pl.Float64:
        return values, None
    numbers = (values.fill_null(0) if values.has_nulls() else values).to_numpy()
    with np.errstate(over="ignore", invalid="ignore"):
        sample = numbers[:200, None]
        decimals = int((np.rint(sample * _POWERS) / _POWERS == sample).all(axis=0).argmax())
        whole = np.rint(numbers * _POWERS[decimals]).astype(np.int32)
    if not np.array_equal(whole / _POWERS[decimals], numbers):
        return values, None
    packed = pl.Series(values.name, whole)
    return packed.set(values.is_null(), None) if values.has_nulls() else packed, decimals


def unpack(stored: pl.Series, decimals: int, rows: np.ndarray | None = None) -> pl.Series:
    whole = stored.to_numpy()
    # Not in Polars, which would multiply by the reciprocal and so change last bits.
    numbers = (whole if rows is None else whole.take(rows)) / _POWERS[decimals]
    return pl.Series(stored.name, numbers, nan_to_null=stored.has_nulls())
