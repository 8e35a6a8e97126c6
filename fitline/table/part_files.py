"""One part on disk: finite numbers with no gaps as NumPy's arrays, and other columns as Arrow."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
lazy import polars as pl

from fitline.table.cells.typed import simplified
from fitline.table.part import LINE, Part
from fitline.table.summary import StoredPart

_PREFIX = ":"  # or Polars would take a name such as `*` for a pattern
_POWERS = 10.0 ** np.arange(10)


def write_part(part: Part, path: Path) -> StoredPart:
    decimals, places, others = {}, {}, {}
    with path.with_suffix(".numbers").open("wb") as file:
        for name in part.columns:
            cells, count = pack(part.cells(name))
            if count is not None:
                decimals[name] = count
            if name in part.arrays:
                places[name] = file.tell(), cells.to_numpy().dtype.str
                file.write(cells.to_numpy().data)
            else:
                others[_PREFIX + name] = cells
    if others:
        # One batch in the oldest layout has one buffer a column, whatever Polars' threads did.
        frame, layout = pl.DataFrame(others).rechunk(), pl.CompatLevel.oldest()
        with path.open("wb") as file:
            frame.write_ipc(file, compat_level=layout, record_batch_size=max(1, part.rows))
    return StoredPart(part.origin, part.rows, path.name, LINE in part.columns, decimals, places)


def read_part(stored: StoredPart, names: Sequence[str], path: Path) -> Part:
    arrays, columns = {}, {}
    for name in stored.arrays.keys() & names:
        offset, dtype = stored.arrays[name]
        arrays[name] = np.fromfile(path.with_suffix(".numbers"), dtype, stored.rows, offset=offset)
    if others := [name for name in names if name not in arrays] + [LINE] * stored.numbered:
        with path.open("rb") as file:
            frame = pl.read_ipc(file, columns=[_PREFIX + name for name in others])
        for name in others:
            cells = frame[_PREFIX + name]
            columns[name] = cells if name in stored.decimals else simplified(cells)
    return Part(columns, stored.rows, stored.origin, stored.decimals, arrays)


def pack(values: pl.Series) -> tuple[pl.Series, int | None]:
    """The column in fewer bytes, since DVC hashes and copies each, and its decimals if any.

    12.75 is stored as the 32-bit integer 1275, if dividing by 100 gives back the very same float.
    """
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
