"""Storing numbers in fewer bytes, without loss: DVC hashes and copies each byte that `load` writes.

A column of short decimals such as 12.75 is stored as the 32-bit integers 1275. Dividing by 100
rounds correctly, so it gives back the very float that the text gave; `pack` checks that it does.
"""

from __future__ import annotations

import numpy as np

from fitline.table.late import pl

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


def unpack(whole: np.ndarray, decimals: int) -> np.ndarray:
    # Not in Polars, which would multiply by the reciprocal and so change last bits.
    return whole / _POWERS[decimals]
