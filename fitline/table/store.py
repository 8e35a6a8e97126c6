"""Storing and reading the rows of one part."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from fitline.errors import FitlineError
from fitline.table.cells.typed import simplified
from fitline.table.packing import pack, unpack
from fitline.table.part import LINE, Batch
from fitline.table.summary import Part

_PREFIX = ":"  # or Polars would take a name such as `*` for a pattern


def write_part(batch: Batch, path: Path) -> Part:
    packed = {name: pack(batch.cells(name)) for name in batch.frame.columns}
    frame = pl.DataFrame({_PREFIX + name: cells for name, (cells, _) in packed.items()}).rechunk()
    with path.open("wb") as file:
        # One batch in the oldest layout has one buffer a column, whatever Polars' threads did.
        frame.write_ipc(
            file, compat_level=pl.CompatLevel.oldest(), record_batch_size=max(1, frame.height)
        )
    decimals = {name: count for name, (_, count) in packed.items() if count is not None}
    return Part(
        batch.source, frame.height, batch.first, batch.unit, path.name, LINE in packed, decimals
    )


def read_part(part: Part, names: Sequence[str], project: Path) -> Batch:
    if part.stored:
        names = [*names, *[LINE] * part.numbered]
        with (project / part.path).open("rb") as file:
            stored = pl.read_ipc(file, columns=[_PREFIX + name for name in names])
        frame = pl.DataFrame(
            {name: unpack(stored[_PREFIX + name], part.decimals.get(name)) for name in names}
        )
    else:
        frame = _read_in_place(part, names, project / part.path)
    return Batch(frame, part.source, part.first, part.unit)


def _read_in_place(part: Part, names: Sequence[str], path: Path) -> pl.DataFrame:
    """Polars decodes only the row groups and pages that the slice touches."""
    try:
        scan = pl.scan_parquet(path, glob=False).slice(part.first - 1, part.rows)
        order = {name: index for index, name in enumerate(scan.collect_schema())}
        # By position, as Polars would take a name such as `*` for a pattern.
        frame = scan.select(
            pl.nth([order[part.aliases.get(name, name)] for name in names])
        ).collect()
    except pl.exceptions.PolarsError as error:
        raise FitlineError(f"{part.source} is a damaged Parquet file: {error}") from None
    return pl.DataFrame(dict(zip(names, map(simplified, frame), strict=True)))
