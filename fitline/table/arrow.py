"""One part as an Arrow file."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from fitline.table.cells.typed import simplified
from fitline.table.packing import pack
from fitline.table.part import LINE, Part
from fitline.table.summary import StoredPart

_PREFIX = ":"  # or Polars would take a name such as `*` for a pattern


def write_arrow(part: Part, path: Path) -> StoredPart:
    packed = {name: pack(part.cells(name)) for name in part.columns}
    frame = pl.DataFrame({_PREFIX + name: cells for name, (cells, _) in packed.items()}).rechunk()
    with path.open("wb") as file:
        # One batch in the oldest layout has one buffer a column, whatever Polars' threads did.
        layout, rows = pl.CompatLevel.oldest(), max(1, frame.height)
        frame.write_ipc(file, compat_level=layout, record_batch_size=rows)
    decimals = {name: count for name, (_, count) in packed.items() if count is not None}
    return StoredPart(part.origin, part.rows, path.name, LINE in packed, decimals)


def read_arrow(stored: StoredPart, names: Sequence[str], path: Path) -> Part:
    names = [*names, LINE] if stored.numbered else names
    with path.open("rb") as file:
        frame = pl.read_ipc(file, columns=[_PREFIX + name for name in names])
    columns = {name: frame[_PREFIX + name] for name in names}
    columns |= {name: simplified(c) for name, c in columns.items() if name not in stored.decimals}
    return Part(columns, stored.rows, stored.origin, stored.decimals)
