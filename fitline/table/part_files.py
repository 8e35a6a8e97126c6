"""One part on disk: finite numbers with no gaps as NumPy's arrays, and other columns as Arrow."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fitline.table.cells.typed import simplified
from fitline.table.late import pl
from fitline.table.packing import pack
from fitline.table.part import LINE, Part
from fitline.table.summary import StoredPart

_PREFIX = ":"  # or Polars would take a name such as `*` for a pattern


def write_part(part: Part, path: Path) -> StoredPart:
    decimals, places, others = {}, {}, {}
    with path.with_suffix(".numbers").open("wb") as file:
        for name in part.columns:
            cells, count = pack(part.cells(name))
            if count is not None:
                decimals[name] = count
            is_complete = name != LINE and cells.dtype.is_numeric() and not cells.has_nulls()
            if is_complete and (cells.dtype.is_integer() or np.isfinite(cells.to_numpy()).all()):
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
